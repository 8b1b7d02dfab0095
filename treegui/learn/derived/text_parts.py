"""A column of lists or of free text becomes questions: whether it includes an option, or mentions a word."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.sparse import csc_array

from treegui.base.arrays import TINY, Floats, Integers
from treegui.base.errors import TreeguiError
from treegui.base.memory import require_memory
from treegui.base.progress import Progress
from treegui.base.words import fold
from treegui.learn.derived.lists import ListForm, cells_at
from treegui.learn.derived.names import NameFinder
from treegui.learn.derived.vocabulary import Vocabulary, Word
from treegui.learn.evidence import Evidence
from treegui.learn.prepare.columns import Column
from treegui.learn.prepare.name_hints import Hint, hint_in, speaks_of_people
from treegui.learn.problem import Problem
from treegui.metrics.sample import FEWEST_TO_SHOW
from treegui.model.derived.presence import ANSWERS, BLANK, INCLUDES, MENTIONS, Presence
from treegui.model.derived.search import Search, distinct_texts
from treegui.model.features import Feature
from treegui.model.profile import Profile
from treegui.table.kinds import kind_of

Question = tuple[Presence, Search]
Encoded = list[tuple[Feature, Floats]]

_FEWEST_ROWS_FOR_A_WORD = 20  # A rarer word may name someone, and its rate is unsure.
_MOST_OPTIONS, _MOST_WORDS = 60, 30  # Of one column. Each takes as much memory and time as a column does.
_MOST_ROWS, _MOST_CHARACTERS, _FEWEST_SAMPLED = 20_000, 5_000_000, 2000  # Words are chosen on a sample, for speed.
_MOST_TESTED, _USES_READ = 120, 200  # For speed: words, and the texts in which each is checked for a name.
# Stricter than usual, since validation on the same rows cannot undo a word that was let in by chance.
_LEVEL = 0.01
# A word is left out as a repeat of those chosen if it adds no more than chance, and under this share of its gain alone.
_LEAST_NEW = 0.1


def why_no_words(column: Column) -> str:
    """Why a column's words cannot be asked about. Empty if they can."""
    if column.formula is not None or column.kind not in ("text", "category"):
        return f"{column.name!r} holds no text, so it has no words to ask about."
    if hint_in(column.name, holds_numbers=False) is Hint.PERSON and _are_names(
        cells_at(column.series, column.table.rows, 200)
    ):
        return f"{column.name!r} holds people's names, so its words cannot be asked about."
    return ""


def _are_names(texts: Collection[str]) -> bool:
    return 2 * sum(text.istitle() or text.isupper() or len(text.split()) <= 2 for text in texts) > len(texts)


def require_words(column: Column) -> None:
    if why := why_no_words(column):
        raise TreeguiError(why)


def no_words_note(name: str) -> str:
    return (
        f"No word of {name!r} tells about the target beyond chance. A word needs {_FEWEST_ROWS_FOR_A_WORD} training "
        "rows, and one that may be a name is never used."
    )


def option_features(column: Column, form: ListForm, training: Problem, taken: Collection[str]) -> Encoded:
    """One for each common option. `taken` holds the folded names that are in use."""
    cells = cells_at(column.series, training.rows)
    options = list(form.options(cells))[:_MOST_OPTIONS]
    search = form.search(options, set("".join(cells)))
    questions = [(Presence(INCLUDES, option), search) for option in options]
    return _features(column, questions, search, training, taken)


def word_features(
    column: Column, identifiers: Sequence[Column], training: Problem, taken: Collection[str], progress: Progress
) -> Encoded:
    """One for each word that says something of the target. The `identifiers` may hold the names of people."""
    sample = _sample(column, training)
    texts = _texts(column.series, sample.rows)
    vocabulary = Vocabulary(texts, progress)
    common = np.flatnonzero(_times_used(vocabulary.uses, sample) >= _FEWEST_ROWS_FOR_A_WORD).tolist()
    common.sort(key=lambda place: (vocabulary.words[place].weight, vocabulary.words[place]), reverse=True)
    words, uses = [vocabulary.words[place] for place in common], vocabulary.uses[:, common]

    finder, of_people = NameFinder(texts), _columns_of_people(column, identifiers)
    chooser, chosen = _WordChooser(uses, sample), dict[Word, str]()
    for place, places in chooser.offers():
        progress.check()
        read = places[:_USES_READ]
        people = _people_in(of_people, sample.rows[read])
        if spelling := finder.spelling_unless_name(words[place], [texts[at] for at in read], people):
            chosen[words[place]] = spelling
            chooser.take(place)
    searches = {
        is_whole: vocabulary.search([text for word, text in chosen.items() if word.is_whole == is_whole], is_whole)
        for is_whole in (True, False)
    }
    questions = [(Presence(MENTIONS, text, len(words)), searches[word.is_whole]) for word, text in chosen.items()]
    return _features(column, questions, searches[True], training, taken)


def _sample(column: Column, training: Problem) -> Problem:
    """In an order that does not depend on how the file was sorted."""
    hashes = pd.util.hash_pandas_object(column.series.take(training.rows), index=False).to_numpy(copy=True)
    shuffled = training.part(training.shuffled_by(hashes, seed=0))
    length = float(np.mean(list(map(len, _texts(column.series, shuffled.rows[:_FEWEST_SAMPLED])))))
    return shuffled.sampled(int(np.clip(_MOST_CHARACTERS / max(length, 1), _FEWEST_SAMPLED, _MOST_ROWS)))


