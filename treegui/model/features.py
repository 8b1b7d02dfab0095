"""What a model knows of each input, and how it turns a column into numbers to route."""

import hashlib
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from treegui.base.arrays import Floats
from treegui.base.words import find_name, fold
from treegui.model.derived.derivation import Derivation
from treegui.model.derived.search import Search, Tidied
from treegui.model.kernels import UNSEEN
from treegui.model.profile import Profile
from treegui.table.as_trained import as_trained
from treegui.table.categories import Label, categories_of, label_key, label_text
from treegui.table.inference.clock import clock_seconds
from treegui.table.inference.frames import as_kind
from treegui.table.kinds import as_floats, date_text, kind_of
from treegui.table.renames import match_columns
from treegui.table.units import CLOCK_UNITS, show_value

_EXACT_BELOW = 1e15  # A spreadsheet keeps 15 digits, so longer codes cannot be matched as numbers.


@dataclass(frozen=True, eq=False)
class Feature:
    """A column of the table, or one that a `derivation` computes from other features, its `inputs`.

    Encoded, a blank is NaN, a date is seconds since 1970, and a category is its place among `levels`.
    """

    name: str
    kind: Literal["number", "date", "category"]
    notation: str | None = None
    levels: tuple[Label, ...] = ()
    ordered: bool = False
    spellings: Mapping[str, list[str]] = field(default_factory=dict)
    unit: str | None = None  # See `table/units.py`.
    profile: Profile | None = None  # Models of format version 1 have none.
    derivation: Derivation | None = None
    inputs: tuple["Feature", ...] = field(default=(), repr=False)
    label: str | None = None  # A readable name. Files and exported code go by `name`.
    codes: tuple[float, ...] | None = ()  # The numbers that stand for a blank. None before format version 3.
    zone: str | None = None  # The time zone in which a time with an offset is read. See `table/zones.py`.
    from_table: str | None = None  # The other table in which it was looked up, or from which it was summarised.
    is_partial: bool = False  # Whether training met more categories than `levels` lists.
    search: Search | None = None  # If given, any text that contains its one category counts as that category.
    # Equal for features that encode a column alike. A formula may know other categories than a split does.
    reading: Hashable = field(init=False, repr=False)

    def __post_init__(self) -> None:
        reading: Hashable = self.name, self.kind, self.levels, self.search, self.codes, self.zone
        if self.derivation is not None:  # A digest, since formulas made from formulas would nest without bound.
            inputs = [(operand.reading, operand.spellings) for operand in self.inputs]
            recipe = repr((reading, self.derivation.method, self.derivation.to_document(), inputs))
            reading = hashlib.sha256(recipe.encode()).digest()
        object.__setattr__(self, "reading", reading)

    def __getstate__(self) -> dict[str, Any]:
        """A derivation may hold functions, which cannot be pickled, so it goes in its stored form."""
        derivation = self.derivation
        return vars(self) | {"derivation": derivation and (type(derivation), derivation.to_document())}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["derivation"]:
            kind, document = state["derivation"]
            state["derivation"] = kind.from_document(document, state["inputs"])
        vars(self).update(state)

    @classmethod
    def searching(cls, name: str, search: Search, terms: tuple[Label, ...], from_table: str | None) -> "Feature":
        """A column as it is read to find one term. With none, it only tells which cells are blank."""
        return cls(name, "category", levels=terms, is_partial=True, search=search, from_table=from_table)

    @property
    def is_searched(self) -> bool:
        return self.search is not None

    @property
    def is_list(self) -> bool:
        return self.search is not None and self.search.is_list

    @property
    def title(self) -> str:
        """What a reader knows it by."""
        if self.is_date_part:
            return self.name.removesuffix(self.inputs[0].name) + self.inputs[0].title
        if self.is_text_part:
            return self.column.title + self.name.removeprefix(self.column.name)
        return self.label or self.name

    @property
    def has_order(self) -> bool:
        """Numbers and dates have, and so have the categories of a scale."""
        return self.kind != "category" or self.ordered

    @property
    def is_date_part(self) -> bool:
        return self.derivation is not None and self.derivation.is_date_part

    @property
    def is_text_part(self) -> bool:
        return self.derivation is not None and self.derivation.is_text_part

    @property
    def column(self) -> "Feature":
        """The list or text that it asks about, or else itself. Importance is added up by this."""
        return self.inputs[0] if self.is_text_part else self

    @property
    def n_tried(self) -> int:
        return self.derivation.n_tried if self.derivation else 1

    @property
    def subject(self) -> str:
        """What a condition on it speaks of. For a date's month, that is the date."""
        return self.inputs[0].title if self.is_date_part else self.column.title

    def labelled(self, labels: Mapping[str, str]) -> "Feature":
        """With the readable names that `labels` gives by folded name, and no others."""
        done: dict[Hashable, Feature] = {}
        for step in self.with_all_inputs:
            label, inputs = labels.get(fold(step.name)), tuple(done[feature.reading] for feature in step.inputs)
            is_same = (label, inputs) == (step.label, step.inputs)
            done[step.reading] = step if is_same else replace(step, label=label, inputs=inputs)
        return done[self.reading]

    def with_only(self, kept: Sequence[int]) -> "Feature":
        """Without any category but those of these codes."""
        levels = tuple(self.levels[code] for code in kept)
        texts = {"", *map(label_text, levels)}
        spellings = {text: others for text, others in self.spellings.items() if text in texts}
        profile, new_codes = self.profile, {old: new for new, old in enumerate(kept)}
        if profile:
            profile = replace(profile, commonest=tuple(new_codes[old] for old in profile.commonest if old in new_codes))
        return replace(self, levels=levels, spellings=spellings, profile=profile, is_partial=True)

    @property
    def with_all_inputs(self) -> list["Feature"]:
        """Every feature that it is made from, however indirectly, and then itself."""
        return lineage([self])

    @property
    def sources(self) -> list["Feature"]:
        """The table's columns that it is read from."""
        return [feature for feature in self.with_all_inputs if feature.derivation is None]

    @property
    def is_column(self) -> bool:
        return self.derivation is None or self.derivation.is_column

    @property
    def can_be_blank(self) -> bool:
        return self.derivation is None or self.derivation.can_be_blank

    def source_shares(self) -> list[tuple["Feature", float]]:
        """Each source, with its share of this feature's importance. A formula counts as a source itself."""
        if self.derivation is None or not (terms := self.derivation.linear_terms()):
            return [(self, 1.0)]
        shares = [(feature, term.loading**2) for feature, term in zip(self.inputs, terms, strict=True)]
        return [(source, share * part) for feature, share in shares for source, part in feature.source_shares()]

    def spelt(self, level: int) -> list[str]:
        """Every way in which a category was typed in training."""
        text = label_text(self.levels[level])
        return list(dict.fromkeys([text, *self.spellings.get(text, [])]))

    @property
    def counts_seconds(self) -> bool:
        return self.kind == "date" or self.unit in CLOCK_UNITS

    def text(self, value: float, digits: int | None = None) -> str:
        """An encoded value, in its unit: in full, or rounded to about `digits`."""
        if np.isnan(value):
            return "blank"
        if self.kind == "category":
            return label_text(self.levels[int(value)]) if value != UNSEEN else "another category"
        return date_text(value) if self.kind == "date" else show_value(value, self.unit, digits)

    def recipe(self, most: int | None = None) -> str:
        """How it is derived, in full or cut to about `most` parts. Empty for a column of the table."""
        if self.derivation is None:
            return ""
        return self.derivation.describe([feature.title for feature in self.inputs], most)

    def encode(self, frame: pd.DataFrame) -> Floats:
        return encode_all([self], frame)[0]

    def from_sources(self, sources: Mapping["Feature", Floats]) -> Floats:
        """From the columns that it is read from, each as some feature of that name encodes it."""
        return _computed([self], lambda source: source._recoded(sources))[0]

    def _recoded(self, sources: Mapping["Feature", Floats]) -> Floats:
        if self.kind == "category" and self in sources:
            return sources[self]
        source = next(source for source in sources if source.name == self.name)
        values = sources[source]
        if source.kind != "category":
            is_ready = source.kind == self.kind and not self.codes
            return values if is_ready else self.encode_column(pd.Series(values, name=self.name))
        if source.reading == self.reading:
            return values
        recoded = self.encode_column(pd.Series(source.levels, name=self.name))
        unseen = UNSEEN if self.kind == "category" else np.nan
        return np.append(recoded, [np.nan, unseen])[np.nan_to_num(values, nan=len(recoded)).astype(int)]

    def as_trained(self, column: pd.Series) -> pd.Series:
        """With this feature's codes for missing blank and no others, and on its clock."""
        return as_trained(column, self.kind, self.codes, self.zone, self.levels)

    def encode_column(self, column: pd.Series) -> Floats:
        column = self.as_trained(column)
        if self.search:
            return self.search.tidied(column).encoded(self.levels)
        if self.kind == "category":
            found = categories_of(column)
            return np.array([*map(self.code_of, found.labels), np.nan])[found.codes]
        if not self.can_take(column):
            column = self.as_trained(as_kind(column, self.kind, self.notation, self.unit))
        return as_floats(column)

    def can_take(self, column: pd.Series) -> bool:
        """Whether a column already holds the numbers or dates that this needs. True and false pass for 1 and 0."""
        return kind_of(column) == self.kind or (self.kind == "number" and infer_dtype(column) == "boolean")

    def code_of(self, label: Label) -> float:
        """By text, or failing that by number: a spreadsheet turns the code 007 into 7."""
        if self.search:
            return float(self.encode_column(pd.Series([label]))[0])
        code = self.codes_by_text.get(label_key(label))
        if code is None:
            is_missing = self.codes and (_number(label) in self.codes or label_key(label) in self.blank_texts)
            code = np.nan if is_missing else self.code_by_number(label)
        if code is None and isinstance(label, str) and ":" in label:
            code = self._codes_by_time.get(clock_seconds(label))
        return UNSEEN if code is None else code

    def code_by_number(self, label: Label) -> float | None:
        """UNSEEN where several categories are that number."""
        number = _number(label)
        return None if number is None else self.codes_by_number.get(number)

    @cached_property
    def blank_texts(self) -> list[str]:
        """Such as the labels of its codes for missing, folded."""
        return [fold(text) for text in self.spellings.get("", ())]

    @cached_property
    def codes_by_text(self) -> dict[str, float]:
        return {fold(text): float(code) for code in range(len(self.levels)) for text in self.spelt(code)}

    @cached_property
    def _codes_by_time(self) -> dict[float, float]:
        """A model may hold times such as 09:15 as categories, which a table now holds as times."""
        times = (clock_seconds(label_text(level)) for level in self.levels)
        return {time: float(code) for code, time in enumerate(times) if not np.isnan(time)}

    @cached_property
    def codes_by_number(self) -> dict[float, float]:
        codes: dict[float, float] = {}
        for code, level in enumerate(self.levels):
            for label in (level, *self.spellings.get(label_text(level), ())):
                if (number := _number(label)) is not None:
                    codes[number] = float(code) if codes.get(number, code) == code else UNSEEN
        return codes


