"""How good a model is: the verdict, and the tables of scores, of confusion and of other models."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.base.words import amount, count, listing, percent, shortened
from treegui.metrics.change import Metric
from treegui.metrics.scores import ClassScores, Estimate
from treegui.model.targets import Target
from treegui.model.words.wording import decision_note
from treegui.present.blocks import Column, Holds, Table
from treegui.present.targets import wording_of
from treegui.present.targets.classes import CHANCES
from treegui.present.targets.wording import Verdict, decimal_text, share_text, with_interval
from treegui.results.comparison import Line
from treegui.results.drivers import Driver
from treegui.results.validation import Basis, Tested

_LONGEST_CLASS = 24  # Characters in a heading, so that one long name does not crowd out the other columns.
_ROWS = {
    Basis.HELD_OUT: "{test_rows}",
    Basis.LATEST: "the latest {rows} by {date}, when trained on the earlier ones",
    Basis.CROSS_VALIDATION: "{rows}, cross-validated",
    Basis.TRAINING: "{training_rows}",
    Basis.OTHER_TABLE: "{rows} of {table}",
}
_BASIS_NOTES = {
    Basis.CROSS_VALIDATION: (
        "Each row was predicted by a model trained without it. This tests the settings, and not changes made by hand."
    ),
    Basis.TRAINING: "Expect it to do less well on new rows.",
}
_METRICS: dict[Metric, tuple[str, Callable[[float], str] | None]] = {  # None spells it as the target's error.
    Metric.PAYOFF: ("Payoff", amount),
    Metric.RECALL: ("Recall", share_text),
    Metric.ACCURACY: ("Accuracy", share_text),
    Metric.SKILL: (CHANCES, decimal_text),
    Metric.R2: ("R²", decimal_text),
    Metric.MAE: ("Average error", None),
}


def rows_tested(tested: Tested) -> str:
    """Such as "368 test rows"."""
    text = _ROWS[tested.basis].format(
        rows=count(tested.n_rows, "row"),
        test_rows=count(tested.n_rows, "test row"),
        training_rows=count(tested.n_rows, "training row"),
        date=tested.date_name,
        table=tested.table_name,
    )
    return f"{text} (possibly optimistic)" if tested.optimism else text


def basis_name(analysis: Analysis, basis: Basis) -> str:
    return {
        Basis.HELD_OUT: analysis.rows.nouns[1].capitalize(),
        Basis.LATEST: "The latest rows",
        Basis.CROSS_VALIDATION: "Cross-validation",
        Basis.TRAINING: "Training rows",
        Basis.OTHER_TABLE: "Another file…",
    }[basis]


def verdict(tested: Tested, place: int = 0) -> Verdict:
    """`place` is the target's. The context also says all that limits the test."""
    target = tested.targets[place]
    found = wording_of(target).verdict(tested.scores[place], rows_tested(tested))
    optimism = tested.optimism and f"The score may be optimistic: {tested.optimism}."
    context = filter(None, [found.context, _BASIS_NOTES.get(tested.basis), optimism, *tested.notes])
    line = f"{target.title}: {found.line}" if len(tested.targets) > 1 else found.line
    return replace(found, line=line, context=" ".join(context))


def brief_verdict(tested: Tested) -> str:
    return verdict(tested).brief


def scores_table(tests: Sequence[Tested], place: int = 0) -> Table:
    """A column for each test."""
    wording = wording_of(tests[0].targets[place])
    by_test = [wording.measures(tested.scores[place], tests[0].scores[place]) for tested in tests]
    scores = [
        Column.of(f"test_{number}", f"On {rows_tested(tested)}", [measure.text for measure in measures])
        for number, (tested, measures) in enumerate(zip(tests, by_test, strict=True))
    ]
    names = Column.of("measure", "Measure", [measure.name for measure in by_test[0]])
    meanings = Column.of("meaning", "What it says", [measure.meaning for measure in by_test[0]], holds=Holds.PROSE)
    title = f"Scores for {tests[0].targets[place].title}"
    return Table(title, [names, *scores, meanings], "In brackets are 95% intervals.")


def scores_text(tests: Sequence[Tested]) -> str:
    """For a terminal: each target's verdict on the first test, and its scores on them all."""
    parts = []
    for place in range(len(tests[0].targets)):
        found, table = verdict(tests[0], place), scores_table(tests, place)
        parts += [f"{found.line} {found.context}", table.only(*table.keys[:-1]).as_text()]
    return "\n\n".join(parts)


