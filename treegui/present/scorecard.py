"""A scorecard as one table: a block of lines for each column, with a small chart of that column's effect."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, zip_longest

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing.editor import card_of
from treegui.analysis.editing.lines import rows_meeting
from treegui.base.arrays import Floats
from treegui.base.words import count, figure, shortened
from treegui.metrics.sample import FEWEST_TO_SHOW
from treegui.model.kinds import Scorecard
from treegui.model.stored.sharing import as_shared
from treegui.model.words.attributes import Attribute, attributes, is_classic, overall_figures
from treegui.model.words.conditions import WHOLE
from treegui.model.words.scorecard import number_text, points_text, scale_marks, scale_sentences
from treegui.present.blocks import ABOVE, BELOW, Column, Finding, Findings, Holds, Table, class_colours
from treegui.present.decisions import quoted_class
from treegui.present.effects import Effect, effect_of, reach_of
from treegui.present.spelling import NO_FIGURE, joined
from treegui.present.targets import wording_of
from treegui.results.information import weight_of_evidence

_MOST_POINTS_COLUMNS = 10  # With more classes, one cell lists all of a line's points.
_LONGEST_NAME, _LONGEST_CLASS, _LONGEST_LIST = 100, 20, 400  # Characters. Longer ones would squeeze the other cells.
_MOST_FINDINGS = 5  # They fit on a screen or a slide.


@dataclass(frozen=True)
class CardLine:
    attribute: Attribute | None  # The start has none.
    condition: str
    figures: Sequence[str]  # Under the card's `figure_headings`, the last of which are those of the points.
    pull: float = 0.0  # From -1 to 1: how far it can move the total toward the outcome, against the strongest line.


@dataclass(frozen=True)
class CardBlock:
    title: str
    lines: Sequence[CardLine]
    effect: Effect | None = None


@dataclass(frozen=True)
class PointsCard:
    figure_headings: Sequence[str]
    n_points_columns: int
    blocks: Sequence[CardBlock]  # The first is the start.
    notes: Sequence[str]
    class_colours: Sequence[str]  # Of their curves, where each class has a column of points.

    @property
    def headings(self) -> list[str]:
        return ["Column", "Condition", *self.figure_headings, "Effect"]

    @property
    def lines(self) -> list[CardLine]:
        return [line for block in self.blocks for line in block.lines]

    @property
    def sketches(self) -> Column:
        texts = [
            sketch
            for block in self.blocks
            for _, sketch in zip_longest(block.lines, block.effect.sketches if block.effect else (), fillvalue="")
        ]
        return Column.of("effect", "Effect", texts)


def points_card(model: Scorecard) -> PointsCard:
    model, n_totals = card_of(as_shared(model)), len(model.base)
    by_feature, target = attributes(model), model.target
    strongest = max((abs(reach_of(model, line)) for lines in by_feature.values() for line in lines), default=0) or 1
    has_columns = n_totals <= _MOST_POINTS_COLUMNS
    has_evidence = is_classic(model) and _has_evidence(model, chain(*by_feature.values()))

    def figures(rows: int, rate: str, evidence: float, points: Sequence[float], sign: str, per: str) -> list[str]:
        weight = NO_FIGURE if math.isnan(evidence) else f"{evidence:+z.2f}".replace("-", "−")
        cells = [f"{number_text(model, value, sign)} {per * (n_totals == 1)}".rstrip() for value in points]
        cells = cells if has_columns else [points_text(model, np.array(points), sign)]
        return [f"{rows:,}", rate, *[weight] * has_evidence, *cells]

    def card_line(line: Attribute) -> CardLine:
        per = line.per(model.features)
        cells = figures(line.rows, rate_text(model, line), _evidence(model, line), line.points, "+", per)
        return CardLine(line, _condition(model, line), cells, reach_of(model, line) / strongest * (n_totals == 1))

    overall = _figure_text(model, overall_figures(model))
    start = figures(int(model.scale.bands["rows"][0]), overall, math.nan, model.base, "", "")
    blocks = [CardBlock("Start", [CardLine(None, "all rows", start)])]
    by_column: dict[str, list[int]] = {}  # The options of a list, or the words of a text, share a block.
    for place in by_feature:
        by_column.setdefault(model.features[place].column.name, []).append(place)
    for places in by_column.values():
        title = shortened(model.features[places[0]].subject, _LONGEST_NAME)
        lines = [line for place in places for line in by_feature[place]]
        effect = effect_of(model, places, lines, strongest)
        blocks.append(CardBlock(title, list(map(card_line, lines)), effect))
    points = [shortened(name, _LONGEST_CLASS) for name in target.class_names] if has_columns and n_totals > 1 else []
    headings = ["Rows", wording_of(model.target).line_heading(), *["WoE"] * has_evidence, *(points or ["Points"])]
    notes = [*scale_sentences(model), scale_marks(model)]
    if n_totals == 1 and any(line.halves for line in model.lines):
        notes.append(f"An arrow compares the {target.words.figure} below and above the middle of a range.")
    return PointsCard(
        headings, len(points) or 1, blocks, list(filter(None, notes)), class_colours(target)[: len(points)]
    )


def _condition(model: Scorecard, line: Attribute) -> str:
    """A case cannot be added up from a list that is only counted, so any that can fit is given whole."""
    test, name = line.test(model.features), model.lines[line.line].name if line.passing else ""
    if any(condition.is_summed_up(model.features[place]) for place, condition in line.rule.items()):
        test = whole if len(whole := line.test(model.features, WHOLE)) <= _LONGEST_LIST else test
    if line.slope and len(model.base) > 1:  # The points of several classes leave no room for it.
        test = f"{line.per(model.features)}, {test}"
    return f"{test} (“{name}”)" if name else test


def _figure_text(model: Scorecard, observed: Sequence[float] | Floats) -> str:
    if not len(observed):
        return NO_FIGURE
    return wording_of(model.target).line_figure(list(observed), overall_figures(model).tolist())


def _shown_figures(line: Attribute) -> Sequence[float]:
    """The rate or the average of very few rows says little, and could give one of them away."""
    return () if line.rows < FEWEST_TO_SHOW else line.observed


def rate_text(model: Scorecard, line: Attribute) -> str:
    if line.slope and len(model.base) == 1 and (halves := model.lines[line.line].halves):
        return " → ".join(_figure_text(model, [half]) for half in halves)
    return _figure_text(model, _shown_figures(line))


def _evidence(model: Scorecard, line: Attribute) -> float:
    if not model.target.is_binary or not _shown_figures(line) or line.slope:
        return math.nan
    return float(weight_of_evidence(np.array(line.observed), float(overall_figures(model)[0]))[0])


def _has_evidence(model: Scorecard, lines: Iterable[Attribute]) -> bool:
    return not all(math.isnan(_evidence(model, line)) for line in lines)


def points_table(model: Scorecard) -> Table:
    """The card with its figures unrounded and each class's points apart, for a spreadsheet."""
    card, target, n_totals = points_card(model), model.target, len(model.base)
    lines = [line.attribute for line in card.lines if line.attribute]
    titles = [block.title for block in card.blocks for _ in block.lines]
    wording, observed = wording_of(target), [overall_figures(model).tolist(), *map(_shown_figures, lines)]
    columns = [
        Column.of("column", "Column", titles),
        Column.of("condition", "Condition", [line.condition for line in card.lines], holds=Holds.PROSE),
        Column.counts("rows", "Rows", [model.scale.bands["rows"][0], *(line.rows for line in lines)]),
        wording.rates_column("rate", target.words.figure_heading, np.array(list(map(wording.one_figure, observed)))),
    ]
    if _has_evidence(model, lines):
        weights = [math.nan, *(_evidence(model, line) for line in lines)]
        columns.append(Column.numbers("evidence", "Weight of evidence", weights, figure))
    for total, points in enumerate(zip(model.base, *(line.points for line in lines), strict=True)):
        heading = "Points" if n_totals == 1 else f"Points for {target.class_names[total]}"
        columns.append(Column.of(f"points_{total}", heading, points, partial(number_text, model), Holds.COUNTS))
    if n_totals == 1 and model.sloped_features:
        columns.append(Column.of("per", "Counted", ["", *(line.per(model.features) for line in lines)]))
    return Table("The points", [*columns, card.sketches], joined(*scale_sentences(model), scale_marks(model)))


