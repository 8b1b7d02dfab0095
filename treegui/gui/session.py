"""What is open. Panels draw its analysis and send it intents; nothing else changes the analysis."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from treegui.analysis.analysis import Analysis
from treegui.analysis.history import History
from treegui.analysis.training import hand_work_lost, trained
from treegui.base.arrays import Integers
from treegui.base.progress import Cancelled, Progress
from treegui.gui.jobs import Jobs
from treegui.learn.options import Options

Branches = tuple[int, ...]
Work = Callable[[Analysis, Progress], Analysis]
_CHANNEL = "change"


@dataclass(frozen=True, eq=False)
class Selection:
    """A node by the branches that lead to it, perhaps picked through one `row`; or some `rows`, and what they are."""

    branches: Branches | None = None
    row: int | None = None
    rows: Integers | None = None
    about: str = ""
    sender: object = None


@dataclass(frozen=True)
class _Step:
    name: str
    work: Work
    joins: bool = False


class Session(QObject):
    opened = Signal()
    changed = Signal()
    selected = Signal()
    asked = Signal()  # `targets` or `options` changed, ahead of the training that will follow them.
    saved = Signal()

    def __init__(self, parent: QObject, jobs: Jobs, say: Callable[[str], None]) -> None:
        super().__init__(parent)
        self.jobs, self.say = jobs, say
        self.analysis = Analysis()
        self.history, self.selection = History(self.analysis), Selection()
        self.targets, self.options = self.analysis.targets, self.analysis.options
        self.path: Path | None = None
        self.safe: Analysis | None = self.history.current
        self.is_training = False
        self._queue: list[_Step] = []

    @property
    def is_modified(self) -> bool:
        return self.history.current is not self.safe

    @property
    def node(self) -> int | None:
        branches = self.selection.branches
        return None if branches is None or not self.analysis.has_tree else self.analysis.model.tree.follow(branches)

    def select(self, selection: Selection) -> None:
        self.selection = selection
        self.selected.emit()

    def select_row(self, row: int, sender: object = None) -> None:
        if self.analysis.has_tree and self.analysis.setup:
            self.select(Selection(self.analysis.model.tree.branches_to(self.analysis.leaves[row]), row, sender=sender))

    def start(self, analysis: Analysis, path: Path | None, is_safe: bool = True) -> None:
        self._stop()
        self.history, self.selection, self.path = History(analysis), Selection(), path
        self.safe = self.history.current if is_safe else None
        self.opened.emit()
        self._show(analysis)

    def note_saved(self, step: Analysis, path: Path) -> None:
        self.safe, self.path = step, path
        self.saved.emit()

    def train(self, name: str, targets: Sequence[str], options: Options, work: Work | None = None) -> None:
        """With nothing to predict yet, the options are only noted."""
        self.targets, self.options = tuple(targets), options
        if not targets:
            self.replace(name, lambda analysis, _: replace(analysis, options=options), "Working")
        else:
            self.replace(
                name, work or (lambda analysis, progress: trained(analysis, targets, options, progress)), "Training"
            )

    def replace(
        self, name: str, work: Work, title: str, failed: Callable[[BaseException], object] | None = None
    ) -> None:
        """A slow change. It cancels any other, and holds off edits until it is done."""
        self._stop()
        self.is_training = True
        self.asked.emit()
        self._run(_Step(name, work), title, failed)

    def change(self, name: str, work: Work, joins: bool = False) -> None:
        """A quick change, which waits its turn. Of those that join, as a slider's do, only the last waits."""
        if self.is_training:
            self.say("Wait for the current job to finish, or cancel it.")
            self.changed.emit()
            return
        self._queue = [*(step for step in self._queue if not (joins and step.name == name)), _Step(name, work, joins)]
        self._next()

    def edit(self, name: str, branches: Branches, work: Callable[[Analysis, int, Progress], Analysis]) -> None:
        """A change to one node, if it is still there when its turn comes."""

        def at_node(analysis: Analysis, progress: Progress) -> Analysis:
            node = analysis.model.tree.follow(branches)
            if not analysis.has_tree or analysis.model.tree.depth[node] != len(branches):
                raise Cancelled
            return work(analysis, node, progress)

        self.change(name, at_node)

    def undo(self) -> None:
        """While a change is under way, that change is what is undone."""
        if _CHANNEL not in self.jobs.live:
            self.say(f"Undid: {self.history.undo_name}" * bool(self.history.undo_name))
            self.history.undo()
        self._revisit()

    def redo(self) -> None:
        self.say(f"Redid: {self.history.redo_name}" * bool(self.history.redo_name))
        self.history.redo()
        self._revisit()

    def _revisit(self) -> None:
        self._stop()
        self._show(replace(self.history.current))

    def _stop(self) -> None:
        self.jobs.drop(_CHANNEL)
        self._queue, self.is_training = [], False

    def _next(self) -> None:
        if self._queue and _CHANNEL not in self.jobs.live:
            self._run(self._queue.pop(0), "Working", None)

    def _run(self, step: _Step, title: str, failed: Callable[[BaseException], object] | None) -> None:
        before = self.analysis

        def work(progress: Progress) -> tuple[Analysis, str]:
            after = step.work(before, progress).made_ready()
            lost = self.is_training and after.fit is not None and hand_work_lost(before, after)
            size = (
                f": {after.model.n_leaves:,} {'leaf' if after.model.n_leaves == 1 else 'leaves'}" if after.fit else ""
            )
            advice = " Click a node to see its rule and change its split." * (after.has_tree and not before.fit)
            advice += " Hand edits are gone unless locked on a column still in use; Undo brings them back." * lost
            return after, f"{step.name}{size}.{advice}"

        def done(result: tuple[Analysis, str]) -> None:
            self.is_training = False
            self.history.add(step.name, result[0], step.joins)
            self.say(result[1])
            self._show(result[0])
            self._next()

        def stopped(error: BaseException) -> None:
            self._stop()
            self.say("Cancelled." * isinstance(error, Cancelled))
            self._show(self.analysis)
            (failed or self.jobs.report)(error)

        self.jobs.run(_CHANNEL, work, done, title, stopped)

    def _show(self, analysis: Analysis) -> None:
        if analysis is not self.analysis:
            same_rows = analysis.table is self.analysis.table
            self.selection = Selection(self.selection.branches if same_rows and analysis.has_tree else None)
        self.analysis, self.targets, self.options = analysis, analysis.targets, analysis.options
        self.asked.emit()
        self.changed.emit()
