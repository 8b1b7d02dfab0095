"""This model beside kept trees and other methods."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest

import numpy as np
from PySide6.QtWidgets import QWidget

from treegui.analysis.analysis import Analysis
from treegui.base.progress import Progress
from treegui.gui.pages.parts import GAP, ChartCard, TableCard
from treegui.gui.shell import kept_trees
from treegui.gui.shell.context import Context
from treegui.gui.widgets.basic import STRETCH, button, column, having, holding, label, row
from treegui.gui.widgets.cards import Columns
from treegui.gui.widgets.panel import Panel, lacking
from treegui.gui.widgets.table_view import TableView
from treegui.present.blocks import Column
from treegui.present.charts import comparison_charts
from treegui.present.quality import comparison_table, overlap_text
from treegui.results import comparison, validation
from treegui.results.comparison import Entry, Line

_MOST_LINES = 20
_HOW_TO_READ = "A shaded difference is more than chance. Other methods have their default settings."

_ONE_METHOD = "A comparison has only one method. Keep this tree, and it will stand here beside your next."


@dataclass(frozen=True, eq=False)
class _Trained:
    """The other methods' results, which stay valid while the rows and the target stay the same."""

    analysis: Analysis
    entries: list[Entry]

    def holds_for(self, analysis: Analysis) -> bool:
        old = self.analysis
        is_same_question = old.table is analysis.table and old.model.targets == analysis.model.targets
        return is_same_question and np.array_equal(old.required_setup.held_shares, analysis.required_setup.held_shares)


class ComparisonView(Panel):
    """Opening it starts it. The methods are trained in turn, and each line is filled in as it comes."""

    def __init__(self, context: Context) -> None:
        super().__init__(session := context.session)
        self.table = TableView(_MOST_LINES)
        self.go_on = button("Go on", self.invalidate, "Train the methods that are still missing", "main")
        keep = button("Keep this tree…", partial(kept_trees.keep, self, session), icon="pin")
        why = label("A kept tree stays in this list, to compare with and to go back to.", "note")
        self.card = TableCard(context.exports, self.table, row(self.go_on, keep, why, grows=why))
        self.charts = [ChartCard(context.exports, STRETCH), ChartCard(context.exports, STRETCH)]
        self.set_content(column(self.card, Columns(*self.charts), STRETCH, spacing=GAP))
        self._trained: _Trained | None = None
        session.opened.connect(lambda: setattr(self, "_trained", None))

    def refresh(self) -> None:
        analysis = self.session.analysis
        if self.explain(lacking(analysis) or analysis.model.target.why_no_tests):
            return
        if not analysis.rows.tested:
            if analysis.rows.are_other and (overlap := validation.overlap_of(analysis)):
                self.explain(overlap_text(overlap, is_any_left=False))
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
        self._draw(lines)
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
            self.session.jobs.report(error)

        done = partial(self._draw_and_train, analysis)
        self.session.jobs.run(self, work, done, f"Training {method.learner.label}", failed)

    def _draw(self, lines: list[Line]) -> None:
        table = comparison_table(lines)
        room = "\N{EM SPACE}" * (7 if any(line.entry.kept for line in lines) else 2)
        name, *figures = table.columns
        how_to_read = _ONE_METHOD if self.session.options.compare else _HOW_TO_READ
        columns = [name, Column("buttons", "", np.full(len(lines), ""), lambda _: room), *figures]
        self.card.show_table(replace(table, columns=columns, note=f"{table.note} {how_to_read}"))
        for place, line in enumerate(lines[1:], 1):
            self.table.setIndexWidget(self.table.source.index(place, 1), self._buttons(line.entry))
        for card, chart in zip_longest(self.charts, comparison_charts(lines)):
            card.show_chart(chart)
        self.go_on.hide()

    def _buttons(self, entry: Entry) -> QWidget:
        session, name = self.session, entry.name
        offers = {
            "Use": partial(kept_trees.go_back, session, name),
            "Forget": partial(kept_trees.forget, session, name),
        }
        if entry.method:
            offers = {"Use": partial(kept_trees.adopt, session, entry.method)}
        links = [
            having(button(text, act, role="link"), accessibleName=f"{text} {name}") for text, act in offers.items()
        ]
        return holding(row(*links, STRETCH, spacing=0))
