"""The opening: what the model is good for, with its figures on test rows against doing without it."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from treegui.base.words import percent
from treegui.metrics.scores import ClassScores, NumberScores
from treegui.model.targets import Target
from treegui.present.blocks import ABOVE, MUTED, Axis, Chart, KeyFigure, KeyFigures, Mark, Role, Section, Series, Text
from treegui.present.charts import drivers_chart, groups_chart
from treegui.present.findings import findings_title
from treegui.present.groups import group_figures
from treegui.present.headline import caption, what_matters
from treegui.present.quality import rows_tested, verdict
from treegui.present.sections.recommendation import policy, recommended
from treegui.present.sections.registry import Context, Part, section, writes
from treegui.present.targets import wording_of
from treegui.present.targets.classes import is_scarce, share_to_quote
from treegui.present.targets.wording import share_text
from treegui.results.policy import has_policy

_THIS_MODEL, _TOPIC = "This model", "Main finding"


@writes(Part.OPENING)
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
    title, lead = what_matters(analysis), findings_title(analysis)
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
    scores, target, found, rows = tested.scores[0], tested.targets[0], verdict(tested), f"On {rows_tested(tested)}."
    if isinstance(scores, NumberScores):
        figures, chart = _errors(scores, target, rows)
    elif is_scarce(target, scores):
        figures, chart = _ranking(scores, target, rows)
    else:
        figures, chart = _accuracy(scores, target, rows)
    return section(
        "opening",
        _TOPIC,
        what_matters(analysis),
        Text(found.line, Role.LEAD),
        Text(found.context),
        KeyFigures([*figures, *_size(context)]),
        chart,
        *context.cautions,
    )


def _size(context: Context) -> list[KeyFigure]:
    model, figures = context.model, group_figures(context.analysis)
    columns = KeyFigure(f"{len(model.sources):,}", "column is used" if len(model.sources) == 1 else "columns are used")
    if not model.has_leaves or figures is None or len(figures.segments) < 2:
        return [columns]
    return [KeyFigure(f"{model.n_leaves:,}", "groups, each with a rule in plain words")]


def _errors(scores: NumberScores, target: Target, rows: str) -> tuple[list[KeyFigure], Chart]:
    def error(value: float) -> str:
        return target.error_text(value, 3)

    figures = [KeyFigure(error(scores.mae.value), "is its average error")]
    if scores.r2.value > 0:
        figures.append(KeyFigure(percent(scores.r2.value), "of the variation is explained (R²)"))
    of_mean = scores.sample.mean(np.abs(scores.truth - scores.mean))
    errors = [(_THIS_MODEL, scores.mae.value), ("Always the median", scores.baseline_mae), ("Always the mean", of_mean)]
    return figures, _against("Average error, with the model and without", f"{rows} Less is better.", errors, error)


def _ranking(scores: ClassScores, target: Target, rows: str) -> tuple[list[KeyFigure], Chart]:
    share, name = share_to_quote(scores), wording_of(target).name()
    found = float(np.interp(share, *scores.gains))
    figures = [
        KeyFigure(percent(found), f"of all {name} are in its highest {percent(share)} of rows"),
        KeyFigure(f"{found / share:.1f}×", "as many as in rows that are picked at random"),
    ]
    shares = [(f"The highest {percent(share)}", found), (f"{percent(share)} at random", share)]
    return figures, _against(f"Share of all {name} that is found", rows, shares, percent)


def _accuracy(scores: ClassScores, target: Target, rows: str) -> tuple[list[KeyFigure], Chart]:
    wording, figures = (
        wording_of(target),
        [KeyFigure(share_text(scores.accuracy.value), "of its predictions are right")],
    )
    if target.has_one_figure and scores.prevalence:
        figures.append(KeyFigure(percent(scores.recall(scores.outcome).value), f"of all {wording.name()} are found"))
    else:
        figures.append(KeyFigure(percent(scores.average_recall), "of each class is found, on average"))
    shares = [
        (_THIS_MODEL, scores.accuracy.value),
        (f"Always {wording.name(scores.guess)}", scores.baseline),
        ("Guessing at random", 1 / target.width),
    ]
    return figures, _against("Right predictions, with the model and without", rows, shares, share_text)


def _against(title: str, note: str, figures: Sequence[tuple[str, float]], spell: Callable[[float], str]) -> Chart:
    """The first figure is the model's."""
    names, values = zip(*figures, strict=True)
    lengths, places, texts = np.array(values), np.arange(len(names), dtype=float), list(map(spell, values))
    parts = ((slice(1), ABOVE), (slice(1, None), MUTED))
    bars = [Series(Mark.BARS, lengths[part], places[part], colour, texts=texts[part]) for part, colour in parts]
    return Chart(title, note, Axis(spell=spell), Axis(names=names), bars)
