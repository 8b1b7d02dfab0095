"""Spending a budget, the tree for the payoffs, actions, payoffs that are formulas, and the list to act on."""

import runpy
import sqlite3
from itertools import product

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.support import FULL, analyse, by_python, by_sqlite, grow, records, sql_of, with_decision
from treegui import TreeguiError, TreeguiWarning
from treegui.analysis import deciding
from treegui.analysis.editing import edits
from treegui.analysis.editing.hand_work import has_hand_work
from treegui.analysis.project import load_project, save_project
from treegui.analysis.steps import Step, carried_out
from treegui.analysis.training import retrained
from treegui.base.progress import Progress
from treegui.cli import main
from treegui.model.deciding.payoffs import TwoClassPayoffs, two_class_payoffs
from treegui.model.stored.json_form import to_json
from treegui.present.decisions import decision_account, expectation_note
from treegui.present.document import document
from treegui.present.policy import alternatives_table, policy_table, recommendation
from treegui.results import validation
from treegui.results.policy import offer_of, order_to_act, policy_rules, ranked_rows
from treegui.results.segments import in_training
from treegui.scoring.ranking import Top

LENDING = {"good": {"good": 1, "bad": -8}}
WITH_A_FEE = {"good": {"good": "0.3 * [amount] - 200", "bad": "-[amount]"}}
ACTIONS = {"good": "Approve", "bad": "Decline"}
METHODS = [
    {},
    {"algorithm": "scorecard"},
    {"algorithm": "boosting", "trees": 100},
    {"algorithm": "forest", "trees": 40},
]


def loans(n_rows, seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(n_rows, 3)).round(2), columns=["debt", "years", "calls"])
    frame["home"], frame["amount"] = random.choice(list("abcd"), n_rows), random.integers(2, 60, n_rows) * 50.0
    odds = np.exp(-1.3 + frame.debt - 0.8 * frame.years + 0.5 * frame.calls + 0.7 * (frame.home == "a"))
    frame.loc[random.random(n_rows) < 0.03, "amount"] = np.nan
    return frame.assign(status=np.where(random.random(n_rows) < odds / (1 + odds), "bad", "good"))


OLD, NEW = loans(1200, 1), loans(3000, 2)


@pytest.fixture(scope="module")
def plain():
    return analyse(OLD, "status")


def after(analysis, edit):
    return carried_out(Step("Edit", lambda own, _: edit(own)), analysis, Progress())[0]


def share_in_training(analysis, label):
    scores = analysis.training_scores[0]
    return scores.share_given(analysis.model.target.class_names.index(label))


@pytest.mark.parametrize("method", METHODS)
def test_every_method_spends_its_budget_on_the_best_rows(method, tmp_path):
    model = treegui.train(OLD, "status", budget=0.15, **method)
    is_chosen = model.predict(NEW) == "bad"
    assert 0.11 < is_chosen.mean() < 0.19 and (NEW.status[is_chosen] == "bad").mean() > 0.55
    model.save(tmp_path / "m.json")
    assert treegui.load(tmp_path / "m.json").predict(NEW).equals(model.predict(NEW))
    assert by_python(model, NEW[:150], tmp_path) == model.predict(NEW[:150]).tolist()


def test_a_division_follows_the_edits_and_goes_with_the_budget(plain):
    budgeted = deciding.with_rule(plain, budget=0.3)
    for leaves in (2, 4, 16):
        pruned = after(budgeted, lambda own, leaves=leaves: edits.with_leaves(own, leaves))
        assert 0.285 <= share_in_training(pruned, "bad") <= 0.3 and not has_hand_work(pruned)
        whole = deciding.with_rule(pruned, budget=None)
        assert to_json(whole.model) == to_json(edits.with_leaves(plain, leaves).model)
        assert to_json(edits.with_leaves(whole, 99).model) == to_json(edits.with_leaves(plain, 99).model)


def test_a_part_that_the_user_named_stays(plain):
    budgeted = deciding.with_rule(edits.with_leaves(plain, 1), budget=0.3)
    named = after(budgeted, lambda own: edits.named(own, 1, "Mine"))
    assert list(deciding.with_rule(named, budget=None).model.tree.names.values()) == ["Mine"]


