"""Payoffs, budgets and decisions set by hand, against sums done in pandas."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.support import FULL, analyse, by_python, grow, with_decision
from treegui import TreeguiError
from treegui.analysis import deciding
from treegui.analysis.editing import edits
from treegui.analysis.editing.hand_work import hand_work_lost
from treegui.analysis.project import load_project, save_project
from treegui.analysis.training import retargeted, started_over, trained
from treegui.base.progress import Progress
from treegui.cli import main
from treegui.model.stored.json_form import to_json
from treegui.present.decisions import decision_account
from treegui.present.headline import answer
from treegui.results import validation

MAILING = {"yes": {"yes": 38, "no": -2}}
LENDING = {"no": {"no": 1000, "yes": -5000}}
# Each group's rows, and how many of them buy.
GROUPS = {"a": (10, 8), "b": (20, 10), "c": (40, 8), "d": (5, 0), "e": (25, 1)}


@pytest.fixture
def buyers():
    rows = [(group, "yes" if row < buy else "no") for group, (size, buy) in GROUPS.items() for row in range(size)]
    return pd.DataFrame(rows, columns=["group", "buys"])


def chosen(model, frame):
    return "".join(sorted(set(frame.group[model.predict(frame) == "yes"])))


def leaf_of(model, frame, group):
    segments = model.evaluate(frame[frame.group == group]).segments
    return segments.leaf[segments.rows > 0].item()


def paid(payoffs, predicted, actual):
    return pd.Series([payoffs.get(said, {}).get(was, 0) for said, was in zip(predicted, actual, strict=True)])


@pytest.mark.parametrize(
    ("options", "groups"),
    [
        ({}, "a"),
        ({"payoffs": MAILING}, "abc"),
        ({"payoffs": MAILING, "cutoff": 0.7}, "abc"),
        ({"budget": 0}, ""),
        ({"budget": 0.09}, ""),
        ({"budget": 0.3}, "ab"),
        ({"budget": 0.69}, "ab"),
        ({"budget": 0.95}, "abce"),
        ({"budget": 1, "payoffs": MAILING}, "abc"),
        ({"budget": 1, "cutoff": 0.5}, "ab"),
        ({"budget": 0.1, "payoffs": MAILING, "balance": True}, "a"),
    ],
)
def test_who_is_chosen(buyers, options, groups):
    assert chosen(treegui.train(buyers, "buys", **FULL, **options), buyers) == groups


def test_a_budget_is_a_share_of_the_weight(buyers):
    frame = buyers.assign(w=np.where(buyers.group == "e", 8.5, 0.5))
    assert chosen(treegui.train(frame, "buys", weights="w", budget=0.14, **FULL), frame) == "abc"


def test_the_last_word_outranks_the_budget_and_is_paid_from_it(buyers):
    model = treegui.train(buyers, "buys", budget=0.3, payoffs=MAILING, **FULL)
    first, small = (leaf_of(model, buyers, group) for group in "ad")
    assert chosen(model.decide(leaves={small: "yes"}), buyers) == "ad"
    assert chosen(model.decide(leaves={first: "no"}), buyers) == "b"
    assert chosen(model.decide(leaves={first: "no"}).decide(leaves={first: None}, budget=None), buyers) == "abc"


def test_the_budget_tells_what_the_next_leaf_would_add(buyers):
    analysis = grow(buyers, "buys", budget=0.5, payoffs=MAILING)
    leaf = leaf_of(treegui.Model(analysis.model), buyers, "c")
    assert decision_account(analysis.model) == (
        "Predicting “yes” pays where the chance of yes is above 5.0%. "
        "The budget of 50% takes 2 groups: 30.0% of training rows, with 67% of yes. "
        f"The next, group {leaf}, would add 40.0% of rows and 30% of yes. That is worth 240."
    )


def test_a_budget_holds_at_every_size(customers):
    analysis = grow(customers, "churn", budget=0.25, max_leaves=20)
    for level in analysis.sizes[0]:  # As the edit itself leaves it, before the budget divides a leaf again.
        model = treegui.Model(edits.at_level(analysis, level).model)
        chance, is_chosen = model.predict_proba(customers)["yes"], model.predict(customers) == "yes"
        assert is_chosen.mean() <= 0.25 < (is_chosen | (chance == chance[~is_chosen].max())).mean()
        assert not chance[is_chosen].min() < chance[~is_chosen].max()


@pytest.mark.parametrize("algorithm", ["cart", "forest", "boosting"])
def test_each_row_gets_the_class_that_pays_best(customers, tmp_path, algorithm):
    payoffs = {"max": {"max": 90, "basic": -20, "plus": -7}, "plus": {"plus": 33, "family": -4}, "basic": {"max": 11}}
    size = {"prune": "none", "max_depth": 4} if algorithm == "cart" else {"trees": 5}
    model = treegui.train(customers, "plan", algorithm=algorithm, payoffs=payoffs, **size)
    chances, predicted = model.predict_proba(customers), model.predict(customers)
    matrix = pd.DataFrame(payoffs).reindex(index=chances.columns, columns=chances.columns).fillna(0)
    expected = chances @ matrix
    np.testing.assert_allclose([expected.at[row, name] for row, name in predicted.items()], expected.max(axis=1))
    assert by_python(model, customers, tmp_path) == predicted.tolist()


@pytest.mark.parametrize(("weights_as", "unit"), [("survey", 0.37), ("counts", 1), ("counts", 1000)])
def test_payoffs_add_up_with_weights_and_after_loading(customers, tmp_path, weights_as, unit):
    frame = customers.assign(w=(1 + customers.calls) * unit)
    options = FULL | {"payoffs": LENDING, "max_leaves": 6, "weights": "w", "weights_as": weights_as}
    treegui.train(frame, "churn", **options).save(tmp_path / "m.json")
    model = treegui.load(tmp_path / "m.json")
    sizes = frame.w if weights_as == "counts" else frame.w / frame.w.mean()
    earned, result = sizes * paid(LENDING, model.predict(frame), frame.churn), model.evaluate(frame)
    np.testing.assert_allclose(result.segments.payoff, earned.groupby(-model.predict_proba(frame)["yes"]).sum())
    assert result.scores["payoff"] == pytest.approx(earned.sum())
    to_all = (sizes * paid(LENDING, ["no"] * len(frame), frame.churn)).sum()
    assert result.scores["baseline_payoff"] == pytest.approx(max(to_all, 0))


def test_an_edit_python_and_the_commands_give_the_same_model(customers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    customers.to_parquet("rows.parquet")
    frame, options = treegui.read_table("rows.parquet"), {"payoffs": MAILING, "budget": 0.3}
    expected = to_json(analyse(frame, "churn", algorithm="cart", **options).model)
    assert to_json(deciding.with_rule(analyse(frame, "churn", algorithm="cart"), **options).model) == expected
    treegui.train(frame, "churn", algorithm="cart", **options).save("python.json")
    flags = ["--payoff", "yes:yes=38", "--payoff", "YES:no=-2", "--budget", "0.3"]
    train = "train rows.parquet --algorithm cart --target"
    assert main([*train.split(), "churn", *flags, "-o", "trained.json"]) == 0
    assert main([*train.split(), "churn", "--cutoff", "0.1", "-o", "plain.treegui"]) == 0
    assert main(["decide", "plain.treegui", *flags, "--without", "cutoff", "-o", "decided.json"]) == 0
    for name in ("python", "trained", "decided"):
        assert (tmp_path / f"{name}.json").read_text(encoding="utf-8") == expected
    assert main(["decide", "decided.json", "--leaf", "1=yes", "2=no", "-o", "decided.json"]) == 0
    assert main(["predict", "decided.json", "rows.parquet", "-o", "scored.csv"]) == 0
    scored = pd.read_csv("scored.csv")
    assert set(scored.prediction[scored.leaf == 1]) == {"yes"} and set(scored.prediction[scored.leaf == 2]) == {"no"}


def test_classes_of_any_type_and_spelling_take_payoffs(buyers, tmp_path):
    for yes, no in [(True, False), (1, 0), ("1:1", "a=b:c")]:
        frame = buyers.assign(buys=buyers.buys.map({"yes": yes, "no": no}))
        model = treegui.train(frame, "buys", payoffs={yes: {yes: 38, no: -2}}, **FULL)
        assert (model.predict(frame) == yes).sum() == 70
        model.decide(payoffs=None).save(path := tmp_path / "m.json")
        assert main(["decide", str(path), "--payoff", f"{yes}:{yes}=38", f"{yes}:{no}=-2", "-o", str(path)]) == 0
        assert treegui.load(path).predict(frame).equals(model.predict(frame))


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("churn", {"payoffs": {"yess": {"no": 1}}}, "'yess'"),
        ("churn", {"payoffs": {"yes": 1}}, "must be like"),
        ("churn", {"payoffs": {"yes": {"no": float("nan")}}}, "must be an amount"),
        ("churn", {"budget": 20}, "from 0 to 1"),
        ("value", {"budget": 0.2}, "is a number"),
    ],
)
def test_mistakes_are_named(customers, target, options, message):
    with pytest.raises(TreeguiError, match=message):
        treegui.train(customers, target, **options)


def test_mistakes_in_decisions_are_named(buyers, tmp_path):
    model = treegui.train(buyers, "buys", **FULL)
    for changes, message in [
        ({"leaves": {9: "yes"}}, "from 1 to 5"),
        ({"leaves": {1: "si"}}, "'si'"),
        ({"seed": 1}, "seed"),
    ]:
        with pytest.raises(TreeguiError, match=message):
            model.decide(**changes)
    model.save(path := tmp_path / "m.json")
    document = json.loads(path.read_text())
    document["trees"][0][1]["decision"] = 2
    path.write_text(json.dumps(document))
    with pytest.raises(TreeguiError, match="damaged"):
        treegui.load(path)


def test_a_set_decision_holds_for_its_rows_whatever_is_done_next(customers, tmp_path):
    analysis = edits.with_leaves(grow(customers, "churn", max_leaves=30), 5)
    tree = analysis.model.tree
    leaf = int(next(leaf for leaf in tree.leaves if 0 < tree.mean[leaf, 1] < 0.5))
    rows, decided = analysis.leaves == leaf, with_decision(analysis, leaf, 1)
    save_project(decided, tmp_path / "p.treegui", Progress())
    later = [
        edits.with_leaves(decided, 1),
        edits.with_leaves(decided, 30),
        edits.regrown(decided, 0, Progress()),
        edits.regrown(decided, leaf, Progress()),
        trained(decided, ["churn"], replace(decided.options, max_leaves=12, criterion="entropy"), Progress()),
        trained(decided, ["churn"], decided.options.changed(algorithm="guided", prune=None), Progress()),
        load_project(tmp_path / "p.treegui", Progress()),
    ]
    for place, after in enumerate(later):
        assert set(treegui.Model(after.model).predict(customers)[rows]) == {"yes"}, place
        assert not hand_work_lost(decided, after)
    assert "no" in set(treegui.Model(started_over(decided, Progress()).model).predict(customers)[rows])

    opened = later[1]
    below = [node for node in opened.model.tree.leaves if rows[opened.leaves == node].all()]
    freed = min(below, key=lambda node: opened.model.tree.mean[node, 1])
    decisions = with_decision(opened, freed, None).model.node_decisions[0]
    assert len(below) > 1 and [decisions[node] for node in below] == [int(node != freed) for node in below]


def test_payoffs_and_budgets_stay_in_a_project_and_go_with_their_target(customers, tmp_path):
    analysis = deciding.with_rule(analyse(customers, "churn"), payoffs=MAILING, budget=0.2)
    save_project(analysis, tmp_path / "p.treegui", Progress())
    opened = load_project(tmp_path / "p.treegui", Progress())
    assert (to_json(opened.model), opened.options) == (to_json(analysis.model), analysis.options)
    assert retargeted(opened, ["plan"], opened.options, Progress()).model.target.decision.takes_likeliest


def test_validation_and_rivals_keep_to_the_budget(customers):
    analysis = analyse(customers, "churn", algorithm="cart", max_leaves=12, payoffs=MAILING, budget=0.15)
    found = [validation.trained_and_held_out(analysis, Progress(), own) for own in validation.rival_options(analysis)]
    found.append(validation.cross_validated(analysis, Progress()))
    assert all(tested.scores[0].share_chosen < 0.22 for tested in found)


def test_the_headline_speaks_of_what_the_tree_is_for(buyers):
    money = answer(grow(buyers, "buys", payoffs=MAILING), Progress())
    assert money.title.endswith("most about buys") and "earns" in money.line and "cross-validated" in money.line
    assert "that it chooses hold" in answer(grow(buyers, "buys", budget=0.5), Progress()).line
    rare = pd.DataFrame({"x": np.arange(1000) // 200, "y": "no"})
    rare.loc[[*range(29), *range(200, 975, 25)], "y"] = "yes"
    assert "the 10% that it ranks highest hold 24% of all “yes”" in answer(grow(rare, "y"), Progress()).line


def applicants(seed, labels):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(3000, 3)), columns=["a", "b", "c"])
    merit = frame.a + frame.b * frame.c + random.logistic(size=len(frame))
    return frame.assign(y=pd.qcut(merit, len(labels), labels))


@pytest.mark.parametrize("algorithm", ["forest", "boosting"])
@pytest.mark.parametrize("labels", [["no", "yes"], ["no", "maybe", "yes"]])
def test_a_saved_ensemble_takes_a_new_budget(algorithm, labels, tmp_path):
    treegui.train(applicants(0, labels), "y", algorithm=algorithm, trees=40, outcome="yes").save(tmp_path / "m.json")
    new = applicants(1, labels)
    for label, budget in [("yes", 0.05), ("yes", 0.3), ("no", 0.2)]:
        treegui.load(tmp_path / "m.json").decide(budget=budget, act_on=label).save(tmp_path / "decided.json")
        share = (treegui.load(tmp_path / "decided.json").predict(new) == label).mean()
        assert share == pytest.approx(budget, abs=0.04)


def test_an_ensemble_whose_budget_rests_on_each_row_s_amounts_says_that_it_needs_rows():
    payoffs = {"yes": {"yes": "10 + [a]", "no": -3}}
    model = treegui.train(applicants(0, ["no", "yes"]), "y", algorithm="forest", trees=3, payoffs=payoffs)
    with pytest.raises(TreeguiError, match="needs its training rows"):
        model.decide(budget=0.1)
