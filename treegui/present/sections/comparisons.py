"""The stories of an experiment and of two periods."""

from collections.abc import Iterator

from treegui.analysis.analysis import Analysis
from treegui.base.words import amount, percent
from treegui.model.targets import DifferenceTarget, Experiment, Periods
from treegui.present import charts, groups, quality
from treegui.present.blocks import KeyFigure, KeyFigures, Role, Section, Text
from treegui.present.sections.registry import Context, Entry, Part, records, section, writes
from treegui.present.targets import wording_of
from treegui.present.targets.differences import capitalised
from treegui.present.targets.experiments import ExperimentWording, rows_in_words
from treegui.present.targets.periods import PeriodsWording
from treegui.results.sides import change_of, fairest_sides, shown_estimate

_PLAN_KEYS = ("group", "name", "rule", "rows", "baseline_rate", "versus_rate", "rate", "tested_difference", "action")
_PARTS_KEYS = ("group", "name", "rule", "moved", "baseline_rate", "versus_rate", "mix_part", "rate_part")


def _experiment_wording(context: Context) -> ExperimentWording:
    assert isinstance(context.model.target, Experiment)
    return ExperimentWording(context.model.target)


@writes(Part.OPENING, kind=Experiment)
def _whom_it_persuades(context: Context) -> Iterator[Section]:
    analysis, wording = context.analysis, _experiment_wording(context)
    story, target, rows = wording.story(analysis), wording.target, rows_in_words(analysis)
    sides = fairest_sides(analysis)
    levels = zip(wording.sides, sides.mean[0].tolist(), strict=True)
    figures = [KeyFigure(target.level_text(mean), f"{wording.subject} for “{name}”") for name, mean in levels]
    figures.append(KeyFigure(target.text(shown_estimate(sides, 0).value), f"is the {wording.effect} in all {rows}"))
    title, lines = story.title, story.lines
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
    texts = [Text(" ".join(lines)), story.chart, Text(story.note, Role.ASIDE), *context.cautions]
    yield section("opening", "Recommendation" if target.offer.is_set else "Finding", title, KeyFigures(figures), *texts)


@writes(Part.GROUPS, kind=Experiment)
def _effect_in_each_group(context: Context) -> Iterator[Section]:
    if context.model.n_splits:
        table = groups.rules_table(context.analysis, context.most_rows).only(*_PLAN_KEYS)
        yield section("findings", "Groups", _experiment_wording(context).title(context.analysis), table)


@writes(Part.CHARTS, kind=Experiment)
def _qini_curve(context: Context) -> Iterator[Section]:
    if context.tests and (chart := charts.qini_chart(context.tests[0])):
        verdict = quality.verdict(context.tests[0])
        finding = f"Treating the best groups first gives {verdict.brief}"
        yield section("qini", "Gains", finding, Text(f"{verdict.line} {verdict.context}"), chart, *context.cautions)


@writes(Part.SCORES, kind=Experiment)
def _scores(context: Context) -> Iterator[Section]:
    if context.tests:
        scores = quality.scores_table(context.tests)
        yield section("quality", "Scores", "What was measured, and how sure it is", scores, *context.cautions)


@writes(Part.OPENING, kind=Periods)
def _why_it_changed(context: Context) -> Iterator[Section]:
    target = context.model.target
    assert isinstance(target, Periods)
    wording, change = PeriodsWording(target), change_of(context.analysis)
    story = wording.story(context.analysis)
    figures = [
        KeyFigure(target.text(change.whole.value), target.levels_text(change.nodes.mean[0])),
        KeyFigure(target.signed_text(change.mix), "from the mix of rows"),
        KeyFigure(target.signed_text(change.rate), f"from the groups' own {wording.figure_word}s"),
    ]
    texts = [Text(" ".join(story.lines[1:])), story.chart, Text(story.note, Role.ASIDE), *context.cautions]
    yield section("opening", "Finding", story.title, KeyFigures(figures), *texts)


@writes(Part.GROUPS, kind=Periods)
def _parts_of_the_change(context: Context) -> Iterator[Section]:
    if context.model.n_splits:
        table = groups.rules_table(context.analysis, context.most_rows)
        finding = capitalised(wording_of(context.model.target).groups_note(context.analysis)).removesuffix(".")
        yield section("findings", "Groups", finding, table.only(*_PARTS_KEYS))


def _nothing(context: Context) -> Iterator[Section]:
    yield from ()


# Periods predict nothing, and a comparison makes no decisions between classes.
for _part, _kind in ((Part.CHARTS, Periods), (Part.SCORES, Periods), (Part.AFFECTED, DifferenceTarget)):
    writes(_part, kind=_kind)(_nothing)


@records(Entry.METHOD)
def _sides(analysis: Analysis) -> Iterator[str]:
    if how := analysis.model.target.comparison:
        yield "It predicts a difference: that of the rows where {compare} is {versus}, from {baseline}.".format(**how)
