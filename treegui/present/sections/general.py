"""The sections that every kind of model has."""

from collections.abc import Iterator

from treegui.present import charts, groups, quality
from treegui.present.blocks import Role, Section, Text, TreeDrawing
from treegui.present.decisions import decision_account
from treegui.present.findings import NOT_CAUSES, findings, findings_note, findings_title
from treegui.present.headline import caption
from treegui.present.sections.registry import Context, Part, section, writes
from treegui.results.segments import has_stored_figures

_MOST_CLASSES = 8  # The columns that fit across a page.


@writes(Part.OPENING)
def opening(context: Context) -> Iterator[Section]:
    analysis = context.analysis
    yield section(
        "findings",
        "Findings",
        "Findings",
        Text(f"{findings_title(analysis)}.", Role.LEAD),
        Text(caption(analysis)),
        *context.cautions,
        Text(decision_account(analysis.model)),
        *findings(analysis),
        Text(f"{NOT_CAUSES} {findings_note(analysis)}".strip(), Role.ASIDE),
        charts.groups_chart(analysis),
        charts.drivers_chart(analysis.model),
    )


@writes(Part.MODEL)
def drawn_model(context: Context) -> Iterator[Section]:
    about = Text(caption(context.analysis), Role.ASIDE)
    yield section("tree", "The model", "The model", about, *context.cautions, TreeDrawing())


@writes(Part.SCORES)
def scores(context: Context) -> Iterator[Section]:
    tests = context.tests
    for place in range(len(context.model.targets) if tests else 0):
        verdict = quality.verdict(tests[0], place)
        yield section(
            "quality",
            "Scores",
            f"How well it predicts {tests[0].targets[place].title}",
            Text(verdict.line, Role.LEAD),
            Text(verdict.context),
            *context.cautions,
            quality.scores_table(tests, place),
            quality.confusion_table(tests[0], place, _MOST_CLASSES),
            # The gains chart says the same as the ROC curve, in plainer terms.
            *charts.score_charts(tests[0], place, but=[charts.roc_chart]),
        )


@writes(Part.DETAILS)
def every_group(context: Context) -> Iterator[Section]:
    model, most = context.model, context.most_rows
    if has_stored_figures(model):
        lists = groups.long_lists_table(model.banded, most)
        yield section("groups", "Details", "The groups", groups.rules_table(context.analysis, most), lists)
    if model.has_points:
        yield section("points", "Details", "The points", groups.points_table(model))
