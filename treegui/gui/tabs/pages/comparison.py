"""This model beside kept trees and other methods."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from treegui.analysis.analysis import Analysis
from treegui.analysis.session import Session
from treegui.base.progress import Cancelled, Progress
from treegui.gui.shell import kept_trees
from treegui.gui.widgets.basic import STRETCH, OneLine, button, column, holding, row
from treegui.gui.widgets.panel import Panel, lacking
from treegui.gui.widgets.tables import Content, Table
from treegui.results import comparison, validation
from treegui.results.comparison import Entry, Line
from treegui.results.measures import rows_tested

_BUTTON_HEIGHT, _ROOM_FOR_BUTTONS, _NARROWEST_NAME = 20, 76, 120


@dataclass(frozen=True, eq=False)
class _Trained:
    """The other methods' results, which outlast any change that leaves the rows and the question as they were."""

    analysis: Analysis
    entries: list[Entry]

    def holds_for(self, analysis: Analysis) -> bool:
        old = self.analysis
        is_same_question = old.table is analysis.table and old.model.targets == analysis.model.targets
        return is_same_question and np.array_equal(old.required_setup.held_shares, analysis.required_setup.held_shares)


class ComparisonPage(Panel):
    """Opening the page starts it. The methods are trained in turn, and each line is filled in as it comes."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table, self.on, self.caveats = Table("This model beside others"), OneLine("muted"), OneLine("caution")
        self.go_on = button("Go on", self.invalidate, "Train the methods that are still missing")
        keep = button("Keep this tree…", partial(kept_trees.keep, self, session), "To compare with, and go back to")
        top = row(self.on, self.go_on, keep, grows=self.on)
        self.set_content(column(top, self.caveats, self.table, grows=self.table, margin=6, spacing=3))
        self._trained: _Trained | None = None
        session.opened.connect(lambda: setattr(self, "_trained", None))

    def refresh(self) -> None:
        analysis = self.session.analysis
        if self.explain(lacking(analysis)):
            return
        if not analysis.rows.tested:
            if self.explain(validation.overlap_text(analysis) if analysis.rows.are_other else ""):
                return
            if not validation.can_validate(analysis):
                self.explain("There are too few rows to compare methods.")
                return
            self.explain("Cross-validating…")
        known = self._trained.entries if self._trained and self._trained.holds_for(analysis) else []

        def work(progress: Progress) -> list[Line]:
            entries = comparison.with_kept(analysis, progress)
            for wanted in comparison.method_entries(analysis):
                entries.append(next((entry for entry in known if entry.method == wanted.method), wanted))
            return [comparison.line_of(entry, entries[0], analysis.model.target) for entry in entries]

        self.present(work, partial(self._draw_and_train, analysis), "Comparing")

    def _draw_and_train(self, analysis: Analysis, lines: list[Line]) -> None:
        self._trained = _Trained(analysis.bare(), [line.entry for line in lines if line.entry.method])
        self._draw(analysis, lines)
        waiting = [place for place, line in enumerate(lines) if line.entry.method and not line.entry.tested]
        if not waiting:
            return
        place, method = waiting[0], lines[waiting[0]].entry.method
        assert method is not None

        def work(progress: Progress) -> list[Line]:
            entry = comparison.tested_method(analysis, method, progress)
            line = comparison.line_of(entry, lines[0].entry, analysis.model.target)
            return [*lines[:place], line, *lines[place + 1 :]]

        def failed(error: BaseException) -> None:
            self.go_on.show()
            if not isinstance(error, Cancelled):
                self.session.jobs.report(error)

        done = partial(self._draw_and_train, analysis)
        self.session.jobs.run(self, work, done, f"Training {method.learner.label}", failed)

    def _draw(self, analysis: Analysis, lines: list[Line]) -> None:
        headings, rows = comparison.comparison_cells(lines, analysis.model.target)
        texts = [[cells[0].text, "", *(cell.text for cell in cells[1:])] for cells in rows]
        is_real = [[False, *(cell.is_real for cell in cells)] for cells in rows]
        scrolled = self.table.verticalScrollBar().value()
        self.table.fill(
            Content.of(
                [headings[0], "", *headings[1:]],
                texts,
                figures=range(2, len(headings) + 1),
                tint=lambda at, place: float(is_real[at][place]),
            )
        )
        self.table.setColumnWidth(1, _ROOM_FOR_BUTTONS)
        self.table.give_spare_width(0, _NARROWEST_NAME)
        self.table.verticalScrollBar().setValue(scrolled)
        for place, line in enumerate(lines[1:], 1):
            self.table.setIndexWidget(self.table.source.index(place, 1), self._buttons(line.entry))

        assert lines[0].entry.tested is not None
        sentences = [f"On {rows_tested(lines[0].entry.tested)}.", "A shaded difference is more than chance, at 95%."]
        if analysis.rows.are_other:
            sentences.append("Other methods need rows to train on.")
        else:
            sentences.append("Other methods have their default settings.")
        self.on.say(" ".join(sentences))
        self.caveats.say(comparison.caveats_text(lines))
        self.caveats.setVisible(bool(self.caveats.whole))
        self.go_on.hide()

    def _buttons(self, entry: Entry) -> QWidget:
        session, name = self.session, entry.name
        if entry.method:
            buttons = [button("Use", partial(kept_trees.adopt, session, entry.method), f"Switch to {name}")]
        else:
            buttons = [
                button("Use", partial(kept_trees.go_back, session, name), f"Go back to {name}"),
                button("×", partial(kept_trees.forget, session, name), f"Forget {name}"),
            ]
            buttons[1].setAccessibleName(f"Forget {name}")
        buttons[0].setAccessibleName(f"Use {name}")
        for made, width in zip(buttons, (46, 24), strict=False):
            made.setFixedSize(width, _BUTTON_HEIGHT)
        return holding(row(*buttons, STRETCH, spacing=2))
