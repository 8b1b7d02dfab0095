"""How good a model is: the verdict, and the tables of scores, of confusion and of other models."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from treegui.analysis.analysis import Analysis, Optimism
from treegui.base.words import count, listing, percent
from treegui.learn.prepare.rows import Omitted
from treegui.metrics.change import Metric
from treegui.metrics.scores import Estimate
from treegui.present.blocks import Column, Holds, Table
from treegui.present.spelling import METRIC_HEADINGS, decimal_text, joined, metric_spelling, with_interval
from treegui.present.targets import wording_of
from treegui.present.targets.wording import Verdict
from treegui.results.comparison import Caveat, Entry, Line
from treegui.results.drivers import Driver
from treegui.results.sides import sign_of
from treegui.results.validation import Basis, Tested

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
_OPTIMISM = {
    Optimism.WATCHED: "The score may be optimistic: you changed the tree while its test score was in view.",
    Optimism.SEEN: "The score may be optimistic: the tree is older than these test rows, and may have seen them.",
}
_CAVEATS = {  # Each reads rightly for one model and for several.
    Caveat.SEEN: "{models} may have seen these rows.",
    Caveat.SEEN_SOME: "Only the {rows} that did not train {models} are scored, and compared with this model.",
    Caveat.SEEN_ALL: "All these rows trained {models}, so they cannot be a test.",
    Caveat.OTHER_RULE: "The decisions of {models} follow other payoffs, or another cut-off or budget.",
    Caveat.SETTINGS_ONLY: "The scores of {models} are of the settings, without hand edits.",
    Caveat.OTHER_TARGET: "The target of {models} is something else.",
    Caveat.FAILED: "{models} cannot be tested. {error}",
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
    optimism = tested.optimism and _OPTIMISM[tested.optimism]
    basis_note = target.why_no_tests or _BASIS_NOTES.get(tested.basis)
    context = joined(found.context, basis_note, optimism, *table_notes(tested))
    line = f"{target.title}: {found.line}" if len(tested.targets) > 1 else found.line
    return replace(found, line=line, context=context)


def table_notes(tested: Tested) -> list[str]:
    """On the rows and cells of another table that had to be passed over."""
    overlap = overlap_text(tested.overlap, is_any_left=tested.basis is not Basis.TRAINING)
    return list(filter(None, [overlap, *tested.reading_notes, *left_out_notes(tested.omitted)]))


def overlap_text(overlap: int | None, is_any_left: bool) -> str:
    if overlap is None:
        return "A model alone does not know its training rows, so any that are here are scored too."
    if overlap and not is_any_left:
        return f"Overlap: {count(overlap, 'row')} trained the model, and none is left to test it."
    return f"Overlap: left out {count(overlap, 'row')} that trained the model." if overlap else ""


def left_out_notes(omitted: Omitted) -> list[str]:
    reasons = [
        (omitted.filtered_out, "Left out {rows} that the filter excludes."),
        (omitted.blank_targets, "Left out {rows} with a blank target."),
        (omitted.not_compared, "Left out {rows} on neither side of the comparison."),
        (omitted.weightless, "Left out {rows} with a weight of 0."),
        (omitted.unknown_classes, "Left out {rows} with a class that the model does not know."),
    ]
    return [sentence.format(rows=count(n_rows, "row")) for n_rows, sentence in reasons if n_rows]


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
    """A row for each actual class, or for the `most` commonest."""
    wording = wording_of(tested.targets[place])
    return wording.confusion_table(tested.scores[place], tested.n_rows, f"On {rows_tested(tested)}.", most)


def comparison_table(lines: Sequence[Line]) -> Table:
    """A row for each line. The first is this model's."""
    first = lines[0].entry.tested
    assert first is not None
    target = first.targets[0]
    leaves = [line.entry.tested.leaves if line.entry.tested else math.nan for line in lines]
    columns = [
        Column.of("model", "Model", [line.entry.name for line in lines]),
        Column.counts("leaves", "Groups", leaves),
    ]
    if target.decision.budget is not None:
        columns.append(Column.shares("chosen", "Chosen", [line.share_chosen for line in lines]))
    for place, metric in enumerate(target.metrics):
        heading, spell = METRIC_HEADINGS[metric], metric_spelling(metric, target)
        gaps = [line.differences[place] for line in lines]
        columns.append(Column.numbers(metric.value, heading, [line.scores[place] for line in lines], spell))
        key, meaning = f"{metric.value}_difference", "From this model, with a 95% interval. Shaded if beyond chance."
        column = Column.estimates(key, "Difference", gaps, partial(_difference_text, spell), help=meaning)
        signs = np.array([sign_of(gap) for gap in gaps], float)
        columns.append(replace(column, tints=-signs if metric is Metric.MAE else signs))
    caveats = caveat_sentences([line.entry for line in lines])
    return Table("This model beside others", columns, " ".join([f"On {rows_tested(first)}.", *caveats]))


def _difference_text(spell: Callable[[float], str], gap: Estimate) -> str:
    if math.isnan(gap.value):
        return ""
    if gap.low == gap.high == 0:
        return "none"
    return with_interval(gap, lambda value: f"{'-' if value < 0 else '+'}{spell(abs(value))}")


def caveat_sentences(entries: Sequence[Entry]) -> list[str]:
    """A sentence for each caveat, naming the models that it is true of."""
    named = defaultdict(list)
    for entry in entries:
        if entry.caveat:
            n_rows = entry.tested.n_rows if entry.tested else 0
            named[entry.caveat, n_rows, entry.error].append(f"“{entry.name}”")
    return [
        _CAVEATS[caveat].format(models=listing(names), rows=count(n_rows, "row"), error=error)
        for (caveat, n_rows, error), names in named.items()
    ]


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
    if values := [driver.information.value for driver in drivers if driver.information]:
        meaning = "By a lender's custom, under 0.02 is useless, 0.1 is medium and 0.3 is strong."
        columns.insert(3, Column.numbers("information", "Information value", values, decimal_text, help=meaning))
    return Table("What each column does", columns)
