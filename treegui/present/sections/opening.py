"""The opening: what the model is good for, with its figures on test rows against doing without it."""

from collections.abc import Iterator

from treegui.base.words import listing, set_apart
from treegui.learn.importance import column_importance
from treegui.present.blocks import KeyFigures, Role, Section, Text
from treegui.present.charts import drivers_chart, groups_chart
from treegui.present.headline import caption, findings
from treegui.present.kinds import model_wording
from treegui.present.quality import rows_tested, verdict
from treegui.present.sections.context import Context, section
from treegui.present.sections.recommendation import policy, recommended
from treegui.present.targets import wording_of
from treegui.results.policy import has_policy

_TOPIC = "Main finding"
_MOST_NAMED = 4  # Columns. More would crowd the first slide.


def opening(context: Context) -> Iterator[Section]:
    if not context.tests:
        yield _untested_opening(context)
    else:
        yield recommended(context) if has_policy(context.model) else _tested_opening(context)
    if has_policy(context.model):
        yield policy(context)


def _untested_opening(context: Context) -> Section:
    """Of a model without rows, which knows only what it was told when it was trained."""
    analysis = context.analysis
    title, lead = wording_of(context.model.target).what_matters(analysis), findings(analysis).title
    return section(
        "opening",
        _TOPIC,
        title,
        None if lead == title else Text(f"{lead}.", Role.LEAD),
        Text(caption(analysis)),
        groups_chart(analysis) or drivers_chart(analysis.model),
        *context.cautions,
    )


def _tested_opening(context: Context) -> Section:
    tested, analysis = context.tests[0], context.analysis
    found, wording = verdict(tested), wording_of(context.model.target)
    columns = listing([set_apart(column.title) for column, _ in column_importance(context.model)], most=_MOST_NAMED)
    figures, chart = wording.key_figures(tested.scores[0], f"On {rows_tested(tested)}.")
    return section(
        "opening",
        _TOPIC,
        wording.what_matters(analysis),
        Text(f"The model rests on {columns}." if columns else "", Role.LEAD),
        Text(found.line, Role.LEAD),
        Text(found.context),
        KeyFigures([*figures, model_wording(context.model).size_figure()]),
        chart,
        *context.cautions,
    )
