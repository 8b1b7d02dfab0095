"""What is declared of each input format, and what its reader is given: a file's bytes, whole or in pieces."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from treegui.base.errors import TreeguiError
from treegui.base.files import reading, stamp_of
from treegui.base.memory import require_memory
from treegui.base.progress import Progress
from treegui.table.choices import ReadChoices
from treegui.table.grid import Grid
from treegui.table.limits import check_size

_HEAD_BYTES = 1 << 16  # Comments may come before what tells the format.


@dataclass(frozen=True)
class FileBytes:
    data: memoryview
    path: Path | None = None  # Pasted cells have none.

    @property
    def head(self) -> bytes:
        """Enough of the start to tell the format."""
        return self.data[:_HEAD_BYTES].tobytes()


@dataclass(frozen=True)
class InputFormat:
    label: str  # As file dialogs and help name it.
    endings: tuple[str, ...]  # For file dialogs only: a file is never judged by its name.
    recognises: Callable[[FileBytes], bool]
    read: Callable[[FileBytes, ReadChoices, Progress], Grid]
    has_sheets: bool = False


PIECE_BYTES = 1 << 22  # Enough to repay a call, and few enough to share among threads.
_NEWLINE = re.compile(rb"\n")


def contents(path: Path) -> memoryview:
    if path.name.startswith("~$"):
        raise TreeguiError(f"This is the lock that Excel keeps while a workbook is open. Open {path.name[2:]} instead.")
    with reading(path):
        size = path.stat().st_size
        check_size(size)
        require_memory(5.0 * size, "Reading this file")
        before, data = stamp_of(path), path.read_bytes()
    if path.is_file() and stamp_of(path) != before:
        raise TreeguiError("The file changed while it was being read. Open it again once it is saved.")
    return memoryview(data)


def line_pieces(data: memoryview) -> list[slice]:
    """Spans that cover the data, and end at line breaks."""
    ends = [0]
    while ends[-1] < len(data):
        found = _NEWLINE.search(data, ends[-1] + PIECE_BYTES)
        ends.append(found.end() if found else len(data))
    return list(map(slice, ends, ends[1:]))
