"""What the application leaves out of the libraries that it carries."""

import subprocess
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatch
from pathlib import Path, PurePath

Entry = tuple[str, str, str]  # PyInstaller's: the place in the application, the source, and the kind.

# Modules that some library could import, but that treegui never has it use.
UNUSED_MODULES = [
    *("hypothesis", "lightgbm", "matplotlib", "mypy", "pytest", "setuptools", "sklearn", "tkinter", "treegui.sklearn"),
    "readline",  # It is under the GPL.
    *(f"pyspark.{name}" for name in ("ml", "mllib", "pandas")),
    *("PIL.AvifImagePlugin", "PIL._avif", "PIL._imagingcms", "PIL._imagingft", "PIL._webp"),
    *("PySide6.QtDBus", "PySide6.QtNetwork"),
    *(f"pyarrow.{name}" for name in ("_azurefs", "_flight", "_gcsfs", "_hdfs", "_s3fs", "flight", "tests")),
    *(f"scipy.{name}" for name in ("fft", "integrate", "interpolate", "ndimage", "optimize", "signal", "spatial")),
    "scipy.stats",
]
_UNUSED_FILES = [
    *(f"pyarrow/*arrow_{name}*" for name in ("azure", "flight", "gcs", "python_flight", "s3")),
    *(f"pyarrow/{files}" for files in ("include/*", "includes/*", "src/*", "tests/*", "*.pyx", "*.px[di]", "*.lib")),
    *(f"PySide6/*plugins/{kind}/*" for kind in ("egldeviceintegrations", "generic", "networkinformation", "tls")),
    *(f"PySide6/*plugins/*/*q{name}*" for name in ("eglfs", "linuxfb", "minimal", "vkkhr", "vnc", "tiff", "webp")),
    "PySide6/*plugins/platformthemes/*gtk*",  # The desktop's own file dialogs come through its portal instead.
    "PySide6/*translations/*",
    "PySide6/opengl32sw.dll",
]
# Not all libraries: `strip` breaks those that were rewritten when their wheel was made, such as NumPy's OpenBLAS.
_LIBRARIES_WITH_SYMBOLS = ["adbc_*/*.so", "libpython*", "llvmlite/*/*.so", "pyarrow/*.so*", "zstandard/*.so"]


def trimmed(entries: Sequence[Entry], needs_of: Callable[[str], Iterable[str]]) -> list[Entry]:
    """Without the unused files, and without the libraries that only those need.

    `needs_of` gives the names of the libraries that a binary file links to.
    """
    needs = {place: set(needs_of(source)) for place, source, kind in entries if kind in ("BINARY", "EXTENSION")}

    def with_needs(places: set[str]) -> set[str]:
        names = {name.lower() for place in places for name in needs.get(place, ())}
        more = {place for place in needs if PurePath(place).name.lower() in names} - places
        return with_needs(places | more) if more else places

    places = {place for place, _, _ in entries}
    kept = with_needs(places - with_needs(set(filter(_is_unused, places))))
    gone = {PurePath(place) for place in places - kept}  # The source of a symbolic link is another place.
    return [(place, source, kind) for place, source, kind in entries if place in kept and PurePath(source) not in gone]


def strip_symbols(folder: Path) -> None:
    """Remove the symbols for debugging from a Linux application's large libraries."""
    libraries = {path.resolve() for pattern in _LIBRARIES_WITH_SYMBOLS for path in folder.glob(pattern)}
    subprocess.run(["strip", "--strip-unneeded", *libraries], check=True)


def _is_unused(place: str) -> bool:
    return any(fnmatch(PurePath(place).as_posix(), pattern) for pattern in _UNUSED_FILES)
