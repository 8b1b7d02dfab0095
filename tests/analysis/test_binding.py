"""A model and the rows of another table, or of its own read anew."""

from dataclasses import replace

import pandas as pd
import pytest

import treegui
from tests.support import analyse, with_a_name
from treegui.analysis.binding import judged_on, refitted, reloaded
from treegui.analysis.editing import edits
from treegui.analysis.project import load_project, open_any, save_project
from treegui.analysis.rereading import UnknownClasses, read_again, read_like
from treegui.analysis.steps import Step, carried_out
from treegui.analysis.training import reimported, started_over, trained
from treegui.base.progress import Progress
from treegui.learn.options import Options, at_defaults
from treegui.model.stored.json_form import to_json
from treegui.present.summaries import refit_account, rows_account
from treegui.table.choices import ReadChoices
from treegui.table.read import Table

GOING = Progress()


@pytest.fixture
def source(customers, tmp_path):
    customers.to_csv(tmp_path / "rows.csv", index=False)
    return tmp_path / "rows.csv"


@pytest.fixture
def analysis(source):
    opened = open_any(source, ReadChoices(kinds={"value": "number"}), GOING)
    return trained(opened, ["churn"], Options("cart", ignore=["value"], where="plan != family"), GOING)


def taken(bind, analysis, frame, source, **choices):
    frame.to_csv(source, index=False)
    return bind(analysis, read_like(analysis, source, replace(analysis.table.choices, **choices), GOING), GOING)


def test_another_table_tests_the_model_as_it_is_until_it_is_refitted(analysis, customers, source, tmp_path):
    later = customers[:300].assign(churn=customers.churn.mask(customers.age < 28, "no"))
    judged = taken(judged_on, analysis, later, source)
    kept = later[later.plan != "family"]
    before, is_unseen = treegui.Model(analysis.model).predict(kept), ~kept.index.isin(analysis.problem.rows)
    assert to_json(judged.model) == to_json(analysis.model)
    assert judged.held_scores[0].accuracy.value == pytest.approx((before == kept.churn)[is_unseen].mean())
    save_project(judged, tmp_path / "work.treegui", GOING)
    assert load_project(tmp_path / "work.treegui", GOING).rows.are_other
    with pytest.raises(treegui.TreeguiError, match="refit"):
        edits.regrown(judged, 0, GOING)

    refit = refitted(judged)
    changed = (treegui.Model(refit.model).predict(kept) != before).sum()
    assert changed and refit_account(judged, refit) == f"The decision changed for {changed} of {len(kept)} rows."


@pytest.mark.parametrize("spelling", [{"yes": "Y", "no": "N"}, {"yes": 1, "no": 0}, {"yes": True, "no": False}])
def test_classes_in_another_spelling_are_matched(analysis, customers, source, spelling):
    again = taken(reloaded, analysis, customers.assign(churn=customers.churn.map(spelling)), source)
    assert again.model.target.classes == ("no", "yes")
    assert again.model.tree.value == pytest.approx(analysis.model.tree.value)


def test_classes_in_other_words_are_asked_about(analysis, customers, source):
    later = customers.assign(churn=customers.churn.map({"yes": "left", "no": "stayed"}))
    with pytest.raises(UnknownClasses):
        taken(reloaded, analysis, later, source)
    again = taken(reloaded, analysis, later, source, meanings={"churn": {"left": "yes", "stayed": "no"}})
    assert again.model.tree.value == pytest.approx(analysis.model.tree.value)


def test_a_comparison_asks_about_classes_in_other_words_too(customers, source):
    offered = customers.assign(offer=["control", "treated"] * 300)
    later = offered.assign(churn=customers.churn.map({"yes": "left", "no": "stayed"}))
    analysis = analyse(offered, "churn", compare="offer")
    with pytest.raises(UnknownClasses):
        taken(judged_on, analysis, later, source)
    again = taken(judged_on, analysis, later, source, meanings={"churn": {"left": "yes", "stayed": "no"}})
    assert again.problem.truth[0][:, 0].tolist() == (customers.churn == "yes").tolist()


def test_a_formula_s_column_can_be_totalled_on_other_rows(customers):
    model = treegui.train(customers, "churn", algorithm="cart", derive={"double": "2 * [calls]"}, columns=["double"])
    assert model.evaluate(customers, totals="double").segments["total double"].sum() == 2 * customers.calls.sum()


