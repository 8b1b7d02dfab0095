"""Sources as a project keeps them."""

from dataclasses import asdict
from pathlib import Path
from pkgutil import resolve_name

from treegui.table.choices import ReadChoices
from treegui.table.sources.source import File, Input, Json, Source

# Each kind of source, as "module:class" within `treegui.table`.
_KINDS = {
    "file": "sources.source:File",
    "pasted": "sources.source:Pasted",
    "stack": "sources.stack:Stack",
    "database": "databases.source:Database",
    "combined": "combining.combined:Combined",
}


def source_from(stored: Json | str) -> Source:
    """Earlier projects have only a file's path."""
    if isinstance(stored, str):
        return File(Path(stored))
    kind: type[Source] = resolve_name(f"treegui.table.{_KINDS[stored['kind']]}")
    return kind.from_stored(stored)


def stored_input(given: Input) -> Json:
    return {"source": given.source.stored(), "choices": asdict(given.choices)}


def input_from(stored: Json) -> Input:
    return Input(source_from(stored["source"]), ReadChoices(**stored["choices"]))
