"""Type one case, and see its path and prediction."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from treegui.analysis.analysis import Analysis
from treegui.analysis.columns.typical import typical_case
from treegui.analysis.editing.typed import typed_case
from treegui.analysis.session import Branches, Selection, Session
from treegui.base.arrays import Floats
from treegui.base.errors import TreeguiError
from treegui.base.words import percent, shortened
from treegui.gui.widgets.basic import STRETCH, Choice, column, holding, label, row, scrolling
from treegui.gui.widgets.panel import Panel, lacking
from treegui.model.features import Feature
from treegui.model.predictor import Predictor
from treegui.model.routing import route
from treegui.model.words.scorecard import sum_lines
from treegui.model.words.wording import node_words, prediction_text, title

_MOST_STEPS, _MOST_CATEGORIES, _MOST_CLASSES = 40, 5, 5
_LONGEST_NAME = 32


@dataclass(frozen=True)
class _Answer:
    prediction: str
    path: str = ""
    branches: Branches | None = None  # To the leaf that the case reaches in a single tree.


class WhatIfTab(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.form, self.answer, self.path = QFormLayout(verticalSpacing=3), label(role="heading"), label()
        self.form.setContentsMargins(8, 8, 8, 8)
        self.fields: dict[str, QWidget] = {}
        self.texts: dict[str, str] = {}
        self._sources: list[tuple[object, ...]] = []  # What the fields were made for.
        self.path.setAlignment(Qt.AlignmentFlag.AlignTop)
        sides = row(
            scrolling(holding(self.form)), scrolling(holding(column(self.answer, self.path, STRETCH, margin=8)))
        )
        self.set_content(sides)
        session.opened.connect(self._forget)

    def _forget(self) -> None:
        self.texts, self._sources = {}, []

    def refresh(self) -> None:
        analysis = self.session.analysis
        reason = lacking(analysis, rows=False)
        if not reason and not analysis.model.sources:
            reason = "A tree of one leaf predicts the same for every case."
        if not self.explain(reason):
            self.present(lambda _: typical_case(analysis), partial(self._draw, analysis))

    def _draw(self, analysis: Analysis, typical: dict[str, str]) -> None:
        self.texts = typical | self.texts
        sources = [(source.name, source.title, source.kind, source.levels) for source in analysis.model.sources]
        if sources != self._sources:
            self._sources = list(sources)
            while self.form.rowCount():
                self.form.removeRow(0)
            self.fields = {source.name: self._field(source) for source in analysis.model.sources}
            for source in analysis.model.sources:
                self.form.addRow(label(shortened(source.title, _LONGEST_NAME), wrap=False), self.fields[source.name])
        self._ask(selects=False)

    def _field(self, feature: Feature) -> QWidget:
        typed = partial(self._typed, feature.name)
        if feature.kind == "category":
            choice = Choice(feature.name, typed)
            names = map(feature.text, range(len(feature.levels)))
            choice.offer([*((name, name) for name in names), ("(blank)", "")], self.texts[feature.name])
            return choice
        line = QLineEdit(self.texts[feature.name], placeholderText="blank")
        line.setAccessibleName(feature.name)
        line.textEdited.connect(typed)
        return line

    def _typed(self, name: str, text: str) -> None:
        self.texts[name] = text
        self._ask(selects=True)

    def _ask(self, selects: bool) -> None:
        analysis, texts = self.session.analysis, dict(self.texts)

        def show(answer: _Answer) -> None:
            self.answer.setText(answer.prediction)
            self.path.setText(answer.path)
            if selects and answer.branches is not None and analysis is self.session.analysis:
                self.session.select(Selection(answer.branches, sender=self))

        if analysis.fit and all(source.name in texts for source in analysis.model.sources):
            self.session.jobs.run(self.answer, lambda _: _answer(analysis.model, texts), show)


def _answer(model: Predictor, texts: dict[str, str]) -> _Answer:
    try:
        case = typed_case(model, texts)
    except TreeguiError as error:
        return _Answer(str(error))
    prediction = _prediction(model, case)
    if model.is_scorecard:
        *added, total = sum_lines(model, case)
        return _Answer(f"{prediction}\n{total}", "\n".join(added))
    if model.is_ensemble:
        return _Answer(prediction, f"From all {len(model.trees):,} trees together.")
    leaf = int(route(model.tree, case, 1).leaves[0])
    return _Answer(prediction, _path(model, leaf), model.tree.branches_to(leaf))


def _prediction(model: Predictor, case: dict[int, Floats]) -> str:
    """With the chances of the likeliest classes."""
    results = model.results(case, 1)
    prediction = f"{title(model)}: {prediction_text(model, results.decisions, 0)}"
    likeliest = sorted(zip(results.values[0].tolist(), model.target.class_names, strict=False), reverse=True)
    chances = ", ".join(f"{name}: {percent(share)}" for share, name in likeliest[:_MOST_CLASSES])
    return f"{prediction} ({chances})" if chances else prediction


def _path(model: Predictor, leaf: int) -> str:
    nodes = model.tree.path(leaf)[1:_MOST_STEPS]
    steps = [f"{step}. {node_words(model, node, _MOST_CATEGORIES).condition}" for step, node in enumerate(nodes, 1)]
    return "\n".join([*steps, f"Leaf {model.tree.leaf_number[leaf]}: {node_words(model, leaf).figures}"])
