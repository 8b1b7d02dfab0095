"""What is declared of each input format, and what its reader is given: a file's bytes, whole or in pieces."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from treegui.base.errors import TreeguiError
from treegui.base.files import reading
from treegui.base.memory import require_memory
from treegui.base.progress import Progress
from treegui.base.threads import parallel
from treegui.table.choices import ReadChoices
from treegui.table.grid import Grid
from treegui.table.limits import check_size

_HEAD_BYTES = 1 << 16  # Comments may come before what tells the format.


@dataclass(frozen=True)
class Source:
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
    recognises: Callable[[Source], bool]
    read: Callable[[Source, ReadChoices, Progress], Grid]
    has_sheets: bool = False


PIECE_BYTES = 1 << 22
_NEWLINE = re.compile(rb"\n")


def contents(path: Path) -> memoryview:
    if path.name.startswith("~$"):
        raise TreeguiError(f"This is the lock that Excel keeps while a workbook is open. Open {path.name[2:]} instead.")
    with reading(path):
        size = path.stat().st_size
        check_size(size)
        require_memory(5.0 * size, "Reading this file")
        if size <= PIECE_BYTES:
            return memoryview(path.read_bytes())
        data = np.empty(size, np.uint8).data

        def read(start: int) -> int:
            with path.open("rb") as file:
                file.seek(start)
                return file.readinto(data[start : start + PIECE_BYTES])

        before = path.stat().st_mtime_ns
        if sum(parallel(read, range(0, size, PIECE_BYTES))) != size or path.stat().st_mtime_ns != before:
            raise TreeguiError("The file changed while it was being read. Open it again once it is saved.")
        return data.toreadonly()


def line_pieces(data: memoryview) -> list[slice]:
    """Spans that cover the data, and end at line breaks."""
    ends = [0]
    while ends[-1] < len(data):
        found = _NEWLINE.search(data, ends[-1] + PIECE_BYTES)
        ends.append(found.end() if found else len(data))
    return list(map(slice, ends, ends[1:]))
