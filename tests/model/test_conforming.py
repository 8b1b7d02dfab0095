"""New columns are matched where that is certain, refused where they are unlike, and otherwise flagged."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest

import treegui
from treegui import TreeguiError, TreeguiWarning
from treegui.base.progress import Progress
from treegui.model.stored.json_form import read_model
from treegui.scoring.scored.scoring import score_file
from treegui.table.choices import ReadChoices

RANDOM, SIZE = np.random.default_rng(3), 400
RATE = RANDOM.integers(10, 400, SIZE) / 10
INCOME = RANDOM.lognormal(10.8, 0.6, SIZE).round()
IS_MEMBER = RANDOM.random(SIZE) < 0.5
DAY = pd.Timestamp("2023-01-10") + pd.to_timedelta(RANDOM.integers(0, 300, SIZE), "D")
PERCENT = [f"{rate}%" for rate in RATE]
HIGH_RATE, HIGH_INCOME = RATE >= 20, INCOME > 50_000


def spelt(yes, no):
    return [yes if is_member else no for is_member in IS_MEMBER]


@pytest.fixture
def saved(tmp_path):
    """The path of a model that learnt `truth` from one column of a file."""

    def saved(column, truth):
        pd.DataFrame({"amount": column, "y": np.where(truth, "a", "b")}).to_csv(tmp_path / "old.csv", index=False)
        frame = treegui.read_table(tmp_path / "old.csv")
        treegui.train(frame, "y", algorithm="cart", prune="none", holdout=0, columns=["amount"]).save(tmp_path / "m")
        return tmp_path / "m"

    return saved


@pytest.fixture(params=["file", "read_table", "pandas"])
def score(request, tmp_path):
    """Which rows are predicted `a`, and all that is said about them."""

    def score(model, column, accept=()):
        path = tmp_path / "new.csv"
        pd.DataFrame({"id": range(len(column)), "amount": column}).to_csv(path, index=False)
        if request.param == "file":
            scored = score_file(read_model(model), path, ReadChoices(accepted=accept), Progress())
            return [label == "a" for label in scored.results["prediction"].to_pylist()], " ".join(scored.summary[1:])
        frame = treegui.read_table(path) if request.param == "read_table" else pd.read_csv(path)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", TreeguiWarning)
            predictions = treegui.load(model).predict(frame, accept=accept)
        return (predictions == "a").tolist(), " ".join(str(warning.message) for warning in caught)

    return score


MATCHED = {
    "12% as 12": (PERCENT, RATE, HIGH_RATE),
    "12 as 12%": (RATE, PERCENT, HIGH_RATE),
    "12 as 12%, over a wide range": (RATE**3 / 1000, [f"{rate}%" for rate in RATE**3 / 1000], HIGH_RATE),
    "yes as True": (spelt("yes", "no"), IS_MEMBER, IS_MEMBER),
    "yes as Y": (spelt("yes", "no"), spelt("Y", "N"), IS_MEMBER),
    "yes as 1": (spelt("yes", "no"), spelt(1, 0), IS_MEMBER),
    "True as yes": (IS_MEMBER, spelt("Yes", "No"), IS_MEMBER),
    "1 as yes": (spelt(1, 0), spelt("yes", "no"), IS_MEMBER),
}


@pytest.mark.parametrize("rows", [1, SIZE])
@pytest.mark.parametrize("case", MATCHED)
def test_what_is_certain_is_matched_and_said(saved, score, case, rows):
    old, new, truth = MATCHED[case]
    found, said = score(saved(old, truth), new[:rows])
    assert found == truth[:rows].tolist()
    assert "'amount'" in said and "blank" not in said


@pytest.mark.parametrize(("old", "new"), [(PERCENT, PERCENT), (PERCENT, RATE / 100), (RATE / 100, PERCENT)])
def test_a_percentage_and_its_fraction_are_the_same(saved, score, old, new):
    assert score(saved(old, HIGH_RATE), new) == (HIGH_RATE.tolist(), "")


REFUSED = {
    "thousands": (INCOME, INCOME / 1000, "another scale"),
    "units": (INCOME / 1000, INCOME, "another scale"),
    "fractions with no sign on either side": (RATE, RATE / 100, "another scale"),
    "another currency": ([f"${value}" for value in INCOME], [f"€{value}" for value in INCOME], "is in €"),
    "blank": (INCOME, [None] * SIZE, "blank in every row"),
    "blank categories": (spelt("yes", "no"), [None] * SIZE, "blank in every row"),
    "unreadable": (INCOME, [f"{value // 1000}k" for value in INCOME], "must hold numbers"),
    "unseen": (spelt("gold", "tin"), spelt("G", "T"), "never saw"),
    "1 and 2 for yes and no": (spelt("yes", "no"), spelt(1, 2), "never saw"),
    "F and M for yes and no": (spelt("yes", "no"), spelt("F", "M"), "never saw"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_an_unlike_column_stops_with_its_name_unless_accepted(saved, score, case):
    old, new, reason = REFUSED[case]
    model = saved(old, IS_MEMBER)
    with pytest.raises(TreeguiError, match=f"'amount'.*{reason}"):
        score(model, new)
    assert f"{SIZE} rows: " in score(model, new, accept=["amount"])[1]


@pytest.mark.parametrize(
    ("old", "new", "flag"),
    [
        (INCOME, [None], "1 row: unexpected blank"),
        (spelt("gold", "tin"), ["lead"], "1 row: unseen category"),
        (INCOME, ["120k"], "1 row: unreadable value"),
        (INCOME, [52], "1 row: number far outside the training range"),
        (PERCENT, [*PERCENT[:30], "12"], "1 row: number far outside the training range"),
        (DAY, ["2023-05-05", "2024-02-01"], "1 row: date outside the training range"),
        (np.where(RATE > 35, INCOME, np.nan), [None] * 50, "50 rows: no values at all"),
    ],
)
def test_small_files_and_single_cells_are_scored_and_flagged(saved, score, old, new, flag):
    found, said = score(saved(old, IS_MEMBER), new)
    assert len(found) == len(new) and f"{flag} in amount." in said


@pytest.mark.parametrize("part", [slice(20), slice(-20, None)])
def test_the_extremes_of_the_training_rows_are_on_its_scale(saved, score, part):
    assert score(saved(INCOME, HIGH_INCOME), np.sort(INCOME)[part])[1] == ""


def test_a_model_of_version_1_is_neither_matched_nor_refused(saved, score):
    model = saved(PERCENT, HIGH_RATE)
    document = json.loads(model.read_bytes())
    model.write_text(json.dumps(document | {"version": 1, "columns": [{"name": "amount", "kind": "number"}]}))
    assert score(model, RATE) == ([True] * SIZE, "")


def test_the_model_holds_the_unit_and_no_rows_value(saved):
    (column,) = json.loads(saved([f"${value}" for value in (200, 310, 470, 5000)], [0, 0, 1, 1]).read_bytes())[
        "columns"
    ]
    assert (column["unit"], column["profile"]) == ("$", {"bounds": [100, 10_000], "typical": [200, 5000]})


@pytest.mark.parametrize("options", [{"algorithm": "cart", "rotate": True}, {"algorithm": "forest", "trees": 3}])
def test_components_and_ensembles_are_checked_too(options, tmp_path):
    frame = pd.DataFrame({"income": INCOME, "rate": RATE, "y": HIGH_INCOME})
    treegui.train(frame, "y", **options).save(tmp_path / "m.json")
    with pytest.raises(TreeguiError, match=r"'income'.*another scale"):
        treegui.load(tmp_path / "m.json").predict_proba(frame.assign(income=INCOME / 1000))


def test_renamed_columns_are_suggested_and_mapped():
    frame = pd.DataFrame({"income": INCOME, "rate": RATE, "y": HIGH_INCOME & HIGH_RATE}, index=range(SIZE, 0, -1))
    model, new = treegui.train(frame, "y", algorithm="cart"), frame.rename(columns={"income": "Annual income"})
    with pytest.raises(TreeguiError, match='--map "income=Annual income"'):
        model.predict(new)
    assert model.predict(new, columns={"income": "annual income"}).equals(model.predict(frame))
    swapped = frame.rename(columns={"income": "rate", "rate": "income"})
    assert model.predict_proba(swapped, columns={"income": "rate", "rate": "income"}).equals(model.predict_proba(frame))
    with pytest.warns(TreeguiWarning, match="no column named 'incme'"):
        model.predict(frame, columns={"incme": "rate"})
    assert model.predict(frame[:0]).empty
