"""The deck: the tree, its rules and its scores."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from pandas.api.types import is_numeric_dtype
from pptx.presentation import Presentation

from treegui.analysis.analysis import Analysis
from treegui.base.files import replacing
from treegui.base.words import count, percent, shortened
from treegui.model.predictor import Predictor
from treegui.model.words import scorecard
from treegui.model.words.card_words import CardWords, card_words
from treegui.output.pictures.heading import legend
from treegui.output.pictures.layout import deepest_level
from treegui.output.pictures.shading import Shading
from treegui.output.pictures.theme import LIGHT
from treegui.output.pictures.tree_picture import TreePicture
from treegui.output.request import ExportRequest
from treegui.output.slides.page import BODY, FOOT, add_slide, add_text_box, new_deck, write_phrases
from treegui.output.slides.tables import SlideTable
from treegui.output.slides.tree_shapes import TreeShapes, text_points
from treegui.present.card_notes import card_wording
from treegui.present.findings import rate_text
from treegui.present.rules_table import long_lists, rules_table
from treegui.present.summaries import rows_account
from treegui.results import validation
from treegui.results.groups import are_held_out, groups_of
from treegui.results.measures import measures, rows_tested
from treegui.results.policy import decision_account

LEGIBLE_POINTS = 9
_MOST_TREE_SLIDES, _MOST_RULES = 30, 60
_MOST_NODES_ON_A_SLIDE = 63
_LEAVES_TO_MOVE = 8  # A branch of about this size is worth a slide of its own.
_LONGEST_CELL = 900
_LEGEND_POINTS, _RULE_POINTS, _SCORE_POINTS = 10, 12, 15


def write(request: ExportRequest) -> None:
    request.progress.report("Making the slides")
    deck = new_deck(request.title)
    if request.model.is_scorecard:
        _add_scorecard(deck, request)
    else:
        _add_tree(deck, request)
    if not request.model.is_ensemble:
        _rules(request.analysis).add_to(deck)
        _long_lists(request.model).add_to(deck)
    elif request.model.is_scorecard:
        _bands(request.analysis).add_to(deck)
    if request.analysis.rows.have_outcome:
        for table in _scores(request.analysis):
            table.add_to(deck)
    request.progress.check()
    with replacing(request.path) as draft:
        deck.save(str(draft))


def _add_scorecard(deck: Presentation, request: ExportRequest) -> None:
    """Its trees on one slide, and then its table of points."""
    model = request.model
    picture, slide = TreePicture(model, request.options.sideways), add_slide(deck, request.title, request.caption)
    TreeShapes(slide, picture, BODY).add()
    write_phrases(add_text_box(slide, FOOT), legend(picture.cards.shading), _LEGEND_POINTS)
    cells = scorecard.points_cells(model)
    SlideTable(
        title="The points",
        caption=" ".join(scorecard.scale_sentences(model)),
        headings=list(cells.columns),
        rows=cells.map(partial(shortened, most=_LONGEST_CELL)).to_numpy().tolist(),
        points=_RULE_POINTS,
        long_column=cells.shape[1] - 1,
        figure_columns=scorecard.figure_columns(cells),
    ).add_to(deck)


def _add_tree(deck: Presentation, request: ExportRequest) -> None:
    """A tree too large to be read on one slide goes on to others, a branch to each."""
    model, tree = request.member, request.member.tree
    wording = card_wording(request.analysis) or partial(card_words, model)
    roots, n_slides = deque([0]), 1
    while roots:
        request.progress.check()
        root = roots.popleft()
        picture, unfinished = _legible_part(
            model, wording, root, request.options.sideways, first_free_slide=n_slides + 1
        )
        continued = unfinished[: max(_MOST_TREE_SLIDES - n_slides, 0)]
        roots.extend(continued)
        n_slides += len(continued)
        if root:
            path = " ▸ ".join(card_words(model, node).condition for node in tree.path(root)[1:])
            slide = add_slide(deck, f"{request.title}, continued", path)
        else:
            slide = add_slide(deck, request.title, request.caption)
        TreeShapes(slide, picture, BODY).add()
        write_phrases(add_text_box(slide, FOOT), legend(picture.cards.shading), _LEGEND_POINTS)


def _legible_part(
    model: Predictor, wording: Callable[[int], CardWords], root: int, sideways: bool | None, first_free_slide: int
) -> tuple[TreePicture, list[int]]:
    """As much under `root` as can be read on one slide, and the nodes whose branches must go on others."""
    tree, is_below = model.tree, model.tree.under(root)
    is_below[root] = False
    stops = tree.is_leaf | (is_below & (tree.depth == deepest_level(tree, root, _MOST_NODES_ON_A_SLIDE)))
    while True:
        is_shown = is_below & tree.visible(stops)
        order = tree.reading_order
        unfinished = order[(is_shown & stops & ~tree.is_leaf)[order]].tolist()
        slides = {node: first_free_slide + place for place, node in enumerate(unfinished)}
        picture = TreePicture(model, sideways, root=root, stops=stops, wording=partial(_words, model, wording, slides))
        branches = np.flatnonzero(is_shown & ~stops)
        if text_points(picture, BODY) >= LEGIBLE_POINTS or not len(branches):
            return picture, unfinished
        ends = tree.sum_up(is_shown & stops)[branches]
        stops[branches[np.abs(ends - _LEAVES_TO_MOVE).argmin()]] = True


def _words(model: Predictor, wording: Callable[[int], CardWords], slides: dict[int, int], node: int) -> CardWords:
    words = wording(node)
    if node not in slides:
        return words
    leaves = count(int(model.tree.leaves_below[node]), "leaf", "leaves")
    note = f"{leaves}: slide {slides[node]}" if slides[node] <= _MOST_TREE_SLIDES else f"{leaves} not shown"
    return replace(words, notes=(*words.notes, note))


def _rules(analysis: Analysis) -> SlideTable:
    rules = rules_table(analysis).of_largest(_MOST_RULES)
    shown, n_leaves = rules.frame, analysis.model.n_leaves
    headings = [str(name) for name in shown.columns]
    columns = [[shortened(text, _LONGEST_CELL) for text in rules.texts(name)] for name in headings]
    caption = "Each row of the table meets one rule, and so reaches one leaf."
    if len(shown) < n_leaves:
        caption += f" These are the {len(shown):,} largest of {n_leaves:,}."
    shading = Shading(analysis.model)
    return SlideTable(
        title="The rules",
        caption=f"{caption} {decision_account(analysis.model)}".strip(),
        headings=headings,
        rows=list(zip(*columns, strict=True)),
        points=_RULE_POINTS,
        long_column=headings.index("Rule"),
        figure_columns=[place for place, name in enumerate(headings) if is_numeric_dtype(shown[name])],
        marks=[shading.shade(leaf).on(LIGHT) for leaf in shown.index.tolist()],
    )


def _long_lists(model: Predictor) -> SlideTable:
    lists = long_lists(model, _MOST_RULES)
    return SlideTable(
        title="Long lists of categories",
        caption="The rules only count these.",
        headings=["Leaves", "Condition"],
        rows=[[", ".join(numbers), shortened(text, _LONGEST_CELL)] for text, numbers in lists.items()],
        points=_RULE_POINTS,
        long_column=1,
        figure_columns=(),
    )


def _bands(analysis: Analysis) -> SlideTable:
    target = analysis.model.target
    rows = [
        [f"{band.number}", f"{band.rows:,}", percent(band.share), rate_text(target, band, band.rate), band.rule]
        for band in groups_of(analysis)
    ]
    rate = f"Rate of {target.class_names[target.outcome]}" if target.classes else "Mean"
    counted = f"the {analysis.rows.nouns[1]}" if are_held_out(analysis) else "the training rows"
    return SlideTable(
        title="The score bands",
        caption=f"On {counted}. {decision_account(analysis.model)}".strip(),
        headings=["Band", "Rows", "Share", rate, "Rule"],
        rows=rows,
        points=_RULE_POINTS,
        long_column=4,
        figure_columns=range(4),
    )


def _scores(analysis: Analysis) -> list[SlideTable]:
    """A table for each target, with the fairest test first."""
    tests, tables = validation.tests_at_hand(analysis), []
    for place, target in enumerate(analysis.model.targets):
        by_test = [measures(tested.scores[place], target) for tested in tests]
        rows = [
            [same[0].name, *(measure.value for measure in same), same[0].meaning] for same in zip(*by_test, strict=True)
        ]
        table = SlideTable(
            title=f"How well it predicts {target.title}",
            caption=f"{rows_account(analysis.required_setup)} In brackets are 95% intervals.",
            headings=["Measure", *(f"On {rows_tested(tested)}" for tested in tests), "Meaning"],
            rows=rows,
            points=_SCORE_POINTS,
            long_column=len(tests) + 1,
            figure_columns=(),
        )
        tables.append(table)
    return tables
