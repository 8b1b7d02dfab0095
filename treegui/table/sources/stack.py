"""Several files or sheets, one under another. Their cells are stacked, and then typed as if they were one file."""

import os
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treegui.base.errors import NoRows, TreeguiError
from treegui.base.memory import require_memory
from treegui.base.progress import Progress
from treegui.base.words import fold, listing, unused_name
from treegui.table.cells import Cells, are_blank, mask, matching
from treegui.table.choices import ReadChoices
from treegui.table.inference.ambiguity import settle_notations
from treegui.table.inference.columns import attempt_reading, type_columns
from treegui.table.layout.sheet import Sheet
from treegui.table.limits import check_shape
from treegui.table.notation import ColumnStyle, style_of
from treegui.table.renames import renamed
from treegui.table.sources.source import Found, Input, Source, SourceLike, as_source, resolved
from treegui.table.units import CLOCK_UNITS

SOURCE_COLUMN = "source"
_PER_FILE = ("sheet", "encoding", "separator", "header_row")  # Choices that a part may have of its own.
_KIND_WORDS = {"number": "numbers", "date": "dates", "text": "words"}
_BYTES_IN_A_CELL = 24  # As text, and then typed.
_NUMBERED_PART = re.compile(r"(?<![^\W\d_])[A-Za-z]{1,2}\d")  # As in Q3 and FY24, whose letters are no word.
_MOST_NAMED = 3  # More files than this are counted, not listed.


@dataclass(frozen=True)
class Stack(Source):
    parts: tuple[Input, ...]

    @property
    def name(self) -> str:
        names = [part.name for part in self.parts]
        return listing(names) if len(names) < 3 else f"{names[0]} to {names[-1]} ({len(names):,} tables)"

    @property
    def short_name(self) -> str:
        """The whole words with which all the parts' names begin, such as "orders"."""
        names = [part.short_name for part in self.parts]
        words = zip(*(re.findall(r"[^\W\d_]+", _NUMBERED_PART.sub(" ", name)) for name in names), strict=False)
        shared = " ".join(alike[0] for alike in takewhile(lambda alike: len(set(alike)) == 1, words))
        return shared or (names[0] if len(set(names)) == 1 else f"{names[0]} and others")

    @property
    def inner(self) -> list[Source]:
        return [part.source for part in self.parts]

    @property
    def labels(self) -> list[str]:
        """What the source column calls each part: the shortest kind of name that tells them all apart."""
        sheets = [part.choices.sheet or part.name for part in self.parts]
        files = [part.source.name for part in self.parts]
        in_folders = [
            os.path.join(*(path.resolve().parent.name for path in p.source.paths), p.name) for p in self.parts
        ]
        numbered = [f"{part.name} ({number})" for number, part in enumerate(self.parts, 1)]
        ways = (files, sheets if len(set(files)) == 1 else [part.name for part in self.parts], in_folders, numbered)
        return next(names for names in ways if len(set(map(fold, names))) == len(names))

    def read(self, choices: ReadChoices, progress: Progress, headings: Collection[str] = ()) -> Found:
        found: dict[str, Found] = {}
        names: set[str] = set()
        parts = dict(zip(self.labels, self.parts, strict=True))
        for place, (label, part) in enumerate(parts.items()):
            progress.report(f"Reading {label}", place / len(self.parts))
            try:
                found[label] = _read_part(part, choices, progress.silent(), headings)
            except NoRows:
                continue
            names.update(map(fold, found[label].sheet.columns))
            n_rows = sum(len(earlier.sheet.lines) for earlier in found.values())
            check_shape(n_rows, len(names) + 1)
            require_memory(_BYTES_IN_A_CELL * n_rows * len(names), "Stacking these tables")
        if not found:
            raise NoRows(f"There are no rows in {self.name}.")
        _require_each_once([parts[label] for label in found], list(found.values()))
        detected = {name: {getattr(part.choices, name) for part in found.values()} for name in _PER_FILE}
        shared = {name: values.pop() for name, values in detected.items() if len(values) == 1}
        sheet = replace(_stacked_sheet(found, progress), separator=shared.get("separator"))
        if empty := [label for label in parts if label not in found]:
            sheet = replace(sheet, notes=[no_rows_note(empty), *sheet.notes])
        if any(part.choices.sheet for part in self.parts):
            return Found(sheet, replace(replace(choices, **shared), sheet=None))
        first, *others = found.values()
        sheets = tuple(name for name in first.sheets if all(name in other.sheets for other in others))
        return Found(sheet, replace(choices, **shared), sheets)


