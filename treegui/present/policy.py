"""The policy for a reader: the recommendation, its rules, and the simple alternatives."""

from dataclasses import replace

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Integers, Mask
from treegui.base.words import percent
from treegui.metrics.gains import Gains
from treegui.model.deciding.nodes import UNSET
from treegui.model.predictor import Predictor
from treegui.model.targets import Target
from treegui.model.words.conditions import rule_text
from treegui.present.blocks import Chart, Column, Holds, Table, against_chart
from treegui.present.groups import segments_table
from treegui.present.headline import Answer
from treegui.present.kinds import model_wording
from treegui.present.quality import rows_tested
from treegui.present.spelling import joined, listed_numbers, share_text
from treegui.results.policy import (
    Alternative,
    Offer,
    PolicyRule,
    alternatives,
    order_to_act,
    policy_gains,
    policy_rules,
    segment_choices,
)
from treegui.results.segments import Segments, View, in_test
from treegui.results.validation import Basis, Tested
from treegui.results.withholding import are_too_few, lone_pairs, withheld


def _acting(target: Target, rows: str) -> str:
    """Such as "Approve the top 40%"."""
    action, label = target.action_names[target.acted_on], target.class_names[target.acted_on]
    return f"Predict “{label}” for {rows}" if action == label else f"{action} {rows}"


def recommendation(tested: Tested) -> Answer:
    """If a simple alternative earns as much on these rows, the title says so."""
    target, rows = tested.targets[0], rows_tested(tested)
    policy, _, everyone, no_one = alternatives(tested)
    outcome, action = target.words.subject, _acting(target, f"the top {percent(policy.share)}")
    rate, overall, found = share_text(policy.rate), share_text(everyone.rate), percent(policy.found)
    line = f"On {rows}, {rate} of those chosen were {outcome}, against {overall} overall."
    if not policy.share:
        line = f"None of the {rows} is chosen."
    if not target.decision.payoffs:
        title = f"{action}, and reach {found} of those whose {target.title} is {outcome}"
        if target.acted_on != target.outcome:
            title = f"{action}, and keep out {percent(1 - policy.found)} of those whose {target.title} is {outcome}"
        context = f"A random pick of the same size would take in {percent(policy.share)} of them."
        context = joined(context, _budget_against_share(target, policy.share))
        return Answer(title, line, context) if policy.share else Answer(line.rstrip("."), "", "")

    earned, simple = policy.payoff.value, max(everyone, no_one, key=lambda plan: plan.payoff.value)
    stage = "training" if tested.basis is Basis.TRAINING else "testing"
    title = f"{action}: that earned {target.money_text(earned)} in {stage}"
    if earned < 0:
        title = f"{action}: that cut the loss to {target.money_text(-earned)} in {stage}"
    can_be_followed = simple is no_one or target.decision.budget is None
    if earned <= no_one.payoff.value or (can_be_followed and earned <= simple.payoff.value):
        title = f"The policy earned no more in {stage} than choosing none"
        if can_be_followed and simple is everyone:
            title = f"The policy earned no more in {stage} than choosing all"
    sentences = [_payoff_sentence("Choosing all", everyone, target), _payoff_sentence("Choosing none", no_one, target)]
    if policy.share and not np.isnan(policy.payoff.low):
        low, high = target.money_text(policy.payoff.low), target.money_text(policy.payoff.high)
        sentences.append(f"Allowing for chance, the policy's payoff lies between {low} and {high} (95% interval).")
    return Answer(title, line, " ".join(sentences))


def _budget_against_share(target: Target, share: float) -> str:
    if (budget := target.decision.budget) is None or percent(budget) == percent(share):
        return ""
    return f"The policy was set for a budget of {100 * budget:g}%, and takes {percent(share)} of these rows."


def _payoff_sentence(name: str, plan: Alternative, target: Target) -> str:
    if not (payoff := plan.payoff.value):
        return f"{name} would earn nothing."
    if payoff < 0:
        return f"{name} would lose {target.money_text(-payoff)}."
    return f"{name} would earn {target.money_text(payoff)}."


def offer_text(offer: Offer) -> str:
    gain, rows, money = offer.gain, rows_tested(offer.now), offer.now.targets[0].money_text
    if gain.value > 0:
        line = f"A tree that is grown for these payoffs earns {money(gain.value)} more on {rows}."
    else:
        line = f"A tree that is grown for these payoffs does no better on {rows}: it earns {money(-gain.value)} less."
    return line if gain.low > 0 or gain.high < 0 else f"{line} The difference could be chance."


