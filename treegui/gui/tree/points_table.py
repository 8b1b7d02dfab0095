"""A scorecard as a table of points, in place of its trees."""

import pandas as pd
from PySide6.QtWidgets import QWidget

from treegui.analysis.session import Selection, Session
from treegui.gui.widgets.basic import column, label
from treegui.gui.widgets.tables import Content, Table
from treegui.model.predictor import Predictor
from treegui.model.words import scorecard

_TINT = 0.25  # Of every other tree.


class PointsTable(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.scale, self.table = session, label(), Table("Points")
        self._branches: list[tuple[int, ...]] = []
        self.table.setAlternatingRowColors(False)
        self.table.picked.connect(lambda line, _: session.select(Selection(self._branches[line], sender=self)))
        self.setLayout(column(column(self.scale, margin=6), self.table, grows=self.table, spacing=0))

    def show_points(self, model: Predictor, cells: pd.DataFrame) -> None:
        self._branches = [model.outline.branches_to(node) for node in cells.index.tolist()]
        marks = ",  ".join(scorecard.scale_marks(model))
        self.scale.setText("\n".join(filter(None, [" ".join(scorecard.scale_sentences(model)), marks])))
        if self.table.wrapped != (rule := cells.shape[1] - 1):
            self.table.stretched = rule
            self.table.wrap(rule)
        trees = pd.factorize(cells["Tree"])[0]
        content = Content.of(
            list(cells.columns),
            cells.to_numpy().tolist(),
            figures=scorecard.figure_columns(cells),
            tint=lambda line, _: _TINT if trees[line] % 2 else 0,
        )
        self.table.fill(content)
