"""Reading and writing whole files, with plain errors and nothing half-written."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from treegui.base.errors import TreeguiError

PathLike = str | os.PathLike[str]
_LONGEST_NAME = 100  # It leaves room for the folders, within Windows' 260 characters.


def resource(name: str) -> Path:
    """A bundled file: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).parent.parent
    return (package if (package / "resources").is_dir() else package.parent) / "resources" / name


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn the system's refusal to read `path` into a plain message."""
    try:
        yield
    except FileNotFoundError:
        raise TreeguiError(f"Cannot find {path}.") from None
    except OSError as error:
        if path.is_dir():
            raise TreeguiError(f"{path} is a folder, not a file.") from None
        if isinstance(error, PermissionError):
            raise TreeguiError(
                f"{path.name} is locked by another program, or you lack permission to read it. "
                "Close it there and try again."
            ) from None
        raise TreeguiError(f"Cannot read {path.name}: {error.strerror or error}.") from None


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a draft to write. It takes the place of `path` only once it is whole."""
    target = Path(path).resolve()
    draft = target.parent / f".{uuid.uuid4().hex[:12]}{target.suffix}"
    try:
        draft.touch()
        if target.is_file():
            shutil.copymode(target, draft)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        _put_in_place(draft, target)
    except FileNotFoundError:
        raise TreeguiError(f"Cannot write {target.name}: the folder {target.parent} does not exist.") from None
    except OSError as error:
        raise TreeguiError(f"Cannot write {target}: {error.strerror or error}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def making_folder(path: Path) -> Iterator[Path]:
    """Yield a draft folder to fill. It gets the name `path` only once it is whole."""
    draft = path.parent / f".{uuid.uuid4().hex[:12]}"
    try:
        draft.mkdir(parents=True)
        yield draft
        draft.rename(path)
    except OSError as error:
        raise TreeguiError(f"Cannot make a folder in {path.parent}: {error.strerror or error}.") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _put_in_place(draft: Path, target: Path) -> None:
    """The draft was written in the same folder, so a refusal now is about the old file itself."""
    try:
        draft.replace(target)
    except OSError as error:
        # Windows denies access to a file that is in use; a shared drive elsewhere calls it busy.
        is_held = isinstance(error, PermissionError) or error.errno == errno.EBUSY
        if is_held and target.is_file():
            raise TreeguiError(
                f"Cannot write {target.name}: it seems to be open in Excel or another program. "
                "Close it there and try again, or choose another name."
            ) from None
        raise


def file_name(text: str) -> str:
    """The text as a file's name, with _ for each character that some system forbids."""
    return "".join("_" if char in '<>:"/\\|?*' or char < " " else char for char in text)[:_LONGEST_NAME]


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


class Stamp(NamedTuple):
    """Differs once a file has been written again."""

    modified: int
    size: int


def stamp_of(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return Stamp(status.st_mtime_ns, status.st_size)


def same_file(first: PathLike, second: PathLike) -> bool:
    return os.path.exists(first) and os.path.exists(second) and os.path.samefile(first, second)
