"""What the report says: the findings, the tree, the scores, the rules, and the data and settings."""

import numpy as np
from pandas.api.types import is_numeric_dtype
from PySide6.QtCore import QBuffer

from treegui.analysis.analysis import Analysis
from treegui.base.words import count, figure, listing, percent, shortened
from treegui.learn.options import SPECS, Options
from treegui.metrics.scores import ClassScores
from treegui.model.predictor import Predictor
from treegui.model.targets import Target
from treegui.model.words import scorecard
from treegui.model.words.wording import decision_note, size_in_brief
from treegui.output.pdf import figures
from treegui.output.pdf.pages import PAGE, PICTURE_AREA, Pages, cell, explained_cell, heading, paragraphs, plain, table
from treegui.output.pictures.pictures import painting, pdf_writer, write_buffer
from treegui.output.pictures.shading import Shading, mixed
from treegui.output.pictures.theme import LIGHT
from treegui.output.pictures.tree_file import headed_picture
from treegui.output.request import ExportRequest
from treegui.present import summaries
from treegui.present.cautions import cautions
from treegui.present.colours import ABOVE, BELOW
from treegui.present.findings import findings, overview
from treegui.present.rules_table import long_lists, rules_table
from treegui.results import validation
from treegui.results.groups import Group, groups_of
from treegui.results.measures import measures, rows_tested
from treegui.results.validation import Tested

_MOST_RULES, _MOST_CLASSES, _MOST_LISTED = 300, 8, 20
_LONGEST_TITLE, _LONGEST_CLASS, _LONGEST_LIST = 200, 24, 2000
_MOST_NODES = 50  # More cannot be read on a page.
_STRONGEST_CELL = 0.45


def write(request: ExportRequest) -> None:
    analysis, model, progress = request.analysis, request.model, request.progress
    progress.report("Writing the report")
    groups = groups_of(analysis)
    tests = validation.tests_of(analysis, progress) if analysis.rows.have_outcome else []
    buffer = QBuffer()
    writer = pdf_writer(buffer, PAGE)
    with painting(writer) as painter:
        pages = Pages(painter, writer, request.title)
        charts = figures.groups_chart(analysis, groups) + figures.importance_chart(model)
        settings = _data_and_settings(analysis)
        pages.add_text(_findings(request, groups) + ([] if tests else settings), charts)
        size = int(PICTURE_AREA.width()), int(PICTURE_AREA.height())
        pages.add_picture(headed_picture(request, size, most_nodes=_MOST_NODES))
        for place, target in enumerate(model.targets if tests else ()):
            parts = _scores(analysis, tests, place) + (settings if target is model.targets[-1] else [])
            pages.add_text(parts, figures.score_charts(tests[0], place, target))
        if not model.is_ensemble:
            pages.add_text(_rules(analysis) + _long_lists(model))
        if model.is_scorecard:
            pages.add_text(_points(model))
    progress.check()
    write_buffer(buffer, request.path)


def _findings(request: ExportRequest, groups: list[Group]) -> list[str]:
    analysis = request.analysis
    parts = [heading(shortened(request.title, _LONGEST_TITLE), is_main=True), *paragraphs(overview(analysis, groups))]
    if analysis.rows.have_outcome:
        parts += paragraphs((f"Caution: {caution.shared_text}" for caution in cautions(analysis)), "caution")
    if answers := scorecard.weightiest_answers(request.model):
        parts.append(heading("The answers that add most points"))
        parts += [f"<p><b>{plain(points)}</b> where {plain(rule)}.</p>" for rule, points in answers.items()]
    for subject, found in findings(analysis, groups).items():
        parts.append(heading(subject))
        for finding in found:
            parts.append(f'<p class="finding"><b>{plain(finding.claim)}</b> {plain(finding.condition)}</p>')
            parts += paragraphs([finding.evidence], "aside")
    return parts


def _scores(analysis: Analysis, tests: list[Tested], place: int) -> list[str]:
    target = analysis.model.targets[place]
    head = [cell(""), *(cell(f"On {rows_tested(tested)}", is_figure=True, is_heading=True) for tested in tests)]
    rows = [
        [explained_cell(same[0].name, same[0].meaning), *(cell(measure.value, is_figure=True) for measure in same)]
        for same in zip(*(measures(tested.scores[place], target) for tested in tests), strict=True)
    ]
    parts = [
        heading(f"How well it predicts {target.title}", is_main=True),
        table(head, rows),
        *paragraphs(["In brackets are 95% intervals."], "aside"),
    ]
    if analysis.optimistic and analysis.rows.are_own:
        parts += paragraphs([f"The held-out scores may be optimistic: {analysis.optimistic}."], "caution")
    if isinstance(scores := tests[0].scores[place], ClassScores):
        parts += [heading("Confusion matrix"), *_confusion(scores, target, rows_tested(tests[0]))]
    return parts


