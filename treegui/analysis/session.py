"""What is open. Panels draw its analysis and send it intents; nothing else changes the analysis.

One rule keeps intents from racing: each waits its turn, and works on what the one before it left. That goes for
exports too, so what leaves is what is then on the screen.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing import edits
from treegui.analysis.editing.editor import Branches, editor_of, editor_of_both
from treegui.analysis.editing.edits import Picked
from treegui.analysis.history import History
from treegui.analysis.project import ProjectFile
from treegui.analysis.routine import RememberedExport
from treegui.analysis.sampled.drawing import drawn_for
from treegui.analysis.steps import OptionChange, Step, Work, carried_out
from treegui.analysis.training import retargeted, retrained
from treegui.base.arrays import Integers
from treegui.base.events import Event
from treegui.base.jobs import Jobs
from treegui.base.progress import Cancelled, Progress
from treegui.learn.options import Options
from treegui.model.words.attributes import Attribute

_Output = Callable[[Analysis], object]  # What waits its turn without changing the analysis, such as an export.


@dataclass(frozen=True, eq=False)
class Selection:
    branches: Branches | None = None  # A node, by the branches that lead to it.
    row: int | None = None  # The row through which that node was picked.
    rows: Integers | None = None  # Or else some rows,
    about: str = ""  # and what they are.
    attribute: Attribute | None = None  # Or else a line of a scorecard's table.
    sender: object = None


class _NodeGone(Exception):
    """An earlier step took away the node that an edit was meant for."""


class Session:
    def __init__(self, jobs: Jobs, say: Callable[[str], None]) -> None:
        self.jobs, self.say = jobs, say
        self.opened, self.changed, self.selected, self.saved = Event(), Event(), Event(), Event()
        self.asked = Event()  # `targets` or `options` changed, ahead of the training that will follow them.
        self.analysis = Analysis()
        self.history, self.selection = History(self.analysis), Selection()
        self.file: ProjectFile | None = None
        self._safe: Analysis | None = self.history.current
        self._queue: list[Step | _Output] = []
        self._running: Step | None = None

    # What is open, and what has been asked for

    @property
    def _steps(self) -> list[Step]:
        return [step for step in (self._running, *self._queue) if isinstance(step, Step)]

    @property
    def targets(self) -> tuple[str, ...]:
        """As they will be once every step is done."""
        asked = [step.targets for step in self._steps if step.targets is not None]
        return asked[-1] if asked else self.analysis.targets

    @property
    def options(self) -> Options:
        """As they will be once every step is done."""
        return _changed(self.analysis.options, [change for step in self._steps for change in step.option_changes])

    @property
    def is_busy(self) -> bool:
        return bool(self._steps)

    @property
    def is_rebuilding(self) -> bool:
        return any(step.rebuilds for step in self._steps)

    @property
    def owes_output(self) -> bool:
        """Whether a file that the user asked for is still to be written."""
        return bool(self.jobs.writing) or any(not isinstance(intent, Step) for intent in self._queue)

    @property
    def is_modified(self) -> bool:
        return self.history.current is not self._safe

    @property
    def node(self) -> int | None:
        return picked.node if (picked := self.picked) else None

    @property
    def picked(self) -> Picked | None:
        return Picked.of(self.analysis, self.selection.branches)

    def select(self, selection: Selection) -> None:
        self.selection = selection
        self.selected.emit()

    def select_row(self, row: int, sender: object = None) -> None:
        if (branches := editor_of(self.analysis).branches_to_row(self.analysis, row)) is not None:
            self.select(Selection(branches, row, sender=sender))

    def start(self, analysis: Analysis, file: ProjectFile | None, is_safe: bool = True) -> None:
        self._forget_intents()
        self.history, self.selection, self.file = History(analysis), Selection(), file
        self._safe = self.history.current if is_safe else None
        self.analysis = analysis
        self.opened.emit()
        self._show(analysis)

    def note_saved(self, step: Analysis, file: ProjectFile) -> None:
        self._safe, self.file = step, file
        self.saved.emit()

    def remember(self, export: RememberedExport) -> None:
        self.history.remember(export)
        self.saved.emit()

    # Intents

    def do(self, step: Step) -> None:
        if step.joins and self._queue and isinstance(last := self._queue[-1], Step) and last.name == step.name:
            self._queue.pop()
        self._queue.append(step)
        if step.rebuilds:
            self.asked.emit()
        self._next()

    def predict(self, targets: Sequence[str]) -> None:
        if tuple(targets) == self.targets:
            return
        self._withdraw_last(lambda step: step.targets is not None)

        def work(analysis: Analysis, progress: Progress) -> Analysis:
            table = drawn_for(analysis.opened, targets, progress)
            return retargeted(replace(analysis, table=table), targets, analysis.options, progress)

        self.do(Step(f"Predict {', '.join(targets)}", work, "Training", rebuilds=True, targets=tuple(targets)))

    def change_options(self, name: str, change: OptionChange) -> None:
        """Changes that come in a burst are trained once, as one step. Raises at once if the options would clash."""
        change(self.options)
        earlier = self._withdraw_last(lambda step: bool(step.option_changes))
        changes = (*earlier.option_changes, change) if earlier else (change,)

        def work(analysis: Analysis, progress: Progress) -> Analysis:
            return retrained(analysis, _changed(analysis.options, changes), progress)

        self.do(Step(name, work, "Training", rebuilds=True, option_changes=changes))

    def change(self, name: str, work: Work, joins: bool = False) -> None:
        """A quick change that names no node or size."""
        self.do(Step(name, work, joins=joins))

    def reshape(self, name: str, work: Work, joins: bool = False) -> None:
        """A change to the tree on show. It is refused while another tree is on its way."""
        if self.is_rebuilding:
            self.say("This tree is about to be replaced. Wait for the new one, or cancel it.")
            self.changed.emit()
        else:
            self.change(name, work, joins)

    def edit(self, name: str, branches: Branches, work: edits.NodeEdit) -> None:
        """A change to one node, if it is still there when its turn comes."""

        def at_node(analysis: Analysis, progress: Progress) -> Analysis:
            picked = Picked.of(analysis, branches)
            if picked is None or len(picked.branches) != len(branches):
                raise _NodeGone
            return work(analysis, picked.node, progress)

        self.reshape(name, at_node)

    def when_settled(self, use: _Output) -> None:
        """Call `use` once every earlier step is done and on show. If one fails, it is not called."""
        if self.is_busy:
            self.say("Waiting for the new tree…")
        self._queue.append(use)
        self._next()

    def undo(self) -> None:
        """While a change is under way, that change is what is undone."""
        if not self.is_busy and self.history.undo_name:
            self.say(f"Undid: {self.history.undo_name}")
            self.history.undo()
        self._revisit()

    def redo(self) -> None:
        if self.history.redo_name:
            self.say(f"Redid: {self.history.redo_name}")
            self.history.redo()
            self._revisit()

    # Taking turns

    def _revisit(self) -> None:
        self._forget_intents()
        self._show(self.history.current.bare())

    def _forget_intents(self) -> None:
        self.jobs.drop(self)
        self._forget_outputs()
        self._queue, self._running = [], None

    def _forget_outputs(self) -> None:
        steps: list[Step | _Output] = [intent for intent in self._queue if isinstance(intent, Step)]
        if len(steps) < len(self._queue):
            self.say("Nothing was written, as the tree that it was waiting for did not come.")
        self._queue = steps

    def _withdraw_last(self, is_superseded: Callable[[Step], bool]) -> Step | None:
        last = self._queue[-1] if self._queue else self._running
        if not isinstance(last, Step) or not is_superseded(last):
            return None
        if self._queue:
            self._queue.pop()
        else:
            self.jobs.drop(self)
            self._running = None
        return last

    def _next(self) -> None:
        while self._queue and self._running is None:
            intent = self._queue.pop(0)
            if not isinstance(intent, Step):
                intent(self.analysis)
            else:
                self._running = intent
                work = partial(carried_out, intent, self.analysis)
                self.jobs.run(self, work, partial(self._finish, intent), intent.title, partial(self._fail, intent))

    def _finish(self, step: Step, result: tuple[Analysis, str]) -> None:
        analysis, account = result
        self._running = None
        self.history.add(step.name, analysis, step.joins)
        self.say(account)
        self._show(analysis)
        self._next()

    def _fail(self, step: Step, error: BaseException) -> None:
        if isinstance(error, Cancelled):
            self.say("Cancelled.")
            self._forget_intents()
        elif isinstance(error, _NodeGone):
            self.say(f"Skipped “{step.name}”, as its node has gone.")
        elif again := (step.on_error or self.jobs.report)(error):  # Later steps wait while the user answers.
            self._queue.insert(0, again)
        else:
            self.say("")
            self._forget_outputs()
        if self._running is step:
            self._running = None
        self._show(self.analysis)
        self._next()

    def _show(self, analysis: Analysis) -> None:
        before, self.analysis = self.analysis, analysis
        if analysis is not before:
            line = editor_of_both(before, analysis).followed_line(self.selection.attribute, before, analysis)
            keeps_node = editor_of(analysis) is editor_of(before) and analysis.table is before.table
            self.selection = Selection(self.selection.branches if keeps_node else None, attribute=line)
        self.asked.emit()
        self.changed.emit()


def _changed(options: Options, changes: Sequence[OptionChange]) -> Options:
    for change in changes:
        options = change(options)
    return options
