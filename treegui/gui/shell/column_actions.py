"""Making, merging and naming columns: each asks in a dialog, and becomes one step."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QMenu, QWidget

from treegui.analysis.analysis import Analysis
from treegui.analysis.columns import changes
from treegui.analysis.session import Session, Step, Work
from treegui.base.words import listing
from treegui.gui.dialogs import prompts
from treegui.gui.dialogs.formula import FormulaDialog, Way
from treegui.gui.dialogs.merging import MergeDialog
from treegui.gui.dialogs.suggested import SuggestionsDialog
from treegui.learn.prepare.columns import Column

_WAYS = {"&Formula…": Way.TYPED, "&Ratio…": Way.RATIO, "&Difference…": Way.DIFFERENCE, "&Bands…": Way.BANDS}


class ColumnActions:
    def __init__(self, parent: QWidget, session: Session) -> None:
        self.parent, self.session = parent, session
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
        analysis = self.session.analysis
        self.adding.setEnabled(self.can_train)
        self._suggest.setEnabled(analysis.rows.are_own)

    def offer(self, menu: QMenu, column: Column) -> None:
        """The entries for one column."""
        name = column.name
        if column.formula:
            entries = [
                menu.addAction("Change the Formula…", self._later(self._ask_for_formula, Way.TYPED, name)),
                menu.addAction("Delete This Column", lambda: self._delete(name)),
            ]
        elif column.kind != "date":
            entries = [menu.addAction("Merge and Rename Categories…", self._later(self._ask_for_merge, name))]
        else:
            entries = []
        for entry in entries:
            entry.setEnabled(self.can_train)
        menu.addAction("Readable Name…", lambda: self._ask_for_label(name))

    def _later(self, ask: Callable[..., None], *about: object) -> Callable[[], None]:
        """A dialog shows the analysis that the steps under way will leave, unless they leave no table."""

        def settled(analysis: Analysis) -> None:
            if self.can_train:
                ask(analysis, *about)

        return lambda: self.session.when_settled(settled)

    def _do(self, name: str, work: Work) -> None:
        self.session.do(Step(name, work, "Training", rebuilds=True))

    def _add(self, verb: str, formulas: Mapping[str, str]) -> None:
        name = f"{verb} {listing(list(formulas), most=2)}"
        self._do(name, lambda analysis, progress: changes.with_formulas(analysis, formulas, progress))

    def _delete(self, name: str) -> None:
        self._do(f"Delete {name}", lambda analysis, progress: changes.without_formula(analysis, name, progress))

    def _ask_for_formula(self, analysis: Analysis, way: Way, editing: str | None) -> None:
        dialog = FormulaDialog(self.parent, analysis, self.session.jobs, way, editing)
        if prompts.accepted(dialog) and dialog.made:
            self._add("Change" if editing else "Add", dialog.made)

    def _ask_about_suggestions(self, analysis: Analysis) -> None:
        dialog = SuggestionsDialog(self.parent, analysis, self.session.jobs)
        if prompts.accepted(dialog) and dialog.chosen:
            self._add("Add", dialog.chosen)

    def _ask_for_merge(self, analysis: Analysis, name: str) -> None:
        earlier = changes.merge_of(analysis.options, name)
        dialog = MergeDialog(self.parent, analysis.frame[name], earlier, self.session.jobs)
        if prompts.accepted(dialog) and (merge := dialog.merge) is not None and merge != earlier:
            self._do(f"Merge in {name}", lambda analysis, progress: changes.with_merge(analysis, name, merge, progress))

    def _ask_for_label(self, name: str) -> None:
        old = changes.label_of(self.session.options, name)
        label = prompts.line_of_text(self.parent, "Readable name", f"What should pictures and rules call {name}?", old)
        if label is not None and label != old:
            self.session.change(f"Rename {name}", lambda analysis, _: changes.with_label(analysis, name, label))
