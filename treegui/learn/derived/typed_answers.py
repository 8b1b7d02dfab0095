"""What people typed under "Other", beside the answers that a form offered. It may name someone."""

from collections import Counter
from collections.abc import Mapping

import regex

from treegui.learn.derived.names import points_to_a_person
from treegui.learn.derived.vocabulary import are_sentences
from treegui.metrics.sample import FEWEST_TO_SHOW

_FEWEST_UNDER_A_LABEL, _MOST_OFFERED = 2, 30
_LEAST_PICKED = 0.7  # With a longer tail, the rare answers are categories like the others.
_LABEL = regex.compile(r"\p{L}[^:：]*[:：]")  # As in "Other: by post".


def typed_under_a_label(rows_of: Mapping[str, int]) -> set[str]:
    """The answers that begin with a label after which most have a text of their own."""
    labels = {answer: found[0] for answer in rows_of if (found := _LABEL.match(answer)) and answer[found.end() :]}
    n_answers = Counter(labels.values())
    n_own = Counter(label for answer, label in labels.items() if rows_of[answer] == 1)
    is_open = {label for label, times in n_own.items() if times >= max(_FEWEST_UNDER_A_LABEL, n_answers[label] / 2)}
    return {answer for answer, label in labels.items() if label in is_open}


def seems_typed(text: str) -> bool:
    return any(sign(text) for sign in _SIGNS_OF_TYPING)


def has_typed_answers(rows_of: Mapping[str, int]) -> bool:
    """Whether most rows picked one of a few answers, and some row has one of its own that is written unlike those."""
    offered = [answer for answer, rows in rows_of.items() if rows >= FEWEST_TO_SHOW]
    unique = [answer for answer, rows in rows_of.items() if rows == 1]
    picked = sum(rows_of[answer] for answer in offered)
    if len(offered) > _MOST_OFFERED or picked < _LEAST_PICKED * sum(rows_of.values()):
        return False
    return any(any(map(sign, unique)) and not any(map(sign, offered)) for sign in _SIGNS_OF_TYPING)


def _has_label(text: str) -> bool:
    return _LABEL.search(text) is not None


def _is_sentence(text: str) -> bool:
    """Unlike a long name, such as Saint Vincent and the Grenadines, it is mostly in lower case."""
    words = text.split()
    return are_sentences([text]) and 2 * sum(word[0].isupper() for word in words) < len(words)


_SIGNS_OF_TYPING = (points_to_a_person, _has_label, _is_sentence)
