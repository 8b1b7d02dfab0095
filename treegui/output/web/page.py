"""The document as one HTML file. The templates, the style and the scripts are in resources/web."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache, singledispatch
from itertools import groupby
from typing import Any

import jinja2
from PySide6.QtCore import QSizeF

from treegui.base.files import resource, write_text
from treegui.base.words import count
from treegui.model.kinds import Scorecard
from treegui.model.predictor import Predictor
from treegui.model.reasons import Reasons
from treegui.model.scope import scope_sentences
from treegui.model.words.scorecard import reasons_heading
from treegui.output.pictures.chart import ChartPicture
from treegui.output.pictures.headed import headed_picture
from treegui.output.pictures.layout import top_levels
from treegui.output.pictures.pictures import to_svg
from treegui.output.pictures.shading import tint
from treegui.output.pictures.theme import DARK, LIGHT
from treegui.output.pictures.tree_picture import TreePicture
from treegui.output.request import ExportRequest
from treegui.output.web.form import Form
from treegui.present.blocks import Block, Chart, Column, Findings, Holds, KeyFigures, Table, Text, TreeDrawing
from treegui.present.nodes.card_notes import card_wording
from treegui.present.scorecard import points_card

_SCRIPTS = ("scorer.js", "tree.js", "card.js", "form.js")
# The typeface in which cards are measured, cut down to Latin, Greek and Cyrillic. To make each weight again, with
# fonttools and brotli:
#   pyftsubset resources/fonts/Inter-Regular.otf --output-file=resources/web/Inter-Regular.woff2 --flavor=woff2 \
#     --unicodes=20-17F,386-3CE,400-45F,2010-2027,20A0-20BF,2190-2193,2212,2264,2265,25B2,25BC,25CF \
#     --layout-features=kern,tnum --name-IDs='*' --no-hinting
_FONTS = {400: "Inter-Regular.woff2", 700: "Inter-Bold.woff2"}
_TREE_ROOM = (1040, 1000)  # Pixels. Shrunk by a tenth, it fills the tree's panel on a laptop.
_MOST_NODES = 2000  # A browser folds this many at once, and each adds about a kilobyte.
_MOST_NODES_IN_A_NOTEBOOK = 64  # More cannot be read in a cell.
_CHART_WIDTH, _CHART_TEXT = 440, 13  # Pixels. Shrunk to a phone, its text is still over 10 pixels high.
_MOST_COLUMNS_IN_HALF = 7  # Of a table that shares its row of the page.


def write(request: ExportRequest) -> None:
    request.progress.report("Making the page")
    document, model, form = request.document(), request.model, Form(request.model)
    drawing, data = _drawing(request.member, request)
    # No text of the user's is in the script, which is all that the page's policy allows to run.
    parts = [f"const DERIVATIONS = {form.derivations()};", *map(_source, _SCRIPTS)]
    script = "\n".join(['"use strict";', *parts])
    page = _templates().get_template("page.html")
    html = page.render(
        document=document,
        **drawing,
        fields=form.fields,
        scope=scope_sentences(model.scope),
        member_note=request.member_note,
        model=form.data() | data,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=_source("page.css"),
        fonts={
            weight: base64.b64encode(resource(f"web/{name}").read_bytes()).decode() for weight, name in _FONTS.items()
        },
    )
    request.progress.check()
    write_text(request.path, html)


@singledispatch
def _drawing(member: Predictor, request: ExportRequest) -> tuple[dict[str, Any], dict[str, Any]]:
    """What the templates need to draw it, and what the scripts need to show a case in it."""
    stops = top_levels(member.tree, 0, _MOST_NODES)
    picture = TreePicture(member, True, stops=stops, room=_TREE_ROOM, wording=card_wording(request.analysis))
    return {"tree": _tree(picture), "card": None}, {"drawn": request.options.member - 1}


@_drawing.register
def _(member: Scorecard, request: ExportRequest) -> tuple[dict[str, Any], dict[str, Any]]:
    reasons = Reasons(member)
    columns = zip(reasons.lines.items(), reasons.averages.tolist(), strict=True)
    data = {
        "columns": [{"name": name, "places": places, "averages": averages} for (name, places), averages in columns],
        "slopes": [place for place, line in enumerate(member.lines) if line.slope],
        "weights": reasons.weights.tolist(),
        "ticks": reasons.ticks_in_a_point,
        "most": reasons.n_given,
        "headings": [reasons_heading(member, label) for label in range(len(reasons.weights))],
    }
    return {"card": points_card(member)}, {"card": data}


def notebook_html(request: ExportRequest) -> str:
    """The tree alone, with no script or style that could touch the notebook around it."""
    svg = _inline(to_svg(headed_picture(request, most_nodes=_MOST_NODES_IN_A_NOTEBOOK)))
    return svg.replace("<svg", '<svg style="max-width: 100%; height: auto"', 1)


def _source(name: str) -> str:
    return resource(f"web/{name}").read_text(encoding="utf-8")


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FunctionLoader(_source),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    templates.tests["instance"] = isinstance
    templates.tests["wide"] = _is_wide
    templates.filters |= {"px": "{:.1f}".format, "share": "{:.1%}".format, "look": _look, "tint": _tint}
    templates.globals |= {kind.__name__: kind for kind in (Text, Table, Findings, KeyFigures, TreeDrawing)}
    templates.globals |= {"runs_of": _runs_of, "chart_drawings": _chart_drawings}
    templates.globals |= {"light": asdict(LIGHT), "dark": asdict(DARK)}
    return templates


def _tree(picture: TreePicture) -> dict[str, Any]:
    tree, light = picture.tree, picture.drawings(LIGHT)
    forks = {drawn.parent for drawn in light if drawn.connector}
    return {
        "picture": picture,
        "light": light,
        "dark": picture.drawings(DARK),
        "folds": {node: count(int(tree.leaves_below[node]), "group") for node in forks},
        "is_cut_short": len(light) < len(tree),
        "key": [
            (phrase.text, phrase.swatch and [phrase.swatch.on(theme).name() for theme in (LIGHT, DARK)])
            for phrase in picture.legend
        ],
    }


def _runs_of(blocks: Sequence[Block]) -> list[list[Block]]:
    """Blocks that follow each other share a row of the page if they fit, except for text and the drawing."""
    return [
        list(run) for _, run in groupby(blocks, lambda block: isinstance(block, Text | TreeDrawing) and type(block))
    ]


def _chart_drawings(chart: Chart) -> dict[str, str]:
    size = QSizeF(_CHART_WIDTH, 0)
    return {
        look: _inline(to_svg(ChartPicture(chart, size, theme, _CHART_TEXT, headed=False), ground=theme.ground))
        for look, theme in (("light", LIGHT), ("dark", DARK))
    }


def _inline(svg: str) -> str:
    return svg[svg.index("<svg") :].replace("<title>treegui</title>", "", 1)


def _look(column: Column) -> str:
    return "number" if column.is_figure else "prose" if column.holds is Holds.PROSE else ""


def _is_wide(table: Table) -> bool:
    return len(table.columns) > _MOST_COLUMNS_IN_HALF or any(column.holds is Holds.PROSE for column in table.columns)


def _tint(strength: float) -> str:
    """Partly clear, so that it suits both looks."""
    shade = tint(strength)
    return f"{shade.colour}{round(255 * shade.strength):02X}"
