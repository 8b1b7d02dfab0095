"""The document: all that is said of a model, in order. The report, the slides and the web page only lay it out."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from treegui.analysis.analysis import Analysis
from treegui.base.progress import Progress
from treegui.base.words import count, figure, listing
from treegui.learn.options import SPECS
from treegui.present import charts, groups, quality, summaries
from treegui.present.blocks import Block, Chart, Document, Mark, Role, Section, Text, TreeDrawing
from treegui.present.decisions import decision_account
from treegui.present.findings import NOT_CAUSES, findings, findings_note, findings_title
from treegui.present.headline import caption, caution_lines, picture_title
from treegui.results import validation
from treegui.results.segments import has_stored_figures
from treegui.results.validation import Tested

_MOST_RULES = 300  # About ten pages.
_MOST_CLASSES = 8  # The columns that fit across a page.
_MOST_LISTED = 20  # In one setting.


def document(analysis: Analysis, progress: Progress, title: str = "", most_rows: int = _MOST_RULES) -> Document:
    """It is made to be handed on, so it holds no single row's values. Lists of groups have `most_rows`."""
    model, title = analysis.model, title or picture_title(analysis)
    tests = validation.tests_of(analysis, progress) if analysis.rows.have_outcome else []
    cautions = [Text(line, Role.CAUTION) for line in caution_lines(analysis)]
    sections = [
        _findings(analysis, title, cautions),
        _section("tree", "The model", Text(caption(analysis), Role.ASIDE), *cautions, TreeDrawing()),
        *(_quality(tests, place, cautions) for place in range(len(model.targets) if tests else 0)),
    ]
    if has_stored_figures(model):
        lists = groups.long_lists_table(model.banded, most_rows)
        sections.append(_section("groups", "The groups", groups.rules_table(analysis, most_rows), lists))
    if model.has_points:
        sections.append(_section("points", "The points", groups.points_table(model)))
    return Document(title, [*sections, _record(analysis)])


def _section(key: str, title: str, *blocks: Block | None) -> Section:
    """Without the blocks that have nothing to show."""
    kept = [block for block in blocks if block and not (isinstance(block, Text) and not block.text)]
    return Section(key, title, [_without_rows(block) if isinstance(block, Chart) else block for block in kept])


def _without_rows(chart: Chart) -> Chart:
    return replace(chart, series=[series for series in chart.series if series.mark is not Mark.DOTS])


def _findings(analysis: Analysis, title: str, cautions: list[Text]) -> Section:
    lead = findings_title(analysis)
    return _section(
        "findings",
        "Findings",
        None if lead == title else Text(f"{lead}.", Role.LEAD),
        Text(caption(analysis)),
        *cautions,
        Text(decision_account(analysis.model)),
        *findings(analysis),
        Text(f"{NOT_CAUSES} {findings_note(analysis)}".strip(), Role.ASIDE),
        charts.groups_chart(analysis),
        charts.drivers_chart(analysis.model),
    )


def _quality(tests: list[Tested], place: int, cautions: list[Text]) -> Section:
    verdict = quality.verdict(tests[0], place)
    return _section(
        "quality",
        f"How well it predicts {tests[0].targets[place].title}",
        Text(verdict.line, Role.LEAD),
        Text(verdict.context),
        *cautions,
        quality.scores_table(tests, place),
        quality.confusion_table(tests[0], place, _MOST_CLASSES),
        # The gains chart says the same as the ROC curve, in plainer terms.
        *charts.score_charts(tests[0], place, but=[charts.roc_chart]),
    )


def _record(analysis: Analysis) -> Section:
    options, source, lines = analysis.options, analysis.table, []
    if source and analysis.rows.have_outcome:
        shape = f"{source.name}: {count(len(source.frame), 'row')}, {count(source.frame.shape[1], 'column')}."
        lines = [f"{shape} {summaries.table_account(analysis)}", summaries.columns_account(analysis.required_setup)]
    texts = {name: _setting(name, getattr(options, name)) for name in options.given()} | {"where": analysis.scope.text}
    settings = [f"{SPECS[name].label}: {text}." for name, text in texts.items() if text and name != "algorithm"]
    method = f"{options.learner.label}, {analysis.model.size_text}."
    others = "All other settings are the defaults." if settings else "Default settings."
    return _section("record", "Data and settings", *map(Text, [*lines, " ".join([method, *settings, others])]))


# For each setting that is a dict: the phrases for one of its entries.
_ENTRIES: dict[str, Callable[[str, Any], list[str]]] = {
    "monotonic": lambda column, way: [f"{column} up" if way > 0 else f"{column} down"],
    "derive": lambda column, formula: [f"{column} = {formula.strip().removeprefix('=')}"],
    "true_share": lambda label, share: [f"{100 * share:g}% {label}"],
    "labels": lambda column, label: [f"{label} for {column}"],
    "payoffs": lambda predicted, amounts: [
        f"{figure(amount)} for predicting {predicted} when it is {actual}" for actual, amount in amounts.items()
    ],
    "merge": lambda column, merge: [
        f"{listing(list(olds), most=_MOST_LISTED)} as {new} in {column}" for new, olds in merge.items()
    ],
}


def _setting(name: str, value: object) -> str:
    if isinstance(value, Mapping):
        phrases = _ENTRIES.get(name, lambda key, part: [f"{key}: {part}"])
        value = [phrase for entry in value.items() for phrase in phrases(*entry)]
    if isinstance(value, list | tuple):
        return listing([str(part) for part in value], most=_MOST_LISTED)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(SPECS[name].choices.get(str(value), value))
