"""A model's groups of rows with their figures, and which of them matter most."""

import math
from dataclasses import dataclass, replace
from enum import Enum, auto

from treegui.analysis.analysis import Analysis
from treegui.model.targets import Target
from treegui.model.words.wording import has_one_rate
from treegui.results.segments import Segments as Segmented
from treegui.results.segments import in_test as in_held_out
from treegui.results.segments import in_training

_MOST_ABOVE, _MOST_BELOW, _MOST_OTHERWISE = 3, 2, 5
_NOTABLE_GAP = 0.05  # From the usual rate, as a share of the widest. A group that is nearer is just ordinary.


@dataclass(frozen=True, kw_only=True)
class Group:
    """A leaf, or a band of an ensemble's predictions. For a number, a rate is a mean."""

    number: int
    name: str
    rule: str
    node: int | None  # A leaf's.
    decision: int | None  # A leaf's class.
    rows: int
    share: float
    label: int  # The class that the rates are of.
    rate: float
    usual_rate: float  # That of all rows.
    payoff: float | None
    held_out_rows: int = 0
    held_out_rate: float = math.nan

    @property
    def excess(self) -> float:
        """How far it moves the rate of all rows, which takes both size and a rate unlike the rest."""
        return self.share * (self.rate - self.usual_rate)


class Why(Enum):
    """Why some groups matter."""

    CHOSEN = auto()
    MONEY = auto()
    ABOVE = auto()
    BELOW = auto()
    LARGEST = auto()


def are_held_out(analysis: Analysis) -> bool:
    """Whether the groups' main figures are of held-out rows. Bands have no rules to carry from one set to another."""
    return analysis.model.is_ensemble and analysis.rows.compared is not None


def groups_of(analysis: Analysis) -> list[Group]:
    """Those that have rows, best first. An ensemble without its table has none."""
    if not analysis.model.is_readable and not analysis.rows.have_outcome:
        return []
    segmented = in_held_out(analysis) if are_held_out(analysis) else in_training(analysis)
    groups = _groups(segmented)
    if analysis.model.is_ensemble:
        return groups
    return [_as_leaf(analysis, group) for group in groups]


def _groups(segmented: Segmented) -> list[Group]:
    target, segments, gains = segmented.target, segmented.segments, segmented.gains
    shares, rates, usual_rate = gains.share, gains.rate, float(gains.cases.sum() / gains.size.sum())
    return [
        Group(
            number=int(segments.numbers[place]),
            name=segments.names[place],
            rule=segments.rules[place],
            node=None if segments.nodes is None else int(segments.nodes[place]),
            decision=int(segments.decisions[place]) if target.classes and segments.decisions is not None else None,
            rows=int(gains.rows[place]),
            share=float(shares[place]),
            label=target.outcome,
            rate=float(rates[place]),
            usual_rate=usual_rate,
            payoff=None if gains.payoff is None else float(gains.payoff[place]),
        )
        for place in range(len(segments))
        if gains.size[place] > 0
    ]


def _as_leaf(analysis: Analysis, group: Group) -> Group:
    model, node = analysis.model, group.node
    if not has_one_rate(model.target) and group.decision is not None:
        rates = model.tree.mean[:, group.decision]
        group = replace(group, label=group.decision, rate=float(rates[node]), usual_rate=float(rates[0]))
    if analysis.rows.tested and (held := analysis.held_tally).rows[node]:
        group = replace(group, held_out_rows=int(held.rows[node]), held_out_rate=float(held.mean[node, group.label]))
    return group


def key_groups(groups: list[Group], target: Target) -> dict[Why, list[Group]]:
    """The few to tell a reader of, by what the model is for."""
    if len(groups) < 2:
        return {}
    chosen = [group for group in groups if group.decision == target.outcome]
    if target.decision.budget is not None and chosen:
        return {Why.CHOSEN: sorted(chosen, key=lambda group: -group.share * group.rate)[:_MOST_OTHERWISE]}
    if at_stake := [group for group in groups if group.payoff]:
        return {Why.MONEY: sorted(at_stake, key=lambda group: -abs(group.payoff or 0))[:_MOST_OTHERWISE]}
    if not has_one_rate(target) and groups[0].node is not None:
        return {Why.LARGEST: sorted(groups, key=lambda group: -group.share)[:_MOST_OTHERWISE]}
    widest_gap = max(abs(group.rate - group.usual_rate) for group in groups)
    unusual = [group for group in groups if abs(group.rate - group.usual_rate) > _NOTABLE_GAP * widest_gap]
    unusual.sort(key=lambda group: -abs(group.excess))
    above = [group for group in unusual if group.excess > 0][:_MOST_ABOVE]
    below = [group for group in unusual if group.excess < 0][:_MOST_BELOW]
    found = {
        Why.ABOVE: sorted(above, key=lambda group: -group.rate),
        Why.BELOW: sorted(below, key=lambda group: group.rate),
    }
    return {why: groups for why, groups in found.items() if groups}
