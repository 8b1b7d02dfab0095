"""The left of the window: the table, what to predict, the filter, the columns and the parameters."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QFormLayout, QPushButton, QWidget

from treegui.analysis.columns.changes import label_of
from treegui.analysis.editing import edits
from treegui.analysis.session import Session
from treegui.base.words import count
from treegui.gui.dialogs import prompts
from treegui.gui.dialogs.row_filter import FilterDialog
from treegui.gui.shell.column_actions import ColumnActions
from treegui.gui.shell.table_actions import TableActions
from treegui.gui.sidebar.codes import CodesLine
from treegui.gui.sidebar.column_list import ColumnList
from treegui.gui.sidebar.column_tools import ColumnTools
from treegui.gui.sidebar.options_panel import OptionsPanel
from treegui.gui.widgets.basic import Choice, OneLine, button, column, empty, holding, label, row, show_text, tip
from treegui.learn.options import SPECS, Options
from treegui.present.summaries import table_account
from treegui.table.filters import Filter


class Sidebar(QWidget):
    def __init__(self, session: Session, tables: TableActions) -> None:
        super().__init__()
        self.session = session
        self.name, self.shape, self.notes = OneLine("heading"), label(role="muted"), OneLine("caution")
        self.importing = button("Import…", tables.import_options, "See how the file was read, and change it")
        self.codes = CodesLine(session, tables.read_as)
        self.sheet = Choice("Sheet", tables.open_sheet)
        self.target = Choice("Column to predict", lambda name: session.predict([name]))
        self.target.setPlaceholderText("Choose a column…")
        self.target.setToolTip(tip("What the tree should predict. For several, right-click more in the list below."))
        self.outcome = Choice("Outcome of interest", self._choose_outcome)
        self.outcome.setToolTip(tip(SPECS["outcome"].help))
        self.form = QFormLayout(verticalSpacing=5)
        self.form.addRow("Sheet", self.sheet)
        self.form.addRow(label("Predict", "heading", wrap=False), self.target)
        self.form.addRow("Outcome", self.outcome)
        self.filters, self.account = column(spacing=2), label(role="muted")
        self.add_filter = button("Filter rows…", self.ask_for_filter, "Use only some of the rows")
        self.making = ColumnActions(self, session)
        self.add_column = QPushButton("Add a column", autoDefault=False)
        self.add_column.setToolTip(tip("Make a column from others, or have some suggested"))
        self.add_column.setMenu(self.making.adding)
        self.columns = ColumnList(session, tables.read_as, self.making)
        self.column_tools = ColumnTools(self.columns)
        self.options = OptionsPanel(session)
        heading = row(about := column(self.name, self.shape, spacing=0), self.importing, grows=about)
        parts = (
            heading,
            self.notes,
            self.codes,
            self.form,
            self.account,
            self.filters,
            row(self.add_filter, self.add_column),
            self.column_tools,
            self.columns,
            self.options,
        )
        self.setLayout(column(*parts, grows=self.columns, margin=8))
        self._filters: tuple[Filter, ...] = ()
        session.asked.connect(self.refresh)

    def refresh(self) -> None:
        session, analysis = self.session, self.session.analysis
        table = analysis.table
        self.importing.setEnabled(table is not None)
        for retrains in (self.target, self.add_filter, self.add_column, self.options):
            retrains.setEnabled(analysis.can_train)
        self.name.say(table.name if table else "A model, without a table")
        sizes = (count(len(table.frame), "row"), count(table.frame.shape[1], "column")) if table else ()
        self.shape.setText(", ".join(size.replace(" ", "\N{NO-BREAK SPACE}") for size in sizes))
        notes = table.notes if table else ()
        self.notes.say("\n".join([f"{len(notes)} notes, under Import:", *notes] if len(notes) > 1 else notes))
        self.notes.setVisible(bool(self.notes.whole))
        self.sheet.offer([(name, name) for name in (table.sheets if table else ())], table and table.found.sheet)
        self.form.setRowVisible(self.sheet, self.sheet.count() > 1)
        names = dict.fromkeys([*(analysis.prepared.frame.columns.tolist() if table else ()), *session.targets])
        self.target.offer(
            [(label_of(session.options, name), name) for name in names], next(iter(session.targets), None)
        )
        target = analysis.model.target if analysis.fit and analysis.targets == session.targets else None
        self.outcome.offer(
            zip(target.class_names, range(target.width), strict=False) if target else (), target and target.outcome
        )
        self.form.setRowVisible(self.outcome, self.outcome.count() > 1)
        show_text(self.account, table_account(analysis))
        if session.options.where != self._filters:
            self._list_filters(session.options.where)

    def _list_filters(self, filters: tuple[Filter, ...]) -> None:
        self._filters = filters
        empty(self.filters)
        for condition in filters:
            text = OneLine("caution")
            text.say(f"Only {condition}")
            remove = button("×", partial(self._remove_filter, condition), "Remove this filter")
            remove.setFixedSize(22, 20)
            remove.setAccessibleName(f"Remove the filter {condition}")
            self.filters.addWidget(holding(row(text, remove, grows=text)))

    def _choose_outcome(self, outcome: int) -> None:
        self.session.change("Choose the outcome", lambda analysis, _: edits.with_outcome(analysis, outcome))

    def ask_for_filter(self) -> None:
        if self.session.analysis.can_train:
            dialog = FilterDialog(self, self.session.analysis.prepared.frame, self.session.jobs)
            if prompts.accepted(dialog) and (added := dialog.filter):
                self.session.change_options(
                    "Filter rows", lambda options: replace(options, where=(*options.where, added))
                )

    def _remove_filter(self, condition: Filter) -> None:
        def without(options: Options) -> Options:
            return replace(options, where=tuple(other for other in options.where if other != condition))

        self.session.change_options("Remove a filter", without)
