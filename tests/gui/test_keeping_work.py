"""What the user has made outlasts the steps that are about something else, and is tested fairly."""

import re
from dataclasses import replace

import pandas as pd
import pytest

from tests.support import with_decision
from treegui.analysis import deciding, kept_models
from treegui.analysis.columns import changes
from treegui.analysis.editing import edits
from treegui.analysis.session import Step
from treegui.gui.shell import kept_trees
from treegui.gui.shell.context import PageName
from treegui.model.stored.json_form import to_json

PAYOFFS = {"yes": {"yes": 90.0, "no": -30.0}}


@pytest.fixture
def next_month(customers):
    """Other customers: each column is shuffled on its own."""
    frame = customers.drop(columns="value")[:250]
    return frame.apply(lambda column: column.sample(frac=1, random_state=len(column.name)).to_numpy()).assign(
        customer_id=[f"N{number:05}" for number in range(250)], spend=frame.spend + 0.005
    )


def do(user, work, rebuilds=True):
    user.session.do(Step("Change", work, rebuilds=rebuilds))
    user.wait()


def switch(user, frame, name="next.csv"):
    frame.to_csv(user.folder / name, index=False)
    user.files.append(name)
    user.menu("Switch to Another Table")


def reopen_without_sources(user):
    user.files.append("work")
    user.menu("Save Project As")
    for source in user.folder.glob("*.csv"):
        source.unlink()
    user.leave()
    user.launch(user.folder / "work.treegui")


def make_things(user):
    do(user, lambda own, going: changes.with_formulas(own, {"share": "[spend] / 100"}, going))
    do(user, lambda own, going: changes.with_merge(own, "plan", {"Other": ["plus", "max"]}, going))
    do(user, lambda own, _: deciding.with_rule(changes.with_label(own, "age", "Years"), payoffs=PAYOFFS), False)


def assert_has_things(user):
    options = user.session.options
    assert (list(options.derive), list(options.merge), options.labels) == (["share"], ["plan"], {"age": "Years"})
    assert options.payoffs == PAYOFFS and user.model.target.decision.payoffs


def test_next_month_stands_beside_the_training_rows(analyst, next_month):
    model, rows = to_json(analyst.model), analyst.session.analysis.frame
    switch(analyst, next_month)
    reopen_without_sources(analyst)
    assert "250 rows of next.csv" in analyst.space.tree.answer.shown.line
    analyst.press("Show the training rows")
    pd.testing.assert_frame_equal(analyst.session.analysis.frame, rows)
    assert to_json(analyst.model) == model and "150 test rows" in analyst.space.tree.answer.shown.line

    analyst.press("Show the other table")
    analyst.session.change_options("Untick", lambda options: options.without("age"))
    analyst.wait()
    assert analyst.model.tree["rows"][0] == 450 and "250 rows of next.csv" in analyst.space.tree.answer.shown.line
    analyst.press("Train on these rows")
    assert analyst.model.tree["rows"][0] < 250
    kept_trees.go_back(analyst.session, "From table.csv, 600 rows")
    analyst.wait()
    assert to_json(analyst.model) == model and not analyst.told


def test_a_model_without_its_rows_is_trained_only_when_asked(analyst, next_month):
    analyst.files += ["model.json", "model.json"]
    analyst.export("Model as JSON")
    analyst.answers.append("Don't save")
    analyst.menu("Open…")
    model = to_json(analyst.model)
    switch(analyst, next_month)
    analyst.session.change_options("Untick", lambda options: options.without("age"))
    analyst.wait()
    assert "Train on These Rows" in analyst.told.pop() and to_json(analyst.model) == model
    analyst.press("Train on these rows")
    assert [to_json(kept.fit.pruned()) for kept in analyst.session.analysis.kept] == [model]


@pytest.mark.parametrize("column", ["plan", "joined"])
def test_a_column_is_read_again_without_its_source(analyst, column):
    before, tables = analyst.session.analysis.frame[column], analyst.space.table_actions
    tables.read_as(column, "number")
    analyst.wait()
    reopen_without_sources(analyst)
    analyst.space.table_actions.read_as(column, "category" if column == "plan" else "date")
    analyst.wait()
    pd.testing.assert_series_equal(analyst.session.analysis.frame[column], before)


