"""What a model has found, in sentences for someone who will never see the tree."""

from dataclasses import dataclass

from treegui.analysis.analysis import Analysis
from treegui.base.words import count, percent, shortened
from treegui.model.targets import Target
from treegui.model.words.conditions import rule_of
from treegui.model.words.wording import RARE, has_one_rate
from treegui.present.caption import caption
from treegui.present.quality import verdict
from treegui.results.groups import Group, Why, are_held_out, key_groups
from treegui.results.measures import earnings
from treegui.results.policy import decision_account
from treegui.results.validation import on_held_out

_LONGEST_RULE = 500


@dataclass(frozen=True)
class Finding:
    claim: str  # Such as: 79% are “bad”.
    condition: str  # The rest of that sentence.
    evidence: str


def overview(analysis: Analysis, groups: list[Group]) -> list[str]:
    """The data and the score, the usual rate, and how decisions are made."""
    target, sentences = analysis.model.target, [caption(analysis)]
    if analysis.rows.have_outcome:
        sentences.append(
            verdict(on_held_out(analysis)).context if analysis.rows.tested else "Expect it to do less well on new rows."
        )
    usual = ""
    if groups and has_one_rate(target):
        rows = analysis.rows.nouns[1] if are_held_out(analysis) else "training rows"
        usual = f"Over all the {rows}, {_state(target, groups[0], groups[0].usual_rate)}."
    return [" ".join(sentences), usual, decision_account(analysis.model)]


def findings(analysis: Analysis, groups: list[Group]) -> dict[str, list[Finding]]:
    """Under their headings."""
    target = analysis.model.target
    what = f"“{target.class_names[target.outcome]}”" if target.classes else target.title
    headings = {
        Why.CHOSEN: "The main groups that the budget takes",
        Why.MONEY: "The groups with most at stake",
        Why.ABOVE: f"Where {what} is {'common' if target.classes else 'high'}",
        Why.BELOW: f"Where {what} is {'rare' if target.classes else 'low'}",
        Why.LARGEST: "The largest groups",
    }
    return {
        headings[why]: [_finding(analysis, group) for group in chosen]
        for why, chosen in key_groups(groups, target).items()
    }


def rate_text(target: Target, group: Group, rate: float) -> str:
    """With the digits of the tree's cards."""
    if not target.classes:
        return target.text(rate)
    return percent(rate, 1 if group.usual_rate <= RARE else 0)


def _state(target: Target, group: Group, rate: float) -> str:
    if target.classes:
        return f"{rate_text(target, group, rate)} are “{target.class_names[group.label]}”"
    return f"the average {target.title} is {rate_text(target, group, rate)}"


def _finding(analysis: Analysis, group: Group) -> Finding:
    model, condition = analysis.model, f"the {group.rule[:1].lower()}{group.rule[1:]}"
    if group.node is not None:
        rule = rule_of(model.tree, group.node, model.features)
        *others, last = [passing.text(model.features[place]) for place, passing in rule.items()]
        condition = "; ".join([*others, f"and {last}"]) if others else last
    claim = _state(model.target, group, group.rate)
    return Finding(
        claim=claim[0].upper() + claim[1:],
        condition=f"where {shortened(condition, _LONGEST_RULE)}.",
        evidence=_evidence(analysis, group),
    )


def _evidence(analysis: Analysis, group: Group) -> str:
    target = analysis.model.target
    subject = "This band" if group.node is None else f"Leaf {group.number:,}"
    if group.name:
        subject += f", “{group.name}”,"
    size = f"{subject} has {count(group.rows, 'row')}, {percent(group.share)} of all"
    if target.classes and group.usual_rate:
        found = percent(group.share * group.rate / group.usual_rate)
        size += f", and {found} of those that are “{target.class_names[group.label]}”"
    sentences = [f"{size}."]
    if group.held_out_rows:
        rows = count(group.held_out_rows, *analysis.rows.nouns)
        sentences.append(f"On {rows}: {rate_text(target, group, group.held_out_rate)}.")
    if group.payoff is not None:
        decision = "It" if group.decision is None else f"Predicting “{target.class_names[group.decision]}” there"
        sentences.append(f"{decision} {earnings(group.payoff)} on those {count(group.rows, 'row')}.")
    return " ".join(sentences)