def _number(label: Label) -> float | None:
    try:
        number = float(label)
    except (ValueError, OverflowError):
        return None
    return number if abs(number) < _EXACT_BELOW else None


def lineage(features: Iterable[Feature]) -> list[Feature]:
    """The features and all that they are made from: each once, and after its inputs."""
    found: dict[Hashable, Feature] = {}
    pending = [(feature, False) for feature in features][::-1]
    while pending:
        feature, has_inputs = pending.pop()
        if has_inputs:
            found[feature.reading] = feature
        elif feature.reading not in found:
            pending += [(feature, True), *((operand, False) for operand in feature.inputs[::-1])]
    return list(found.values())


def encode_all(features: Sequence[Feature], frame: pd.DataFrame) -> list[Floats]:
    tidied: dict[tuple[str, Search], Tidied] = {}

    def read(source: Feature) -> Floats:
        column = frame[source.name if source.name in frame else find_name(source.name, frame.columns)]
        if source.search is None:
            return source.encode_column(column)
        if (key := (source.name, source.search)) not in tidied:
            tidied[key] = source.search.tidied(source.as_trained(column))
        return tidied[key].encoded(source.levels)

    return _computed(features, read)


def _computed(features: Sequence[Feature], read: Callable[[Feature], Floats]) -> list[Floats]:
    """Each column is read, and each derivation computed, once. Values are let go after their last use."""
    steps, wanted = lineage(features), {feature.reading for feature in features}
    last_user = {operand.reading: step for step in steps for operand in step.inputs}
    values: dict[Hashable, Floats] = {}
    for step in steps:
        inputs = [values[operand.reading] for operand in step.inputs]
        values[step.reading] = step.derivation.compute(inputs) if step.derivation else read(step)
        for operand in step.inputs:
            if last_user[operand.reading] is step and operand.reading not in wanted:
                values.pop(operand.reading, None)
    return [values[feature.reading] for feature in features]


def require_columns(features: list[Feature], names: list[str]) -> None:
    """Raises `MissingColumns` unless all that the features are read from is among `names`."""
    sources = [step for step in lineage(features) if step.derivation is None]
    match_columns((source.name for source in sources), names, {}, may_ungarble=False, tables=other_tables(sources))


def other_tables(sources: Iterable[Feature]) -> dict[str, str]:
    """For each column that came from another table, that table's name."""
    return {source.name: source.from_table for source in sources if source.from_table}
