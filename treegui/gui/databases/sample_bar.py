"""While the table is a sample from a database: the offer to count all its rows, and to refit the leaves to them."""

from PySide6.QtWidgets import QWidget

from treegui.analysis.analysis import Analysis
from treegui.analysis.sampled.drawing import sampled_database
from treegui.analysis.sampled.whole_table import can_refit, on_whole_table, refitted_on_whole_table
from treegui.analysis.session import Session, Step
from treegui.base.progress import Progress
from treegui.gui.databases.connection_form import asked_for_password
from treegui.gui.dialogs import prompts
from treegui.gui.widgets.basic import OneLine, button, row, tip
from treegui.output.sql.counting import counted, why_not_countable
from treegui.present.summaries import whole_table_line
from treegui.table.databases.passwords import PasswordNeeded

_COUNT = "The database sorts every row into its group, and sends only the totals."
_REFIT = "Keep the splits, and give the groups the figures of all the rows. Pruned branches are dropped."


class SampleBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.about = session, OneLine("muted")
        self.count = button("Count all rows", lambda: session.do(self._count_step()), _COUNT)
        self.refit = button("Refit the leaves", self._refit, _REFIT)
        self.setLayout(row(self.about, self.count, self.refit, grows=self.about))
        self.hide()
        session.changed.connect(self._refresh)

    def _count_step(self) -> Step:
        return Step("Count all rows", counted, "Counting", on_error=self._ask, account=_account)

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


def _account(before: Analysis, after: Analysis) -> str:
    return "The figures of all the rows are on the cards, and on the Decide page."


def may_save_rows(parent: QWidget, analysis: Analysis) -> bool:
    """A list to act on must not be taken for that of the whole table."""
    if analysis.table is None or (n_rows := analysis.table.found.sampled_from) is None:
        return True
    text = (
        f"Only a sample of {len(analysis.frame):,} of the {n_rows:,} rows is here, so most rows would be missing. "
        "For all of them, choose File ▸ Database ▸ Score, or export the SQL and run it in the database."
    )
    return prompts.ask(parent, text, ["Save the sample's rows"], cautious=True) is not None
