"""The sections that only an experiment has, and those of two periods."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from treegui.base.words import percent
from treegui.present import charts, groups, quality
from treegui.present.blocks import Block, KeyFigure, KeyFigures, Role, Section, Text, against_chart
from treegui.present.sections.context import Context, section
from treegui.present.spelling import joined
from treegui.present.targets.differences import DifferenceWording, capitalised
from treegui.present.targets.experiments import ExperimentWording, rows_in_words
from treegui.present.targets.periods import PeriodsWording
from treegui.results.periods import change_of
from treegui.results.sides import fairest_sides, shown_estimate

_PLAN_KEYS = ("group", "name", "rule", "rows", "baseline_rate", "versus_rate", "rate", "tested_difference", "action")
_PARTS_KEYS = ("group", "name", "rule", "moved", "baseline_rate", "versus_rate", "mix_part", "rate_part")
_PARTS = "Mix is the move in a group's share, times its figure. Rate is the move in its figure, times its share."


def _note_and_cautions(context: Context, wording: DifferenceWording) -> list[Block]:
    return [Text(wording.readers_note(context.analysis), Role.ASIDE), *context.cautions]


def experiment_opening(context: Context, wording: ExperimentWording) -> Iterator[Section]:
    analysis, target = context.analysis, wording.target
    sides, rows = fairest_sides(analysis), rows_in_words(analysis)
    levels = zip(wording.sides, sides.mean[0].tolist(), strict=True)
    figures = [KeyFigure(target.level_text(mean), f"{wording.subject} for “{name}”") for name, mean in levels]
    figures.append(KeyFigure(target.text(shown_estimate(sides, 0).value), f"is the {wording.effect} in all {rows}"))
    title, lines = wording.what_matters(analysis), wording.story_lines(analysis)
    if target.offer.is_set:
        title, lines = wording.advice(context.model), wording.plan_sentences(analysis)
        chosen, everyone = wording.treatments(analysis)
        figures = [KeyFigure(percent(chosen.share), f"of {rows} are treated")]
        if target.offer.is_in_money:
            figures.append(
                KeyFigure(target.money_text(chosen.payoff.value), "is the payoff, against 0 for treating none")
            )
            figures.append(KeyFigure(target.money_text(everyone.payoff.value), "is the payoff of treating all"))
        else:
            figures.append(KeyFigure(target.text(chosen.effect.value), f"is the {wording.effect} on them"))
            figures.append(KeyFigure(target.text(everyone.effect.value), "on rows drawn at random"))
    elif context.tests:
        lines = [quality.verdict(context.tests[0]).line, *lines]
    harm = wording.harm(analysis)  # It is too long for the opening, and stands above the table of groups.
    said = [line for line in lines if line and line not in harm]
    sentences = [Text(joined(*said[:1]), Role.LEAD), Text(joined(*said[1:]))]
    texts = [*sentences, charts.groups_chart(analysis), *_note_and_cautions(context, wording)]
    yield section("opening", "Recommendation" if target.offer.is_set else "Finding", title, KeyFigures(figures), *texts)


def effect_in_each_group(context: Context, wording: ExperimentWording) -> Iterator[Section]:
    if context.model.n_splits:
        table = groups.rules_table(context.analysis, context.most_rows).only(*_PLAN_KEYS)
        table = replace(table, note="In brackets are 95% intervals.")
        differences = context.model.tree.mean[context.model.tree.leaves, 0]
        low, high = map(wording.target.text, (differences.min(), differences.max()))
        title = f"The {wording.effect} runs from {low} to {high} between groups"
        yield section("findings", "Groups", title, Text(joined(*wording.harm(context.analysis))), table)


def experiment_charts(context: Context) -> Iterator[Section]:
    if context.tests and (found := charts.score_charts(context.tests[0])):
        verdict = quality.verdict(context.tests[0])
        finding = f"Treating the best groups first gives {verdict.brief}"
        yield section("qini", "Gains", finding, Text(joined(verdict.line, verdict.context)), *found, *context.cautions)


def experiment_scores(context: Context, wording: ExperimentWording) -> Iterator[Section]:
    if context.tests:
        overall = wording.rate_text(fairest_sides(context.analysis).estimate(0))
        finding = f"In all {rows_in_words(context.analysis)} together, the {wording.effect} is {overall}"
        yield section("quality", "Scores", finding, quality.scores_table(context.tests), *context.cautions)


def periods_opening(context: Context, wording: PeriodsWording) -> Iterator[Section]:
    target, change = wording.target, change_of(context.analysis)
    title, lines = wording.what_matters(context.analysis), wording.story_lines(context.analysis)
    figures = [
        KeyFigure(target.text(change.whole.value), "is the change from {} to {}".format(*wording.sides)),
        KeyFigure(target.signed_text(change.mix), "from the mix of rows"),
        KeyFigure(target.signed_text(change.rate), f"from the groups' own {wording.figure_word}s"),
    ]
    names, levels = target.side_labels[::-1], change.nodes.mean[0, ::-1]
    chart = against_chart(f"{capitalised(wording.subject)} in each period", "", names, levels, target.level_text)
    texts = [Text(joined(*lines)), chart, *_note_and_cautions(context, wording)]
    yield section("opening", "Finding", title, KeyFigures(figures), *texts)


def parts_of_the_change(context: Context, wording: PeriodsWording) -> Iterator[Section]:
    if context.model.n_splits:
        table = groups.rules_table(context.analysis, context.most_rows)
        finding = wording.groups_note(context.analysis).removesuffix(".")
        yield section("waterfall", "The change", finding, charts.groups_chart(context.analysis))
        # One group's mix part says little, since the others' parts offset it.
        group, rate = table["group"], table["rate_part"]
        line = int(np.abs(rate.values).argmax())
        title = f"Of the change within the groups, the largest part is in group {group.text(line)}: {rate.text(line)}"
        yield section("findings", "Groups", title, replace(table.only(*_PARTS_KEYS), note=_PARTS))