def one_or_stack(sources: Sequence[SourceLike]) -> Source:
    if not sources:
        raise TreeguiError("Name at least one file.")
    return as_source(sources[0]) if len(sources) == 1 else Stack(tuple(Input(as_source(one)) for one in sources))


def no_rows_note(names: Sequence[str]) -> str:
    return f"There are no rows in {listing(names, 'or', most=_MOST_NAMED)}."


def parts_of(given: Input) -> tuple[Input, ...]:
    """A stack's own, or else the table itself as a part. How its columns are typed is then the stack's choice."""
    parts = given.source.parts if isinstance(given.source, Stack) else (Input(given.source),)
    return tuple(
        Input(
            part.source,
            replace(_choices_for(part, given.choices), renames={**given.choices.renames, **part.choices.renames}),
        )
        for part in parts
    )


def for_all_parts(choices: ReadChoices) -> ReadChoices:
    """The choices for a whole stack: all but those that `parts_of` gives to each part."""
    return replace(choices, renames={}, sheet=None, encoding=None, separator=None, header_row=None)


def _choices_for(part: Input, of_all: ReadChoices) -> ReadChoices:
    shared = (*_PER_FILE, "decimal", "date_order")
    of_part = {name: value for name in shared if (value := getattr(part.choices, name)) is not None}
    all_rows = of_all.all_rows or part.choices.all_rows
    return ReadChoices(**{name: getattr(of_all, name) for name in shared} | of_part, all_rows=all_rows)


def _read_part(part: Input, of_all: ReadChoices, progress: Progress, headings: Collection[str]) -> Found:
    found = part.source.read(_choices_for(part, of_all), progress, headings)
    present = set(map(fold, found.sheet.columns))
    renames = {name: in_file for name, in_file in part.choices.renames.items() if fold(in_file) in present}
    return replace(found, sheet=replace(found.sheet, columns=renamed(found.sheet.columns, renames)))


def _require_each_once(parts: Sequence[Input], found: Sequence[Found]) -> None:
    seen = []
    for part, read in zip(parts, found, strict=True):
        origin = resolved(part.source), read.choices.sheet
        if origin in seen:
            raise TreeguiError(f"{part.name} is given twice, so its rows would be counted twice.")
        seen.append(origin)


def _stacked_sheet(found: dict[str, Found], progress: Progress) -> Sheet:
    """`found` has each part by its label."""
    parts = _named_alike(found)
    sizes = {label: len(part.sheet.lines) for label, part in parts.items()}
    names = list(dict.fromkeys(name for part in parts.values() for name in part.sheet.columns))
    notes = _notes_on_missing(names, parts)
    sampled = {label: _Sampled.by(part) for label, part in parts.items()}
    columns, described = {}, {}
    for name in names:
        progress.check()
        holders = {label: part for label, part in parts.items() if name in part.sheet.columns}
        kinds = {label: part.kinds[name] for label, part in sampled.items() if name in part.kinds}
        are_digits = {label for label, part in holders.items() if _widths_if_padded(part.sheet.columns[name])}
        notes += _note_on_kinds(name, {label: kind for label, kind in kinds.items() if label not in are_digits})
        notes += _note_on_kinds(
            name, {label: part.units[name] for label, part in sampled.items() if name in part.units}
        )
        if len({part.notations.get(name) for part in sampled.values()} - {None}) > 1:
            holders = {label: _in_plain_notation(name, part, sampled[label]) for label, part in holders.items()}
        cells = _with_zeros_restored({label: part.sheet.columns[name] for label, part in holders.items()})
        columns[name] = Cells.joined([cells.get(label, sizes[label]) for label in parts])
        if styles := [part.sheet.described[name] for part in holders.values() if name in part.sheet.described]:
            described[name] = styles[0]

    name = unused_name(SOURCE_COLUMN, names)
    codes = np.repeat(np.arange(len(parts), dtype=np.int32), list(sizes.values()))
    columns[name] = Cells(pa.DictionaryArray.from_arrays(codes, list(parts)))
    described[name] = ColumnStyle(names_source=True)
    notes += [f"{label}: {note}" for label, part in parts.items() for note in part.sheet.notes]
    return Sheet.of(columns, described, notes)


