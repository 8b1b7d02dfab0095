"""The parameters, built from the declared options. Only those that apply are shown."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QStandardItemModel
from PySide6.QtWidgets import QCheckBox, QLineEdit, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from treegui.analysis.analysis import Analysis
from treegui.analysis.session import Session
from treegui.analysis.training import conflict
from treegui.base.errors import TreeguiError
from treegui.base.threads import all_cores
from treegui.base.words import exact
from treegui.gui import style
from treegui.gui.data.header import write_line
from treegui.gui.style import GRID, px
from treegui.gui.widgets.basic import column, form, having, holding, label, tip
from treegui.gui.widgets.fields import Choice
from treegui.gui.widgets.tables import Index
from treegui.learn.fit import USUAL_CONFIDENCE
from treegui.learn.learners.catalogue import LEARNERS
from treegui.learn.learners.learner import implementation_of
from treegui.learn.option_specs import Spec
from treegui.learn.options import SPECS, Options
from treegui.learn.prepare.columns import columns_of
from treegui.learn.prepare.true_share import shares_text

_LABEL_WIDTH, _LIST_WIDTH, _NAME_HEIGHT = 116, 380, 20
_WRAPPED = Qt.TextFlag.TextWordWrap
_EXAMPLES = {"shares": "such as yes=1.5%", "scale": "such as 600, 50, 20"}  # Of what is typed as text.


def values_used(analysis: Analysis, options: Options) -> dict[str, object]:
    """What stands in for each option that is not given, where it is known. None is no limit."""
    used: dict[str, object] = {"criterion": "gini", "prune": options.pruning, "threads": all_cores(), "seed": 0}
    used |= options.learner.defaults
    if not options.learner.chooses_limits:
        used = dict.fromkeys(("max_leaves", "max_depth", "max_features")) | {"min_split": 2, "min_gain": 0} | used
    if options.pruning == "error-based":
        used["strength"] = USUAL_CONFIDENCE
    if analysis.fit is None or analysis.options != options:
        return used
    used |= {"task": analysis.model.target.measured.task, "trees": len(analysis.model.trees)}
    used["criterion"] = options.learner.defaults.get("criterion", analysis.model.target.usual_criterion)
    if options.pruning != "error-based" and 0 <= analysis.fit.level < math.inf:
        used["strength"] = float(f"{analysis.fit.level:.3g}")
    if (setup := analysis.setup) and analysis.rows.are_own:
        n_tested = setup.held.n_rows
        used |= {"holdout": n_tested / (n_tested + setup.problem.n_rows), "weights_as": setup.weights_as}
        used["holdout_by"] = setup.grouped_by
        chosen = implementation_of(options).chosen
        used |= chosen(setup.problem, options, analysis.model) if chosen else {"min_leaf": analysis.min_leaf}
    return used


def _value_text(name: str, value: Any) -> str:
    if SPECS[name].type == "shares":
        return shares_text(value)
    if SPECS[name].type == "scale":
        return ", ".join(map(exact, value))
    return f"{round(100 * value, 1):g}%" if name == "holdout" else exact(value)


def _placeholder(name: str, used: Mapping[str, object]) -> str:
    if name not in used:
        return _EXAMPLES.get(SPECS[name].type, "set by the method")
    return "no limit" if used[name] is None else _value_text(name, used[name])


def _show_default(field: Choice, text: str) -> None:
    """In grey, as in a field that is typed in."""
    if text:
        field.setPlaceholderText(text)
        field.setCurrentIndex(-1)


class _Method(QStyledItemDelegate):
    """An entry in the list of methods: its name, over the line on when to pick it."""

    def __init__(self, methods: Choice) -> None:
        super().__init__(methods)
        self.methods = methods

    def _advice(self, index: Index) -> str:
        return LEARNERS[str(self.methods.entries[index.row()][1])].advice

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.text = ""

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        room = QRect(0, 0, px(_LIST_WIDTH) - 2 * GRID, 0)
        advice = QFontMetrics(style.text_font(style.SMALL)).boundingRect(room, _WRAPPED, self._advice(index))
        return QSize(px(_LIST_WIDTH), px(_NAME_HEIGHT) + advice.height() + GRID)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        box, theme = option.rect.adjusted(GRID, GRID // 2, -GRID, 0), style.theme()
        is_enabled, disabled = index.flags() & Qt.ItemFlag.ItemIsEnabled, style.surfaces().disabled
        first_line = QRect(box.topLeft(), QSize(box.width(), px(_NAME_HEIGHT)))
        painter.save()
        write_line(painter, first_line, index.data(), style.text_font(bold=True), theme.ink if is_enabled else disabled)
        painter.setFont(style.text_font(style.SMALL))
        painter.setPen(QColor(theme.muted if is_enabled else disabled))
        painter.drawText(box.adjusted(0, px(_NAME_HEIGHT), 0, 0), _WRAPPED, self._advice(index))
        painter.restore()


class OptionsPanel(QWidget):
    """The main settings. The others are in `rare`, for the owner to place."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.advice = session, label(role="note")
        self.fields = {name: self._field(name, spec) for name, spec in SPECS.items() if spec.panel}
        main, rare = form(spacing=GRID - 2), form(spacing=GRID - 2)
        self.forms = {name: main if SPECS[name].panel == "main" else rare for name in self.fields}
        for name, field in self.fields.items():
            spec, add_row = SPECS[name], self.forms[name].addRow
            field.setAccessibleName(spec.label)
            if name == "algorithm":
                add_row(column(label(spec.label, "strong"), field, self.advice, spacing=GRID // 2))
            elif spec.type == "flag":
                add_row(field)
            else:
                add_row(having(label(spec.label, wrap=False), minimumWidth=_LABEL_WIDTH), field)
        self.rare = holding(rare)
        self.setLayout(main)
        self._drawn: tuple[object, ...] = ()
        session.asked.connect(self.refresh)

    def _field(self, name: str, spec: Spec) -> QWidget:
        if spec.type == "flag":
            box = QCheckBox(spec.label)
            box.clicked.connect(lambda: self._set(name, box.isChecked()))
            return box
        if spec.type in ("choice", "column"):
            choice = Choice(spec.label, partial(self._set, name))
            if name == "algorithm":
                choice.setItemDelegate(_Method(choice))
            return choice
        line = having(QLineEdit(), minimumWidth=60)
        line.editingFinished.connect(partial(self._typed, name, line))
        return line

    def refresh(self) -> None:
        analysis, options = self.session.analysis, self.session.options
        drawn = (options, analysis.table and analysis.prepared, analysis.setup, analysis.fit and analysis.fit.level)
        if drawn == self._drawn:
            return
        self._drawn, used = drawn, values_used(analysis, options)
        self.advice.setText(options.learner.advice)
        for name, field in self.fields.items():
            spec, value, why = SPECS[name], getattr(options, name), ""
            if name != "algorithm":
                is_needless = name in options.learner.needless and value is None
                self.forms[name].setRowVisible(field, options.applies(name) and not is_needless)
            if isinstance(field, QCheckBox):
                field.setChecked(value)
                why = "" if value else conflict(analysis, options, **{name: True})
            elif isinstance(field, QLineEdit):
                field.setText("" if value is None else _value_text(name, value))
                field.setPlaceholderText(_placeholder(name, used))
            elif isinstance(field, Choice):
                self._offer(name, field, value, used.get(name))
            field.setEnabled(not why)
            field.setToolTip(tip(why or f"{spec.help}\nDefault: {spec.unset}."))

    def _offer(self, name: str, field: Choice, value: object, used: object) -> None:
        spec, analysis = SPECS[name], self.session.analysis
        if spec.type == "column":
            columns = columns_of(analysis.prepared).values() if analysis.table else ()
            names = [column.name for column in columns if name != "weights" or column.kind == "number"]
            offered = [(column, column) for column in names if column not in self.session.targets]
            unset, usual = [("None" if name == "weights" else spec.unset.capitalize(), None)], str(used or "")
            field.offer([*unset, *offered], value)
            _show_default(field, usual if value is None else "")
            return
        unset = [] if name == "algorithm" else [("Default", None)]
        field.offer([*unset, *((text, key) for key, text in spec.choices.items())], value)
        _show_default(field, spec.choices.get(str(used), "") if value is None else "")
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
        if SPECS[name].type in _EXAMPLES:
            self._set(name, line.text().strip() or None)
            return
        text = line.text().strip().replace(",", "" if SPECS[name].type == "count" else ".")
        try:
            value: object = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1) if text else None
        except ValueError:
            value = text
        self._set(name, value)

    def _set(self, name: str, value: object) -> None:
        session, title = self.session, SPECS[name].label
        self._drawn = ()
        try:
            if session.options.changed(**{name: value}) != session.options:
                session.change_options(f"Change “{title}”", lambda options: options.changed(**{name: value}))
            self.refresh()
        except TreeguiError as error:
            self.refresh()
            session.jobs.report(TreeguiError(str(error).replace(name, title, 1)))