@pytest.mark.parametrize("method", METHODS[:3])
def test_money_stops_a_budget_and_says_so(method):
    analysis = analyse(OLD, "status", payoffs=LENDING, budget=0.9, **method)
    assert 0.1 < share_in_training(analysis, "good") < 0.6 and "would lose money" in decision_account(analysis.model)


def test_without_rows_a_budget_takes_whole_groups_and_says_so():
    with pytest.warns(TreeguiWarning, match="whole groups"):
        decided = treegui.train(OLD, "status", max_leaves=2).decide(budget=0.1)
    assert decided.n_leaves == 2 and "whole groups" in decided.notes[-1]


@pytest.mark.parametrize("choice", [{"payoffs": LENDING}, {"actions": {"good": "Approve"}}, {"act_on": "good"}])
def test_a_budget_limits_the_action_that_the_user_chose(plain, choice):
    assert 0.18 <= share_in_training(deciding.with_rule(plain, budget=0.2, **choice), "good") <= 0.2


def test_a_stored_budget_that_names_no_class_limits_the_outcome(tmp_path):
    model = treegui.train(OLD, "status", payoffs=LENDING, budget=0.2, act_on="bad", max_depth=3, **FULL)
    model.save(path := tmp_path / "m.json")
    assert "acted_on" not in path.read_text() and treegui.load(path).predict(NEW).equals(model.predict(NEW))


def test_the_tree_for_the_payoffs_is_offered_and_earns_more(plain, tmp_path):
    priced = deciding.with_rule(plain, payoffs=LENDING)
    grown, offer = retrained(priced, priced.options, Progress()), offer_of(priced, Progress())
    assert offer.gain.value == pytest.approx(grown.held_scores[0].payoff.value - priced.held_scores[0].payoff.value)
    before, now = (treegui.Model(one.model).evaluate(NEW).scores["payoff"] for one in (priced, grown))
    assert now > before
    save_project(grown, tmp_path / "p.treegui", Progress())
    assert load_project(tmp_path / "p.treegui", Progress()).fit.is_grown_for_payoffs
    assert not deciding.with_rule(grown, payoffs=WITH_A_FEE).fit.is_grown_for_payoffs


def test_siblings_with_one_action_are_one_rule():
    rates = dict(zip("abcde", (9, 1, 8, 2, 7), strict=True))
    rows = [(name, size, row < rate) for size, (name, rate) in enumerate(rates.items()) for row in range(10)]
    frame = pd.DataFrame(rows, columns=["kind", "size", "buys"])
    by_kind = policy_table(
        grow(frame, "buys", algorithm="id3", columns=["kind"], actions={True: "Mail", False: "Skip"})
    )
    assert by_kind.only("action", "rule", "share").rows == [
        ("Mail", "kind is a, c or e", "60.0%"),
        ("Skip", "kind is b or d", "40.0%"),
    ]
    frame["buys"] = frame["size"].isin([0, 1, 4])
    by_size = grow(frame, "buys", columns=["size"], first_splits=["size=1, 2, 3, 4"], cutoff=0.5)
    assert policy_table(by_size)["rule"].texts == ["size < 2", "size ≥ 4", "size ≥ 2 and < 4"]


def test_the_recommendation_stands_against_the_alternatives(plain):
    analysis = deciding.with_rule(plain, payoffs={"good": {"good": 1, "bad": -4}}, actions=ACTIONS)
    tested, rows = validation.on_held_out(analysis), OLD.iloc[analysis.setup.held_out]
    worth, is_approved = rows.status.map({"good": 1, "bad": -4}), treegui.Model(analysis.model).predict(rows) == "good"
    expected = [worth[is_approved].sum(), worth.sum() * is_approved.mean(), worth.sum(), 0]
    np.testing.assert_allclose(alternatives_table(tested)["payoff"].values, expected)
    assert np.nansum(policy_table(analysis)["test_share"].values) == pytest.approx(1)
    title = f"Approve the top {is_approved.mean():.0%}: that earned {expected[0]} in testing"
    assert recommendation(tested).title == title


