"""Keeping trees, going back to them, and comparing them, against sums done in pandas."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import treegui
from tests.support import analyse, conditions, with_decision
from treegui.analysis import deciding, kept_models
from treegui.analysis.analysis import Optimism
from treegui.analysis.binding import judged_on, refitted
from treegui.analysis.columns.changes import with_merge
from treegui.analysis.editing import edits
from treegui.analysis.project import load_project, save_project
from treegui.analysis.steps import Step, carried_out
from treegui.analysis.training import adopted, retargeted, started_over, trained
from treegui.api import Model
from treegui.base.progress import Progress
from treegui.cli import main
from treegui.present.quality import caveat_sentences
from treegui.results import comparison
from treegui.results.comparison import Caveat
from treegui.table.read import Table

GOING = Progress()
MAILING = {"yes": {"yes": 90, "no": -30}}


@pytest.fixture
def first(customers):
    """An edited tree, kept."""
    analysis = analyse(customers.drop(columns="value"), "churn", algorithm="cart")
    return kept_models.kept_as(edits.toggled(edits.named(analysis, 1, "Mine"), 1), "First")


def retrained(analysis, **changes):
    return trained(analysis, analysis.targets, analysis.options.changed(**changes), GOING)


def lines(analysis):
    entries = comparison.with_kept(analysis, GOING)
    return [comparison.line_of(entry, entries[0], analysis.model.target) for entry in entries]


def test_going_back_through_a_saved_project(first, tmp_path):
    other = retargeted(retrained(first, seed=3, algorithm="forest", trees=3), ["spend"], first.options, GOING)
    assert [kept.name for kept in other.kept] == ["First"]
    assert lines(other)[1].entry.caveat is Caveat.OTHER_TARGET
    save_project(other, tmp_path / "work.treegui", GOING)
    back = kept_models.gone_back(load_project(tmp_path / "work.treegui", GOING), "First", GOING)
    assert (conditions(back), back.options, back.optimistic) == (conditions(first), first.options, Optimism.WATCHED)
    assert (
        back.model.tree.names == {1: "Mine"}
        and back.required_setup.held_out.tolist() == first.required_setup.held_out.tolist()
    )
    assert back.held_scores[0].accuracy == first.held_scores[0].accuracy
    assert kept_models.is_in_use(back.kept[0], back) and conditions(edits.toggled(back, 1)) != conditions(back)


def stepped(analysis, work, picks_rows=False):
    return carried_out(Step("Change", work, rebuilds=True, picks_rows=picks_rows), analysis, GOING)


def test_edits_are_kept_when_a_step_would_lose_them(first):
    edited = edits.named(first, 2, "Yours")
    for work in (
        lambda own, _: retrained(own, algorithm="forest", trees=3),
        lambda own, going: adopted(own, "c45", going),
        lambda own, going: kept_models.gone_back(own, "First", going),
        started_over,
    ):
        after, _ = stepped(edited, work)
        assert kept_models.gone_back(after, "Edited tree", GOING).model.tree.names == {1: "Mine", 2: "Yours"}
    assert len(stepped(edited, lambda own, _: retrained(own, max_depth=3))[0].kept) == 1


def test_a_merge_across_a_split_says_how_many_rows_it_moved(customers):
    grown = analyse(customers, "churn", algorithm="cart", first_splits=["plan=basic; family, max, plus"], max_depth=1)
    before = with_decision(grown, 1, 1)
    after, said = stepped(before, lambda own, going: with_merge(own, "plan", {"Low": ["basic", "plus"]}, going))
    was, now = (own.model.tree["rows"][1] for own in (before, after))
    assert was != now and f"moved {abs(now - was)} training rows" in said and f"{now} rows, in place of {was}" in said
    assert kept_models.is_in_use(after.kept[0], before)


def test_payoffs_that_a_step_drops_are_kept_with_their_model(first):
    paying = deciding.with_rule(replace(first, kept=()), payoffs={"yes": {"yes": 90}})
    paying = started_over(paying, GOING)
    after, _ = stepped(paying, lambda own, going: with_merge(own, "churn", {"all": ["yes", "no"]}, going))
    assert kept_models.gone_back(after, "Earlier model", GOING).options.payoffs == paying.options.payoffs


def test_a_name_that_is_taken_gets_a_number(first):
    assert [kept.name for kept in kept_models.kept_as(first, " First ").kept] == ["First", "First (2)"]


def test_the_difference_in_money_is_taken_row_by_row(first):
    now = deciding.with_rule(adopted(first, "c45", GOING), payoffs=MAILING)
    held = now.frame.take(now.required_setup.held_out)
    worth = held.churn.map(MAILING["yes"])
    old, new = (worth * (Model(own.model).predict(held) == "yes") for own in (first, now))
    own, kept = lines(now)
    assert (own.scores[0], kept.scores[0]) == pytest.approx((new.sum(), old.sum()))
    interval = np.multiply(stats.ttest_rel(old, new).confidence_interval(), len(held))
    assert (kept.differences[0].low, kept.differences[0].high) == pytest.approx(interval)
    assert kept.scores[1] == pytest.approx(first.held_scores[0].skill) and kept.entry.caveat is Caveat.OTHER_RULE


def test_a_kept_tree_is_tested_only_on_rows_that_did_not_train_it(first):
    now = retrained(started_over(first, GOING), seed=1)
    unseen = now.frame.take(np.intersect1d(now.setup.held_out, first.setup.held_out))
    old, new = ((Model(own.model).predict(unseen) == unseen.churn).mean() for own in (first, now))
    kept = lines(now)[1]
    assert (kept.scores[0], kept.differences[0].value) == pytest.approx((old, old - new))
    assert f"the {len(unseen)} rows that did not train “First”" in caveat_sentences([kept.entry])[0]

    on_all_rows = lines(kept_models.gone_back(kept_models.kept_as(refitted(first), "All"), "First", GOING))[-1]
    assert on_all_rows.entry.caveat is Caveat.SEEN_ALL and np.isnan(on_all_rows.scores[0])


def test_kept_trees_follow_to_next_months_table(first):
    later = judged_on(adopted(first, "c45", GOING), Table(first.frame[:200]), GOING)
    unseen = later.frame.drop(index=first.problem.rows, errors="ignore")
    expected = (Model(first.model).predict(unseen) == unseen.churn).mean()
    assert lines(later)[1].scores[0] == pytest.approx(expected) and not lines(later)[1].entry.caveat
    back = kept_models.gone_back(later, "First", GOING)
    assert back.rows.are_other and back.held_scores[0].accuracy.value == pytest.approx(expected)


def test_a_small_table_is_compared_in_the_same_folds(customers):
    kept = kept_models.kept_as(analyse(customers[:120], "churn", algorithm="cart", prune="none", max_depth=2), "Small")
    assert lines(retrained(kept, seed=5))[1].differences[0].high == 0


def test_an_adopted_method_scores_as_its_line_did(first):
    for entry in comparison.method_entries(first):
        tested = comparison.tested_method(first, entry.method, GOING).tested
        assert tested.scores[0].skill == adopted(first, entry.method.algorithm, GOING).held_scores[0].skill, entry.name


def test_an_adopted_method_keeps_to_the_directions(first):
    directed = retrained(first, monotonic={"calls": 1}, max_depth=2)
    options = adopted(directed, "boosting", GOING).options
    assert (options.monotonic, options.max_depth) == ({"calls": 1}, None)


def test_python_and_the_command_compare_models(customers, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    large, small = (treegui.train(customers[:400], "value", algorithm="cart", max_depth=depth) for depth in (4, 1))
    later = customers[400:]
    found = large.evaluate(later, against={"small": small}).comparison.set_index("model")
    errors = pd.DataFrame({"large": large.predict(later), "small": small.predict(later)}).sub(later.value, axis=0)
    assert found.mae.tolist() == pytest.approx(errors.abs().mean().tolist())
    assert found.r2.tolist() == pytest.approx((1 - (errors**2).mean() / later.value.var(ddof=0)).tolist())
    assert found.mae_difference_low["small"] > 0
    large.save("large.json")
    small.save("small.json")
    later.to_csv("later.csv", index=False)
    assert main(["evaluate", "large.json", "later.csv", "--against", "small.json"]) == 0
    assert f"{found.r2_difference['small']:.3f} (" in capsys.readouterr().out
