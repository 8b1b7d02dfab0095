"""The stories of an experiment and of two periods."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.base.words import amount, percent
from treegui.model.targets import DifferenceTarget, Experiment, Periods
from treegui.present import charts, groups, quality
from treegui.present.blocks import Block, KeyFigure, KeyFigures, Role, Section, Text
from treegui.present.sections.explanation import every_group
from treegui.present.sections.registry import Context, Entry, Part, records, section, writes
from treegui.present.targets.differences import DifferenceWording, capitalised
from treegui.present.targets.experiments import ExperimentWording, rows_in_words
from treegui.present.targets.periods import PeriodsWording
from treegui.present.targets.wording import against_chart
from treegui.results.sides import change_of, fairest_sides, shown_estimate

_PLAN_KEYS = ("group", "name", "rule", "rows", "baseline_rate", "versus_rate", "rate", "tested_difference", "action")
_PARTS_KEYS = ("group", "name", "rule", "moved", "baseline_rate", "versus_rate", "mix_part", "rate_part")
_PARTS = "Mix is the move in a group's share, times its figure. Rate is the move in its figure, times its share."


def _experiment_wording(context: Context) -> ExperimentWording:
    assert isinstance(context.model.target, Experiment)
    return ExperimentWording(context.model.target)


def _under_the_opening(context: Context, wording: DifferenceWording) -> list[Block]:
    return [Text(wording.readers_note(context.analysis), Role.ASIDE), *context.cautions]


@writes(Part.OPENING, kind=Experiment)
def _whom_it_persuades(context: Context) -> Iterator[Section]:
    analysis, wording = context.analysis, _experiment_wording(context)
    target, rows = wording.target, rows_in_words(analysis)
    sides = fairest_sides(analysis)
    levels = zip(wording.sides, sides.mean[0].tolist(), strict=True)
    figures = [KeyFigure(target.level_text(mean), f"{wording.subject} for “{name}”") for name, mean in levels]
    figures.append(KeyFigure(target.text(shown_estimate(sides, 0).value), f"is the {wording.effect} in all {rows}"))
    title, lines = wording.what_matters(analysis), wording.story_lines(analysis)
    if target.offer.is_set:
        title, lines = wording.advice(context.model), [*wording.plan_sentences(analysis), *wording.harm(analysis)]
        chosen, everyone = wording.treatments(analysis)
        figures = [KeyFigure(percent(chosen.share), f"of {rows} are treated")]
        if target.offer.is_in_money:
            figures.append(KeyFigure(amount(chosen.payoff.value), "is the payoff, against 0 for treating none"))
            figures.append(KeyFigure(amount(everyone.payoff.value), "is the payoff of treating all"))
        else:
            figures.append(KeyFigure(target.text(chosen.effect.value), f"is the {wording.effect} on them"))
            figures.append(KeyFigure(target.text(everyone.effect.value), "on rows drawn at random"))
    elif context.tests:
        lines = [quality.verdict(context.tests[0]).line, *lines]
    texts = [Text(" ".join(lines)), charts.groups_chart(analysis), *_under_the_opening(context, wording)]
    yield section("opening", "Recommendation" if target.offer.is_set else "Finding", title, KeyFigures(figures), *texts)


@writes(Part.GROUPS, kind=Experiment)
def _effect_in_each_group(context: Context) -> Iterator[Section]:
    if context.model.n_splits:
        table = groups.rules_table(context.analysis, context.most_rows).only(*_PLAN_KEYS)
        table = replace(table, note="In brackets are 95% intervals.")
        wording, differences = _experiment_wording(context), context.model.tree.mean[context.model.tree.leaves, 0]
        low, high = map(wording.target.text, (differences.min(), differences.max()))
        yield section("findings", "Groups", f"The {wording.effect} runs from {low} to {high} between groups", table)


@writes(Part.CHARTS, kind=Experiment)
def _qini_curve(context: Context) -> Iterator[Section]:
    if context.tests and (chart := charts.qini_chart(context.tests[0])):
        verdict = quality.verdict(context.tests[0])
        finding = f"Treating the best groups first gives {verdict.brief}"
        yield section("qini", "Gains", finding, Text(f"{verdict.line} {verdict.context}"), chart, *context.cautions)


@writes(Part.SCORES, kind=Experiment)
def _scores(context: Context) -> Iterator[Section]:
    if context.tests:
        wording, scores = _experiment_wording(context), quality.scores_table(context.tests)
        overall = wording.rate_text(fairest_sides(context.analysis).estimate(0))
        finding = f"In all {rows_in_words(context.analysis)} together, the {wording.effect} is {overall}"
        yield section("quality", "Scores", finding, scores, *context.cautions)


@writes(Part.OPENING, kind=Periods)
def _why_it_changed(context: Context) -> Iterator[Section]:
    target = context.model.target
    assert isinstance(target, Periods)
    wording, change = PeriodsWording(target), change_of(context.analysis)
    title, lines = wording.what_matters(context.analysis), wording.story_lines(context.analysis)
    figures = [
        KeyFigure(target.text(change.whole.value), "is the change from {} to {}".format(*wording.sides)),
        KeyFigure(target.signed_text(change.mix), "from the mix of rows"),
        KeyFigure(target.signed_text(change.rate), f"from the groups' own {wording.figure_word}s"),
    ]
    levels = dict(zip(target.side_labels[::-1], change.nodes.mean[0, ::-1].tolist(), strict=True))
    chart = against_chart(f"{capitalised(wording.subject)} in each period", "", levels, target.level_text)
    texts = [Text(" ".join(lines)), chart, *_under_the_opening(context, wording)]
    yield section("opening", "Finding", title, KeyFigures(figures), *texts)


@writes(Part.GROUPS, kind=Periods)
def _parts_of_the_change(context: Context) -> Iterator[Section]:
    if context.model.n_splits:
        table = groups.rules_table(context.analysis, context.most_rows)
        finding = groups.groups_note(context.analysis).removesuffix(".")
        yield section("waterfall", "The change", finding, charts.groups_chart(context.analysis))
        mix, rate = table["mix_part"], table["rate_part"]
        line = int(np.abs(mix.values + rate.values).argmax())
        title = (
            f"Group {table['group'].text(line)} moves it most: {mix.text(line)} by mix, and {rate.text(line)} by rate"
        )
        yield section("findings", "Groups", title, replace(table.only(*_PARTS_KEYS), note=_PARTS))


@writes(Part.DETAILS, kind=DifferenceTarget)
def _long_lists(context: Context) -> Iterator[Section]:
    """Every group has been listed already."""
    return (found for found in every_group(context) if found.key != "groups")


def _nothing(context: Context) -> Iterator[Section]:
    yield from ()


# Periods predict nothing, and a comparison makes no decisions between classes.
for _part, _kind in ((Part.CHARTS, Periods), (Part.SCORES, Periods), (Part.AFFECTED, DifferenceTarget)):
    writes(_part, kind=_kind)(_nothing)


@records(Entry.METHOD)
def _sides(analysis: Analysis) -> Iterator[str]:
    if how := analysis.model.target.comparison:
        yield "It compares the rows where {compare} is {versus} with those where it is {baseline}.".format(**how)
