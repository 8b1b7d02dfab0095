"""Finding an option, a word or any run of characters in cells of text.

Databases and Excel share no language of patterns. So a search is only what all of them can do: make the text
lower case, put a separator at each end, replace some strings with others, and look for the term, tidied likewise.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from treegui.base.arrays import Floats, Integers
from treegui.base.words import fold
from treegui.model.kernels import UNSEEN
from treegui.model.stored.values import Json, filled, require
from treegui.table.categories import Label, categories_of, label_text
from treegui.table.cells import mask

Swap = tuple[str, str]  # A string, and what replaces it.

FOUND = 0.0
SPACES = "\t\n\r\N{NO-BREAK SPACE}\N{IDEOGRAPHIC SPACE}"
# Languages differ on the lower case of the Turkish İ, and of a Greek Σ that ends a word.
_LOWERED_UNALIKE = {"İ": "i", "İ".lower(): "i", "ς": "σ"}


@dataclass(frozen=True)
class Search:
    separator: str = ""  # With none, a term is found within a longer word too.
    swaps: tuple[Swap, ...] = ()
    is_list: bool = False  # Whether a cell is a list of options, so that a form can offer them to tick.

    @classmethod
    def for_parts(cls, terms: Iterable[str], characters: Iterable[str] = ()) -> Self:
        """Finds the terms anywhere. `characters` are those of the cells."""
        spaces = [*((space, " ") for space in SPACES), ("  ", " "), ("  ", " ")]
        return cls("", (*letter_swaps(terms, characters), *spaces))

    def tidy(self, text: str) -> str:
        text = f"{self.separator}{text.lower()}{self.separator}"
        for old, new in self.swaps:
            text = text.replace(old, new)
        return text

    def needle(self, terms: Sequence[Label]) -> str | None:
        """What to look for in tidied text, for a feature with these levels. With none, it only tells blanks."""
        return self.tidy(label_text(terms[0])) if terms else None

    def tidied(self, column: pd.Series) -> "Tidied":
        texts, codes = distinct_texts(column)
        separator, nothing = (pa.scalar(text, texts.type) for text in (self.separator, ""))
        texts = pc.binary_join_element_wise(separator, pc.utf8_lower(texts), separator, nothing)
        content, brought_in = _content(texts), ""
        for old, new in self.swaps:
            if all(mark in brought_in or mark.encode() in content for mark in set(old)):  # Most never occur.
                texts, brought_in = pc.replace_substring(texts, old, new), brought_in + new
        return Tidied(self, texts, codes)

    def to_document(self) -> Json:
        return filled(separator=self.separator or None, swaps=list(map(list, self.swaps)), list=self.is_list)

    @classmethod
    def from_document(cls, document: Json) -> Self:
        separator, swaps = document.get("separator", ""), tuple((old, new) for old, new in document.get("swaps", ()))
        require(isinstance(separator, str) and len(separator) <= 1, "a separator is not one character")
        require(all(isinstance(old, str) and isinstance(new, str) and old for old, new in swaps), "a swap is unsound")
        return cls(separator, swaps, bool(document.get("list")))


class Tidied:
    """A column that is ready for any number of terms."""

    def __init__(self, search: Search, texts: pa.Array, codes: Integers) -> None:
        self._search, self._texts, self._codes = search, texts, codes
        self._is_blank = mask(pc.equal(pc.binary_length(pc.utf8_trim(texts, f" {search.separator}")), 0))

    def encoded(self, terms: Sequence[Label]) -> Floats:
        """FOUND or UNSEEN, or NaN for a cell of nothing but spaces and separators."""
        values = np.full(len(self._texts), UNSEEN, float)
        if (needle := self._search.needle(terms)) is not None:
            values[mask(pc.match_substring_regex(self._texts, re.escape(needle)))] = FOUND  # Faster than as plain text.
        values[self._is_blank] = np.nan
        return np.append(values, np.nan)[self._codes]


def distinct_texts(column: pd.Series) -> tuple[pa.Array, Integers]:
    """The texts that a column holds, and each row's place among them, or -1 for a blank."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, values = column.cat.codes.to_numpy(np.intp), column.cat.categories
    elif pd.api.types.infer_dtype(column) == "string":
        codes, values = pd.factorize(column)
    else:
        found = categories_of(column)
        codes, values = found.codes, pd.Index(found.labels, dtype=object)
    texts = values.array if isinstance(values.dtype, pd.StringDtype) else list(map(label_text, values.tolist()))
    array = pa.array(texts, pa.large_string())
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array, codes


def characters_in(column: pd.Series) -> set[str]:
    return set(_content(distinct_texts(column)[0]).decode(errors="ignore"))


def _content(texts: pa.Array) -> bytes:
    return bytes(texts.buffers()[2] or b"")


def letter_swaps(terms: Iterable[str], characters: Iterable[str]) -> list[Swap]:
    """Other ways to write the terms' letters: capitals that some databases would leave, accents that are stored
    apart, and any of the `characters`, such as full-width forms, that stand for them."""
    written = "".join(terms)
    letters = set(_plain(written))
    forms = {*characters, *written, *_LOWERED_UNALIKE, *letters}
    forms |= {form for letter in letters for form in (letter.upper(), _with_accent_apart(letter), *_narrow(letter))}
    forms |= {form.lower() for form in forms}
    forms |= {"ẞ" if form == "ß" else form.upper() for form in forms if len(form) == 1}  # Python's upper gives SS.
    swaps = [(form, _plain(form)) for form in forms if not form.isascii() and form != _plain(form)]
    swaps = [(old, new) for old, new in swaps if new and letters.issuperset(new)]
    return sorted(swaps, key=lambda swap: (-len(swap[0]), swap))


def _plain(text: str) -> str:
    text = fold(text)
    for old, new in _LOWERED_UNALIKE.items():
        text = text.replace(old, new)
    return text


def _with_accent_apart(letter: str) -> str:
    apart = unicodedata.normalize("NFD", letter)
    return apart if unicodedata.combining(apart[-1]) else letter


_HALF_WIDTH_KANA = [chr(code) + mark for code in range(0xFF66, 0xFF9E) for mark in ("", "ﾞ", "ﾟ")]


def _narrow(letter: str) -> list[str]:
    """Half-width katakana, of which some letters take two characters."""
    return [] if letter.isascii() else [form for form in _HALF_WIDTH_KANA if fold(form) == letter]