def test_another_action_reaches_every_export_and_outlasts_training(plain, tmp_path):
    named = deciding.with_rule(plain, payoffs=LENDING, actions=ACTIONS)
    tree = named.model.tree
    leaf = tree.leaves[tree["rows"][tree.leaves].argmax()]
    referred, choice = deciding.with_other_action(named, "Refer", counts_as=0)
    referred = with_decision(referred, leaf, choice)
    save_project(retrained(referred, referred.options, Progress()), tmp_path / "p.treegui", Progress())
    treegui.load(tmp_path / "p.treegui").save(tmp_path / "m.json")
    model = treegui.load(tmp_path / "m.json")
    scored = model.score(OLD)
    assert ((scored.action == "Refer") == (named.leaves == leaf)).all()
    assert ((scored.action == "Approve") == (scored.prediction == "good")).all()
    assert actions_by_exports(model, OLD[:200], tmp_path) == [scored.action[:200].tolist()] * 2
    assert set(model.decide(actions=ACTIONS).score(OLD).action[named.leaves == leaf]) == {"Decline"}


def test_a_band_of_a_scorecard_can_be_referred(tmp_path):
    actions = {"good": "Approve", "bad": ["Decline", "Refer"]}
    analysis = analyse(OLD, "status", algorithm="scorecard", payoffs=LENDING, actions=actions)
    before = treegui.Model(analysis.model).score(OLD)
    band = int(before.band[before.action == "Approve"].median())
    treegui.Model(deciding.decided(analysis, {}, {band: "Refer"}).model).save(tmp_path / "m.json")
    scored = (model := treegui.load(tmp_path / "m.json")).score(OLD)
    assert scored.action.tolist() == np.where(before.band == band, "Refer", before.action).tolist()
    assert (scored.groupby("band").action.nunique() == 1).all() and set(scored.prediction[before.band == band]) == {
        "bad"
    }
    assert actions_by_exports(model, OLD[:200], tmp_path) == [scored.action[:200].tolist()] * 2


def test_a_range_that_is_set_by_hand_is_paid_for_first():
    analysis = analyse(OLD, "status", algorithm="boosting", trees=40, budget=0.5, action_ranges=["0:0.13=bad"])
    scores = analysis.training_scores[0]
    assert (scores.expected < 0.13).any() and set(scores.predicted[scores.expected < 0.13]) == {0}
    # Boosting's cut is placed for new rows, so the training rows may take a little more.
    assert scores.share_given(0) == pytest.approx(0.5, abs=0.02)


def actions_by_exports(model, frame, folder):
    model.export(folder / "model.py")
    with sqlite3.connect(":memory:") as connection:
        frame.to_sql("data", connection, index=False)
        by_sql = pd.read_sql(sql_of(model, folder), connection)["action"].tolist()
    connection.close()
    return [list(map(runpy.run_path(str(folder / "model.py"))["action"], records(frame))), by_sql]


@pytest.mark.parametrize("method", METHODS[:3])
def test_each_row_is_valued_by_its_own_amounts(method, tmp_path):
    treegui.train(OLD, "status", payoffs=WITH_A_FEE, actions=ACTIONS, **method).save(tmp_path / "m.json")
    model, new = treegui.load(tmp_path / "m.json"), NEW.dropna()
    is_approved = model.predict(new) == "good"
    worth = np.where(new.status == "good", 0.3 * new.amount - 200, -new.amount)
    assert model.evaluate(new).scores["payoff"] == pytest.approx(worth[is_approved].sum())
    assert is_approved[new.amount < 600].mean() < 0.1 and is_approved[new.amount > 2000].mean() > 0.2
    assert by_python(model, NEW[:200], tmp_path) == model.predict(NEW[:200]).tolist()
    if "trees" not in method:
        assert by_sqlite(model, NEW[:200], tmp_path) == model.predict(NEW[:200]).tolist()
        assert actions_by_exports(model, NEW[:200], tmp_path) == [model.score(NEW[:200]).action.tolist()] * 2


