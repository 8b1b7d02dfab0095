"""Segments and `evaluate`, against sums done in pandas."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import treegui
from tests.support import FULL, analyse
from treegui.cli import main
from treegui.results import segments

SMALL = FULL | {"max_leaves": 6, "columns": ["age", "calls", "spend", "plan"]}


def by_pandas(model, frame, weights):
    """Leaves are known by their predicted chance, which differs in each."""
    rows = pd.DataFrame({"chance": model.predict_proba(frame)["yes"], "size": weights})
    rows["cases"] = rows["size"] * (frame.churn == "yes")
    sums = rows.groupby("chance").sum().sort_index(ascending=False)
    sums["share"] = sums["size"] / sums["size"].sum()
    sums["rate"] = sums.cases / sums["size"]
    sums["lift"] = sums.rate / (sums.cases.sum() / sums["size"].sum())
    sums["cumulative_share"] = sums.share.cumsum()
    sums["cumulative_found"] = sums.cases.cumsum() / sums.cases.sum()
    return sums


def assert_same(found, expected):
    for name in ("share", "rate", "lift", "cumulative_share", "cumulative_found"):
        np.testing.assert_allclose(found[name], expected[name], err_msg=name)


def test_segments_keep_the_order_of_training(customers):
    model = treegui.train(customers[:400], "churn", **SMALL)
    later = customers[400:].assign(churn=customers.churn[400:].map({"yes": "no", "no": "yes"}))
    result, expected = model.evaluate(later), by_pandas(model, later, 1)
    assert_same(result.segments, expected)
    assert result.segments.rows.tolist() == expected["size"].tolist()
    assert result.segments.rate.iloc[0] < result.segments.rate.iloc[-1]
    assert result.scores["accuracy"] == pytest.approx((model.predict(later) == later.churn).mean())
    first = result.segments.iloc[0]
    interval = stats.binomtest(int(first.cases), first.rows).proportion_ci(method="wilson")
    assert (first.rate_low, first.rate_high) == pytest.approx((interval.low, interval.high), abs=1e-6)


@pytest.mark.parametrize(("weights_as", "unit"), [("survey", 0.37), ("counts", 1), ("counts", 1000)])
def test_weighted_segments(customers, weights_as, unit):
    frame = customers.assign(w=(1 + customers.calls) * unit)
    model = treegui.train(frame, "churn", **SMALL)
    found = model.evaluate(frame, weights="w", weights_as=weights_as).segments
    assert_same(found, by_pandas(model, frame, frame.w))
    assert found.rows.sum() == (frame.w.sum() if weights_as == "counts" else len(frame))


def test_segments_of_a_number(customers):
    model = treegui.train(customers, "value", **SMALL)
    found = model.evaluate(customers).segments
    groups = customers.value.groupby(-model.predict(customers))
    np.testing.assert_allclose(found["mean"], groups.mean())
    np.testing.assert_allclose(found.cumulative_found, groups.sum().cumsum() / customers.value.sum())
    reach = groups.sem() * stats.t.ppf(0.975, groups.size() - 1)
    np.testing.assert_allclose(found.mean_high - found["mean"], reach)


def test_an_ensembles_segments_are_bands_that_follow_their_rules(customers):
    model = treegui.train(customers, "churn", algorithm="forest", trees=10)
    rows = pd.DataFrame({"chance": model.predict_proba(customers)["yes"], "hit": customers.churn == "yes"})
    found = model.evaluate(customers).segments
    assert len(found) > 3 and found.rows.sum() == len(rows)
    for band in found.itertuples():
        own = rows.query(band.rule.replace(" of yes", "").replace("≥", ">=").replace("and", "and chance"))
        assert (len(own), own.hit.sum()) == (band.rows, band.cases)


def test_a_model_alone_has_the_figures_of_its_training_rows(customers):
    analysis = analyse(customers.assign(w=customers.spend), "churn", weights="w")
    stored, counted = segments.as_stored(analysis).gains, segments.in_training(analysis).gains
    for name in ("rows", "size", "cases"):
        np.testing.assert_allclose(getattr(stored, name), getattr(counted, name))


def test_rows_without_a_known_target_are_left_out_and_reported(customers):
    model = treegui.train(customers, "churn", **SMALL)
    result = model.evaluate(customers.assign(churn=[None, "maybe", *customers.churn[2:]]))
    assert result.scores["rows"] == 598 and "Left out 1 row with a blank target." in result.notes
    assert "Left out 1 row with a class that the model does not know." in result.notes


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_the_command_agrees_with_python(customers, tmp_path, capsys, ending):
    model = treegui.train(customers, "churn", **SMALL)
    model.save(tmp_path / "m.json")
    renamed = customers.rename(columns={"age": "years", "churn": "left"})
    renamed.to_csv(tmp_path / "new.csv", index=False)
    files = [str(tmp_path / name) for name in ("m.json", "new.csv", f"out.{ending}")]
    assert main(["evaluate", *files[:2], "-o", files[2], "--map", "age=years", "--map", "churn=left"]) == 0
    expected = model.evaluate(renamed, columns={"age": "years", "churn": "left"}).segments
    written = pd.read_csv(files[2]) if ending == "csv" else pd.read_excel(files[2], engine="openpyxl")
    pd.testing.assert_frame_equal(written, expected, check_dtype=False)
    printed = capsys.readouterr().out
    assert printed.index("Accuracy") < printed.index(expected.rule[0])
