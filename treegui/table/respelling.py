"""The same label as another program wrote it: yes and no as Y and N or 1 and 0, or letters in another encoding."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from encodings.aliases import aliases

from treegui.table.categories import Label, label_key
from treegui.table.formats.encoding import ENCODINGS

_YES = ("yes", "y", "true", "t", "1", "ja", "oui", "sí", "si", "sim", "wahr", "vrai", "はい", "예")
_NO = ("no", "n", "false", "f", "0", "nein", "nee", "non", "não", "falsch", "faux", "いいえ", "아니요")
_ANSWERS = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)


def respellings(found: Sequence[Label], known: Sequence[Label]) -> dict[Label, Label]:
    """The known label that each found one certainly means. Those that are spelt as known are left out."""
    known_answers = _answers(known)
    if sorted(known_answers.values()) != [False, True]:
        return {}
    label_for = {answer: label for label, answer in known_answers.items()}
    known_keys = set(map(label_key, known))
    return {label: label_for[answer] for label, answer in _answers(found).items() if label_key(label) not in known_keys}


def _answers(labels: Sequence[Label]) -> dict[Label, bool]:
    """The labels that mean yes or no. Beside other codes, a code does not: 1 beside 2, or F beside M."""
    keys = {label: label_key(label) for label in labels}
    has_other_codes = any(_is_code(key) and key not in _ANSWERS for key in keys.values())
    return {
        label: _ANSWERS[key]
        for label, key in keys.items()
        if key in _ANSWERS and not (has_other_codes and _is_code(key))
    }


def _is_code(key: str) -> bool:
    """A letter or a number."""
    return key.isascii() and ((len(key) == 1 and key.isalpha()) or key.lstrip("-").replace(".", "").isdigit())


_MOST_WORDS = 2000  # Each is tried in every encoding, so more would be slow.
_ANY_ENCODING = sorted({*aliases.values(), *ENCODINGS, "koi8_u", "koi8_t", "cp720", "cp737", "cp1006"})


def ungarbled(garbled: Iterable[str], words: Iterable[str]) -> dict[str, str]:
    """For each of the `garbled`, the one of `words` that it would be in another encoding, if there is one."""
    garbled, words = ([word for word in some if not word.isascii()][:_MOST_WORDS] for some in (garbled, words))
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
