"""What can be done to a column. Making, merging and naming each ask in a dialog, and become one step."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from treegui.analysis.analysis import Analysis
from treegui.analysis.columns import changes
from treegui.analysis.columns.column_choice import with_words
from treegui.analysis.session import Session, Step, Work
from treegui.analysis.training import conflict
from treegui.base.words import listing
from treegui.gui.data.ticks import ColumnState
from treegui.gui.dialogs import prompts
from treegui.gui.dialogs.comparing import ask_to_compare, stop_comparing
from treegui.gui.dialogs.formula import FormulaDialog, SuggestionsDialog, Way
from treegui.gui.dialogs.merging import MergeDialog
from treegui.gui.shell.table_actions import TableActions
from treegui.gui.widgets.basic import add_tick, tip
from treegui.learn.derived.text_parts import why_no_words
from treegui.learn.options import Options
from treegui.learn.prepare.columns import Column
from treegui.table.blanked import codes_text
from treegui.table.choices import KINDS

_WAYS = {"&Formula…": Way.TYPED, "&Ratio…": Way.RATIO, "&Difference…": Way.DIFFERENCE, "&Bands…": Way.BANDS}


class ColumnActions:
    def __init__(self, parent: QWidget, session: Session, tables: TableActions) -> None:
        self.parent, self.session, self.tables = parent, session, tables
        self.adding = QMenu("Add a Colu&mn", parent)
        for text, way in _WAYS.items():
            self.adding.addAction(text, self._later(self._ask_for_formula, way, None))
        self.adding.addSeparator()
        self._suggest = self.adding.addAction("&Suggest Columns…", self._later(self._ask_about_suggestions))
        session.changed.connect(self._refresh)
        self._refresh()

    @property
    def can_train(self) -> bool:
        return self.session.analysis.can_train

    def _refresh(self) -> None:
        self.adding.setEnabled(self.can_train)
        self._suggest.setEnabled(self.session.analysis.rows.are_own)

    def offer(self, menu: QMenu, state: ColumnState) -> None:
        """Add the entries for one column."""
        session, name, targets = self.session, state.summary.name, list(self.session.targets)
        menu.setToolTipsVisible(True)
        menu.addAction("Filter by This Column…", partial(self.tables.ask_for_filter, name)).setEnabled(self.can_train)
        menu.addSeparator()
        menu.addAction("Predict This Column", lambda: session.predict([name])).setEnabled(targets != [name])
        if name in targets and len(targets) > 1:
            menu.addAction("Stop Predicting It", lambda: session.predict([other for other in targets if other != name]))
        elif targets and name not in targets:
            menu.addAction("Predict It Too", lambda: session.predict([*targets, name]))
        compare = menu.addAction("Compare Its Values…", partial(ask_to_compare, self.parent, session, name))
        compare.setToolTip(tip("A control group with a treated one, or two periods."))
        compare.setEnabled(self.can_train)
        if session.options.compare == name:
            menu.addAction("Stop Comparing", partial(stop_comparing, session)).setEnabled(self.can_train)
        menu.addSeparator()
        self._offer_changes(menu, state.column)
        self._offer_words(menu, state)
        self._offer_readings(menu, state)
        menu.addSeparator()
        for text, way in (("Higher May Only Raise the Prediction", 1), ("Higher May Only Lower the Prediction", -1)):
            is_set = state.direction == way
            why = conflict(session.analysis, session.options, monotonic={name: way})
            action = add_tick(menu, text, partial(self._direct, name, None if is_set else way), is_set, why)
            action.setEnabled(is_set or not why)

    def _offer_words(self, menu: QMenu, state: ColumnState) -> None:
        column, is_on = state.column, not state.has_words
        if state.is_ticked is None or (is_on and why_no_words(column)):
            return
        name = f"Use the words of {column.name}" if is_on else f"Stop using the words of {column.name}"
        switch = partial(self.session.change_options, name, partial(with_words, column=column, is_on=is_on))
        about = (
            "The tree may then ask whether the text mentions a word. Use only text that was written before the outcome."
        )
        add_tick(menu, "Ask About Its Words", switch, state.has_words, about).setEnabled(self.can_train)

    def _offer_readings(self, menu: QMenu, state: ColumnState) -> None:
        summary, style, read_as = state.summary, state.column.style, partial(self.tables.read_as, state.summary.name)
        kinds = menu.addMenu("Read As")
        kinds.setEnabled(state.column.formula is None)
        for kind in KINDS:
            add_tick(kinds, kind.capitalize(), partial(read_as, kind), kind == summary.kind and not summary.ordered)
        if style.has_codes:
            is_kept, about = bool(style.kept_codes), "A code for missing is read as a blank, unless you keep it."
            add_tick(menu, f"Keep {codes_text(style)} as Written", partial(read_as, not is_kept), is_kept, about)

    def _direct(self, name: str, way: int | None) -> None:
        def directed(options: Options) -> Options:
            others = {other: given for other, given in (options.monotonic or {}).items() if other != name}
            return replace(options, monotonic=others if way is None else others | {name: way})

        self.session.change_options("Set a direction", directed)

    def _offer_changes(self, menu: QMenu, column: Column) -> None:
        name = column.name
        if column.formula:
            change = self._later(self._ask_for_formula, Way.TYPED, name)
            menu.addAction("Change the Formula…", change).setEnabled(self.can_train)
            menu.addAction("Delete This Column", lambda: self._delete(name)).setEnabled(self.can_train)
        elif column.kind != "date":
            merge = self._later(self._ask_for_merge, name)
            menu.addAction("Merge and Rename Categories…", merge).setEnabled(self.can_train)
        menu.addAction("Readable Name…", lambda: self._ask_for_label(name))

    def _later(self, ask: Callable[..., None], *about: object) -> Callable[[], None]:
        """A dialog shows the analysis that the steps under way will leave, unless they leave no table."""

        def settled(analysis: Analysis) -> None:
            if self.can_train:
                ask(analysis, *about)

        return lambda: self.session.when_settled(settled)

    def _do(self, name: str, work: Work) -> None:
        self.session.do(Step(name, work, "Training", rebuilds=True))

    def _add(self, step_name: str, formulas: Mapping[str, str]) -> None:
        name = step_name.format(columns=listing(list(formulas), most=2))
        self._do(name, lambda analysis, progress: changes.with_formulas(analysis, formulas, progress))

    def _delete(self, name: str) -> None:
        self._do(f"Delete {name}", lambda analysis, progress: changes.without_formula(analysis, name, progress))

    def _ask_for_formula(self, analysis: Analysis, way: Way, editing: str | None) -> None:
        dialog = FormulaDialog(self.parent, analysis, self.session.jobs, way, editing)
        if prompts.accepted(dialog) and dialog.made:
            self._add("Change {columns}" if editing else "Add {columns}", dialog.made)

    def _ask_about_suggestions(self, analysis: Analysis) -> None:
        dialog = SuggestionsDialog(self.parent, analysis, self.session.jobs)
        if prompts.accepted(dialog) and dialog.chosen:
            self._add("Add {columns}", dialog.chosen)

    def _ask_for_merge(self, analysis: Analysis, name: str) -> None:
        earlier = changes.merge_of(analysis.options, name)
        dialog = MergeDialog(self.parent, analysis.frame[name], earlier, self.session.jobs)
        if prompts.accepted(dialog) and (merge := dialog.merge) is not None and merge != earlier:
            self._do(f"Merge in {name}", lambda analysis, progress: changes.with_merge(analysis, name, merge, progress))

    def _ask_for_label(self, name: str) -> None:
        old = changes.label_of(self.session.options, name)
        label = prompts.line_of_text(self.parent, "Readable name", f"The name of “{name}” in pictures and rules:", old)
        if label is not None and label != old:
            self.session.change(f"Rename {name}", lambda analysis, _: changes.with_label(analysis, name, label))