def card_text(model: Scorecard) -> list[str]:
    """For a terminal. The condition comes last, as it is too long to line up."""
    card = points_card(model)
    figures = zip(card.figure_headings, zip(*(line.figures for line in card.lines), strict=True), strict=True)
    titles = ["" if line is not block.lines[0] else block.title for block in card.blocks for line in block.lines]
    columns = [
        Column.of("column", "Column", titles),
        *(Column.of(f"figure_{place}", *cells) for place, cells in enumerate(figures)),
        card.sketches,
        Column.of("condition", "Condition", [line.condition for line in card.lines], holds=Holds.PROSE),
    ]
    return [*Table("", columns).as_text().split("\n"), *card.notes]


@dataclass(frozen=True)
class LineSummary:
    points: str
    condition: str
    figures: list[str]  # Sentences.


def line_summary(analysis: Analysis, line: Attribute) -> LineSummary:
    """As on the card, the line is one of the shared model, which may know fewer categories."""
    model, target = card_of(as_shared(analysis.model)), analysis.model.target
    rate = _figure_text(model, _shown_figures(line))
    figures = [f"{wording_of(model.target).line_heading()}: {rate} in {count(line.rows, 'training row')}."]
    if tested := analysis.rows.compared:
        part = tested.part(rows_meeting(analysis, line)[tested.rows])
        if part.n_rows >= FEWEST_TO_SHOW:
            answers = target.answers(part.truth[0][part.rows])
            rate = _figure_text(model, np.average(answers, axis=0, weights=part.sample.weights))
            figures.append(f"In {count(part.n_rows, *analysis.rows.nouns)}: {rate}.")
    if not math.isnan(weight := _evidence(model, line)):
        figures.append(f"Weight of evidence: {weight:+z.2f}.".replace("-", "−"))
    points = points_text(model, np.array(line.points))
    condition = f"{model.features[line.feature].subject} {_condition(model, line)}"
    if len(model.base) > 1:  # Too long for a large figure.
        return LineSummary("", condition, [f"Points: {points}.", *figures])
    return LineSummary(f"{points} {line.per(model.features)}".rstrip(), condition, figures)


