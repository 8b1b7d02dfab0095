"""The search's questions as trees, and which of them the real rows bear out."""

from collections.abc import Collection, Iterator, Sequence
from itertools import compress

import numpy as np
from scipy.special import chdtrc

from treegui.learn.engine.grower import Rules
from treegui.learn.learners.scorecard.bins import Binning, Question
from treegui.learn.learners.scorecard.search import Search
from treegui.learn.learners.scorecard.training_rows import TrainingRows
from treegui.learn.problem import Problem
from treegui.learn.significance import USUAL_LEVEL
from treegui.learn.teaching.selection import supported
from treegui.model.tree import Split, Tree

# A question that the rows bear out on its own must still add something to the others. This is its level for that.
_ADDS_SOMETHING = 0.7
_CUTS_PER_COLUMN = 20  # About how many independent tries a search of one column's thresholds amounts to.
_MANY_LEVELS = 12
_GAIN_PER_LEVEL = 2 / np.pi  # What the best grouping in two gains from each of many levels of pure noise.
_NEXT_TO_NOTHING = 1e-4  # Of questions that gain no more than chance, it keeps the weakest first to go.


def as_trees(search: Search, binnings: Sequence[Binning]) -> Iterator[tuple[Tree, list[Question | None]]]:
    """Each with the question at each of its nodes."""
    at_branch = {question.place: question for question in search.questions}
    for top in (question for question in search.questions if question.parent is None):
        at_node: list[Question | None] = [top]
        splits: list[Split | None] = []
        for question in at_node:
            if question is None:
                splits.append(None)
                continue
            rows = search.rows_by_bin(question)
            split, is_reversed = binnings[question.column].split(question.column, question.goes_right, rows)
            splits.append(split)
            at_node += [at_branch.get((question, side)) for side in (is_reversed, not is_reversed)]
        yield Tree.of(splits), at_node


def unsupported(
    evidence: Search, training: TrainingRows, problem: Problem, trusted: Collection[str], usual_leaf: int
) -> list[Question]:
    """The questions that show nothing in the real rows, alone or given the others, in an order in which they can go.

    `evidence` holds the questions and the real rows. `trusted` and `usual_leaf` are as for `supported`.
    """
    rows, sound = evidence.rows, set[Question | None]()
    by_chance: dict[Question | None, float] = {}
    is_nominal = np.array([feature.kind == "category" and not feature.ordered for feature in problem.features])
    for tree, at_node in as_trees(evidence, training.binnings):
        sound.update(compress(at_node, supported(tree, problem, trusted, usual_leaf, len(problem.features))))
        many_levels = np.maximum(tree["n_keys"] * is_nominal[tree["feature"]] - _MANY_LEVELS, 0)
        by_chance.update(zip(at_node, _GAIN_PER_LEVEL * many_levels, strict=True))

    def level(question: Question) -> float:
        if question in sound:
            return _ADDS_SOMETHING
        sides = np.bincount(question.goes_right, evidence.rows_by_bin(question))
        is_searched = sides.min() < usual_leaf or problem.features[question.column].name not in trusted
        return USUAL_LEVEL / (_CUTS_PER_COLUMN * len(problem.features) if is_searched else 1)

    dropped: list[Question] = []
    freedom = max(rows.answers.shape[1] - 1, 1)
    while True:
        noise = rows.loss.dispersion(evidence.deviance / rows.weights.sum()) + np.finfo(float).eps
        p_values = {
            question: chdtrc(freedom, max(worth / noise - by_chance[question], _NEXT_TO_NOTHING * worth / noise))
            for question, worth in evidence.worths().items()
        }
        shortfalls = {question: p_value / level(question) for question, p_value in p_values.items()}
        if max(shortfalls.values(), default=0) <= 1:
            return dropped
        dropped.append(max(shortfalls, key=shortfalls.__getitem__))
        evidence.drop(dropped[-1])


def question_that_says_all(training: TrainingRows, rules: Rules, search: Search) -> Question | None:
    """The real rows' best question, if by Akaike's criterion it does as well as all those of the `search`.

    A teacher blurs a sharp step, and several questions then trace the blur.
    """
    rows = training.as_evidence()
    alone = Search(rows, rules, search.progress)
    if len(search.questions) < 2 or not alone.add():
        return None
    (question,) = alone.questions
    if question.column not in {asked.column for asked in search.questions}:  # Nothing has borne that column out.
        return None
    goes_right, least = question.goes_right[rows.bins[:, question.column]], 0.0
    for side in (goes_right, ~goes_right):  # Unshrunk, or repeating the question would seem to gain.
        weights, answers = rows.weights[side], rows.answers[side]
        scores = np.broadcast_to(rows.loss.start(weights, answers), answers.shape)
        least += float(weights @ rows.loss.of_rows(scores, answers))
    together = Search(rows, rules, search.progress, search.questions).deviance
    noise = rows.loss.dispersion(together / rows.weights.sum())
    n_more_points = (len(search.questions) - 1) * max(rows.answers.shape[1] - 1, 1)
    return question if least - together <= n_more_points * noise else None
