"""The case for a policy: the recommendation, its rules, and its payoff at other shares."""

from collections.abc import Iterator

import numpy as np

from treegui.base.words import count, listing, percent, shortened
from treegui.model.words.conditions import rule_text
from treegui.present.blocks import (
    PLAIN,
    Axis,
    Chart,
    Column,
    Holds,
    KeyFigure,
    KeyFigures,
    Mark,
    Role,
    Section,
    Table,
    Text,
    bars,
)
from treegui.present.charts import payoff_chart
from treegui.present.decisions import decision_account, expectation_note, payoff_sentences, quoted_action
from treegui.present.policy import alternatives_chart, alternatives_table, policy_table, recommendation
from treegui.present.sections.context import Context, section
from treegui.present.sections.explanation import lists_footnote
from treegui.present.spelling import joined
from treegui.results.policy import PolicyRule, alternatives, policy_rules
from treegui.results.validation import Basis, Tested

_FEW_RULES = 5  # So many fit a slide with room to spare.
_MOST_CHARTED = 3  # The table of more rules leaves no room for a chart.
_SHORT_RULE = 60  # Characters that fit in a title, or beside a bar.
_TEST_KEYS = ("action", "rule", "groups", "rate", "test_share", "test_rate", "test_payoff")


def recommended(context: Context) -> Section:
    tested = context.tests[0]
    advice, figures = recommendation(tested), _key_figures(tested)
    doubt = "These rows trained it, so expect less on new ones." if tested.basis is Basis.TRAINING else ""
    texts = [Text(advice.line, Role.LEAD), Text(advice.context), Text(_other_actions(context)), Text(doubt)]
    texts.append(Text(" ".join(payoff_sentences(tested.targets[0])), Role.ASIDE))
    chart = alternatives_chart(tested)
    return section("opening", "Recommendation", advice.title, *texts, figures, chart, *context.cautions)


def _other_actions(context: Context) -> str:
    """How many rows are given each action such as Refer."""
    table = policy_table(context.analysis)
    if not (key := next((key for key in ("test_share", "share") if key in table.keys), "")):
        return ""
    shares = {
        name: table[key].values[table["action"].values == name].sum()
        for name, _ in context.model.target.decision.other_actions
    }
    return " ".join(f"“{name}” applies to {percent(share, 1)}." for name, share in shares.items() if share)


def _key_figures(tested: Tested) -> KeyFigures | None:
    target, (policy, at_random, everyone, _) = tested.targets[0], alternatives(tested)
    if not policy.share:
        return None
    outcome, overall = target.words.subject, target.figure_text(everyone.rate)
    figures = [
        KeyFigure(percent(policy.share), f"qualify for {quoted_action(target, target.acted_on)}"),
        KeyFigure(target.figure_text(policy.rate), f"of those are {outcome}, against {overall} overall"),
    ]
    if target.decision.payoffs:
        figures.insert(
            0, KeyFigure(target.money_text(policy.payoff.value), f"is the payoff on {count(tested.n_rows, 'row')}")
        )
    elif target.acted_on == target.outcome and at_random.found > 0:
        figures.append(KeyFigure(f"{policy.found / at_random.found:.1f}×", "as many as a random pick would find"))
    return KeyFigures(figures)


def policy(context: Context) -> Section:
    """Among many rules, those of the last action are not listed: it applies to all the other rows."""
    analysis, rules = context.analysis, policy_rules(context.analysis)
    table, first, last = policy_table(analysis), rules[0].action, rules[-1].action
    table = table.only(*_TEST_KEYS) if "test_share" in table.keys else table
    title, rest = f"The decision is always “{first}”", ""
    if first != last:
        n_rules = sum(rule.action == first for rule in rules)
        rule = table["rule"].text(0)
        title = f"One rule leads to “{first}”: {rule}" if len(rule) <= _SHORT_RULE else f"One rule leads to “{first}”"
        if n_rules > 1:
            largest = percent(table["test_share" if "test_share" in table.keys else "share"].values[:n_rules].max())
            title = f"{n_rules:,} rules lead to “{first}”, and the largest covers {largest} of all"
        if len(rules) > _FEW_RULES:
            table = table.take(np.flatnonzero([rule.action != last for rule in rules])[: context.most_rows])
            rest = (
                f"Otherwise, the decision is “{last}”." if len(table) < context.most_rows else "These are the largest."
            )
            table, shared = _without_shared_conditions(table, [rule for rule in rules if rule.action != last], context)
            rest = joined(shared, rest)
    notes = [Text(note, Role.ASIDE) for note in (decision_account(context.model), expectation_note(context.model))]
    if rules[0].conditions:
        notes.append(lists_footnote(context))
    chart = _rates_chart(table)
    return section("policy", "The policy", title, Text(rest), table, chart, *notes, *context.cautions)


def _without_shared_conditions(table: Table, rules: list[PolicyRule], context: Context) -> tuple[Table, str]:
    """What all the rules ask is said once, so that the table shows how they differ."""
    conditions, features = [rule.conditions or {} for rule in rules[: len(table)]], context.model.features
    shared = {at: test for at, test in conditions[0].items() if all(own.get(at) == test for own in conditions)}
    if not shared or shared in conditions:
        return table, ""
    others = [{at: test for at, test in own.items() if at not in shared} for own in conditions]
    texts = [rule_text(own, features, marks=True) for own in others]
    table = table.replacing(Column.of("rule", "And also", texts, holds=Holds.PROSE))
    required = listing([test.text(features[at], marks=True) for at, test in shared.items()])
    return table, f"Each rule requires that {required}."


def _rates_chart(table: Table) -> Chart | None:
    """For a policy of so few rules that its table leaves room."""
    prefix = "test_" if "test_rate" in table.keys else ""
    if not 1 < len(table) <= _MOST_CHARTED or f"{prefix}rate" not in table.keys:
        return None
    rates, shares = table[f"{prefix}rate"], [f"{text} of rows" for text in table[f"{prefix}share"].texts]
    series = bars(rates.values, PLAIN, rates.texts, shares)
    lines = zip(table["action"].texts, table["rule"].texts, strict=True)
    names = [f"{action}: {shortened(rule, _SHORT_RULE)}" for action, rule in lines]
    return Chart(f"{rates.heading}, for each rule", "", Axis(spell=percent), Axis(names=names), series)


def payoff_by_share(context: Context) -> Iterator[Section]:
    tested = context.tests[0]
    if (chart := payoff_chart(tested)) is None:
        return
    curve = next(series for series in chart.series if series.mark is Mark.LINE)
    best, chosen = percent(curve.x[curve.y.argmax()]), percent(alternatives(tested)[0].share)
    title = f"The policy takes the top {chosen}; in hindsight, the payoff peaks at {best}"
    if best == chosen:
        title = f"The policy takes the top {chosen}, which is where the payoff peaks"
    table = alternatives_table(tested).only("plan", "share", "rate", "payoff")
    note = Text("The peak is partly the luck of these rows, and new rows may peak elsewhere.", Role.ASIDE)
    yield section("payoff", "Payoff", title, chart, table, note, *context.cautions)
