"""The parameters, built from the declared options. Only those that apply are shown."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QToolButton, QWidget

from treegui.analysis.session import Session
from treegui.analysis.training import conflict
from treegui.base.errors import TreeguiError
from treegui.base.words import exact
from treegui.gui.widgets.basic import Choice, column, having, holding, tip
from treegui.learn.options import SPECS, Spec
from treegui.learn.prepare.columns import columns_of
from treegui.learn.prepare.true_share import shares_text

_COMMON = ("algorithm", "max_leaves", "max_depth", "min_leaf", "balance")
_ELSEWHERE = (
    "derive",
    "merge",
    "labels",
    "outcome",
    "cutoff",
    "payoffs",
    "budget",
    "columns",
    "ignore",
    "where",
    "monotonic",
    "round_thresholds",
    "first_splits",
)


class OptionsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.fields = {name: self._field(name, spec) for name, spec in SPECS.items() if name not in _ELSEWHERE}
        common, rare = QFormLayout(verticalSpacing=3), QFormLayout(verticalSpacing=3)
        self.forms = {name: common if name in _COMMON else rare for name in self.fields}
        for name, field in self.fields.items():
            spec, form = SPECS[name], self.forms[name]
            field.setAccessibleName(spec.label)
            if spec.type == "flag":
                form.addRow(field)
            else:
                form.addRow(spec.label, field)
        rare.setContentsMargins(0, 0, 0, 0)
        self.more = having(
            QToolButton(), text="More options", checkable=True, autoRaise=True, arrowType=Qt.ArrowType.RightArrow
        )
        self.more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.rare = holding(rare)
        self.rare.hide()
        self.more.toggled.connect(self._unfold)
        self.setLayout(column(common, self.more, self.rare, spacing=3))
        self._drawn: tuple[object, ...] = ()
        session.asked.connect(self.refresh)

    def _field(self, name: str, spec: Spec) -> QWidget:
        if spec.type == "flag":
            box = QCheckBox(spec.label)
            box.clicked.connect(lambda: self._set(name, box.isChecked()))
            return box
        if spec.type in ("choice", "column"):
            return Choice(spec.label, partial(self._set, name))
        line = QLineEdit(placeholderText="such as yes=1.5%" if spec.type == "shares" else "automatic")
        line.setMinimumWidth(60)
        line.editingFinished.connect(partial(self._typed, name, line))
        return line

    def _unfold(self, is_open: bool) -> None:
        self.more.setArrowType(Qt.ArrowType.DownArrow if is_open else Qt.ArrowType.RightArrow)
        self.rare.setVisible(is_open)

    def refresh(self) -> None:
        analysis, options = self.session.analysis, self.session.options
        if self._drawn == (drawn := (options, analysis.table and analysis.prepared, analysis.setup)):
            return
        self._drawn = drawn
        for name, field in self.fields.items():
            spec, value, why = SPECS[name], getattr(options, name), ""
            applies = options.applies(name)
            self.forms[name].setRowVisible(field, applies)
            if isinstance(field, QCheckBox):
                field.setChecked(value)
                why = "" if value else conflict(analysis, options, **{name: True})
            elif isinstance(field, QLineEdit):
                field.setText("" if value is None else shares_text(value) if spec.type == "shares" else exact(value))
            elif isinstance(field, Choice):
                self._offer(name, field, value)
            field.setEnabled(not why)
            field.setToolTip(tip(why or f"{spec.help}\nDefault: {spec.unset}."))

    def _offer(self, name: str, field: Choice, value: object) -> None:
        spec, analysis = SPECS[name], self.session.analysis
        if spec.type == "column":
            columns = columns_of(analysis.prepared).values() if analysis.table else ()
            names = [own.name for own in columns if name != "weights" or own.kind == "number"]
            offered = [(own, own) for own in names if own not in self.session.targets]
            field.offer([("None" if name == "weights" else spec.unset.capitalize(), None), *offered], value)
            return
        found = analysis.setup.weights_as if name == "weights_as" and analysis.setup and value is None else None
        automatic = f"Automatic: {spec.choices[found].lower()}" if found else "Automatic"
        unset = [] if name == "algorithm" else [(automatic, None)]
        field.offer([*unset, *((text, key) for key, text in spec.choices.items())], value)
        entries = field.model()
        for place, (_, key) in enumerate(field.entries):
            why = "" if key == value else conflict(analysis, self.session.options, **{name: key})
            if isinstance(entries, QStandardItemModel):
                entries.item(place).setEnabled(not why)
                entries.item(place).setToolTip(tip(why))

    def _typed(self, name: str, line: QLineEdit) -> None:
        if not line.isModified():
            return
        line.setModified(False)
        if SPECS[name].type == "shares":
            self._set(name, line.text().strip() or None)
            return
        text = line.text().strip().replace(",", "" if SPECS[name].type == "count" else ".")
        try:
            value: object = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1) if text else None
        except ValueError:
            value = text
        self._set(name, value)

    def _set(self, name: str, value: object) -> None:
        session, label = self.session, SPECS[name].label
        self._drawn = ()
        try:
            if session.options.changed(**{name: value}) != session.options:
                session.change_options(f"Change “{label}”", lambda options: options.changed(**{name: value}))
        except TreeguiError as error:
            self.refresh()
            session.jobs.report(TreeguiError(str(error).replace(name, label, 1)))
