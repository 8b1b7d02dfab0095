"""What a project remembers for next month: the exports to make again, and the figures of earlier months."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import PureWindowsPath
from typing import Any, Self

from treegui.model.stored.values import Json


@dataclass(frozen=True)
class RememberedExport:
    name: str  # Of the file, with its ending.
    is_report: bool
    options: Mapping[str, Any]  # Those of `ExportOptions` that the export reads.

    @classmethod
    def from_document(cls, document: Json) -> Self:
        """A name never leads out of the month's folder, whoever wrote the project."""
        return cls(PureWindowsPath(document["name"]).name, bool(document["is_report"]), dict(document["options"]))


def with_export(exports: Iterable[RememberedExport], latest: RememberedExport) -> tuple[RememberedExport, ...]:
    """Only the last of each kind is remembered, as earlier ones were drafts."""
    by_kind = {(PureWindowsPath(one.name).suffix.lower(), one.is_report): one for one in (*exports, latest)}
    return tuple(by_kind.values())


@dataclass(frozen=True)
class Month:
    """The figures of one run on new rows. They may as well be those of a week or a quarter."""

    run_at: datetime
    table: str
    target: str
    figures: Mapping[str, float]  # Those that could be worked out.

    def to_document(self) -> Json:
        return asdict(self) | {"run_at": self.run_at.isoformat()}

    @classmethod
    def from_document(cls, document: Json) -> Self:
        figures = {str(name): float(value) for name, value in dict(document["figures"]).items()}
        return cls(datetime.fromisoformat(document["run_at"]), str(document["table"]), str(document["target"]), figures)


def in_order(months: Iterable[Month]) -> tuple[Month, ...]:
    """Earliest first. Runs that gave the very same figures were of the same rows, and count once."""
    by_date = sorted(months, key=lambda month: month.run_at.timestamp())
    return tuple({(month.table, month.target, *sorted(month.figures.items())): month for month in by_date}.values())
