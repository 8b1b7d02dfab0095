"""From a tree to a decision in the window: the gains table, money, budgets and next month."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

from tests.gui.user import open_section, opened
from treegui.analysis.project import open_model
from treegui.base.progress import Progress
from treegui.gui.node.decision_menu import offer_decisions
from treegui.gui.shell.context import PageName
from treegui.results.curves import payoff_by_size


def rows_by_leaf(analyst, frame):
    """With each row's leaf, and whether it is held out."""
    analysis = analyst.session.analysis
    held = [] if analysis.setup is None else analysis.setup.held_out
    return frame.assign(leaf=analyst.model.tree.leaf_number[analysis.leaves], held=np.isin(range(len(frame)), held))


def figures(analyst, heading):
    table = analyst.space.decide.table
    values = [float(text.split()[0].replace(",", "").rstrip("%")) for text in analyst.column(table, heading)]
    return pd.Series(values, map(int, analyst.column(table, "Group"))).sort_index()


def test_leaves_are_totalled_and_their_rows_saved(analyst, customers):
    rules, rows = analyst.space.decide, rows_by_leaf(analyst, customers)
    analyst.turn_to(PageName.DECIDE)
    analyst.menu("spend", within=opened(rules.add.menu()))
    training = rows[~rows.held]
    np.testing.assert_allclose(figures(analyst, "Total spend"), training.groupby("leaf").spend.sum(), atol=0.5)
    analyst.choose(rules.rows, "Test rows")
    held = rows[rows.held]
    assert figures(analyst, "Rows of “yes”").tolist() == (held.churn == "yes").groupby(held.leaf).sum().tolist()

    best = list(map(int, analyst.column(rules.table, "Group")[:2]))
    analyst.cell(rules.table, 0)
    QTest.keyClick(rules.table, Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    assert rules.about.text().startswith(f"2 groups: {held.leaf.isin(best).sum()} rows")
    analyst.files.append("best.csv")
    analyst.press("Save their rows…")
    saved = pd.read_csv(analyst.folder / "best.csv")
    assert saved.customer_id.tolist() == rows.customer_id[rows.leaf.isin(best)].tolist()


def test_payoffs_a_budget_and_the_last_word(analyst, customers):
    def fill(dialog):
        assert not dialog.ok.isEnabled() and not dialog.fields["earned"].isEnabled()  # The side is never guessed.
        analyst.choose(dialog.actions_form.acted_on, "yes")
        analyst.keys(dialog.fields["earned"], "100")
        analyst.keys(dialog.fields["lost"], "20")

    def earned():
        rows = rows_by_leaf(analyst, customers)
        is_chosen = analyst.model.node_predictions[0].to_numpy()[analyst.session.analysis.leaves] == "yes"
        return (rows.churn.map({"yes": 100, "no": -20}) * is_chosen)[rows.held], is_chosen[~rows.held]

    rules = analyst.space.decide
    analyst.turn_to(PageName.DECIDE)
    analyst.fills.append(fill)
    analyst.press("Payoffs…")
    payoffs, chosen = earned()
    analyst.turn_to(PageName.TREE)
    assert f"150 test rows, it earns {payoffs.sum():,}" in analyst.space.tree.answer.shown.line
    analyst.turn_to(PageName.DECIDE)
    curve = payoff_by_size(analyst.session.analysis, Progress())
    assert curve.held_out[curve.leaves == analyst.model.n_leaves] == pytest.approx([payoffs.mean()])

    assert chosen.mean() > 0.2
    analyst.click(rules.budget.is_used)
    assert 0.18 < earned()[1].mean() <= 0.2 and "The budget of 20% takes" in rules.heading.line.text()

    worst = analyst.model.tree.leaves[int(analyst.column(rules.table, "Group")[-1]) - 1]
    offer_decisions(menu := QMenu(), analyst.session, [analyst.model.tree.branches_to(worst)])
    analyst.menu("yes", within=menu)
    assert "yes (by hand)" in analyst.column(rules.table, "Prediction")
    analyst.view_of(PageName.QUALITY, "Pruning curve")
    assert analyst.space.quality.pruning.card.view.chart.title == "Payoff by size"
    assert f"earns {earned()[0].sum():,}" in analyst.space.quality.heading.title.text()


def test_a_policy_is_grown_named_referred_and_listed(analyst, customers):
    def fill(dialog):
        analyst.choose(dialog.actions_form.acted_on, "yes")
        analyst.keys(dialog.fields["earned"], "0.5 * [spend]")
        analyst.keys(dialog.fields["cost"], "15")
        dialog.actions_form.names[1].setText("Call")

    page = analyst.space.decide
    analyst.session.change_options("Method", lambda options: options.changed(algorithm="guided"))
    analyst.wait()
    analyst.turn_to(PageName.DECIDE)
    analyst.fills.append(fill)
    analyst.press("Payoffs…")
    assert analyst.session.options.payoffs == {"yes": {"no": -15, "yes": "(0.5 * [spend]) - 15"}}
    analyst.press("Grow it for the payoffs")
    assert analyst.session.analysis.fit.is_grown_for_payoffs and page.offer.isHidden()

    analyst.cell(page.table, 0)
    group = int(analyst.column(page.table, "Group")[0])
    analyst.fills.append(lambda dialog: dialog.name.setText("Refer"))
    analyst.menu("Another Action…", within=opened(page.overrule.menu()))
    assert analyst.model.node_actions[analyst.model.tree.leaves[group - 1]] == "Refer"
    analyst.files.append("list.csv")
    analyst.press("Save the list…")
    listed = pd.read_csv(analyst.folder / "list.csv")
    assert set(listed.action) == {"Call"} and listed["rank"].tolist() == list(range(1, len(listed) + 1))
    analyst.session.undo()
    assert "Refer" not in analyst.model.target.action_names


@pytest.mark.parametrize("new_target", ["spend", "plan"])
def test_a_decision_is_refused_if_the_target_changed_while_it_was_chosen(analyst, new_target):
    def fill(dialog):
        dialog.name.setText("Refer")
        analyst.session.predict([new_target])

    analyst.window.activateWindow()
    analyst.wait()
    offer_decisions(menu := QMenu(analyst.window), analyst.session, [()])
    analyst.fills.append(fill)
    analyst.menu("Another Action…", within=menu)
    assert analyst.told[-1] == "The model changed while you chose. Choose the decision again."
    assert analyst.model.target.name == new_target and "Refer" not in analyst.model.target.action_names


def test_next_month_with_and_without_its_outcome(analyst, customers):
    later = customers[(customers.plan != "basic") | (customers.calls < 3)].reset_index(drop=True)
    later.to_csv(analyst.folder / "known.csv", index=False)
    later.drop(columns="churn").to_csv(analyst.folder / "unknown.csv", index=False)
    analyst.turn_to(PageName.QUALITY)
    analyst.files.append("known.csv")
    analyst.choose(analyst.space.quality.rows, "Another file…")
    analyst.press("Switch to this file")
    analyst.turn_to(PageName.DECIDE)
    table = analyst.space.decide.table
    shares = analyst.column(table, "Share now")
    counts = rows_by_leaf(analyst, later).leaf.value_counts(normalize=True)
    assert [text.split()[-1] for text in shares] == [
        f"{counts[int(leaf)]:.1%}" for leaf in analyst.column(table, "Group")
    ]
    assert any("▼" in text for text in shares) and "Rate now" in table.content.headings

    analyst.files.append("unknown.csv")
    analyst.answers.append("It is not known yet")
    analyst.view_of(PageName.APPLY, "Next month's rows")
    analyst.press("Choose another table…")
    analyst.turn_to(PageName.DECIDE)
    assert analyst.column(table, "Share now") == shares and "Rate now" not in table.content.headings
    assert analyst.space.decide.heading.line.text().startswith("Population stability index")
    analyst.cell(table, 0)
    analyst.files.append("best.csv")
    analyst.press("Save their rows…")
    assert len(pd.read_csv(analyst.folder / "best.csv")) == int(analyst.column(table, "Rows")[0])
    analyst.turn_to(PageName.APPLY)
    assert analyst.column(analyst.space.apply.later.groups.view, "Share now") == shares
    for page in reversed(PageName):
        analyst.turn_to(page)
    assert set(analyst.column(analyst.space.data.table, "Prediction")) == {"yes"}
    analyst.menu("Reload")
    assert len(analyst.told) == 1


def test_a_numeric_node_shows_its_spread(analyst, customers):
    analyst.predict("spend")
    analyst.select(0)
    open_section(analyst, analyst.space.node.figures)
    rows, table = rows_by_leaf(analyst, customers), analyst.space.node.figures.table
    shown, spend = (
        dict(zip(analyst.column(table, ""), analyst.column(table, "Training"), strict=True)),
        rows.spend[~rows.held],
    )
    expected = {"Median": spend.median(), "Upper quartile": spend.quantile(0.75), "Std. deviation": spend.std()}
    assert {name: float(shown[name]) for name in expected} == pytest.approx(expected, abs=0.01)
    assert analyst.space.node.figures.histogram.isVisible()


def test_a_typed_currency_stays_with_the_payoffs(analyst):
    def fill(dialog):
        analyst.choose(dialog.actions_form.acted_on, "yes")
        dialog.fields["earned"].setText("£1,000")
        dialog.fields["lost"].setText("$200")
        assert not dialog.ok.isEnabled()
        dialog.fields["lost"].setText("200")

    def look_again(dialog):
        assert [dialog.fields[name].text() for name in ("earned", "lost")] == ["£1,000", "£200"]

    analyst.turn_to(PageName.DECIDE)
    for step in (fill, look_again):
        analyst.fills.append(step)
        analyst.press("Payoffs…")
    assert analyst.column(analyst.space.decide.table, "Payoff")[0].startswith("£")
    analyst.export("Model", "model.json")
    assert open_model(analyst.folder / "model.json", Progress()).options.currency == "£"


def test_an_outcome_among_several_classes_can_be_unchosen(analyst):
    analyst.predict("plan")
    before, choice = analyst.model.target, analyst.space.top.outcome
    analyst.choose(choice, before.class_names[before.outcome - 1])
    assert analyst.model.target.has_outcome
    analyst.choose(choice, "any class")
    assert analyst.model.target == before and analyst.session.options.outcome is None