def confusion_table(tested: Tested, place: int = 0, most: int | None = None) -> Table | None:
    """A row for each actual class, or for the `most` commonest. Survey weights are scaled to add up to the rows."""
    scores, target = tested.scores[place], tested.targets[place]
    if not isinstance(scores, ClassScores):
        return None
    sizes = scores.confusion * (tested.n_rows / scores.confusion.sum())
    totals = sizes.sum(axis=1)
    labels = np.sort(np.argsort(-totals, kind="stable")[:most])
    names = [shortened(name, _LONGEST_CLASS) for name in target.class_names]
    columns = [Column.of("actual", "Really", [names[label] for label in labels])]
    for label in labels.tolist():
        tints = np.where(labels == label, 1, -1) * sizes[labels, label] / np.where(totals > 0, totals, 1)[labels]
        heading, counts = f"Predicted {names[label]}", sizes[labels, label]
        columns.append(Column.of(f"predicted_{label}", heading, counts, "{:,.0f}".format, Holds.COUNTS, tints=tints))
    for key, heading, score, meaning in (
        ("recall", "Recall", scores.recall, "How many rows of this class it finds"),
        ("precision", "Precision", scores.precision, "How often it is right when it predicts this class"),
    ):
        columns.append(estimates_column(key, heading, list(map(score, labels)), with_interval, Holds.SHARES, meaning))
    notes = [f"On {rows_tested(tested)}.", decision_note(target)]
    if target.is_binary and scores.prevalence and not scores.share_chosen:
        notes.append(f"No row is predicted “{names[target.outcome]}”, so the gains say more of the model's worth.")
    if len(labels) < target.width:
        notes.append(f"These are the {len(labels)} commonest of {target.width:,} classes.")
    return Table("Right and wrong predictions", columns, " ".join(filter(None, notes)))


def estimates_column(
    key: str,
    heading: str,
    estimates: Sequence[Estimate],
    spell: Callable[[Estimate], str],
    holds: Holds,
    help: str = "",
) -> Column:
    values, lows, highs = np.array([(estimate.value, estimate.low, estimate.high) for estimate in estimates]).T
    return Column(key, heading, values, lambda row: spell(estimates[row]), holds, help=help, bounds=(lows, highs))


def comparison_table(lines: Sequence[Line]) -> Table:
    """A row for each line. The first is this model's."""
    first = lines[0].entry.tested
    assert first is not None
    target = first.targets[0]
    leaves = [line.entry.tested.leaves if line.entry.tested else math.nan for line in lines]
    columns = [
        Column.of("model", "Model", [line.entry.name for line in lines]),
        Column.of("leaves", "Leaves", leaves, lambda size: "–" if math.isnan(size) else f"{size:,.0f}", Holds.COUNTS),
    ]
    if target.decision.budget is not None:
        columns.append(Column.of("chosen", "Chosen", [line.share_chosen for line in lines], share_text, Holds.SHARES))
    for place, metric in enumerate(target.metrics):
        heading, spell = _METRICS[metric][0], metric_spelling(metric, target)
        gaps = [line.differences[place] for line in lines]
        columns.append(Column.of(metric.value, heading, [line.scores[place] for line in lines], spell, Holds.NUMBERS))
        key, meaning = f"{metric.value}_difference", "From this model, with a 95% interval. Shaded if beyond chance."
        column = estimates_column(key, "Difference", gaps, partial(_difference_text, spell), Holds.NUMBERS, meaning)
        signs = np.array([float(gap.low > 0) - float(gap.high < 0) for gap in gaps])
        columns.append(replace(column, tints=-signs if metric is Metric.MAE else signs))
    return Table("This model beside others", columns, " ".join([f"On {rows_tested(first)}.", *_caveats(lines)]))


def metric_spelling(metric: Metric, target: Target) -> Callable[[float], str]:
    return _METRICS[metric][1] or target.error_text


def _difference_text(spell: Callable[[float], str], gap: Estimate) -> str:
    if math.isnan(gap.value):
        return ""
    if gap.low == gap.high == 0:
        return "none"
    return with_interval(gap, lambda value: f"{'-' if value < 0 else '+'}{spell(abs(value))}")


def _caveats(lines: Sequence[Line]) -> list[str]:
    """A sentence for each caveat, naming the models that it is true of."""
    named: dict[str, list[str]] = {}
    for line in lines:
        if line.entry.caveat:
            named.setdefault(line.entry.caveat.removesuffix("."), []).append(f"“{line.entry.name}”")
    return [f"{listing(names)}: {caveat}." for caveat, names in named.items()]


def drivers_table(drivers: Sequence[Driver]) -> Table:
    def shares(key: str, heading: str, values: list[float], meaning: str) -> Column:
        tints = np.divide(values, max(values, default=0) or 1)
        return Column.of(key, heading, values, percent, Holds.SHARES, help=meaning, tints=tints)

    in_model = "Its share of what the splits gain. The first of two like columns takes all the credit."
    alone = "The share of the error that it removes by itself."
    others = [", ".join(f"{other.title} ({percent(other.likeness)})" for other in row.stand_ins) for row in drivers]
    columns = [
        Column.of("column", "Column", [driver.title for driver in drivers]),
        shares("importance", "In this model", [driver.importance for driver in drivers], in_model),
        shares("alone", "Alone", [driver.alone for driver in drivers], alone),
        Column.of("stand_ins", "Could be replaced by", others, holds=Holds.PROSE, help="And how well it would do."),
    ]
    return Table("What each column does", columns)