def test_going_back_and_changing_the_target_keep_what_was_made(analyst):
    conditions = analyst.conditions
    do(analyst, lambda own, _: kept_models.kept_as(own, "First"), False)
    make_things(analyst)
    analyst.predict("spend")
    reopen_without_sources(analyst)
    analyst.predict("churn")
    assert_has_things(analyst)
    kept_trees.go_back(analyst.session, "First")
    analyst.wait()
    assert_has_things(analyst)
    assert analyst.conditions == [text.replace("age", "Years") for text in conditions]


def test_another_sheet_keeps_what_was_made(user, customers):
    with pd.ExcelWriter(user.folder / "book.xlsx") as book:
        customers[:300].drop(columns="value").to_excel(book, sheet_name="One", index=False)
        customers[300:].to_excel(book, sheet_name="Two", index=False)
        pd.DataFrame({"a": [1, 2], "b": [3, 4]}).to_excel(book, sheet_name="Notes", index=False)
    user.files.append("book.xlsx")
    user.menu("Open…")
    user.choose(user.space.settings.notes.sheet, "One")
    user.choose(user.space.settings.options.fields["algorithm"], "CART")
    user.predict("churn")
    make_things(user)
    user.choose(user.space.settings.notes.sheet, "Two")
    assert_has_things(user)
    for choice, text in ((user.space.settings.notes.sheet, "Notes"), (user.space.settings.notes.sheet, "One")):
        user.choose(choice, text)
    user.predict("churn")
    assert_has_things(user)
    assert [kept.training.table.found.sheet for kept in user.session.analysis.kept] == ["One", "Two"]


def append_a_row(user, customers):
    rows = customers.drop(columns="value")
    pd.concat([rows, rows[:1].assign(customer_id="N1", spend=1.5, calls=9)]).to_csv(
        user.folder / "table.csv", index=False
    )
    user.menu("Reload")


def test_reloading_keeps_a_refit(analyst, customers):
    analyst.menu("Refit on All Rows")
    append_a_row(analyst, customers)
    assert analyst.model.tree["rows"][0] == 601


def test_a_forest_is_not_tested_on_its_own_rows_after_reloading(analyst, customers):
    analyst.choose(analyst.space.settings.options.fields["algorithm"], "Random forest")
    append_a_row(analyst, customers)
    assert "151 rows of table.csv" in analyst.space.tree.answer.shown.line
    assert "left out 450 rows that trained the model" in analyst.space.tree.answer.shown.context


def test_every_page_copes_when_all_the_rows_trained_the_model(analyst, customers):
    switch(analyst, customers.take(analyst.session.analysis.problem.rows))
    assert "none is left to test it" in analyst.space.tree.answer.shown.line
    analyst.select(1)
    analyst.look_at_everything()
    analyst.export("PDF Report", "report.pdf")
    analyst.export("PowerPoint", "slides.pptx")
    assert not analyst.told


def test_a_changed_formula_says_how_many_rows_moved_and_keeps_the_tree(analyst):
    do(analyst, lambda own, going: changes.with_formulas(own, {"share": "[spend] / 100"}, going))
    analyst.session.change_options("Split", lambda options: replace(options, first_splits=["share=0.9"]))
    do(analyst, lambda own, _: with_decision(edits.collapsed(own, 2), 2, 1), False)
    model, rows = to_json(analyst.model), analyst.model.tree["rows"][2]
    do(analyst, lambda own, going: changes.with_formulas(own, {"share": "[spend]"}, going))
    said = analyst.window.status.message.whole
    assert re.search(f"moved {450 - rows} training rows.* cover 450 rows, in place of {rows}.*“Edited tree”", said)
    kept_trees.go_back(analyst.session, "Edited tree")
    analyst.wait()
    assert to_json(analyst.model) == model


@pytest.mark.parametrize("n_known", [5, 0])
def test_saved_rows_are_all_there_in_their_own_categories(analyst, next_month, n_known):
    make_things(analyst)
    switch(analyst, next_month.assign(churn=next_month.churn.where(next_month.index < n_known)))
    analyst.select(0)
    analyst.files.append("rows.csv")
    analyst.menu("Save Its Rows")
    assert pd.read_csv(analyst.folder / "rows.csv").plan.tolist() == next_month.plan.tolist()
    analyst.turn_to(PageName.DECIDE)
    for heading, n_rows in {"Rows": 250, "With outcome": n_known}.items():
        assert not n_rows or sum(map(int, analyst.column(analyst.space.decide.table, heading))) == n_rows
