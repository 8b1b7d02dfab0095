"""The tree as a PNG, an SVG or a PDF."""

import math

from treegui.model.kinds import Scorecard
from treegui.output.pictures.heading import HeadedPicture
from treegui.output.pictures.layout import SLIDE_ROOM, deepest_level
from treegui.output.pictures.pictures import SLIDE, pixels, save_picture
from treegui.output.pictures.scorecard import fitted
from treegui.output.pictures.tree_picture import TreePicture
from treegui.output.request import ExportRequest
from treegui.present.headline import caution_lines
from treegui.present.nodes.card_notes import card_wording
from treegui.present.scorecard import points_card


def write(request: ExportRequest) -> None:
    size = None if request.options.size is None else pixels(request.options.size)
    save_picture(headed_picture(request, size), request.path, size)


def headed_picture(
    request: ExportRequest, size: tuple[int, int] | None = None, root: int = 0, most_nodes: float = math.inf
) -> HeadedPicture:
    """Arranged for a page of this size, or else for a slide. Levels beyond `most_nodes` are left out."""
    width, height = size or SLIDE
    times_as_tall = (height / width) / (SLIDE[1] / SLIDE[0])
    room = (SLIDE_ROOM[0], SLIDE_ROOM[1] * times_as_tall)
    model, caption, stops = request.member, request.caption, None
    cautions, aspect = caution_lines(request.analysis), width / height if size else None
    if isinstance(model, Scorecard):
        return HeadedPicture(fitted(points_card(model), room), request.title, caption, cautions, aspect)
    wording = card_wording(request.analysis)
    if len(model.tree) > most_nodes:
        stops = model.tree.is_leaf | (model.tree.depth == deepest_level(model.tree, root, most_nodes))
        caption += f" These are the top levels of a tree of {model.n_leaves:,} groups."
    tree = TreePicture(model, request.options.sideways, root=root, stops=stops, room=room, wording=wording)
    return HeadedPicture(tree, request.title, caption, cautions, aspect)
