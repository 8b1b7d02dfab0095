"""What a row must be like to reach a node, with the tests on one column merged into one range."""

import math
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, pairwise

from treegui.base.words import count, listing, shortened
from treegui.model.derived.presence import Presence
from treegui.model.features import Feature
from treegui.model.tree import Split, Tree
from treegui.table.inference.scales import is_non_answer

_YEARS = (1000, 5000)  # The typical range of a column of years, as a profile rounds it.
WHOLE = sys.maxsize  # As `most`, asks for every category.
# A longer list of categories is no longer read at a glance, and is summed up. The last two are in characters.
_MOST_LISTED, _LONGEST_LIST, _LONGEST_EXAMPLE = 12, 120, 30
_SHORTEST_RUN = 3  # "Jan to Feb" is no shorter than naming both.


@dataclass(frozen=True)
class Condition:
    """The values of one column that pass: `low <= x < high`, or the categories in `levels`.

    `blank` and `unseen` say whether those pass too. Words mention blanks only where training met some.
    """

    low: float = -math.inf
    high: float = math.inf
    levels: frozenset[int] | None = None
    blank: bool = True
    unseen: bool = True
    saw_blanks: bool = False
    met: tuple[int, ...] = ()  # Those of `levels` that have rows there, the largest first, if the tree knows.
    rivals: "Condition | None" = None  # For one branch alone: the categories that take the other branches.

    @property
    def bounds(self) -> list[tuple[str, float]]:
        """The ends of its range that there are, each after its sign."""
        return [(sign, end) for sign, end in (("≥", self.low), ("<", self.high)) if math.isfinite(end)]

    @property
    def only_blank(self) -> bool:
        return self.low >= self.high or (self.levels is not None and not self.levels and not self.unseen)

    def narrowed(self, split: Split, branch: int, feature: Feature, met: tuple[int, ...] = ()) -> "Condition":
        """What passes both this and one branch of a split, in which the categories `met` have rows."""
        merged = replace(
            self, blank=self.blank and split.blank_branch == branch, saw_blanks=self.saw_blanks or split.saw_blanks
        )
        if split.branches is None:
            edges = [-math.inf, *split.keys, math.inf, math.inf]
            low, high = (edges[branch], edges[branch + 1]) if branch <= len(split.keys) else (math.inf, math.inf)
            return replace(merged, low=max(self.low, low), high=min(self.high, high))
        levels = frozenset(range(len(feature.levels))) if self.levels is None else self.levels
        listed = {int(key) for key, to in split.branch_of.items() if to == branch}
        if branch == split.other_branch:
            return replace(merged, levels=levels - (set(map(int, split.keys)) - listed), met=met)
        return replace(merged, levels=levels & listed, unseen=False, met=met)

    def adjoins(self, other: "Condition") -> bool:
        """Whether one condition can stand for the two: they list categories, or leave no gap between their ranges."""
        return self.only_blank or other.only_blank or max(self.low, other.low) <= min(self.high, other.high)

    def joined(self, other: "Condition") -> "Condition":
        """What passes this or another that adjoins it."""
        ranges = [one for one in (self, other) if one.low < one.high] or [self]
        return Condition(
            low=min(one.low for one in ranges),
            high=max(one.high for one in ranges),
            levels=None if self.levels is None else self.levels.union(other.levels or ()),
            blank=self.blank or other.blank,
            unseen=self.unseen or other.unseen,
            saw_blanks=self.saw_blanks or other.saw_blanks,
            met=tuple(dict.fromkeys(self.met + other.met)),
        )

    def passes_all(self, feature: Feature) -> bool:
        has_every_level = self.levels is None or len(self.levels) == len(feature.levels)
        return self.blank and self.unseen and has_every_level and (self.low, self.high) == (-math.inf, math.inf)

    def test(self, feature: Feature, most: int | None = None, *, marks: bool = False) -> str:
        """In words, without the column's name. A long list of categories is summed up, or cut to about `most`.

        Thousands `marks` are for people alone: programs read the text of rules, and it can be typed back.
        """
        if answer := self.answer(feature):
            return " ".join(answer)
        if self.only_blank or (self.levels == frozenset() and self.blank and not feature.is_partial):
            return "is blank" if self.blank else "matches nothing"
        words = (
            self._levels_text(feature, self.levels, most)
            if self.levels is not None
            else self._range_text(feature, marks)
        )
        if not words:
            return "is anything" if self.blank else "is not blank"
        if not (self.blank and self.saw_blanks):
            return words
        return f"{words}, or blank" if " or " in words or " and " in words else f"{words} or blank"

    def answer(self, feature: Feature) -> tuple[str, str] | None:
        """Of a question about a list or a text, the verb and the term of the one answer that passes."""
        if not isinstance(feature.derivation, Presence) or len(self.levels or ()) != 1:
            return None
        return feature.derivation.answer(min(self.levels or ()))

    def only_value(self, feature: Feature) -> int | None:
        """Of a column that holds 0 and 1 alone, the one that passes."""
        if feature.kind != "number" or not (feature.profile and feature.profile.zero_or_one):
            return None
        passing = [value for value in (0, 1) if self.low <= value < self.high]
        return passing[0] if len(passing) == 1 else None

    def named_levels(self, feature: Feature) -> list[int]:
        """The categories that words name: those with rows here. The largest are first, unless they have an order."""
        levels = self.levels or frozenset()
        met = [level for level in self.met if level in levels]
        if feature.ordered or feature.is_date_part:
            return sorted(met or levels)
        commonest = feature.profile.commonest if feature.profile else ()
        return met or [level for level in commonest if level in levels] + sorted(levels.difference(commonest))

    def names(self, feature: Feature) -> list[str]:
        """Of the named categories. A run of ordered ones has a single name, such as "640-644 to 700-704"."""
        levels, named = self.levels or frozenset(), self.named_levels(feature)
        if season := _season_text(feature, levels):
            return [season]
        if not feature.ordered or feature.is_date_part:
            return [feature.text(level) for level in named]
        return [name for run in _runs(feature, named, levels) for name in _run_names(feature, run)]

    def _range_text(self, feature: Feature, marks: bool) -> str:
        if (value := self.only_value(feature)) is not None:
            return f"is {feature.text(value)}"
        spell = partial(threshold_text, feature) if marks else feature.text
        for_dates = {"≥": "on or after", "<": "before"}
        return " and ".join(
            f"{for_dates[sign] if feature.kind == 'date' else sign} {spell(end)}" for sign, end in self.bounds
        )

    def _levels_text(self, feature: Feature, levels: frozenset[int], most: int | None) -> str:
        if len(levels) == len(feature.levels) and self.unseen and self.saw_blanks and not self.blank:
            return ""
        if self.unseen and feature.is_partial:
            return self._exclusion(feature, most)
        if not levels:
            return "is another category"
        if most == WHOLE:
            return f"{verb(feature)} {self._whole_list(feature)}"
        if _are_few(names := self.names(feature)):
            return f"{verb(feature)} {listing(names, 'or', most)}"
        if self.unseen and _are_few(self._other_names(feature)):
            return self._exclusion(feature, most)
        named = self.named_levels(feature)
        if most is not None:
            return f"is one of {len(named):,} values"
        examples = [shortened(feature.text(level), _LONGEST_EXAMPLE) for level in named[:2]]
        return f"is one of {len(named):,} values, such as {listing(examples)}"

    def _exclusion(self, feature: Feature, most: int | None) -> str:
        """By the categories that do not pass."""
        others = self._other_names(feature)
        if len(others) <= 1:
            return f"is not {others[0]}" if others else ""
        if most == WHOLE or _are_few(others):
            return f"is none of {listing(others, most=most)}"
        return f"is none of {len(others):,} values"

    def _whole_list(self, feature: Feature) -> str:
        """With a word on the categories that take this branch too, though no training row brought them here."""
        named = sorted(self.named_levels(feature))
        text, n_absent = listing([feature.text(level) for level in named], "or"), len(self.levels or ()) - len(named)
        return f"{text} (and {count(n_absent, 'category', 'categories')} with no rows here)" if n_absent else text

    def _other_names(self, feature: Feature) -> list[str]:
        return [feature.text(level) for level in range(len(feature.levels)) if level not in (self.levels or ())]

    def is_summed_up(self, feature: Feature) -> bool:
        """Whether its words only count its categories."""
        if self.levels is None or (self.unseen and feature.is_partial) or _are_few(self.names(feature)):
            return False
        return not (self.unseen and _are_few(self._other_names(feature)))

    def text(self, feature: Feature, most: int | None = None, *, marks: bool = False) -> str:
        return f"{feature.subject} {self.test(feature, most, marks=marks)}"


