"""How large a table may be."""

from treegui.base.errors import TreeguiError

MAX_ROWS = 50_000_000
MAX_COLUMNS = 16_384
MAX_BYTES = 8_000_000_000


def check_shape(rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise TreeguiError(f"The table has more than {MAX_ROWS:,} rows, which is treegui's limit.")
    if columns > MAX_COLUMNS:
        raise TreeguiError(f"The table has {columns:,} columns; treegui's limit is {MAX_COLUMNS:,}.")


def check_size(unpacked: int) -> None:
    if unpacked > MAX_BYTES:
        raise TreeguiError(
            f"The file holds {unpacked / 1e9:,.1f} GB once unpacked; treegui's limit is {MAX_BYTES / 1e9:.0f} GB."
        )