def test_unused_columns_may_go_and_an_unticked_one_stays_unticked(analysis, customers, source):
    without = taken(reloaded, analysis, customers.drop(columns=["value", "joined"]), source)
    without = trained(without, without.targets, without.options, GOING)
    back = taken(reloaded, without, customers, source)
    assert "value" in trained(back, back.targets, back.options, GOING).setup.left_out


def test_a_saved_filter_that_matches_nothing_later_is_only_mentioned(analysis, customers, source):
    judged = taken(judged_on, analysis, customers[customers.plan != "family"], source)
    assert "names 'family', which no row has" in rows_account(judged.setup)


@pytest.mark.parametrize("is_gone", [True, False])
def test_a_project_is_read_anew_from_its_own_rows(analysis, customers, source, tmp_path, is_gone):
    save_project(analysis, tmp_path / "work.treegui", GOING)
    customers[:50].to_csv(source, index=False)
    if is_gone:
        source.unlink()
    table = load_project(tmp_path / "work.treegui", GOING).table
    retyped = read_again(table, replace(table.choices, kinds={**table.choices.kinds, "calls": "category"}), GOING)
    assert retyped.frame.calls.astype(str).tolist() == customers.calls.astype(str).tolist()
    pd.testing.assert_frame_equal(retyped.frame.drop(columns="calls"), table.frame.drop(columns="calls"))
    assert retyped.source.paths == (source,)


def test_another_method_is_given_the_whole_problem():
    options = Options("cart", true_share={"yes": 0.01}, payoffs={"yes": {"yes": 1}}, seed=3, max_leaves=4)
    assert at_defaults(options, "forest").given() == {
        "algorithm": "forest",
        "true_share": {"yes": 0.01},
        "payoffs": {"yes": {"yes": 1}},
        "seed": 3,
    }


def after_asking(analysis, **changes):
    def work(before, going):
        return trained(before, before.targets, before.options.changed(**changes), going)

    return carried_out(Step("Options", work, rebuilds=True), analysis, GOING)


@pytest.mark.parametrize("algorithm", ["cart", "scorecard"])
@pytest.mark.parametrize("changes", [{"seed": 4}, {"holdout": 0.5}, {"holdout": 0.1, "seed": 4}])
def test_rows_that_shaped_the_users_splits_never_become_test_rows(analysis, algorithm, changes):
    edited = with_a_name(trained(analysis, ["churn"], at_defaults(analysis.options, algorithm), GOING), "Mine")
    after, said = after_asking(edited, **changes)
    assert after.rows.tested.rows.tolist() == edited.rows.tested.rows.tolist()
    assert "Mine" in after.grown.names.values() and not after.optimistic and "cannot become test rows" in said
    assert set(started_over(after, GOING).rows.tested.rows) & set(edited.problem.rows)


def test_an_edited_tree_keeps_its_test_rows_on_a_table_with_one_more_column(analysis, customers, tmp_path):
    customers.assign(visits=customers.index % 7).to_csv(tmp_path / "wider.csv", index=False)
    wider = open_any(tmp_path / "wider.csv", analysis.table.choices, GOING).table
    after = reimported(edits.named(analysis, 1, "Mine"), wider, GOING)
    assert after.rows.tested.rows.tolist() == analysis.rows.tested.rows.tolist()


def test_an_edited_tree_may_give_up_test_rows_but_not_be_tested_by_another_column(analysis):
    edited = edits.named(analysis, 1, "Mine")
    fewer, said = after_asking(edited, holdout=0.1)
    assert set(fewer.rows.tested.rows) < set(edited.rows.tested.rows) and "cannot become test rows" not in said
    with pytest.raises(treegui.TreeguiError, match="Start Over"):
        after_asking(edited, holdout_by="joined")


def test_starting_over_keeps_a_tree_whose_only_edit_is_an_expanded_branch(analysis):
    stump = edits.with_leaves(analysis, 1)
    after, _ = carried_out(Step("Start over", started_over, rebuilds=True), edits.expanded(stump, 0), GOING)
    assert [kept.name for kept in after.kept] == ["Edited tree"]


@pytest.mark.parametrize(("min_leaf", "is_hidden"), [(None, True), (1, False)])
def test_a_refit_on_few_rows_gives_away_no_amount(customers, min_leaf, is_hidden):
    inputs = customers[["spend", "plan", "value"]]
    before = judged_on(analyse(inputs[:500], "value", min_leaf=min_leaf), Table(inputs[500:530].reset_index()), GOING)
    after = refitted(before)
    rows = after.model.tree["rows"]
    assert after.model.n_leaves > 1 and (rows[rows > 0].min() >= 3) == is_hidden
    assert ("were pruned" in refit_account(before, after)) == is_hidden