def verb(feature: Feature, is_negative: bool = False) -> str:
    """What goes before a list of its categories."""
    return " ".join(
        filter(None, ["is not" if is_negative else "is", feature.derivation.preposition if feature.derivation else ""])
    )


def _season_text(feature: Feature, levels: frozenset[int]) -> str:
    """Such as "Nov to Feb" or "Mon to Fri". Empty unless these are three or more running parts of the calendar."""
    if not feature.is_date_part or len(levels) < _SHORTEST_RUN:
        return ""
    cycle = len(feature.levels)
    starts = [level for level in levels if (level - 1) % cycle not in levels]
    if len(starts) != 1:
        return ""
    return f"{feature.text(starts[0])} to {feature.text((starts[0] + len(levels) - 1) % cycle)}"


def _runs(feature: Feature, named: list[int], passing: frozenset[int]) -> list[list[int]]:
    """Ordered categories between which all others pass too. "Don't know" lies on no scale."""
    runs: list[list[int]] = []
    for level in named:
        span = range(runs[-1][-1], level + 1) if runs else ()
        if span and all(between in passing and not is_non_answer(feature.text(between)) for between in span):
            runs[-1].append(level)
        else:
            runs.append([level])
    return runs


def _run_names(feature: Feature, run: list[int]) -> list[str]:
    if len(run) < _SHORTEST_RUN:
        return [feature.text(level) for level in run]
    first, last = feature.text(run[0]), feature.text(run[-1])
    return [f"{first} through {last}" if " to " in first + last else f"{first} to {last}"]


