"""The words of a column of free text."""

import string
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import regex
from scipy.sparse import csc_array

from treegui.base.progress import Progress
from treegui.base.words import fold
from treegui.model.derived.search import SPACES, Search, letter_swaps

APOSTROPHES = "'’"
LONGEST_NAME = 3  # In words.
_USUAL_BREAKS = f"{string.punctuation}{SPACES}‘’“”–—…"
_MOST_OTHER_BREAKS = 24  # Each is one more replacement in SQL and Excel.
_BREAK = regex.compile(r"[^\p{L}\p{N}\p{M} ]|\p{Variation_Selector}")
_SIGN = regex.compile(r"[\p{So}\p{Sc}#%]")  # An emoji, a currency sign and the like say as much as a word.
# Scripts without spaces. Most Chinese words have one or two characters, and a run of katakana is one word.
HAN, KATAKANA, _SYLLABLES = r"\p{Han}", r"\p{Katakana}ー", r"\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNSPACED = regex.compile(f"[{HAN}{KATAKANA}{_SYLLABLES}]")
_RUNS = regex.compile(f"([{HAN}]+)|([{_SYLLABLES}]+)|([{KATAKANA}]+|[^{HAN}{KATAKANA}{_SYLLABLES}]+)")
_IS_SYLLABLE = regex.compile(f"[{_SYLLABLES}]")


class Word(NamedTuple):
    text: str
    is_whole: bool  # Otherwise it is a sign, or a run of characters in a script without spaces.

    @property
    def weight(self) -> tuple[bool, int]:
        """Of words that always come together, the one that is likeliest to carry the meaning is the heaviest."""
        return not _IS_SYLLABLE.match(self.text), len(self.text)


class Vocabulary:
    """`uses` has a row for each text and a column for each of the `words`, with 1 where the text has the word."""

    def __init__(self, texts: Sequence[str], progress: Progress) -> None:
        counts = Counter("".join(texts))
        others = sorted(
            (mark for mark in counts if _BREAK.match(mark) and mark.isprintable()),
            key=lambda mark: (-counts[mark], mark),
        )
        self._characters = set(counts)
        self._breaks = _USUAL_BREAKS + "".join(
            [mark for mark in others if mark not in _USUAL_BREAKS][:_MOST_OTHER_BREAKS]
        )
        # Here "don't" stays one word, so that a card can say it.
        spaced = str.maketrans(dict.fromkeys(self._breaks, " ") | dict.fromkeys(APOSTROPHES, "'"))
        signs = {mark for mark in counts if _SIGN.match(mark)}
        places: dict[Word, int] = {}

        @cache
        def places_in(piece: str) -> list[int]:
            return [places.setdefault(word, len(places)) for word in _words_in(fold(piece).strip("'"))]

        found: list[int] = []
        ends = [0]
        for text in texts:
            progress.check()
            found += {place for piece in text.translate(spaced).split() for place in places_in(piece)}
            found += [places.setdefault(Word(sign, False), len(places)) for sign in sorted(signs.intersection(text))]
            ends.append(len(found))
        rows = np.repeat(np.arange(len(texts)), np.diff(ends))
        self.words = list(places)
        self.uses = csc_array((np.ones(len(found)), (rows, np.array(found, int))), shape=(len(texts), len(places)))

    def search(self, terms: Iterable[str], is_whole: bool) -> Search:
        if not is_whole:
            return Search.for_parts(terms, self._characters)
        letters = [swap for swap in letter_swaps(terms, self._characters) if swap[0] not in self._breaks]
        return Search(" ", (*letters, *((mark, " ") for mark in self._breaks)))


def are_sentences(texts: Sequence[str]) -> bool:
    """Whether most are longer than a name or a code, and have several words."""

    def is_sentence(text: str) -> bool:
        return (len(text) > 20 and " " in text) or len(text.split()) > LONGEST_NAME or len(_UNSPACED.findall(text)) > 6

    return 2 * sum(map(is_sentence, texts)) >= len(texts)


def _words_in(piece: str) -> list[Word]:
    """Of the text between two breaks. A number or a single letter is no word."""
    if piece.isascii() or not _UNSPACED.search(piece):
        return [Word(piece, True)] if _is_word(piece) else []
    runs: list[str] = []
    for han, syllables, other in _RUNS.findall(piece):
        runs += [*han, *_runs_of(han, 2), *_runs_of(syllables, 3), *([other] if _is_word(other) else [])]
    return [Word(run, False) for run in runs]


def _is_word(text: str) -> bool:
    return len(text) > 1 and any(map(str.isalpha, text))


def _runs_of(text: str, length: int) -> list[str]:
    return [text[start : start + length] for start in range(len(text) - length + 1)]
