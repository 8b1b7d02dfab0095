"""Sources as a project keeps them."""

import os
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from treegui.table.choices import ReadChoices
from treegui.table.databases.address import parse_address
from treegui.table.sources.source import File, Input, Json, Source

# Each kind of source, as "module:class" within `treegui.table`.
_KINDS = {
    "file": "sources.source:File",
    "pasted": "sources.source:Pasted",
    "stack": "sources.stack:Stack",
    "database": "databases.source:Database",
    "combined": "combining.combined:Combined",
}
_HOLDERS = ("parts", "source", "base", "steps", "other")  # The fields that lead to sources within a source.


def source_from(stored: Json | str) -> Source:
    """Earlier projects have only a file's path."""
    if isinstance(stored, str):
        return File(Path(stored))
    kind: type[Source] = resolve_name(f"treegui.table.{_KINDS[stored['kind']]}")
    return kind.from_stored(stored)


def stored_in(folder: Path, source: Source) -> Json:
    """Each file also has its path from `folder`, so that the two can be moved together."""

    def with_relative_path(stored: Json, path: Path) -> Json:
        try:
            return stored | {"relative": Path(os.path.relpath(path, folder.resolve())).as_posix()}
        except ValueError:  # It is on another drive.
            return stored

    return dict(_with_each_file(source.stored(), with_relative_path))


def source_in(folder: Path, stored: Json | str) -> Source:
    """A file is sought from `folder` first, and then where it was."""

    def found_again(stored: Json, _: Path) -> Json:
        if "relative" not in stored or not os.path.isfile(path := folder.resolve() / stored["relative"]):
            return stored
        if stored["kind"] == "file":
            return stored | {"path": str(path.resolve())}
        return stored | {"address": str(replace(parse_address(stored["address"])[0], database=str(path.resolve())))}

    return source_from(_with_each_file(stored, found_again))


def _with_each_file(stored: Any, change: Callable[[Json, Path], Json]) -> Any:
    """`change` gets each stored source that is one file, however deep it lies, with that file's path."""
    if isinstance(stored, list):
        return [_with_each_file(part, change) for part in stored]
    if not isinstance(stored, dict):
        return stored
    if stored.get("kind") == "file":
        return change(stored, Path(stored["path"]))
    if stored.get("kind") == "database" and (path := parse_address(stored["address"])[0].path):
        return change(stored, path)
    return {name: _with_each_file(part, change) if name in _HOLDERS else part for name, part in stored.items()}


def stored_input(given: Input) -> Json:
    return {"source": given.source.stored(), "choices": asdict(given.choices)}


def input_from(stored: Json) -> Input:
    return Input(source_from(stored["source"]), ReadChoices(**stored["choices"]))
