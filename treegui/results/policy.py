"""A model as a policy: its rules with one action each, and how it does against the simple alternatives."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import singledispatch
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa

from treegui.analysis.analysis import Analysis, once_for_each_analysis
from treegui.analysis.deciding import band_ranges
from treegui.analysis.editing.editor import card_of
from treegui.analysis.training import retrained
from treegui.base.arrays import Floats, Integers
from treegui.base.progress import Progress
from treegui.base.words import giving_way
from treegui.metrics.change import Metric, difference
from treegui.metrics.gains import Gains, gains_of
from treegui.metrics.scores import ClassScores, Estimate, total_of
from treegui.model.deciding.nodes import UNSET, is_decided
from treegui.model.features import Feature
from treegui.model.kinds import SingleTree
from treegui.model.kinds.ensembles import Ensemble
from treegui.model.predictor import Predictor
from treegui.model.tree import Tree
from treegui.model.words.card_words import few_rows
from treegui.model.words.conditions import Rule, leaf_rules
from treegui.results.segments import Segments, View, segments_in
from treegui.results.validation import Basis, Tested, can_validate, run_test
from treegui.scoring.ranking import Top, ranking
from treegui.scoring.scored.scoring import OF_INPUT, RANK, result_columns, with_ranks

_CLEARLY_BETTER = 0.25  # Of the way from the average to the best. With less, a large ordinary group would lead a list.
_SMALL_SHARE, _SURE_ROWS = 0.01, 100  # A group is small if it has under that share of the rows, and fewer than so many.


def has_policy(model: Predictor) -> bool:
    """Whether the user has said anything of how to decide."""
    rule = model.target.decision
    is_set = bool(rule.payoffs or rule.actions or rule.ranges) or rule.budget is not None or rule.cutoff is not None
    return model.target.can_decide and (is_set or bool(is_decided(model.tree).any()))


@dataclass(frozen=True, eq=False)
class PolicyRule:
    action: str
    label: int  # The class that the action counts as.
    conditions: Rule | None = None  # A model that has no leaves has one rule for each action, and no conditions.
    groups: Sequence[int] = ()  # The numbers of its leaves.
    choice: int = UNSET  # Or else, the place of its action.


@once_for_each_analysis
def policy_rules(analysis: Analysis) -> list[PolicyRule]:
    """Those that act come first."""
    return _rules(analysis.model)


@singledispatch
def _rules(model: Predictor) -> list[PolicyRule]:
    target = model.target
    others = sorted({span.choice for span in target.decision.ranges if span.choice >= target.width})
    choices = [target.acted_on, *others, *(label for label in range(target.width) if label != target.acted_on)]
    return [PolicyRule(target.action_names[at], target.action_classes[at], choice=at) for at in choices]


@_rules.register
def _(model: SingleTree) -> list[PolicyRule]:
    """Of each action's rules, the largest comes first."""
    target, weights = model.target, model.tree["weight"][model.tree.leaves]

    def place(rule: PolicyRule) -> tuple[object, ...]:
        is_usual = rule.action == target.action_names[rule.label]
        side = 0 if rule.label == target.acted_on and is_usual else 1 + is_usual
        return side, rule.action, -weights[np.subtract(rule.groups, 1)].sum()

    return sorted(_joined(list(_branch_rules(model)), model.features), key=place)


def _branch_rules(model: Predictor) -> Iterator[PolicyRule]:
    """A rule for each largest branch whose leaves all have one action."""
    tree, pairs = model.tree, list(zip(model.node_actions, map(int, model.node_decisions[0]), strict=True))
    kinds = list(dict.fromkeys(pairs[leaf] for leaf in tree.leaves.tolist()))
    counts = tree.sum_up(tree.is_leaf[:, None] & np.array([[pair == kind for kind in kinds] for pair in pairs]))
    is_alike, kind = np.count_nonzero(counts, axis=1) == 1, counts.argmax(axis=1)
    nodes = np.flatnonzero(tree.visible(is_alike))
    for place, conditions in leaf_rules(tree.pruned(is_alike), model.features):
        node = nodes[place]
        groups = range(tree.leaf_number[node], tree.leaf_number[node] + tree.leaves_below[node])
        action, label = kinds[kind[node]]
        yield PolicyRule(action, label, conditions, groups)