def _texts(column: pd.Series, rows: Integers) -> list[str]:
    texts, codes = distinct_texts(column.take(rows))
    return [text or "" for text in texts.take(np.ma.masked_less(codes, 0)).to_pylist()]


def _columns_of_people(column: Column, identifiers: Iterable[Column]) -> list[pd.Series]:
    """The other columns of text that may hold names: the identifiers, and those whose heading says so."""
    headed = [series for name, series in column.table.frame.items() if speaks_of_people(str(name))]
    found = [*(identifier.series for identifier in identifiers), *headed]
    return [series for series in found if series.name != column.name and kind_of(series) in ("category", "text")]


def _people_in(columns: Iterable[pd.Series], rows: Integers) -> list[str]:
    """For each row, those of its cells that are written as names are."""
    cells = [_texts(column, rows) for column in columns]
    return [" ".join(texts[at] for texts in cells if _are_names([texts[at]])) for at in range(len(rows))]


def _times_used(uses: csc_array, problem: Problem) -> Floats:
    """By how many rows each term is used. Rows that belong together, as one customer's do, count once."""
    if problem.groups is None:
        return np.asarray(uses.T @ problem.sizes)
    groups = pd.factorize(problem.groups)[0]
    members = csc_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))
    return np.asarray(((members @ uses) > 0).sum(axis=0), float)


class _WordChooser:
    """Forward selection. It offers the word that best explains the errors left by the words already taken."""

    def __init__(self, uses: csc_array, problem: Problem) -> None:
        self._uses, self._evidence, self._n_taken = uses, Evidence(problem), 0
        self._weights = self._evidence.weights / self._evidence.weights.sum()
        self._shares = uses.T @ self._weights
        ranks = pd.DataFrame(problem.answers).rank().to_numpy()  # So that a few huge amounts choose no word.
        self._errors = ranks - self._weights @ ranks

    def offers(self) -> Iterator[tuple[int, Integers]]:
        """Each word's place, and the rows that use it. All pass the test of evidence, allowing for every word."""
        n_words, alone = len(self._shares), self._gains()
        is_open = alone > 0
        for _ in range(_MOST_TESTED):
            gains = self._gains()
            noise = (self._weights @ self._errors**2).sum() / self._evidence.weights.sum()
            is_open &= gains >= np.minimum(_LEAST_NEW * alone, 2 * math.log(max(n_words, 1) / _LEVEL) * noise)
            if not is_open.any() or self._n_taken == _MOST_WORDS:
                return
            place = int(np.argmax(is_open & (gains >= gains[is_open].max() * (1 - 1e-9))))
            is_open[place], has_word = False, self._column(place).astype(int)
            # By Benjamini and Hochberg's rule, each word that is found lowers the bar for the next.
            if self._evidence.of_groups(has_word) <= math.log(_LEVEL * (self._n_taken + 1) / n_words):
                yield place, np.flatnonzero(has_word)

    def take(self, place: int) -> None:
        share = self._shares[place]
        centred = self._column(place) - share
        self._errors -= np.outer(centred, (centred * self._weights) @ self._errors) / (share * (1 - share))
        self._n_taken += 1

    def _column(self, place: int) -> Floats:
        return np.asarray(self._uses[:, [place]].toarray()[:, 0])

    def _gains(self) -> Floats:
        totals = self._uses.T @ (self._errors * self._weights[:, None])
        spread = self._shares * (1 - self._shares)
        return np.asarray(np.where(spread > 1e-9, (totals**2).sum(axis=1) / np.maximum(spread, TINY), 0))


def _features(
    column: Column, questions: Sequence[Question], search: Search, training: Problem, taken: Collection[str]
) -> Encoded:
    """Whether the cell is blank is one more question, where that varies or there is no other."""
    require_memory(8.0 * len(column.series) * len(questions), f"Asking about {column.name!r}")
    tidied = cache(lambda search: search.tidied(column.series))
    is_blank = np.isnan(tidied(search).encoded(())[training.rows])
    profile = Profile(sparse=bool(is_blank.mean() > 0.5))

    def encoded(presence: Presence, search: Search) -> tuple[Feature, Floats]:
        levels = (presence.term,) if presence.term else ()
        source = replace(Feature.searching(column.name, search, levels, column.style.from_table), profile=profile)
        name = " ".join([column.name, *presence.answer(1)])
        feature = Feature(name, "category", levels=ANSWERS, derivation=presence, inputs=(source,))
        return feature, column.shared(feature.reading, lambda: presence.compute([tidied(search).encoded(levels)]))

    def is_common(values: Floats) -> bool:
        has_term = values[training.rows] > 0
        if training.groups is None:
            return bool(training.sizes[has_term].sum() >= FEWEST_TO_SHOW)
        return len(pd.unique(training.groups[has_term])) >= FEWEST_TO_SHOW

    found = [pair for pair in (encoded(*question) for question in questions) if is_common(pair[1])]
    if is_blank.any() or not found:
        found.append(encoded(Presence(BLANK, ""), search))
    by_name = {fold(feature.name): (feature, values) for feature, values in found[::-1]}
    return [pair for name, pair in by_name.items() if name not in taken][::-1]
