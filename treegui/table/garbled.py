"""Words that are the same bytes in two encodings. A model that was trained on a misread file holds Père as Pиre."""

from collections.abc import Iterable
from contextlib import suppress
from encodings.aliases import aliases

from treegui.table.formats.encoding import ENCODINGS

_MOST_WORDS = 2000
_ANY_ENCODING = sorted({*aliases.values(), *ENCODINGS, "koi8_u", "koi8_t", "cp720", "cp737", "cp1006"})


def ungarbled(garbled: Iterable[str], words: Iterable[str]) -> dict[str, str]:
    """For each of the `garbled`, the one of `words` that it would be in another encoding, if there is one."""
    garbled, words = ([word for word in own if not word.isascii()][:_MOST_WORDS] for own in (garbled, words))
    if not garbled or not words:
        return {}
    as_saved = _by_bytes(words, ENCODINGS)
    return {word: as_saved[saved] for saved, word in _by_bytes(garbled, _ANY_ENCODING).items() if saved in as_saved}


def _by_bytes(words: list[str], encodings: Iterable[str]) -> dict[bytes, str]:
    found = {}
    for encoding in encodings:
        for word in words:
            with suppress(UnicodeError, LookupError):
                found[word.encode(encoding)] = word
    return found
