"""While there is a second table: which of the two is on show, and what can be done with it."""

from functools import partial

from PySide6.QtWidgets import QWidget

from treegui.analysis.session import Session
from treegui.analysis.switching import other_side
from treegui.gui.shell.table_actions import refit_step, train_here_step, turn_over_step
from treegui.gui.widgets.basic import OneLine, button, row


class TableBar(QWidget):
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
        rows, hidden = analysis.rows, other_side(analysis)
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