def _joined(rules: list[PolicyRule], features: Sequence[Feature]) -> list[PolicyRule]:
    """Two rules become one if they have the same action, and differ only in one column's condition."""
    seen: dict[object, list[PolicyRule]] = defaultdict(list)  # By a column, and all else that a rule says.
    kept, pending = dict[PolicyRule, None](), rules[::-1]
    while pending:
        rule = pending.pop()
        own = rule.conditions or {}
        tests = {at: (at, test.low, test.high, test.levels, test.blank, test.unseen) for at, test in own.items()}
        whole = frozenset(tests.values())
        alike = {at: seen[rule.action, rule.label, at, whole - {test}] for at, test in tests.items()}
        for at, other in [(place, one) for place in alike for one in alike[place] if one in kept]:
            theirs = other.conditions or {}
            if own[at].adjoins(theirs[at]):
                del kept[other]
                both = {column: test.joined(own[column]) for column, test in theirs.items()}
                if both[at].passes_all(features[at]):
                    del both[at]
                pending.append(replace(rule, conditions=both, groups=sorted([*other.groups, *rule.groups])))
                break
        else:
            kept[rule] = None
            for others in alike.values():
                others.append(rule)
    return list(kept)


def policy_gains(analysis: Analysis, view: View) -> Gains | None:
    """What the training rows or the test rows come to under each of the `policy_rules`, if that is known."""
    is_test = view is not View.TRAINING
    return None if is_test and analysis.rows.tested is None else _gains(analysis.model, analysis, is_test)


def _gains_by_choice(model: Predictor, analysis: Analysis, is_test: bool) -> Gains | None:
    if not is_test and not analysis.rows.are_own:
        return None
    rules, scores = policy_rules(analysis), (analysis.held_scores if is_test else analysis.training_scores)[0]
    rule_of_choice = np.zeros(len(model.target.action_names), int)
    rule_of_choice[[rule.choice for rule in rules]] = np.arange(len(rules))
    choices = model.target.decision.overruled(scores.predicted.astype(int), scores.expected)
    return gains_of(scores, rule_of_choice[choices], len(rules))


_gains = singledispatch(_gains_by_choice)


@_gains.register
def _(model: Ensemble, analysis: Analysis, is_test: bool) -> Gains | None:
    """It fits its training rows too well for them to stand beside test rows."""
    return _gains_by_choice(model, analysis, is_test) if is_test or not analysis.rows.tested else None


@_gains.register
def _(model: SingleTree, analysis: Analysis, is_test: bool) -> Gains:
    rules, rule_of_group = policy_rules(analysis), np.zeros(model.n_leaves + 1, int)
    for place, rule in enumerate(rules):
        rule_of_group[list(rule.groups)] = place
    if is_test and analysis.rows.tested is not None:
        groups = model.tree.leaf_number[analysis.leaves[analysis.rows.tested.rows]]
        return gains_of(analysis.held_scores[0], rule_of_group[groups], len(rules))
    segments = segments_in(analysis, View.TRAINING)
    return segments.gains.merged(rule_of_group[segments.numbers], len(rules))


def order_to_act(analysis: Analysis, segments: Segments) -> Integers:
    """The places of the segments, best first for the class that is acted on.

    Leaves that a policy acts on come first, and then the others that are well above the average. Within each of
    those sets, the leaves with too few rows to rely on come last.
    """
    model, target, places = analysis.model, segments.target, np.arange(len(segments))
    if segments.nodes is None:
        return places[::-1] if target.is_binary and target.acted_on != target.outcome else places
    tree, nodes = model.tree, segments.nodes
    merit = target.merit(tree.value[nodes, : target.width], tree.amounts_at(nodes))
    is_passed_over = np.zeros(len(nodes), bool)
    average = np.average(merit, weights=tree["weight"][nodes])
    is_poor = merit < average + _CLEARLY_BETTER * (merit.max() - average)
    if has_policy(model):
        is_passed_over = model.node_decisions[0][nodes] != target.acted_on
        is_poor &= is_passed_over
    return np.lexsort((-merit, tree["rows"][nodes] < fewest_sure_rows(tree), is_poor, is_passed_over))


def fewest_sure_rows(tree: Tree) -> int:
    """A smaller group should not lead a list: its figure is unsure, and acting on it changes little."""
    return math.ceil(max(few_rows(tree), min(_SMALL_SHARE * tree["rows"][0], _SURE_ROWS)))


def chance_ranges(model: Predictor, segments: Segments) -> list[tuple[float, float]]:
    """For the bands of a model that has no leaves: the chances of the outcome that each spans."""
    if segments.edges is None:
        return [band_ranges(card_of(model))[number - 1] for number in segments.numbers]
    return list(pairwise([0.0, *segments.edges.tolist(), 1.0]))[::-1]