def _named_alike(found: dict[str, Found]) -> dict[str, Found]:
    """Each column takes the name that it has in the first part that holds it."""
    first_names: dict[str, str] = {}
    parts = {}
    for label, part in found.items():
        sheet, uses = part.sheet, Counter(map(fold, part.sheet.columns))
        if first_names and first_names.keys().isdisjoint(uses):
            raise TreeguiError(
                f"{label} has none of the columns of {next(iter(found))}, so they cannot be stacked. "
                "To set its columns beside the others, look them up."
            )
        names = {name: name if uses[fold(name)] > 1 else first_names.get(fold(name), name) for name in sheet.columns}
        first_names = {fold(name): name for name in sheet.columns} | first_names
        columns = {names[name]: cells for name, cells in sheet.columns.items()}
        described = {names[name]: style for name, style in sheet.described.items() if name in names}
        parts[label] = replace(part, sheet=replace(sheet, columns=columns, described=described))
    return parts


@dataclass(frozen=True)
class _Sampled:
    """What a sample of one part shows of each column that is not empty."""

    kinds: dict[str, str]  # For the user.
    notations: dict[str, str | None]
    units: dict[str, str]

    @classmethod
    def by(cls, part: Found) -> "_Sampled":
        kinds, readings = {}, {}
        for name, cells in part.sheet.columns.items():
            is_plain_text = cells.is_text and cells.native is None
            sample = Cells(cells.sample) if is_plain_text else cells.pick(slice(1000))
            if mask(are_blank(sample.text)).all():
                continue
            reading = attempt_reading(sample, None, name)
            if reading and reading.ambiguous_cell:
                reading = attempt_reading(cells, None, name)
            kinds[name] = _KIND_WORDS[reading.kind if reading else "text"]
            if reading and cells.is_text and reading.unit not in CLOCK_UNITS:
                readings[name] = reading
        units = {name: reading.unit for name, reading in readings.items() if reading.unit}
        return cls(kinds, settle_notations(readings, part.choices, {}), units)


def _in_plain_notation(name: str, part: Found, sampled: _Sampled) -> Found:
    """Where parts differ in their decimal marks or orders of day and month, each is read in its own."""
    if name not in sampled.notations:
        return part
    alone = part.sheet.only([name])
    frame = type_columns(alone, part.choices, Progress(), {name: ColumnStyle(sampled.notations[name])})
    is_read = frame[name].notna().to_numpy()
    text = pc.if_else(is_read, pa.array(frame[name]).cast(pa.string()), alone.columns[name].text)
    described = {name: ColumnStyle(unit=style_of(frame[name]).unit)}
    return replace(part, sheet=replace(alone, columns={name: Cells(text, is_read)}, described=described))


def _with_zeros_restored(parts: dict[str, Cells]) -> dict[str, Cells]:
    """A spreadsheet saves 00123 as 123. Where other parts show how long such codes are, each is one code again."""
    widths = {label: _widths_if_padded(cells) for label, cells in parts.items()}
    if len(shown := set[int]().union(*widths.values())) != 1:
        return parts

    def padded(cells: Cells) -> Cells:
        text = pc.utf8_trim_whitespace(cells.text)
        is_whole = pc.ascii_is_decimal(text)
        native = None if cells.native is None else cells.native & ~mask(is_whole)
        return Cells(pc.if_else(is_whole, pc.utf8_lpad(text, max(shown), "0"), text), native)

    return {label: cells if widths[label] else padded(cells) for label, cells in parts.items()}


def _widths_if_padded(cells: Cells) -> set[int]:
    """The lengths of a sample's whole numbers, if some begin with a zero."""
    if not cells.is_text:
        return set()
    text = pc.utf8_trim_whitespace(cells.sample)
    whole = text.filter(pc.ascii_is_decimal(text))
    is_padded = matching(whole, "^0.").any()
    return set(pc.unique(pc.utf8_length(whole)).to_pylist()) if is_padded else set()


def _notes_on_missing(names: Sequence[str], parts: dict[str, Found]) -> list[str]:
    """Columns that the same parts lack share a note."""
    by_parts: dict[tuple[str, ...], list[str]] = {}
    for name in names:
        if lacking := tuple(label for label, part in parts.items() if name not in part.sheet.columns):
            by_parts.setdefault(lacking, []).append(repr(name))
    return [
        f"There is no column {listing(missing, 'or', most=8)} in {listing(lacking, 'or', most=_MOST_NAMED)}, "
        "so those cells are blank."
        for lacking, missing in by_parts.items()
    ]


def _note_on_kinds(name: str, kinds: dict[str, str]) -> list[str]:
    """`kinds` says what the column holds in each part."""
    by_kind: dict[str, list[str]] = {}
    for label, kind in kinds.items():
        by_kind.setdefault(kind, []).append(label)
    held = [f"It holds {kind} in {listing(labels, most=_MOST_NAMED)}." for kind, labels in by_kind.items()]
    return [" ".join([f"{name!r} is not of one kind.", *held])] if len(held) > 1 else []