def _confusion(scores: ClassScores, target: Target, rows_text: str) -> list[str]:
    """Right answers are blue and wrong ones orange, the deeper the more of their actual class they are."""
    sizes = scores.confusion * (scores.sample.sizes.sum() / scores.confusion.sum())
    totals = sizes.sum(axis=1)
    labels = np.sort(np.argsort(-totals, kind="stable")[:_MOST_CLASSES]).tolist()
    names = [shortened(name, _LONGEST_CLASS) for name in target.class_names]

    def counted(actual: int, predicted: int) -> str:
        share = sizes[actual, predicted] / (totals[actual] or 1)
        ground = mixed(BELOW if actual == predicted else ABOVE, LIGHT.ground, float(_STRONGEST_CELL * share))
        text = f"{sizes[actual, predicted]:,.0f}"
        return cell(f"{text} ({percent(share)})" if target.width == 2 else text, is_figure=True, ground=ground)

    head = [cell(""), *(cell(f"Predicted {names[label]}", is_figure=True, is_heading=True) for label in labels)]
    rows = [[cell(f"Really\xa0{names[actual]}"), *(counted(actual, label) for label in labels)] for actual in labels]
    notes = [f"On {rows_text}.", decision_note(target)]
    if target.width == 2 and scores.prevalence and not scores.share_chosen:
        notes.append(f"No row is predicted “{names[target.outcome]}”, so the gains say more of the model's worth.")
    if len(labels) < target.width:
        notes.append(f"These are the {len(labels)} commonest of {target.width:,} classes.")
    return [table(head, rows), *paragraphs([" ".join(notes)], "aside")]


def _rules(analysis: Analysis) -> list[str]:
    rules, shading = rules_table(analysis).of_largest(_MOST_RULES), Shading(analysis.model)
    shown, n_leaves = rules.frame, analysis.model.n_leaves
    head, columns = [], []
    for name in map(str, shown.columns):
        is_figure = is_numeric_dtype(shown[name])
        head.append(cell(name, is_figure=is_figure, is_heading=True))
        grounds = [shading.shade(leaf).on(LIGHT) if name == "Leaf" else None for leaf in shown.index.tolist()]
        texts = rules.texts(name)
        columns.append(
            [cell(text, is_figure=is_figure, ground=ground) for text, ground in zip(texts, grounds, strict=True)]
        )
    parts = [heading("Rules", is_main=True)]
    if len(shown) < n_leaves:
        parts += paragraphs([f"The {len(shown):,} largest of {n_leaves:,} leaves."])
    return [*parts, table(head, zip(*columns, strict=True))]


def _points(model: Predictor) -> list[str]:
    cells = scorecard.points_cells(model)
    is_figure = [place in scorecard.figure_columns(cells) for place in range(cells.shape[1])]
    head = [cell(str(name), is_figure=own, is_heading=True) for name, own in zip(cells, is_figure, strict=True)]
    rows = [[cell(text, is_figure=own) for text, own in zip(row, is_figure, strict=True)] for row in cells.to_numpy()]
    scale = [" ".join(scorecard.scale_sentences(model)), ", ".join(scorecard.scale_marks(model))]
    return [heading("Points", is_main=True), *paragraphs(scale), table(head, rows)]


def _long_lists(model: Predictor) -> list[str]:
    lists = long_lists(model, _MOST_RULES)
    lines = [
        f"In {'leaves' if len(numbers) > 1 else 'leaf'} {listing(numbers)}, {shortened(text, _LONGEST_LIST)}."
        for text, numbers in lists.items()
    ]
    return [heading("Long lists of categories"), *paragraphs(lines)] if lines else []


def _data_and_settings(analysis: Analysis) -> list[str]:
    options, source, lines = analysis.options, analysis.table, []
    if source and analysis.rows.have_outcome:
        shape = f"{source.name}: {count(len(source.frame), 'row')}, {count(source.frame.shape[1], 'column')}."
        lines += [
            f"{shape} {summaries.table_account(analysis)}",
            summaries.columns_account(analysis.required_setup),
        ]
    texts = {name: _setting(options, name) for name in options.given()} | {"where": analysis.scope.text}
    settings = [f"{SPECS[name].label}: {text}." for name, text in texts.items() if text and name != "algorithm"]
    method = f"{options.learner.label}, {size_in_brief(analysis.model)}."
    others = "All other settings are the defaults." if settings else "Default settings."
    return [heading("Data and settings"), *paragraphs([*lines, " ".join([method, *settings, others])])]


def _setting(options: Options, name: str) -> str:
    value = getattr(options, name)
    if name == "monotonic":
        value = [f"{column} {'up' if way > 0 else 'down'}" for column, way in value.items()]
    elif name == "payoffs":
        value = [
            f"{figure(amount)} for predicting {predicted} when it is {actual}"
            for predicted, amounts in value.items()
            for actual, amount in amounts.items()
        ]
    elif name == "merge":
        value = [
            f"{listing(list(olds), most=_MOST_LISTED)} as {new} in {column}"
            for column, merge in value.items()
            for new, olds in merge.items()
        ]
    elif name == "derive":
        value = [f"{column} = {formula.strip().removeprefix('=')}" for column, formula in value.items()]
    elif name == "labels":
        value = [f"{label} for {column}" for column, label in value.items()]
    elif isinstance(value, dict):
        value = [f"{key}: {part}" for key, part in value.items()]
    if isinstance(value, list | tuple):
        return listing([str(part) for part in value], most=_MOST_LISTED)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(SPECS[name].choices.get(value, value))