def segment_choices(analysis: Analysis, segments: Segments) -> Integers:
    """For the bands of a model that has no leaves: the choice that all the rows of each have, or else UNSET."""
    model, problem, choices = analysis.model, segments.problem, np.full(len(segments), UNSET)
    if problem is None or segments.places is None or not has_policy(model):
        return choices
    by_row = model.row_actions(model.results(problem.columns, problem.rows))[0]
    choices[segments.places] = by_row
    choices[segments.places[by_row != choices[segments.places]]] = UNSET
    return choices


def ranked_rows(analysis: Analysis, top: Top) -> tuple[pd.DataFrame, list[str]]:
    """The list to act on, from all the rows that meet the filter, and notes on it."""
    model, rows = analysis.model, np.flatnonzero(analysis.is_in_filter)
    found = ranking(model, model.results(analysis.problem.columns, rows), top)
    rows = rows[found.rows]
    columns = {place: analysis.problem.columns[place][rows] for place in model.used_features.tolist()}
    results = with_ranks(pa.table(result_columns(model, columns, model.results(columns, len(rows))))).to_pandas()
    inputs = analysis.rows_as_read(rows)
    inputs = inputs.set_axis(giving_way(inputs.columns, results.columns, OF_INPUT), axis=1)
    return pd.concat([results[[RANK]], inputs.reset_index(drop=True), results.drop(columns=RANK)], axis=1), found.notes


def can_be_grown_for_payoffs(analysis: Analysis) -> bool:
    """Whether training again might give a tree that earns more."""
    options = analysis.options
    is_wanted = bool(options.payoffs) and options.learner.grows_for_payoffs and analysis.rows.are_own
    return is_wanted and not analysis.trained.is_grown_for_payoffs


@dataclass(frozen=True, eq=False)
class Offer:
    """The tree that is grown for the payoffs, beside the present one on the same rows."""

    now: Tested
    offered: Tested

    @property
    def gain(self) -> Estimate:
        return difference(Metric.PAYOFF, self.offered.scores[0], self.now.scores[0])


def offer_of(analysis: Analysis, progress: Progress) -> Offer | None:
    """None if it would decide as the present tree does, or if no rows can test it."""
    grown = retrained(analysis, analysis.options, progress)
    is_alike = np.array_equal(analysis.training_scores[0].predicted, grown.training_scores[0].predicted)
    if is_alike or not (analysis.rows.tested or can_validate(analysis)):
        return None
    basis = Basis.HELD_OUT if analysis.rows.tested else Basis.CROSS_VALIDATION
    return Offer(*(run_test(one, basis, progress) for one in (analysis, grown)))


@dataclass(frozen=True)
class Alternative:
    """A way to choose the rows to act on, and what it comes to."""

    share: float  # Of the rows, that are acted on.
    rate: float  # Of the outcome among those.
    found: float  # The share of all the outcome that those hold.
    payoff: Estimate


def alternatives(tested: Tested) -> list[Alternative]:
    """The policy; as many rows, at random; all rows; and none. The first target must have classes."""
    scores, label = tested.scores[0], tested.targets[0].acted_on
    assert isinstance(scores, ClassScores)
    sample, n_rows, is_chosen = scores.sample, len(scores.truth), scores.predicted == label

    def alternative(chosen: Floats, payoff: Estimate) -> Alternative:
        """`chosen` is each row's chance of being acted on."""
        share, cases = sample.mean(chosen), sample.mean(chosen * scores.answers)
        payoff = Estimate(payoff.value) if payoff.low == payoff.high else payoff
        return Alternative(share, cases / (share or math.nan), cases / (scores.prevalence or math.nan), payoff)

    everyone = no_one = scores.payoff
    if scores.payoffs:  # Rows that are left alone are given whichever other class pays best.
        other = np.where(np.arange(len(scores.payoffs)) == label, -np.inf, scores.payoffs_if_alike).argmax()
        everyone, no_one = (total_of(scores.worth[:, given], sample) for given in (label, other))
    share = sample.mean(is_chosen)
    # This has no interval, as which rows are drawn would add to the doubt.
    at_random = Estimate(share * everyone.value + (1 - share) * no_one.value)
    return [
        alternative(is_chosen * 1.0, scores.payoff),
        alternative(np.full(n_rows, share), at_random),
        alternative(np.ones(n_rows), everyone),
        alternative(np.zeros(n_rows), no_one),
    ]
