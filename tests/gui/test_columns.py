"""Making, merging, naming and choosing columns in the window."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from tests.gui.user import LEFT
from tests.support import columns_used, yes_or_no
from treegui.gui.shell.context import PageName


def loans(seed=0, size=400):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"Income": random.integers(20, 200, size), "Debt": random.integers(1, 100, size)})
    frame["own"] = random.choice(["Y", "Yes", "No", "maybe", "unsure"], size, p=[0.2, 0.2, 0.58, 0.01, 0.01])
    return frame.assign(Default=yes_or_no((frame.Debt / frame.Income > 0.5) & (frame.own == "No")))


@pytest.fixture
def lender(user):
    user.open(loans())
    user.predict("Default")
    return user


def column_menu(user, name):
    return user.space.settings.columns.menu_for(name)


def listed(columns):
    return [name for place, name in enumerate(columns.names) if not columns.isRowHidden(place)]


def test_a_formula_is_completed_checked_previewed_and_undone(lender):
    def write(dialog):
        lender.keys(dialog.name, "Burden")
        lender.keys(dialog.formula, "[de")
        lender.keys(dialog.formula.completer.popup(), Qt.Key.Key_Return)
        lender.keys(dialog.formula, " / [Incme]")
        (fault,) = dialog.formula.extraSelections()
        assert fault.cursor.selectedText() == "[Incme]" and "Did you mean 'Income'" in dialog.fault.text()
        assert not dialog.made
        lender.keys(dialog.formula, *[Qt.Key.Key_Left] * 3, "o")
        assert float(lender.column(dialog.table, "Burden")[0]) == pytest.approx(loans().Debt[0] / loans().Income[0])

    lender.fills.append(write)
    lender.menu("Formula…")
    assert columns_used(lender.session.analysis) == {"Burden", "own"}
    lender.turn_to(PageName.DATA)
    assert "Burden" in lender.space.data.table.content.headings
    lender.menu("Undo Add Burden")
    assert "Burden" not in listed(lender.space.settings.columns) and not lender.told


def test_pointing_makes_columns_that_can_be_predicted_and_deleted(lender):
    lender.fills.append(lambda dialog: (lender.choose(dialog.first, "Debt"), lender.choose(dialog.second, "Income")))
    lender.menu("Ratio…")
    lender.fills.append(lambda dialog: lender.choose(dialog.first, "Income"))
    lender.menu("Bands…")
    frame = lender.session.analysis.prepared.frame
    assert frame["Debt per Income"].tolist() == pytest.approx((frame.Debt / frame.Income).tolist())
    assert frame["Income band"].value_counts().between(70, 130).tolist() == [True] * 4

    lender.menu("Delete This Column", column_menu(lender, "Income band"))
    lender.predict("Debt per Income")
    assert [lender.space.settings.columns.column_state(place).remark for place in (0, 1)] == [
        "left out: part of the target"
    ] * 2
    assert columns_used(lender.session.analysis) <= {"own", "Default"} and not lender.told


def test_merges_names_and_formulas_outlast_saving_and_reloading(lender):
    def merge(dialog):
        dialog.table.item(list(dialog.rows).index("Y"), 2).setText("Yes")
        lender.press("Put into Other those with under", dialog)

    lender.fills.append(merge)
    lender.menu("Merge and Rename", column_menu(lender, "own"))
    lender.fills.append(lambda dialog: dialog.focusWidget().setText("Home owner"))
    lender.menu("Readable Name", column_menu(lender, "own"))
    lender.fills.append(lambda dialog: dialog.found.list.item(0).setCheckState(Qt.CheckState.Checked))
    lender.menu("Suggest Columns")
    lender.files.append("loans.treegui")
    lender.menu("Save Project")
    lender.files.append("loans.treegui")
    lender.menu("Open…")
    loans(seed=1, size=500).to_csv(lender.folder / "table.csv", index=False)
    lender.menu("Reload")

    analysis = lender.session.analysis
    assert len(analysis.frame) == 500 and set(analysis.prepared.frame.own) == {"Yes", "No", "Other"}
    assert "Home owner is Yes" in lender.conditions and any(" per " in text for text in lender.conditions)
    lender.look_at_everything()
    assert not lender.told


def test_many_columns_are_searched_sorted_and_ticked_in_one_step(user):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 30))).add_prefix("q")
    user.open(frame.assign(customer_id=range(300), y=yes_or_no(frame.q27 > 0)))
    settings = user.space.settings
    columns, tools = settings.columns, settings.column_tools
    user.predict("y")

    def pause():
        assert columns.ticks.pause.isActive()
        columns.ticks.pause.start(0)  # Ends it now.
        user.wait()
        columns.ticks.pause.setInterval(60_000)

    def click(place, across, keys=Qt.KeyboardModifier.NoModifier):
        at = columns.visualItemRect(columns.item(place)).topLeft() + QPoint(across, 16)
        QTest.mouseClick(columns.viewport(), LEFT, keys, at)

    def inputs():
        return [feature.name for feature in user.session.analysis.problem.features]

    click(0, 60), click(2, 60, Qt.KeyboardModifier.ShiftModifier), click(1, 10), click(3, 10)
    pause()
    assert inputs() == [f"q{number}" for number in range(4, 30)]
    user.menu("Undo Choose the columns")
    assert len(inputs()) == 30

    user.press("None", tools)
    pause()
    user.keys(tools.search, "Q2")
    user.press("All", tools)
    pause()
    assert inputs() == listed(columns) == ["q2", *(f"q{number}" for number in range(20, 30))]
    tools.search.clear()
    user.choose(tools.order, "Most useful first")
    user.press("All", tools)
    pause()
    assert listed(columns)[:2] == ["y", "q27"] and len(inputs()) == 30 and not user.told


def test_a_season_is_put_in_the_dates_readable_name(user):
    days = pd.date_range("2021-01-01", "2023-12-31")
    noise = np.random.default_rng(0).normal(size=len(days))
    user.open(pd.DataFrame({"dt": days, "sales": 10 * (days.month >= 11) + noise}))
    user.predict("sales")
    user.fills.append(lambda dialog: dialog.focusWidget().setText("Order date"))
    user.menu("Readable Name", column_menu(user, "dt"))
    user.select(1)
    shown = " ".join(
        label.accessibleName() or label.text() for label in user.space.findChildren(QLabel) if label.isVisible()
    )
    assert "Order date is in" in shown and "Order date =" not in shown and "dt" not in shown.split()


def test_a_surveys_questions_name_its_columns(user):
    lines = ["Q1,Q2,Q3,Q4", "How old are you?,Other,Other,Would you return?", ",".join(['"{""ImportId"":""Q""}"'] * 4)]
    lines += [f"{20 + row % 40},a,b,{'yes' if row % 40 < 20 else 'no'}" for row in range(80)]
    (user.folder / "survey.csv").write_text("\n".join(lines))
    user.files.append(user.folder / "survey.csv")
    user.menu("Open…")
    assert [state.title for state in user.space.tree.preview.columns] == [
        "How old are you?",
        "Q2: Other",
        "Q3: Other",
        "Would you return?",
    ]
    user.predict("Would you return?")
    assert user.model.target.title == "Would you return?"
    assert [(source.name, source.title) for source in user.model.sources] == [("Q1", "How old are you?")]

    (user.folder / "later.csv").write_text("Q1,Q4\n" + "25,yes\n55,no\n" * 20)
    user.files.append(user.folder / "later.csv")
    user.menu("Switch to Another Table")
    user.press("Train on these rows")
    assert user.model.sources[0].title == "How old are you?" and user.model.tree["rows"][0] == 40 and not user.told
