"""Signs that text may name a person, which no model may do: in its words, or in being typed under "Other"."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import regex

from treegui.learn.derived.vocabulary import APOSTROPHES, HAN, KATAKANA, LONGEST_NAME, Word, are_sentences
from treegui.metrics.sample import FEWEST_TO_SHOW

_TITLES = "mr|mrs|ms|miss|dr|herrn?|frau|mme|mlle|sr|sra"
_BEFORE_A_NAME = regex.compile(rf"(?ri)(@|\b({_TITLES})\.? +)$")
_FROM_A_NAME = regex.compile(
    rf"[\w.]+@|[{HAN}{KATAKANA}]{{1,4}}(さん|様|さま|氏|先生|女士|小姐)|\p{{Hangul}}{{2,4}} ?[님씨]"
)
# German capitalises every noun. A name takes no article.
_ARTICLE = regex.compile(r"(?ri)\b(d(er|ie|as|e[mns])|[kms]?ein(e[mnrs]?)?|zu[mr]|im|vom|beim) +$")
_SENTENCE_START = regex.compile(r"(?r)(^|[.!?:\n])\W*$")
_MAIL_OR_PHONE = regex.compile(r"\w@\w|(?<![\d.,])(\+|0)(\d[ ()./-]{0,2}){8,}|\b\d{3}\)?[ .-]?\d{3}[ .-]\d{4}\b")
_TITLED = regex.compile(rf"\b(?=\p{{Lu}}\p{{Ll}})(?i:{_TITLES})\.? +\p{{Lu}}|[{HAN}{KATAKANA}]さん")
_LABEL = regex.compile(r"\p{L}[^:：]*[:：]")  # As in "Other: by post".
_PHRASE_AND_WORD = re.compile(r"\b(?=(\w+ \w+ )(\w+))")  # Each word, with the two before it.
# Each counts for so many uses in lower case: hurried writers leave out a name's capital, and most uses have no title.
_CAPITAL, _SURE_SIGN = 2, 8
_NEARBY = 12  # Characters before a word, which hold any title or article.
_MOST_CHARACTERS = 200_000  # That are read for the phrases that come before names. A common phrase shows in so many.
_FEWEST_UNDER_A_LABEL = 2  # One rare answer with a colon may be an option like the others.
_MOST_OFFERED = 30  # A form seldom offers more answers.
_LEAST_PICKED = 0.7  # Of the rows. With a longer tail, the rare answers are categories like the others.


def points_to_a_person(text: str) -> bool:
    """Whether it holds a mail address, a phone number, or a name with a title."""
    return bool(_MAIL_OR_PHONE.search(text) or _TITLED.search(text))


def is_like_a_name(text: str) -> bool:
    """Such as Ann Lee or A. B. Lee."""
    words = re.split(r"[\s._]+", text.strip("."))
    return 2 <= len(words) <= LONGEST_NAME and all(word[:1].isupper() for word in words)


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


class NameFinder:
    """Judges the words of one column of text by how they are used."""

    def __init__(self, texts: Sequence[str]) -> None:
        # For each phrase of two words, how often each name, and each other word, comes next.
        self._names_after, self._words_after = (defaultdict[str, Counter[str]](Counter) for _ in range(2))
        n_read = len(texts) * _MOST_CHARACTERS // max(sum(map(len, texts)), 1)
        for text in texts[: n_read + 1]:
            for found in _PHRASE_AND_WORD.finditer(text):
                phrase, word = found.groups()
                is_name = word[0].isupper() and _sign_of_a_name(text, found.start(2), word) > 0
                (self._names_after if is_name else self._words_after)[phrase.lower()][word.lower()] += 1

    def spelling_unless_name(self, word: Word, texts: Iterable[str], people: Iterable[str]) -> str | None:
        """How to show a word that these texts use, or None unless they show that it is no name.

        For each text, `people` has the names that the other columns of its row hold.
        """
        sought = regex.escape(word.text).replace("'", f"[{APOSTROPHES}]")
        pattern = regex.compile(
            rf"(?i)(?<![\p{{L}}\p{{N}}]){sought}(?![\p{{L}}\p{{N}}])" if word.is_whole else f"(?i){sought}"
        )
        before_names, signs, spellings = self._phrases_before_names(word), 0, Counter[str]()
        for text, names in zip(texts, people, strict=True):
            text = unicodedata.normalize("NFKC", text)
            for use in pattern.finditer(text):
                spellings[use[0]] += 1
                if pattern.search(names):
                    signs += _SURE_SIGN
                elif before_names and text[: use.start()].lower().endswith(before_names):
                    signs += _CAPITAL
                else:
                    signs += _sign_of_a_name(text, use.start(), use[0])
        if signs >= 0:
            return None
        return word.text if any(map(str.islower, spellings)) else max(sorted(spellings), key=spellings.__getitem__)

    def _phrases_before_names(self, word: Word) -> tuple[str, ...]:
        """Those, such as "spoke to", that come before this word and otherwise mostly before various names."""
        return tuple(
            phrase
            for phrase, names in self._names_after.items()
            if (words := self._words_after[phrase])[word.text]
            and len(names) > 1
            and _CAPITAL * names.total() > words.total() - words[word.text]
        )


def _sign_of_a_name(text: str, start: int, spelt: str) -> int:
    """Above 0 for a name, and below 0 for an ordinary word.

    A capital shows nothing at the start of a sentence or in a heading. Nor does a word that is all in capitals.
    """
    before = text[max(start - _NEARBY, 0) : start]
    if _BEFORE_A_NAME.search(before) or _FROM_A_NAME.match(text, start):
        return _SURE_SIGN
    if not spelt[0].isupper() or text.isupper() or (text.istitle() and len(text.split()) > LONGEST_NAME):
        return -1
    if _ARTICLE.search(before):
        return -_SURE_SIGN
    return 0 if spelt.isupper() or _SENTENCE_START.search(before) else _CAPITAL