def test_an_amount_that_is_no_input_does_not_give_the_outcome_away():
    frame = OLD.assign(repaid=OLD.amount.fillna(900) * (OLD.status == "good"))
    payoffs = {"good": {"good": "0.2 * [repaid]", "bad": -1000}}
    model = treegui.train(frame, "status", payoffs=payoffs, ignore=["repaid"], algorithm="boosting", trees=20)
    assert model.predict(frame.drop(columns="repaid")).equals(model.predict(frame))
    assert 0.2 < (model.predict(frame) == "good").mean() < 0.7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"payoffs": {"good": {"good": "0.1 * [amont]"}}}, "'amount'"),
        ({"payoffs": {"good": {"good": "[home]"}}}, "The payoff"),
        ({"payoffs": {"good": {"good": "lots"}}}, "must be an amount"),
        ({"actions": {"god": "Approve"}}, "'good'"),
        ({"actions": {"good": ["Approve", "bad"]}}, "already"),
        ({"actions": "Approve"}, "must be like"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(TreeguiError, match=message):
        treegui.train(OLD, "status", **options)


@pytest.mark.parametrize("lost", ["[a]", "[a] + 5", "([a] + 1) * ([b] + 2)", 5.0])
def test_a_loss_comes_back_as_it_was_typed(lost):
    terms = TwoClassPayoffs(label=1, earned="0.1 * [a]", lost=lost)
    assert two_class_payoffs(terms.cells, 1) == terms


def test_the_list_is_ranked_and_cut_alike_everywhere(plain, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    analysis = deciding.with_rule(plain, payoffs=LENDING, actions=ACTIONS)
    (model := treegui.Model(analysis.model)).save("m.json")
    OLD.assign(row=OLD.index).to_csv("rows.csv", index=False)
    assert main(["predict", "m.json", "rows.csv", "--top", "77", "-o", "list.csv"]) == 0
    listed, best = pd.read_csv("list.csv"), model.predict_proba(OLD)["good"].sort_values(ascending=False, kind="stable")
    assert listed["rank"].tolist() == list(range(1, 78)) and listed.row.tolist() == best.index[:77].tolist()
    assert "ranks alike" in capsys.readouterr().out and set(listed.action) == {"Approve"}
    assert model.score(OLD, top="10%").index.tolist() == best.index[:120].tolist()
    assert ranked_rows(analysis, Top(rows=77))[0].debt.tolist() == listed.debt.tolist()
    assert len(ranked_rows(analysis, Top())[0]) == (model.predict(OLD) == "good").sum()
    assert main(["predict", "m.json", "rows.csv", "--top", "0"]) != 0


def test_tiny_groups_come_after_those_that_can_be_relied_on():
    analysis = grow(OLD, "status", max_leaves=40)
    segments = in_training(analysis)
    order = order_to_act(analysis, segments)
    rows = segments.gains.rows[order][segments.rates[order] > 0.5]
    assert segments.gains.rows[0] < 20 and (np.diff((rows < 20) * 1) >= 0).all() and rows[0] >= 20


def test_a_toss_up_is_predicted_as_its_rows_show():
    frame = pd.DataFrame({"late": np.arange(500) < 100, "left": "no"})
    frame.loc[[*range(53), *range(100, 220)], "left"] = "yes"
    model = treegui.train(frame, "left", holdout=0)
    assert model.predict(frame)[0] == "yes" and model.predict_proba(frame)["yes"][0] == pytest.approx(0.51)


def test_a_decision_against_its_own_rows_is_explained(plain):
    tree = plain.model.tree
    leaf = tree.leaves[np.abs(tree.mean - tree.value)[tree.leaves, 0].argmax()]
    between = deciding.with_rule(plain, cutoff=(tree.mean[leaf, 0] + tree.value[leaf, 0]) / 2)
    assert str(tree.leaf_number[leaf]) in expectation_note(between.model)
    assert not expectation_note(grow(OLD, "status", max_leaves=9).model)


def test_only_a_decision_that_can_move_the_score_makes_it_optimistic():
    actions = {"good": "Approve", "bad": ["Decline", "Refer"]}
    analysis = analyse(OLD, "status", algorithm="cart", max_depth=2, payoffs=LENDING, actions=actions, holdout=0.25)
    model, names = analysis.model, analysis.model.target.action_names
    leaf = next(leaf for leaf in model.tree.leaves.tolist() if model.node_actions[leaf] == "Decline")
    assert not with_decision(analysis, leaf, names.index("Refer")).optimistic
    assert with_decision(analysis, leaf, names.index("Approve")).optimistic


def test_the_document_says_once_what_every_rule_of_the_policy_requires():
    frame = pd.DataFrame(list(product((0, 1), repeat=4)) * 20, columns=list("abcd"))
    frame["status"] = np.where(frame.a & (frame.b + frame.c + frame.d >= 2), "good", "bad")
    analysis = analyse(frame, "status", algorithm="cart", prune="none", act_on="good", actions=ACTIONS, holdout=0)
    (section,) = (part for part in document(analysis, Progress()).sections if part.key == "policy")
    assert section.blocks[0].text == "Each rule requires that a is 1. Otherwise, the decision is “Decline”."
    assert [f"a is 1 and {text}" for text in section.blocks[1]["rule"].texts] == policy_table(analysis)["rule"].texts[
        :3
    ]


def test_thresholds_have_thousands_marks_for_people_and_none_for_programs(tmp_path):
    frame = pd.DataFrame({"pay": [20_000, 40_000] * 40, "status": ["bad", "good"] * 40})
    model = treegui.train(frame, "status", algorithm="cart", holdout=0)
    model.export(tmp_path / "rules.txt")
    rules = [*model.score(frame)["rule"], *model.evaluate(frame).segments["rule"]]
    assert set(rules) == {"pay < 30000", "pay ≥ 30000"}
    for text in (model.to_text(), (tmp_path / "rules.txt").read_text(encoding="utf-8")):
        assert "pay < 30000" in text and "30,000" not in text
    assert "pay < 30,000" in policy_table(analyse(frame, "status", algorithm="cart", holdout=0))["rule"].texts


def test_rules_that_differ_in_one_column_are_joined_across_branches():
    # Spend is asked first, but the cut-off falls between few and many visits on both of its sides.
    buyers = {(0, 1): 0, (0, 3): 4, (2, 1): 3, (2, 3): 10}  # Of ten rows.
    rows = [(*cell, "yes" if row < n else "no") for cell, n in buyers.items() for row in range(10)]
    rows += [(0, 3, "yes" if row < 40 else "no") for row in range(100)]
    frame = pd.DataFrame(rows + [(2, 3, "yes")] * 100, columns=["spend", "visits", "y"])
    analysis = analyse(frame, "y", cutoff=0.35, outcome="yes", **FULL)
    assert analysis.model.n_leaves == 4 and analysis.model.tree.split(0).feature == 0
    assert list(policy_table(analysis)["rule"].texts) == ["visits ≥ 2", "visits < 2"]


@pytest.mark.parametrize("method", [{"algorithm": "cart", "prune": "none", "max_leaves": 80}, {"algorithm": "chaid"}])
def test_each_row_meets_only_the_rule_of_its_group(method):
    frame = NEW.assign(debt=NEW.debt.round(), years=NEW.years.round().mask(NEW.calls > 1), calls=NEW.calls.round())
    analysis = analyse(frame, "status", actions=ACTIONS, **method)
    groups = analysis.model.tree.leaf_number[analysis.leaves]
    for rule in policy_rules(analysis):
        meets = np.ones(len(frame), bool)
        for at, test in rule.conditions.items():
            values = analysis.model.features[at].encode(frame)
            inside = (test.low <= values) & (values < test.high)
            inside = inside if test.levels is None else np.isin(values, list(test.levels))
            meets &= np.where(np.isnan(values), test.blank, inside)
        assert np.array_equal(meets, np.isin(groups, rule.groups))


def test_the_policy_page_lists_the_categories_that_its_rules_only_count():
    grades = [first + second for first in "ABCDEF" for second in "abcde"]
    frame = pd.DataFrame({"grade": [grade for at, grade in enumerate(grades) for _ in range(20 + at)]})
    frame["status"] = np.where(frame.grade < "D", "good", "bad")
    analysis = analyse(frame, "status", actions=ACTIONS, columns=["grade"], **FULL)
    page = next(section for section in document(analysis, Progress()).sections if section.key == "policy")
    assert f"In full: grade is {', '.join(grades[:14])} or Ce." in repr(page)


def test_an_amount_is_never_said_to_be_decided_by_an_expected_rate(customers):
    model = analyse(customers, "value").model
    assert (model.tree.value != model.tree.mean).any() and not expectation_note(model)
