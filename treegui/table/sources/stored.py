"""Sources as a project keeps them. Each file also has its path from `folder`, so that the two can be moved together."""

import os
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from treegui.table.choices import ReadChoices
from treegui.table.combining.combined import Combined
from treegui.table.combining.look_up import LookUp
from treegui.table.combining.step import CombiningStep
from treegui.table.combining.summarise import Summarise
from treegui.table.databases.address import parse_address
from treegui.table.sources.source import File, Input, Pasted, Source
from treegui.table.sources.stack import Stack

Json = dict[str, Any]

_STEPS: dict[str, type[CombiningStep]] = {step.kind: step for step in (LookUp, Summarise)}


def stored_in(folder: Path, source: Source) -> Json:
    from treegui.table.databases.source import Database  # SQLGlot is slow to load.

    def stored_input(given: Input) -> Json:
        return {"source": stored_in(folder, given.source), "choices": asdict(given.choices)}

    def stored_step(step: CombiningStep) -> Json:
        return asdict(replace(step, other=None)) | {"kind": step.kind, "other": step.other and stored_input(step.other)}

    match source:
        case File(path):
            return {"kind": "file", "path": str(path.resolve()), **_relative(path.resolve(), folder)}
        case Pasted():
            return {"kind": "pasted"}
        case Database(address, table, query, sample):
            where = {"address": str(address), "table": table, "query": query}
            return {"kind": "database", **where, "sample": sample, **_relative(address.path, folder)}
        case Stack(parts):
            return {"kind": "stack", "parts": list(map(stored_input, parts))}
        case Combined(base, steps):
            return {"kind": "combined", "base": stored_in(folder, base), "steps": list(map(stored_step, steps))}
    raise TypeError(f"{type(source).__name__} has no stored form.")


def _relative(path: Path | None, folder: Path) -> Json:
    try:
        return {"relative": Path(os.path.relpath(path, folder.resolve())).as_posix()} if path else {}
    except ValueError:  # It is on another drive.
        return {}


def source_in(folder: Path, stored: Json | str) -> Source:
    """A file is sought from `folder` first, and then where it was."""
    if isinstance(stored, str):  # Earlier projects have only a file's path.
        return File(Path(stored))

    def input_from(given: Json) -> Input:
        return Input(source_in(folder, given["source"]), ReadChoices(**given["choices"]))

    def step_from(kind: str, other: Json | None, other_columns: list[str], **fields: Any) -> CombiningStep:
        return _STEPS[kind](other=input_from(other) if other else None, other_columns=tuple(other_columns), **fields)

    nearby = folder.resolve() / stored.get("relative", "")
    match stored["kind"]:
        case "file":
            return File(nearby.resolve() if os.path.isfile(nearby) else Path(stored["path"]))
        case "pasted":
            return Pasted()
        case "database":
            from treegui.table.databases.source import Database  # SQLGlot is slow to load.

            address = parse_address(stored["address"])[0]
            if address.path and os.path.isfile(nearby):
                address = replace(address, database=str(nearby.resolve()))
            return Database(address, str(stored["table"]), str(stored["query"]), stored["sample"])
        case "stack":
            return Stack(tuple(map(input_from, stored["parts"])))
        case "combined":
            return Combined(source_in(folder, stored["base"]), tuple(step_from(**step) for step in stored["steps"]))
    raise KeyError(stored["kind"])