def alternatives_table(tested: Tested) -> Table:
    target, plans = tested.targets[0], alternatives(tested)
    names = ["This policy", "As many, at random", _acting(target, "all"), _acting(target, "none")]
    columns = [
        Column.of("plan", "Plan", names),
        Column.shares("share", "Rows chosen", [plan.share for plan in plans]),
        Column.shares("rate", target.words.figure_heading, [plan.rate for plan in plans]),
        Column.shares("found", f"Share of all {target.words.subject}", [plan.found for plan in plans]),
    ]
    if target.decision.payoffs:
        columns.append(Column.numbers("payoff", "Payoff", [plan.payoff.value for plan in plans], target.money_text))
    return Table("Against the simple alternatives", columns, f"On {rows_tested(tested)}.")


def alternatives_chart(tested: Tested) -> Chart:
    """Without payoffs, taking every row finds most. So the plans that take any rows are compared by their rates."""
    target, table = tested.targets[0], alternatives_table(tested)
    if target.decision.payoffs:
        return against_chart(
            "Payoff of each plan", table.note, table["plan"].texts, table["payoff"].values, target.money_text
        )
    if table["share"].values[0]:
        table = table.take(np.flatnonzero(table["share"].values))
    found = [f"{percent(share)} of all {target.words.subject}" for share in table["found"].values]
    title = f"The {target.words.figure} among the rows chosen"
    return against_chart(title, table.note, table["plan"].texts, table["rate"].values, share_text, found)


def policy_table(analysis: Analysis) -> Table:
    """A line for each rule, with the figures of the training rows and of the test rows, as far as they are known."""
    model, target, rules = analysis.model, analysis.model.target, policy_rules(analysis)
    columns = [
        Column.of("action", "Action", [rule.action for rule in rules]),
        Column.of("rule", "Rule", [_rule_text(model, rule) for rule in rules], holds=Holds.PROSE),
    ]
    if any(rule.groups for rule in rules):
        columns.append(Column.of("groups", "Groups", [listed_numbers(rule.groups) for rule in rules]))
    training, test = (policy_gains(analysis, view) for view in (View.TRAINING, View.TEST))
    if training:
        columns += _figures(target, training, "", "Training", are_too_few(training.rows))
    if test:
        is_withheld = withheld(test.rows) | _part_a_pair(analysis, rules)
        columns += _figures(target, test, "test_", analysis.rows.adjective, is_withheld)
    notes = [
        f"{name} counts as {target.action_names[label]} in the payoff and the budget."
        for name, label in target.decision.other_actions
        if any(rule.action == name for rule in rules)
    ]
    return Table("The policy", columns, " ".join(notes))


def _part_a_pair(analysis: Analysis, rules: list[PolicyRule]) -> Mask:
    """Whether each rule holds a lone group without its partner, or the partner alone."""
    segments = in_test(analysis)
    lone, partners = (segments.numbers[places] for places in lone_pairs(segments.gains.rows, segments.decisions))
    return np.array([(np.isin(lone, rule.groups) != np.isin(partners, rule.groups)).any() for rule in rules])


def _figures(target: Target, gains: Gains, prefix: str, rows: str, is_withheld: Mask) -> list[Column]:
    of_outcome = [Column.shares(f"{prefix}rate", f"{rows} {target.words.figure}", gains.rate)]
    if gains.payoff is not None:
        of_outcome.append(Column.numbers(f"{prefix}payoff", f"{rows} payoff", gains.payoff, target.money_text))
    share = Column.shares(f"{prefix}share", f"{rows} share", gains.share)
    return [share, *(column.without(is_withheld) for column in of_outcome)]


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
    found = np.cumsum(segments.gains.cases[order]) / (segments.gains.cases.sum() or np.nan)
    running = {
        "cumulative_share": np.cumsum(segments.counts.share[order]),
        "cumulative_found": np.where(segments.is_withheld[order], np.nan, found),
    }
    columns = [
        Column.shares(column.key, column.heading, running[column.key], help=column.help)
        if column.key in running and not np.isnan(column.values).all()
        else column
        for column in table.columns
    ]
    if segments.decisions is None and (choices := segment_choices(analysis, segments)[order]).max() != UNSET:
        names = [*segments.target.action_names, "Mixed"]
        columns.insert(table.keys.index("rule") + 1, Column.of("action", "Action", [names[at] for at in choices]))
    return replace(table, columns=columns), order
