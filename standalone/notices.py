"""The licences of all that the application carries, gathered from the files that went into it."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

_LICENCE_FILE = re.compile(r"(?i)licen[cs]e|copying|notice")
_QT_PACKAGES = re.compile(r"(?i)pyside6|shiboken6")
_QT = """\
Qt, PySide6 and Shiboken are copyright The Qt Company Ltd and others, and are used under the GNU Lesser General Public
License, version 3. They are separate files in this application, which you may replace. Their source is at
https://code.qt.io, and the parts of Qt that others wrote are listed at https://doc.qt.io/qt-6/licenses-used-in-qt.html.
"""
Notice = tuple[str, list[str]]  # What it is for, and its texts.


def notices(sources: Iterable[str]) -> str:
    """`sources` are the paths of the bundled files. Raises if a package among them has no licence to show."""
    paths = {os.path.normcase(os.path.realpath(source)) for source in sources}
    found = [_of_python(), _of_qt(), *sorted(_of_packages(paths)), *sorted(_of_system_libraries(paths))]
    parts = [f"{'=' * 100}\n{name}\n{'=' * 100}\n\n" + "\n\n".join(texts) for name, texts in found]
    contents = "\n".join(f"  {name}" for name, _ in found)
    return "\n\n".join([f"treegui carries these, each under its own licence:\n\n{contents}", *parts])


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def _of_python() -> Notice:
    folders = [Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)]
    path = next(path for folder in folders for path in folder.glob("LICENSE*.txt"))
    return f"Python {sysconfig.get_python_version()}", [_text(path)]


def _of_qt() -> Notice:
    """Its wheels hold no licence. The LGPL is a set of additions to the GPL, so both must be given."""
    texts = [_text(Path(__file__).with_name("licences") / name) for name in ("LGPL-3.0.txt", "GPL-3.0.txt")]
    return "Qt and PySide6", [_QT, *texts]


def _of_packages(paths: set[str]) -> Iterator[Notice]:
    for package in metadata.distributions():
        files = [Path(str(file.locate())) for file in package.files or ()]
        is_bundled = any(os.path.normcase(os.path.realpath(file)) in paths for file in files)
        if not is_bundled or package.name == "treegui" or _QT_PACKAGES.match(package.name):
            continue
        licences = [file for file in files if _is_licence(file)]
        stated = package.metadata.json.get("license_expression") or package.metadata.json.get("license")
        if not licences and not stated:
            raise SystemExit(f"{package.name} is bundled, and states no licence.")
        yield f"{package.name} {package.version}", list(map(_text, licences)) or [f"Licence: {stated}"]


def _is_licence(file: Path) -> bool:
    is_named_so = _LICENCE_FILE.search(file.name) or "licenses" in file.parts[-3:]
    return bool(is_named_so) and file.suffix not in (".py", ".pyc", ".pyi") and file.is_file()


def _of_system_libraries(paths: set[str]) -> Iterator[Notice]:
    """On Debian and Ubuntu, where PyInstaller also takes the libraries that Qt and Python link to."""
    names = [f"*/{Path(path).name}" for path in paths if path.startswith(("/usr/lib/", "/lib/")) and ".so" in path]
    if names and shutil.which("dpkg-query"):
        owners = subprocess.run(["dpkg-query", "--search", *names], capture_output=True, text=True).stdout
        for name in {line.partition(":")[0] for line in owners.splitlines()}:
            if (path := Path("/usr/share/doc", name, "copyright")).is_file():
                yield name, [_text(path)]
