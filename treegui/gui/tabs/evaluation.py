"""The Evaluation tab: which rows to judge by, and a page for each way of judging."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QListWidget, QStackedWidget

from treegui.analysis.analysis import Analysis
from treegui.analysis.session import Session
from treegui.base.progress import Progress
from treegui.gui.dialogs import prompts
from treegui.gui.dialogs.questions import answered
from treegui.gui.shell.table_actions import TableActions, refit_step
from treegui.gui.tabs.pages.comparison import ComparisonPage
from treegui.gui.tabs.pages.confusion import ClassesPage
from treegui.gui.tabs.pages.curves import CurvesPage
from treegui.gui.tabs.pages.fitted import FittedPage
from treegui.gui.tabs.pages.importance import ImportancePage
from treegui.gui.tabs.pages.payoff import PayoffPage
from treegui.gui.tabs.pages.scores import ScoresPage
from treegui.gui.tabs.pages.size import SizePage
from treegui.gui.tabs.pages.tested import Draw, TestedPage
from treegui.gui.widgets.basic import Choice, button, column, holding, row, tip
from treegui.gui.widgets.panel import Panel, lacking
from treegui.results import validation
from treegui.results.validation import Basis, Tested
from treegui.table.choices import ReadChoices
from treegui.table.formats.registry import TABLE_ENDINGS

_BASES = {
    Basis.HELD_OUT: "Held-out rows",
    Basis.LATEST: "The latest rows",
    Basis.CROSS_VALIDATION: "Cross-validation",
    Basis.TRAINING: "Training rows",
    Basis.OTHER_TABLE: "Another file…",
}


class EvaluationTab(Panel):
    def __init__(self, session: Session, tables: TableActions) -> None:
        super().__init__(session)
        self.tables = tables
        self.basis: Basis | None = None
        self.file: tuple[Path, ReadChoices] | None = None
        self._validated: tuple[tuple[object, ...], Tested] | None = None
        self.rows, self.target = Choice("Rows to judge by", self._choose), Choice("Target", lambda _: self.invalidate())
        self.rows.setToolTip(tip("The rows that the scores come from. Training rows flatter any model."))
        self.scores, self.classes = ScoresPage(), ClassesPage(session)
        self.curves, self.fitted = CurvesPage(), FittedPage()
        self.payoff = PayoffPage(session)
        self.pruning, self.comparison = SizePage(session), ComparisonPage(session)
        self.importance = ImportancePage(session)
        self.list, self.stack = QListWidget(), QStackedWidget()
        self.list.setAccessibleName("Ways to judge the model")
        self.list.setFrameShape(QFrame.Shape.NoFrame)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        named = {
            "Scores": self.scores,
            "Confusion and cut-off": self.classes,
            "ROC and gains": self.curves,
            "Payoff": self.payoff,
            "Predicted against actual": self.fitted,
            "Pruning curve": self.pruning,
            "Column importance": self.importance,
            "What does simplicity cost?": self.comparison,
        }
        for name, page in named.items():
            self.list.addItem(name)
            self.stack.addWidget(page)
        self.list.currentRowChanged.connect(self._turn_to)
        self.list.setCurrentRow(0)
        self.refit = button(
            "Refit on all rows",
            self.refit_leaves,
            "Keep the splits, and let the held-out rows count in the leaves too. Do this last, before exporting.",
        )
        self.switch = button(
            "Show it in the tree",
            self._switch,
            "Switch to this file, and see each leaf before and now. Undo goes back.",
        )
        parts = (self.rows, self.target, self.list, self.refit, self.switch)
        side = holding(column(*parts, grows=self.list, margin=6, spacing=4))
        side.setFixedWidth(190)
        self.set_content(row(side, self.stack, grows=self.stack, spacing=0))
        session.opened.connect(lambda: setattr(self, "basis", None))

    def _turn_to(self, place: int) -> None:
        self.stack.setCurrentIndex(place)
        self.invalidate()

    def _choose(self, basis: Basis) -> None:
        if basis != Basis.OTHER_TABLE:
            self.basis = basis
        elif path := prompts.file_to_open(self, "Test on another file", TABLE_ENDINGS):
            self.basis, self.file = basis, (path, ReadChoices())
        self.invalidate()

    def _switch(self) -> None:
        if self.file:
            self.tables.switch_to(*self.file)
        self.basis, self.file = None, None

    def refit_leaves(self) -> None:
        self.session.do(refit_step())

    def refresh(self) -> None:
        analysis = self.session.analysis
        self.session.jobs.drop(self.stack)
        if self.explain(lacking(analysis)):
            return
        has_held, targets = bool(analysis.rows.tested), analysis.model.targets
        offered = validation.bases_for(analysis)
        is_small = validation.is_small(analysis)
        fairest = next(own for own in offered if own is not Basis.LATEST)
        usual = fairest if has_held or is_small else Basis.TRAINING
        basis = self.basis if self.basis and self.basis in offered else usual
        names = _BASES | {Basis.HELD_OUT: analysis.rows.nouns[1].capitalize()}
        self.rows.offer([(names[own], own) for own in offered], basis)
        place = min(max(self.target.currentIndex(), 0), len(targets) - 1)
        self.target.offer([(target.title, at) for at, target in enumerate(targets)], place)
        self.target.setVisible(len(targets) > 1)
        self.switch.setVisible(basis is Basis.OTHER_TABLE and analysis.is_readable)
        self.refit.setVisible(analysis.can_be_refitted)
        has_classes = bool(targets[place].classes)
        for own in (self.classes, self.curves, self.payoff):
            self.list.setRowHidden(self.stack.indexOf(own), not has_classes)
        self.list.setRowHidden(self.stack.indexOf(self.fitted), has_classes)
        if self.list.isRowHidden(self.list.currentRow()):
            self.list.setCurrentRow(0)
            return
        self.show_content()
        page = self.stack.currentWidget()
        self.rows.setEnabled(isinstance(page, TestedPage))
        if isinstance(page, TestedPage):
            self._test(analysis, basis, page, place)
        else:  # These pages have rows of their own.
            self.rows.offer(self.rows.entries, fairest if page is self.comparison else Basis.TRAINING)

    def _test(self, analysis: Analysis, basis: Basis, page: TestedPage, place: int) -> None:
        key = (analysis.required_setup, analysis.options)
        known = (
            self._validated[1]
            if basis == Basis.CROSS_VALIDATION and self._validated and self._validated[0] == key
            else None
        )
        path, choices = self.file or (None, None)

        def work(progress: Progress) -> tuple[Tested, Draw]:
            if basis == Basis.OTHER_TABLE and path and choices:
                tested = validation.on_file(analysis, path, choices, progress)
            elif basis == Basis.LATEST and (date := validation.date_split_on(analysis)) is not None:
                tested = validation.on_latest(analysis, date, progress)
            elif basis == Basis.CROSS_VALIDATION:
                tested = known or validation.cross_validated(analysis, progress)
            else:
                tested = (validation.on_held_out if basis == Basis.HELD_OUT else validation.on_training)(analysis)
            return tested, page.prepare(analysis, tested, place)

        def done(result: tuple[Tested, Draw]) -> None:
            self._validated = (key, result[0]) if basis == Basis.CROSS_VALIDATION else self._validated
            page.setEnabled(True)
            result[1]()

        def failed(error: BaseException) -> None:
            again = answered(self, self.session.jobs, error, choices or ReadChoices())
            if path and again:
                self.file = (path, again)
            else:
                self.file, self.basis = (
                    None,
                    Basis.HELD_OUT if analysis.rows.tested else Basis.TRAINING,
                )
            if self.file or self.basis != basis:
                self.invalidate()

        page.setEnabled(basis in (Basis.HELD_OUT, Basis.TRAINING))
        self.session.jobs.run(self.stack, work, done, "Testing", failed)