def _are_few(names: list[str]) -> bool:
    return len(names) <= 2 or (len(names) <= _MOST_LISTED and sum(len(name) + 2 for name in names) <= _LONGEST_LIST)


Rule = dict[int, Condition]


def _extended(rule: Rule, tree: Tree, split: Split, node: int, features: Sequence[Feature]) -> Rule:
    """With the branch of `split` that leads into `node`."""
    branch, met = node - int(tree.first_child[tree.parent[node]]), tree.categories.get(node, ())
    narrowed = rule.get(split.feature, Condition()).narrowed(split, branch, features[split.feature], met)
    return {**rule, split.feature: narrowed}


def rule_of(tree: Tree, node: int, features: Sequence[Feature]) -> Rule:
    rule: Rule = {}
    for parent, child in pairwise(tree.path(node)):
        rule = _extended(rule, tree, tree.split(parent), child, features)
    return rule


def all_rules(tree: Tree, features: Sequence[Feature]) -> Iterator[tuple[int, Rule]]:
    """Every node with its rule, in reading order."""
    pending: list[tuple[int, Rule]] = [(0, {})]
    while pending:
        node, rule = pending.pop()
        yield node, rule
        if children := tree.children(node):
            split = tree.split(node)
            pending += [(child, _extended(rule, tree, split, child, features)) for child in children[::-1]]


def leaf_rules(tree: Tree, features: Sequence[Feature]) -> list[tuple[int, Rule]]:
    return [(node, rule) for node, rule in all_rules(tree, features) if tree.is_leaf[node]]


def branch_condition(tree: Tree, node: int, features: Sequence[Feature]) -> tuple[Feature, Condition]:
    """The test on the branch into a node. Of categories, it lists only those that can get that far."""
    parent = int(tree.parent[node])
    split = tree.split(parent)
    feature, condition = features[split.feature], Condition()
    if split.branches is not None:
        for above, branch in zip(tree.path(parent), tree.branches_to(parent), strict=False):
            if tree["feature"][above] == split.feature:
                condition = condition.narrowed(tree.split(above), branch, feature)
    arriving = frozenset(range(len(feature.levels))) if condition.levels is None else condition.levels
    condition = condition.narrowed(split, node - int(tree.first_child[parent]), feature, tree.categories.get(node, ()))
    met_beside = chain.from_iterable(tree.categories.get(sibling, ()) for sibling in tree.children(parent))
    rivals = Condition(levels=arriving - (condition.levels or set()), met=tuple(met_beside))
    return feature, replace(condition, saw_blanks=split.saw_blanks, rivals=rivals)


def threshold_text(feature: Feature, value: float) -> str:
    """Every digit of a threshold, with thousands marks unless it may be a year."""
    text = feature.text(value)
    whole, point, fraction = text.partition(".")
    if not whole.removeprefix("-").isdigit() or abs(value) < _YEARS[0]:
        return text
    typical = feature.profile.typical if feature.profile else None
    may_be_year = value < _YEARS[1] and (typical is None or _YEARS[0] <= typical[0] <= typical[1] <= _YEARS[1])
    return text if may_be_year else f"{int(whole):,}{point}{fraction}"


def rule_text(rule: Rule, features: Sequence[Feature], most: int | None = None, *, marks: bool = False) -> str:
    parts = []
    for feature, condition in rule.items():
        part = condition.text(features[feature], most, marks=marks)
        is_one_range = condition.levels is None and not (condition.blank and condition.saw_blanks)
        is_a_list = not is_one_range and (" or " in part or ", " in part)
        parts.append(f"({part})" if is_a_list and len(rule) > 1 else part)
    return " and ".join(parts) or "All rows"
