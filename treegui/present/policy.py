"""The policy for a reader: the recommendation, its rules, and the simple alternatives."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Integers
from treegui.base.words import amount, brief, listing, percent
from treegui.metrics.gains import Gains
from treegui.metrics.sample import FEWEST_TO_SHOW
from treegui.model.deciding.nodes import UNSET
from treegui.model.predictor import Predictor
from treegui.model.targets import Target
from treegui.model.words.conditions import rule_text
from treegui.present.blocks import Axis, Chart, Column, Holds, Table, bars_against_first
from treegui.present.groups import segments_table
from treegui.present.kinds import model_wording
from treegui.present.quality import rows_tested
from treegui.present.targets import wording_of
from treegui.present.targets.wording import estimates_column, share_text, with_interval
from treegui.results.policy import (
    Alternative,
    Offer,
    Plan,
    PolicyRule,
    alternatives,
    order_to_act,
    policy_gains,
    policy_rules,
    segment_choices,
)
from treegui.results.segments import Segments, View
from treegui.results.validation import Basis, Tested

_MOST_NAMED = 6  # More groups than this are counted.
_shares = partial(Column.of, spell=share_text, holds=Holds.SHARES)


@dataclass(frozen=True)
class Recommendation:
    title: str  # With no full stop.
    line: str
    context: str  # Against the simple alternatives.


def _acting(target: Target, rows: str) -> str:
    """Such as "Approve the top 40%"."""
    action, label = target.action_text(target.acted_on), target.class_names[target.acted_on]
    return f"Predict “{label}” for {rows}" if action == label else f"{action} {rows}"


def recommendation(analysis: Analysis, tested: Tested) -> Recommendation:
    """Where a simple alternative earns as much on these rows, it is that which the title says."""
    target, rows = tested.targets[0], rows_tested(tested)
    policy, _, everyone, no_one = alternatives(tested)
    outcome, action = wording_of(target).name(), _acting(target, f"the top {percent(policy.share)}")
    rate, overall, found = share_text(policy.rate), share_text(everyone.rate), percent(policy.found)
    line = f"On {rows}, {rate} of those chosen were {outcome}, against {overall} overall."
    if not policy.share:
        line = f"None of the {rows} is chosen."
    if not target.decision.payoffs:
        title = f"{action}, and reach {found} of those whose {target.title} is {outcome}"
        if target.acted_on != target.outcome:
            title = f"{action}, and keep out {percent(1 - policy.found)} of those whose {target.title} is {outcome}"
        context = f"A random pick of the same size would take in {percent(policy.share)} of them."
        context = f"{context} {_budget_against_share(target, policy.share)}".strip()
        return Recommendation(title, line, context) if policy.share else Recommendation(line.rstrip("."), "", "")

    earned, simple = policy.payoff.value, max(everyone, no_one, key=lambda plan: plan.payoff.value)
    when = "in training" if tested.basis is Basis.TRAINING else "in testing"
    title = f"{action}: that earned {amount(earned)} {when}"
    if earned < 0:
        title = f"{action}: that cut the loss to {amount(-earned)} {when}"
    can_be_followed = simple is no_one or target.decision.budget is None
    if earned <= no_one.payoff.value or (can_be_followed and earned <= simple.payoff.value):
        title = f"The policy earned no more {when} than choosing none"
        if can_be_followed and simple is everyone:
            title = f"The policy earned no more {when} than choosing all"
    sentences = [_outcome_of(everyone, "all"), _outcome_of(no_one, "none")]
    if policy.share and not np.isnan(policy.payoff.low):
        low, high = amount(policy.payoff.low), amount(policy.payoff.high)
        sentences.append(f"Allowing for chance, the policy's payoff lies between {low} and {high} (95% interval).")
    return Recommendation(title, line, " ".join(sentences))


def _budget_against_share(target: Target, share: float) -> str:
    if (budget := target.decision.budget) is None or percent(budget) == percent(share):
        return ""
    return f"The policy was set for a budget of {100 * budget:g}%, and takes {percent(share)} of these rows."


def _outcome_of(plan: Alternative, whom: str) -> str:
    if not (payoff := plan.payoff.value):
        return f"Choosing {whom} would earn nothing."
    if payoff < 0:
        return f"Choosing {whom} would lose {amount(-payoff)}."
    return f"Choosing {whom} would earn {amount(payoff)}."


def offer_text(offer: Offer) -> str:
    gain, rows = offer.gain, rows_tested(offer.now)
    if gain.value > 0:
        line = f"A tree that is grown for these payoffs earns {amount(gain.value)} more on {rows}."
    else:
        line = f"A tree that is grown for these payoffs does no better on {rows}: it earns {amount(-gain.value)} less."
    return line if gain.low > 0 or gain.high < 0 else f"{line} The difference could be chance."


def _plan_names(target: Target) -> list[str]:
    names = {
        Plan.POLICY: "This policy",
        Plan.AT_RANDOM: "As many, at random",
        Plan.EVERYONE: _acting(target, "all"),
        Plan.NO_ONE: _acting(target, "none"),
    }
    return [names[plan] for plan in Plan]


def alternatives_table(tested: Tested) -> Table:
    target, plans = tested.targets[0], alternatives(tested)
    columns = [
        Column.of("plan", "Plan", _plan_names(target)),
        _shares("share", "Rows chosen", [plan.share for plan in plans]),
        _shares("rate", target.words.figure_heading, [plan.rate for plan in plans]),
        _shares("found", f"Share of all {wording_of(target).name()}", [plan.found for plan in plans]),
    ]
    if target.decision.payoffs:
        payoffs, spell = [plan.payoff for plan in plans], partial(with_interval, spell=amount)
        columns.append(estimates_column("payoff", "Payoff", payoffs, spell, Holds.NUMBERS, "With its 95% interval."))
    return Table("Against the simple alternatives", columns, f"On {rows_tested(tested)}.")


def alternatives_chart(tested: Tested) -> Chart:
    target, plans = tested.targets[0], alternatives(tested)
    title, axis, names = "Payoff of each plan", Axis(spell=brief), _plan_names(target)
    values, texts = [plan.payoff.value for plan in plans], [amount(plan.payoff.value) for plan in plans]
    if not target.decision.payoffs:
        title, axis = f"Share of all {wording_of(target).name()} among the rows chosen", Axis(spell=percent)
        values, texts = [plan.found for plan in plans], [percent(plan.found) for plan in plans]
    bars = bars_against_first(np.nan_to_num(values), texts)
    return Chart(title, f"On {rows_tested(tested)}.", axis, Axis(names=names), bars)


def policy_table(analysis: Analysis) -> Table:
    """A line for each rule, with the figures of the training rows and of the test rows, as far as they are known."""
    model, rules = analysis.model, policy_rules(analysis)
    columns = [
        Column.of("action", "Action", [rule.action for rule in rules]),
        Column.of("rule", "Rule", [_rule_text(model, rule) for rule in rules], holds=Holds.PROSE),
    ]
    if model.has_leaves:
        groups = [listing(list(map(str, rule.groups)), most=_MOST_NAMED) for rule in rules]
        columns.append(Column.of("groups", "Groups", groups))
    training, test = (policy_gains(analysis, view) for view in (View.TRAINING, View.TEST))
    figure = model.target.words.figure
    if training and (model.is_readable or test is None):  # An ensemble knows its training rows too well.
        columns += _figures(training, "", ("Training share", f"Training {figure}", "Training payoff"))
    if test:
        rows = analysis.rows.adjective
        columns += _figures(test, "test_", (f"{rows} share", f"{rows} {figure}", f"{rows} payoff"))
    target = model.target
    notes = [
        f"{name} counts as {target.action_text(label)} in the payoff and the budget."
        for name, label in target.decision.other_actions
        if any(rule.action == name for rule in rules)
    ]
    return Table("The policy", columns, " ".join(notes))


def _figures(gains: Gains, prefix: str, headings: tuple[str, str, str]) -> list[Column]:
    """The rate or the payoff of a few rows says little, and could give away one row's."""
    shown = np.where((gains.rows >= FEWEST_TO_SHOW) | (gains.rows == 0), 1, np.nan)
    columns = [
        _shares(f"{prefix}share", headings[0], gains.share),
        _shares(f"{prefix}rate", headings[1], gains.rate * shown),
    ]
    if gains.payoff is not None:
        columns.append(Column.of(f"{prefix}payoff", headings[2], gains.payoff * shown, amount, Holds.NUMBERS))
    return columns