def strongest_lines(model: Scorecard) -> list[Findings]:
    """The few that can move the total furthest."""
    shared = card_of(as_shared(model))
    lines = [line for by_column in attributes(shared).values() for line in by_column]
    lines = sorted((line for line in lines if any(line.points)), key=lambda line: -abs(reach_of(model, line)))
    heading, found = wording_of(model.target).line_heading(), []
    for line in lines[:_MOST_FINDINGS]:
        subject, test = model.features[line.feature].subject, line.test(shared.features)
        reach, points, label = reach_of(model, line), np.array(line.points), int(np.abs(line.points).argmax())
        change, rows, rate = points_text(model, points), count(line.rows, "row"), rate_text(model, line)
        sentence = f"The total changes by {change} where {subject} {test}."
        size, colour = f"in {rows}", ABOVE if reach > 0 else BELOW
        if line.slope:
            per = line.per(shared.features)
            sentence, size = f"The total changes by {change} {per} of {subject}, {test}.", f"{per}, in {rows}"
        if len(points) > 1:
            size, colour = f"for {quoted_class(model.target, label)}, {size}", class_colours(model.target)[label]
        finding = Finding(
            sentence=sentence,
            evidence=f"That is so of {rows}." if rate == NO_FIGURE else f"{heading}: {rate}, in {rows}.",
            name="",
            node=None,
            attribute=line,
            conditions=[(subject, test)],
            figure=number_text(model, points[label], "+"),
            size=size,
            bar=abs(reach / reach_of(model, lines[0])),
            colour=colour,
        )
        found.append(finding)
    return [Findings("The lines that count most", found)] if found else []
