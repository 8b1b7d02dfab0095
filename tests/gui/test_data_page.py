"""The data table: its header, its search, and the model's columns."""

import pandas as pd
import pytest
from PySide6.QtCore import Qt

from tests.support import columns_used
from treegui.gui.shell.context import PageName


@pytest.fixture
def data(analyst):
    analyst.turn_to(PageName.DATA)
    return analyst.space.data


def section(data, name):
    place = data.columns.index(name)
    data.table.scrollTo(data.table.model().index(0, place))
    return place


def test_a_tick_in_the_header_leaves_a_column_out_and_does_not_sort(analyst, data):
    name = sorted(columns_used(analyst.session.analysis))[0]
    analyst.click(data.header.viewport(), data.header.tick_box(section(data, name)).center())
    assert name not in columns_used(analyst.session.analysis) and data.table.sorted_by is None
    assert name in data.about.whole
    columns = analyst.space.settings.columns
    assert columns.item(columns.names.index(name)).checkState() == Qt.CheckState.Unchecked


def test_search_finds_words_numbers_and_columns(analyst, data, customers):
    analyst.type(data.search, "FAMI")
    assert analyst.column(data.table, "plan") == ["family"] * (customers.plan == "family").sum()
    age = customers.age.dropna().iloc[0]
    analyst.type(data.search, f"{age:g}")
    assert analyst.column(data.table, "age").count(f"{age:g}") == (customers.age == age).sum()
    assert data.table.content.n_rows < len(customers)
    analyst.type(data.search, "spen")
    assert (data.listed.found_column, data.table.content.n_rows) == ("spend", len(customers))


def test_a_filter_begins_at_the_column_whose_menu_asked_for_it(analyst, data, customers):
    analyst.fills.append(lambda dialog: analyst.keys(dialog.value, "50"))
    analyst.menu("Filter by This Column", data.menu_for(section(data, "age")))
    assert data.table.content.n_rows == len(analyst.session.analysis.setup.usable) == (customers.age >= 50).sum()


@pytest.mark.parametrize("method", ["CART", "Scorecard", "Random forest"])
def test_any_models_rows_sort_by_their_chance(analyst, data, method):
    analyst.choose(analyst.space.settings.options.fields["algorithm"], method)
    analyst.menu("Sort Highest First", data.menu_for(data.table.content.headings.index("Chance")))
    problem, model = analyst.session.analysis.problem, analyst.model
    chances = model.results(problem.columns, problem.table_size).values[:, model.target.outcome]
    assert chances[data.listed.rows].tolist() == sorted(chances, reverse=True)
    assert float(analyst.column(data.table, "Chance")[0].strip("%>")) == pytest.approx(100 * chances.max(), abs=1)
    assert analyst.column(data.table, "Prediction")[::599] == ["yes", "no"]


def test_large_amounts_have_commas_and_years_and_identifiers_have_none(user):
    years, prices = (
        [1990 + row % 7 for row in range(300)],
        [-12345.5, -0.5, *(37 * row * row % 5000 for row in range(298))],
    )
    user.open(pd.DataFrame({"customer_id": range(100_000, 100_300), "year": years, "price": prices}))
    user.turn_to(PageName.DATA)
    first = [user.column(user.space.data.table, name)[:2] for name in ("customer_id", "year", "price")]
    assert first == [["100000", "100001"], ["1990", "1991"], ["-12,345.5", "-0.5"]]


def test_among_several_classes_none_is_singled_out_until_the_user_does(user):
    user.menu("Iris")
    user.predict("species")
    user.turn_to(PageName.DATA)
    table, outcome = user.space.data.table, user.space.top.outcome
    assert outcome.value is None and user.column(table, "Prediction")[0] == "setosa"
    of_prediction = user.column(table, "Chance")[0]
    user.choose(outcome, "virginica")
    assert int(of_prediction.strip("<>%")) > 90 and int(user.column(table, "Chance")[0].strip("<>%")) < 10
