"""Choosing the other table: one file or several, and one sheet of them or several."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QListWidget, QWidget

from treegui.base.jobs import Jobs
from treegui.base.progress import Progress
from treegui.base.words import count, one_line
from treegui.gui.databases.dialog import choose_database
from treegui.gui.dialogs import prompts
from treegui.gui.dialogs.import_options import ImportDialog
from treegui.gui.dialogs.questions import answered
from treegui.gui.widgets.basic import STRETCH, button, column, empty, having, holding, label, row
from treegui.table.choices import ReadChoices
from treegui.table.combining.combined import base_and_steps
from treegui.table.formats.registry import TABLE_ENDINGS
from treegui.table.read import Table, open_table
from treegui.table.sources.source import Input, Source, as_source
from treegui.table.sources.stack import Stack, one_or_stack
from treegui.table.sources.uneven import likely_renames, with_rename

_MOST_IN_SIGHT = 4  # Sheets, and columns that may have been renamed.


class OtherTable(QWidget):
    """`changed` is called with each table that is read, and with None while there is none."""

    def __init__(self, jobs: Jobs, changed: Callable[[Table | None], object]) -> None:
        super().__init__()
        self.jobs, self._changed = jobs, changed
        self.table: Table | None = None
        self._sources: Sequence[Source] = ()
        self._sheet_names: Sequence[str] = ()
        self.about = label(role="muted")
        self.choose = button("Choose files…", self.browse, "Several files are stacked into one table", icon="folder")
        self.database = button("Database…", self.browse_database, "A table, a view or a query", icon="database")
        self.reading = button("How it was read", self._show_reading, "See it, and change it", role="link")
        self.sheets = having(QListWidget(), accessibleName="Sheets")
        self.sheets.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.sheets.itemSelectionChanged.connect(self._read_sheets)
        self.hint = label("Hold Ctrl or Shift to choose several sheets.", role="note")
        self.renames = column(spacing=4)
        buttons = row(self.choose, self.database, self.reading, STRETCH)
        self.setLayout(column(buttons, self.about, self.sheets, self.hint, self.renames, spacing=4))
        self._list_sheets((), ())
        self.reading.hide()
        self.about.hide()

    def begin_beside(self, ours: Table) -> None:
        """With the next sheet of our own workbook, if it has others."""
        base = base_and_steps(ours.source)[0]
        if base.paths and len(ours.sheets) > 1 and ours.found.sheet in ours.sheets:
            following = ours.sheets[(ours.sheets.index(ours.found.sheet) + 1) % len(ours.sheets)]
            self._sources = [base]
            self._list_sheets(ours.sheets, [following])
            self._read_sheets()

    def continue_from(self, other: "OtherTable") -> None:
        self._sources = other._sources
        self._list_sheets(other._sheet_names, other._chosen_sheets)
        self._take(other.table)

    def browse(self) -> None:
        if paths := prompts.files_to_open(self, "Choose one file or several", TABLE_ENDINGS):
            self.use(list(map(as_source, paths)))

    def browse_database(self) -> None:
        if database := choose_database(self, self.jobs):
            self.use([database])

    def use(self, sources: Sequence[Source]) -> None:
        self._sources = sources
        self._list_sheets((), ())
        self._read(one_or_stack(sources), ReadChoices())

    @property
    def _chosen_sheets(self) -> list[str]:
        return [name for place, name in enumerate(self._sheet_names) if self.sheets.item(place).isSelected()]

    def _list_sheets(self, names: Sequence[str], chosen: Sequence[str | None]) -> None:
        self._sheet_names = names
        with QSignalBlocker(self.sheets):
            self.sheets.clear()
            self.sheets.addItems(list(map(one_line, names)))
            for place, name in enumerate(names):
                self.sheets.item(place).setSelected(name in chosen)
        self.sheets.setFixedHeight(max(self.sheets.sizeHintForRow(0), 0) * min(len(names), _MOST_IN_SIGHT) + 8)
        for part in (self.sheets, self.hint):
            part.setVisible(len(names) > 1)

    def _read_sheets(self) -> None:
        if len(chosen := self._chosen_sheets) > 1:
            parts = (Input(source, ReadChoices(sheet)) for source in self._sources for sheet in chosen)
            self._read(Stack(tuple(parts)), ReadChoices())
        elif chosen:
            self._read(one_or_stack(self._sources), ReadChoices(chosen[0]))

    def _read(self, source: Source, choices: ReadChoices) -> None:
        def work(progress: Progress) -> tuple[Table, dict[str, str]]:
            table = open_table(source, choices, progress)
            return table, likely_renames(table.frame)

        def done(found: tuple[Table, dict[str, str]]) -> None:
            table, renames = found
            if not self._sheet_names:
                self._list_sheets(table.sheets, [table.found.sheet])
            self._take(table)
            if isinstance(source, Stack):
                for name, in_file in list(renames.items())[:_MOST_IN_SIGHT]:
                    self._offer_rename(source, table, name, in_file)

        def failed(error: BaseException) -> None:
            if again := answered(self, self.jobs, error, choices):
                self._read(source, again)

        self._take(None)
        self.jobs.run(self, work, done, "Reading", failed)

    def _offer_rename(self, stack: Stack, table: Table, name: str, in_file: str) -> None:
        def rename() -> None:
            self._read(with_rename(stack, table.frame, name, in_file), table.choices)

        question = label(f"Some tables have “{in_file}” and no “{name}”. Was it renamed?", role="caution")
        self.renames.addWidget(
            holding(column(question, row(button("Make them one column", rename), STRETCH), spacing=4))
        )

    def _take(self, table: Table | None) -> None:
        self.table = table
        empty(self.renames)
        self.about.setText(f"{count(len(table.frame), 'row')} in {table.name}" if table else "")
        for part in (self.about, self.reading):
            part.setVisible(table is not None)
        self._changed(table)

    def _show_reading(self) -> None:
        if table := self.table:
            dialog = ImportDialog(self, self.jobs, table.source, table.choices, table)
            if prompts.accepted(dialog) and dialog.table and dialog.table is not table:
                if dialog.table.sheets:
                    self._list_sheets(dialog.table.sheets, [dialog.table.found.sheet])
                self._take(dialog.table)
