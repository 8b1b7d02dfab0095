import re

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.comparing.support import two_years
from tests.support import analyse, example
from treegui.analysis.editing.candidates import NodeRows
from treegui.learn.prepare.sides import in_order
from treegui.model.tree import Split
from treegui.present.charts import groups_chart

# The 1992 and 2004 Current Population Surveys, as AER's CPSSW9204 has them: each cell's rows and mean earnings.
EARNINGS = [
    (1992, "bachelor", "female", 1370, 13.07344),
    (1992, "bachelor", "male", 1592, 15.10322),
    (1992, "highschool", "female", 1870, 8.80671),
    (1992, "highschool", "male", 2770, 10.82092),
    (2004, "bachelor", "female", 1739, 18.47184),
    (2004, "bachelor", "male", 1901, 21.98595),
    (2004, "highschool", "female", 1574, 11.91894),
    (2004, "highschool", "male", 2772, 14.88318),
]
ADMISSIONS = {
    "compare": "Gender",
    "baseline": "Female",
    "compare_as": "periods",
    "weights": "Freq",
    "outcome": "Admitted",
}


def parts(model, frame):
    segments = model.evaluate(frame).segments
    return segments.mix_part.sum(), segments.rate_part.sum()


def test_the_worked_figures_of_admissions():
    frame = example("admissions")
    model = treegui.train(frame, "Admit", first_splits="Dept=", **ADMISSIONS)
    assert model.n_leaves == 6 and parts(model, frame) == pytest.approx((0.1777, -0.0360), abs=5e-5)
    assert "rose 14.2 points" in model.to_text() and "but fell in 4 of 6 groups" in model.to_text()
    assert "moved against its parts" in treegui.train(frame, "Admit", **ADMISSIONS).to_text()


def test_the_worked_figures_of_earnings():
    frame = pd.DataFrame(EARNINGS, columns=["year", "degree", "gender", "count", "earnings"])
    model = treegui.train(frame, "earnings", compare="year", weights="count", first_splits=["degree=", "gender="])
    assert parts(model, frame) == pytest.approx((0.394, 4.749), abs=5e-4)


def test_a_change_that_is_all_mix_is_found_and_named():
    frame = two_years()
    model = treegui.train(frame, "churn", compare="year")
    mix, rate = parts(model, frame)
    assert model.n_leaves == 2 and mix == pytest.approx(0.09, abs=0.015)
    assert mix + rate == pytest.approx((frame.churn == "yes").groupby(frame.year).mean().diff().iloc[1])
    assert (
        "of that comes from more rows where contract is monthly" in model.to_text()
        and "against its" not in model.to_text()
    )


def test_a_change_in_one_groups_rate_is_found_and_named():
    model = treegui.train(two_years(monthly=(0.3, 0.3), west_rise=0.3), "churn", compare="year")
    assert model.n_leaves == 2 and "of that comes from a rise where region is west" in model.to_text()


def test_no_change_gives_no_groups():
    model = treegui.train(two_years(monthly=(0.3, 0.3)), "churn", compare="year")
    assert model.n_leaves == 1 and "could be chance" in model.to_text()


def test_new_and_vanished_groups_are_all_mix_and_the_waterfall_adds_up():
    frame = two_years(monthly=(0.3, 0.3))
    frame.loc[frame.index % 10 == 1, ["region", "churn"]] = "online", "yes"
    frame.loc[frame.index % 10 == 0, ["region", "churn"]] = "abroad", "no"
    analysis = analyse(frame, "churn", compare="year")
    chart, change = groups_chart(analysis), (frame.churn == "yes").groupby(frame.year).mean().diff().iloc[1]
    assert {name.split(",")[0] for name in chart.y.names} >= {"New", "Gone"}
    bars = sorted(bar for series in chart.series[:-1] for bar in zip(series.y, series.starts, series.x, strict=True))
    assert [start for _, start, _ in bars] == [0, *(end for _, _, end in bars[:-1])] and bars[-1][2] == pytest.approx(
        change
    )
    segments = treegui.train(frame, "churn", compare="year").evaluate(frame).segments.set_index("rule")
    online = segments[segments.baseline_rows == 0].iloc[0]
    assert (online.mix_part, online.rate_part, online.prediction) == pytest.approx((0.2, 0, 0)) and np.isnan(
        online.difference
    )


