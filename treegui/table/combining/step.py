"""What the steps that add columns from another table have in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar

import pandas as pd

from treegui.base.memory import require_memory
from treegui.base.progress import Progress
from treegui.base.words import listing
from treegui.table.limits import check_shape
from treegui.table.notation import ColumnStyle, styles_of
from treegui.table.read import Table
from treegui.table.sources.source import Input

_BYTES_IN_A_CELL = 24  # As it is worked out, kept and typed.


@dataclass(frozen=True)
class Added:
    """The new columns, with a row for each of ours, and what the user should know of them."""

    frame: pd.DataFrame
    notes: list[str]


@dataclass(frozen=True, kw_only=True)
class CombiningStep(ABC):
    """The names of the columns that it adds are fixed when it is made, so that next month's are the same."""

    kind: ClassVar[str]  # In a project.
    title_template: ClassVar[str]  # For the user.

    table: str  # What the other table is called in notes, in a model, and in a name that would clash.
    on: Mapping[str, str]  # For each column of our key, the other table's.
    other: Input | None = None  # None for a DataFrame.
    other_columns: tuple[str, ...] = ()  # All that it had, by which a new file is known to stand for it.

    @property
    @abstractmethod
    def names(self) -> list[str]:
        """The names of the columns that it adds."""

    @property
    def ours(self) -> list[str]:
        """The columns that it needs in our table."""
        return list(self.on)

    @property
    @abstractmethod
    def theirs(self) -> list[str]:
        """The columns that it needs in the other table."""

    @property
    def title(self) -> str:
        return self.title_template.format(table=self.table)

    @property
    def note_start(self) -> str:
        return f"{self.title}: "

    @property
    def key_text(self) -> str:
        return listing([ours if ours == theirs else f"{ours} = {theirs}" for ours, theirs in self.on.items()])

    @property
    @abstractmethod
    def description(self) -> str:
        """A sentence, with no value of any row."""

    def added(self, frame: pd.DataFrame, other: Table, progress: Progress) -> Added:
        """Both have the columns under the names that the step knows. Notes from reading the other are passed on."""
        check_shape(len(frame), frame.shape[1] + len(self.names))
        require_memory(_BYTES_IN_A_CELL * len(frame) * len(self.names), f"Adding the columns of {self.table}")
        added = self._added(frame, other.frame, progress)
        styles = styles_of(other.frame)
        unused = {note for name, style in styles.items() if name not in self.theirs for note in style.notes}
        notes = [*added.notes, *(note for note in other.notes if note not in unused)]
        return replace(added, notes=[self.note_start + note for note in notes])

    @abstractmethod
    def _added(self, frame: pd.DataFrame, other: pd.DataFrame, progress: Progress) -> Added: ...

    def _marked(self, style: ColumnStyle) -> ColumnStyle:
        """The style for an added column. Facts about the other table's own rows or file are dropped."""
        return replace(
            style,
            from_table=self.table,
            key=tuple(self.on),
            names_source=False,
            is_weight=False,
            row_tags=None,
            former_names=(),
            notes=(),
        )
