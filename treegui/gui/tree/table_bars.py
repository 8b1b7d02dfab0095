"""The bars above the tree that say which rows are on show: a second table, or a sample from a database."""

from functools import partial

from PySide6.QtWidgets import QWidget

from treegui.analysis.sampled.drawing import sampled_database
from treegui.analysis.sampled.whole_table import can_refit, on_whole_table, refitted_on_whole_table
from treegui.analysis.session import Session, Step
from treegui.analysis.switching import hidden_table
from treegui.base.progress import Progress
from treegui.gui.databases.connection_form import asked_for_password
from treegui.gui.shell.table_actions import refit_step, train_here_step, turn_over_step
from treegui.gui.widgets.basic import OneLine, button, row, tip
from treegui.output.sql.counting import counted, why_not_countable
from treegui.present.summaries import whole_table_line
from treegui.table.databases.passwords import PasswordNeeded

_COUNT = "The database sorts every row into its group, and sends only the totals."
_COUNTED = "The figures of all the rows are on the cards, and on the Decide page."
_REFIT = "Keep the splits, and give the groups the figures of all the rows. Pruned branches are dropped."


class TableBar(QWidget):
    """While there is a second table: which of the two is on show, and what can be done with it."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.about = session, OneLine("muted")
        self.turn_over = button("", partial(session.do, turn_over_step()), "Both tables stay in the project")
        self.refit = button(
            "Refit on these rows",
            partial(session.do, refit_step("Refit on these rows")),
            "Keep the splits, and give the groups the figures of this table's rows. The present model is kept.",
        )
        self.train = button(
            "Train on these rows",
            partial(session.do, train_here_step()),
            "Grow a new model on this table. The present one is kept, with its rows.",
        )
        self.setLayout(row(self.about, self.turn_over, self.refit, self.train, grows=self.about))
        self.hide()
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        analysis = self.session.analysis
        rows, hidden = analysis.rows, hidden_table(analysis)
        can_learn = rows.are_other and rows.have_outcome
        self.setVisible(can_learn or hidden is not None)
        self.turn_over.setVisible(hidden is not None)
        self.refit.setVisible(can_learn and analysis.model.is_readable)
        self.train.setVisible(can_learn)
        self.turn_over.setText("Show the training rows" if rows.are_other else "Show the other table")
        if hidden is None:
            self.about.say("This model came without its training rows.")
        elif hidden.name == analysis.opened.name:
            self.about.say(f"The model is trained on {hidden.name} as it was before. The project has both.")
        elif rows.are_other:
            self.about.say(f"Changes are trained on {hidden.name}.")
        else:
            self.about.say(f"{hidden.name} stands beside these rows.")


class SampleBar(QWidget):
    """While the table is a sample: the offer to count all the rows, and to refit the leaves to them."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.about = session, OneLine("muted")
        self.count = button("Count all rows", lambda: session.do(self._count_step()), _COUNT)
        self.refit = button("Refit the leaves", self._refit, _REFIT)
        self.setLayout(row(self.about, self.count, self.refit, grows=self.about))
        self.hide()
        session.changed.connect(self._refresh)

    def _count_step(self) -> Step:
        return Step("Count all rows", counted, "Counting", on_error=self._ask, account=lambda *_: _COUNTED)

    def _ask(self, error: BaseException) -> Step | None:
        if isinstance(error, PasswordNeeded):
            return self._count_step() if asked_for_password(self, self.session.jobs, error) else None
        self.session.jobs.report(error)
        return None

    def _refit(self) -> None:
        self.session.reshape("Refit the leaves on all rows", lambda analysis, _: refitted_on_whole_table(analysis))

    def _refresh(self) -> None:
        analysis, jobs = self.session.analysis, self.session.jobs
        self.setVisible(analysis.fit is not None and sampled_database(analysis.table) is not None)
        if self.isHidden():
            jobs.drop(self)
            return

        def work(_: Progress) -> tuple[str, bool, bool]:
            return whole_table_line(analysis), on_whole_table(analysis) is not None, can_refit(analysis)

        def draw(found: tuple[str, bool, bool]) -> None:
            line, is_counted, is_refittable = found
            self.about.say(line)
            self.count.setText("Count again" if is_counted else "Count all rows")
            self.count.setEnabled(not why_not_countable(analysis))
            self.count.setToolTip(tip(why_not_countable(analysis) or _COUNT))
            self.refit.setVisible(is_refittable)

        jobs.run(self, work, draw)