@pytest.mark.parametrize(
    ("sides", "starts"),
    [
        ({}, ("2023", "2024", "2024", "2025")),
        ({"baseline": "2023-Q1", "versus": "2024-Q1"}, ("2023-01", "2023-04", "2024-01", "2024-04")),
        ({"versus": "2024-03"}, ("2024-02", "2024-03", "2024-03", "2024-04")),
        ({"baseline": "2023-01 to 2023-06", "versus": "2024"}, ("2023-01", "2023-07", "2024", "2025")),
    ],
)
def test_periods_are_picked_from_a_date(sides, starts, tmp_path):
    frame = two_years(rows=1460)
    frame["day"] = pd.to_datetime(frame.pop("year").astype(str)) + pd.to_timedelta(frame.index // 4, "D")
    frame["billed"] = frame.day + pd.Timedelta(days=2)
    model = treegui.train(frame, "churn", compare="day", **sides)
    model.save(tmp_path / "model.json")
    segments = treegui.load(tmp_path / "model.json").evaluate(frame).segments
    rows = [frame.day.between(*starts[at : at + 2], inclusive="left").sum() for at in (0, 2)]
    assert [segments.baseline_rows.sum(), segments.versus_rows.sum()] == rows
    assert "billed (tells the periods apart)" in " ".join(model.notes)


def test_stacked_files_are_compared_in_the_order_given(tmp_path):
    frame = two_years()
    for name, (_, rows) in zip(["jan.csv", "feb.csv"], frame.groupby("year"), strict=True):
        rows.drop(columns="year").to_csv(tmp_path / name, index=False)
    stacked = treegui.read_table([tmp_path / "jan.csv", tmp_path / "feb.csv"])
    model = treegui.train(stacked, "churn", compare="source", compare_as="periods")
    assert parts(model, stacked) == pytest.approx(parts(treegui.train(frame, "churn", compare="year"), frame))


def test_no_group_has_so_few_amounts_in_a_period_as_to_give_them_away():
    frame = two_years().assign(pay=lambda rows: 30.0 + rows.index % 7).drop(columns="churn")
    frame.loc[(frame.index % 8 == 1) | (frame.index == 0), ["region", "pay"]] = "board", 500.0
    rows = analyse(frame, "pay", compare="year").grown.sides[..., 0]
    assert len(rows) > 1 and not np.isin(rows, [1, 2]).any()


def test_a_mix_that_moved_only_in_the_weights_is_found():
    frame = two_years(monthly=(0.4, 0.4))
    frame["weight"] = np.where((frame.year == 2024) & (frame.contract == "monthly"), 2.5, 1.0)
    model = treegui.train(frame, "churn", compare="year", weights="weight")
    assert "more rows where contract is monthly" in model.to_text()


def test_the_curve_of_cuts_counts_the_mix():
    frame = two_years()
    frame = frame.assign(months=np.where(frame.contract == "monthly", 0, 12) + frame.index // 2 % 12)
    rows = NodeRows(analyse(frame[["months", "year", "churn"]], "churn", compare="year"), 0)
    curve = rows.thresholds(0)
    assert curve.cuts[curve.gain.argmax()] == 11.5
    assert curve.gain == pytest.approx([rows.preview(Split(0, (cut,))).gain for cut in curve.cuts])


@pytest.mark.parametrize(
    "names", [["Q4 2024", "Q1 2025"], ["FY23", "FY24"], ["week 9.csv", "week 10.csv"], ["2023 Dec", "2024 Jan"]]
)
def test_periods_are_in_the_order_of_their_numbers(names):
    assert in_order(pd.Series(names[::-1]), "periods") == names


@pytest.mark.parametrize("names", [["2024 Jan", "2024 Feb"], ["31-01-2024.csv", "01-02-2024.csv"], ["Dec 31", "Jan 1"]])
def test_periods_whose_numbers_leave_doubt_are_in_the_order_of_the_table(names):
    assert in_order(pd.Series(names), "periods") == names


def test_a_period_of_one_row_is_refused_as_its_average_is_that_row():
    frame = two_years(rows=200).assign(year=[2023] + [2024] * 199)
    with pytest.raises(treegui.TreeguiError, match="2023 has only 1 row"):
        treegui.train(frame, "age", compare="year")


def test_the_web_form_says_that_it_predicts_a_difference(tmp_path):
    treegui.train(two_years(), "churn", compare="year").export(tmp_path / "page.html")
    assert re.search(r'"title": ?"difference in churn', (tmp_path / "page.html").read_text(encoding="utf-8"))


@pytest.mark.parametrize(("scale", "expected"), [(1, "+£0.97"), (0.001, "+£0.00097")])
def test_a_difference_has_no_more_decimals_than_its_column_needs(scale, expected, tmp_path):
    costs = scale * (np.tile([5, 15], 100) + np.repeat([0, 0.96712], 100))
    frame = pd.DataFrame({"year": np.repeat([2024, 2025], 100), "x": [1, 1, 2, 2] * 50})
    frame.assign(cost=[f"£{cost:.8f}" for cost in costs]).to_csv(tmp_path / "costs.csv", index=False)
    treegui.train(treegui.read_table(tmp_path / "costs.csv"), "cost", compare="year").save(tmp_path / "model.json")
    assert f"{expected} " in treegui.load(tmp_path / "model.json").to_text()
