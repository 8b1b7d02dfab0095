"""The `treegui` command. With no subcommand it opens the window, and loads nothing slow first."""

import gc
import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from getpass import getpass
from pathlib import Path
from pkgutil import resolve_name

from treegui.base.errors import TreeguiError
from treegui.cli.flags import COMMANDS, parser
from treegui.table.databases.address import Address, is_address, without_passwords
from treegui.table.databases.passwords import PasswordNeeded, hold

_INTERRUPTED = 130  # By the shells' custom, 128 plus the number of the signal.


def main(arguments: Sequence[str] | None = None) -> int:
    given = list(sys.argv[1:] if arguments is None else arguments)
    _replace_missing_streams()
    try:
        if len(given) < 2 and not any(word in COMMANDS or word.startswith("-") for word in given):
            if given and is_address(given[0]):
                raise TreeguiError("To open a database, start treegui alone and choose File ▸ Database ▸ Open.")
            return _open_window(Path(given[0]) if given else None)
        _run_command(given)
    except TreeguiError as error:
        print(f"treegui: {without_passwords(str(error))}", file=sys.stderr)
        return 1
    except MemoryError:
        print("treegui: There is not enough memory. Use fewer rows or columns.", file=sys.stderr)
        return 1
    except BrokenPipeError:  # The reader has seen enough, as `head` does.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 0


def _replace_missing_streams() -> None:
    """On Windows, a program with no console has none."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115


@contextmanager
def _loading_libraries() -> Iterator[None]:
    """Without garbage collection, which would free nothing, and take a fifth of a short command's time."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
        gc.freeze()
    finally:
        if was_collecting:
            gc.enable()


def _run_command(arguments: list[str]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    with _loading_libraries():
        given = parser(arguments).parse_args(arguments)
        # Only now, since help and mistakes in the flags need no pandas.
        run = resolve_name(f"treegui.cli.{COMMANDS[given.command].module}:{given.command}")
    # A command reads all that it needs before it writes, so it can begin again once it has a password.
    asked: set[Address] = set()
    while True:
        try:
            run(given)
            return
        except PasswordNeeded as error:
            if not (sys.stdin and sys.stdin.isatty()):
                raise
            if (address := error.address) in asked:
                raise TreeguiError(error.text) from None
            print(error.text, file=sys.stderr)
            hold(address, getpass(f"{address.system.password_label} for {address.label}: "), for_keyring=True)
            asked.add(address)


def _open_window(path: Path | None) -> int:
    advice = "To work without a window, run: treegui train FILE --target COLUMN"
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise TreeguiError(f"There is no display to open the window on.\n{advice}")
    try:
        from treegui.gui.shell.launch import launch
    except ImportError as error:
        raise TreeguiError(
            f"Qt cannot start: {error}. The README lists the libraries that it needs.\n{advice}"
        ) from None
    return launch(path, advice)