def _rule_text(model: Predictor, rule: PolicyRule) -> str:
    if rule.conditions is not None:
        return rule_text(rule.conditions, model.features, marks=True)
    target = model.target
    if target.is_binary and not model.payoff_features:
        name, cuts, choices = model_wording(model).steps()
    else:
        name, cuts, choices = f"Chance of {target.class_names[target.outcome]}", *_steps_by_hand(target)
    ends = ["", *cuts, ""]
    tests = [
        " and ".join(filter(None, [low and f"≥ {low}", high and f"< {high}"]))
        for low, high, choice in zip(ends, ends[1:], choices, strict=False)
        if choice == rule.choice
    ]
    parts = [f"{name} {', or '.join(tests)}" if any(tests) else "All rows"] if tests else []
    if UNSET in choices and rule.choice < target.width:
        parts.append("Where that pays best" if target.decision.payoffs else "Where the chances favour it")
    return ". ".join(parts) or "No row"


def _steps_by_hand(target: Target) -> tuple[list[str], list[int]]:
    """As `ModelWording.steps`, with UNSET where more than one chance decides."""
    ends = np.unique([0, 1, *(end for span in target.decision.ranges for end in span[:2])])
    choices = target.decision.overruled(np.full(len(ends) - 1, UNSET), (ends[:-1] + ends[1:]) / 2)
    return [percent(cut, 1) for cut in ends[1:-1]], choices.tolist()


def table_to_act_on(analysis: Analysis, segments: Segments, view: View) -> tuple[Table, Integers]:
    """The gains table in the `order_to_act`, and the place of the segment on each of its lines."""
    order = order_to_act(analysis, segments)
    table = segments_table(analysis, segments, view).take(order)
    running = {
        "cumulative_share": np.cumsum(segments.counts.share[order]),
        "cumulative_found": np.cumsum(segments.gains.cases[order]) / (segments.gains.cases.sum() or np.nan),
    }
    columns = [
        _shares(column.key, column.heading, running[column.key], help=column.help)
        if column.key in running and not np.isnan(column.values).all()
        else column
        for column in table.columns
    ]
    if segments.decisions is None and (choices := segment_choices(analysis, segments)[order]).max() != UNSET:
        names = [*segments.target.action_names, "Mixed"]
        columns.insert(table.keys.index("rule") + 1, Column.of("action", "Action", [names[at] for at in choices]))
    return replace(table, columns=columns), order
