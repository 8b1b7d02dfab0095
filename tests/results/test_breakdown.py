"""Who is affected: the figures are those of a pivot table, and no cell points to one row."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import treegui
from tests.support import analyse
from treegui.analysis.project import load_project, save_project
from treegui.base.progress import Progress
from treegui.cli import main
from treegui.metrics.sample import Sample
from treegui.model.features import Feature
from treegui.present.blocks import Table
from treegui.present.document import document
from treegui.present.kinds import model_wording
from treegui.results.breakdown import broken_down_by, cells_of, profile_of

LENDING = {"good": {"good": 1, "bad": -3}}


def loans(size=1200, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": random.integers(18, 70, size),
            "area": random.choice(["north", "south", "east"], size),
            "income": random.lognormal(10, 0.5, size).round(),
            "weight": random.uniform(1, 9, size),
        }
    )
    risk = np.where(frame.age < 30, 0.55, 0.1) + 0.2 * (frame.income < 15_000)
    return frame.assign(status=np.where(random.random(size) < risk, "bad", "good"))


@pytest.fixture(scope="module")
def model():
    return treegui.train(loans(), "status", algorithm="cart", columns=["age", "income"], payoffs=LENDING)


@pytest.mark.parametrize("weights", [None, "weight"])
def test_the_figures_are_those_of_a_pivot_table(model, weights):
    frame = loans(seed=1)
    found = model.evaluate(frame, by="AREA", weights=weights, weights_as=weights and "survey").breakdown
    predicted, sizes = model.predict(frame), frame[weights] if weights else pd.Series(1, frame.index)

    def by_area(values):
        return ((values * sizes).groupby(frame.area).sum() / sizes.groupby(frame.area).sum())[found.value].to_numpy()

    assert found.rows.tolist() == frame.area.value_counts()[found.value].tolist()
    assert np.allclose(found.share_chosen, approved := by_area(predicted == "good"))
    assert np.allclose(found.ratio, approved / approved.max())
    assert np.allclose(found.rate, by_area(frame.status == "bad"))
    assert np.allclose(found.accuracy, by_area(predicted == frame.status))


def test_numbers_come_in_round_bands_that_hold_the_rows_they_name(model):
    frame = loans(seed=1)
    found = model.evaluate(frame, by="age").breakdown
    edges = [int(name.split()[0]) for name in found.value[1:]]
    assert found.value[0] == f"Under {edges[0]}" and len(edges) == 5 and all(edge % 5 == 0 for edge in edges)
    assert found.rows.tolist() == np.bincount(np.searchsorted(edges, frame.age, side="right")).tolist()


def test_bands_of_large_numbers_have_thousands_marks(model):
    frame = loans(seed=1)
    found = model.evaluate(frame.assign(pay=frame.age * 1000), by="pay").breakdown
    assert found.value[0].endswith(",000") and found.value[1].endswith(",999")


def test_rows_without_an_outcome_have_their_decisions(model):
    frame = loans(seed=1).drop(columns="status")
    found = model.evaluate(frame, by="area").breakdown
    assert (found.share_chosen @ found.rows) == pytest.approx((model.predict(frame) == "good").sum())
    assert found.rate.isna().all()


def test_a_number_has_its_mean_and_its_error():
    frame = loans(seed=1)
    model = treegui.train(loans(), "income", algorithm="cart")
    found = model.evaluate(frame, by="area").breakdown.set_index("value").sort_index()
    assert np.allclose(found["mean"], frame.groupby("area").income.mean())
    assert np.allclose(found.mae, (model.predict(frame) - frame.income).abs().groupby(frame.area).mean())


def test_a_rare_value_is_neither_named_nor_left_to_be_subtracted(model):
    frame = loans(seed=1)
    frame.loc[7, "area"] = "Lundy"
    result = model.evaluate(frame, by="area")
    assert "Lundy" not in result.text and len(result.breakdown) == 3 and result.breakdown.rows.sum() == len(frame)


@pytest.mark.parametrize("rows_each", [1, 8])
def test_a_column_of_people_is_refused(model, rows_each):
    frame = loans(seed=1).assign(customer=[f"C{row // rows_each:05}" for row in range(1200)])
    with pytest.raises(treegui.TreeguiError, match="individuals"):
        model.evaluate(frame, by="customer")


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([0, 0, 1, 2.5, np.nan]) | st.floats(-1e6, 1e6, width=32), min_size=5, max_size=80))
def test_every_row_is_in_a_cell_of_at_least_five(values):
    cells = cells_of(Feature("x", "number"), np.array(values, float), Sample(np.ones(len(values))), most=10)
    assert np.bincount(cells.places, minlength=len(cells)).min() >= 5 and len(set(cells.names)) == len(cells)


def test_a_project_keeps_the_columns_and_the_document_shows_them(tmp_path):
    analysis = analyse(loans(), "status", algorithm="cart", payoffs=LENDING)
    save_project(broken_down_by(analysis, analysis.table, ["age", "area"]), tmp_path / "a.treegui", Progress())
    sections = document(load_project(tmp_path / "a.treegui", Progress()), Progress()).sections
    tables = [section.blocks_of(Table)[0] for section in sections if section.key == "affected"]
    assert [(table.headings[0], table["rows"].values.sum()) for table in tables] == [("age", 300), ("area", 300)]


def test_the_command_prints_figures_and_passes_no_judgement(model, tmp_path, capsys):
    model.save(tmp_path / "model.json")
    loans(seed=1).to_csv(tmp_path / "new.csv", index=False)
    assert main(["evaluate", str(tmp_path / "model.json"), str(tmp_path / "new.csv"), "--by", "area"]) == 0
    printed = capsys.readouterr().out
    assert all(part in printed for part in ("By area", "north", "Ratio")) and "fair" not in printed.lower()


@pytest.mark.parametrize("cut", [23, 37, 52])
def test_a_drivers_bands_end_at_the_trees_own_cut(cut):
    frame = loans().assign(late=lambda frame: np.where(frame.age < cut, "yes", "no"))
    analysis = analyse(frame[["age", "late"]], "late")
    _, gains = profile_of(analysis, 0, 10, model_wording(analysis.model).main_cuts(0))
    assert set(gains.rate.round(9)) == {0, 1} and len(gains.rate) > 3
