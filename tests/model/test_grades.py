"""A scorecard that has no rows draws its grades again for a new cut-off."""

import json

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.support import yes_or_no

RULES = [{"cutoff": 0.13}, {"cutoff": 0.37}, {"cutoff": 0.71}, {"payoffs": {"no": {"no": 1, "yes": -4}}}]


@pytest.fixture(scope="module", params=[None, "w"])
def saved(request, tmp_path_factory):
    random, size = np.random.default_rng(3), 1500
    frame = pd.DataFrame({"a": random.normal(size=size), "b": random.normal(size=size)}).round(2)
    frame["y"] = yes_or_no(1.5 * frame["a"] + frame["b"] + random.logistic(size=size) > 1)
    frame["w"] = random.uniform(50, 150, size) if request.param else 1.0
    path = tmp_path_factory.mktemp("card") / "card.json"
    treegui.train(frame, "y", algorithm="scorecard", columns=["a", "b"], holdout=0, weights=request.param).save(path)
    return frame, path


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_no_grade_straddles_a_new_cutoff(saved, rule):
    frame, path = saved
    model = treegui.load(path).decide(**rule)
    card = model._predictor
    results, bands = card.results(card.encode(frame), len(frame)), card.scale.bands
    assert (pd.Series(results.decisions[0]).groupby(results.bands).nunique() == 1).all()
    assert len(set(results.decisions[0])) == 2 and not model.notes

    rows, weight, cases = (
        np.bincount(results.bands, part)[bands.leaves]
        for part in (None, frame["w"], frame["w"] * (frame["y"] == "yes"))
    )
    assert bands["rows"][0] == len(frame) and bands["weight"][0] == pytest.approx(frame["w"].sum())
    assert np.abs(np.cumsum(bands["rows"][bands.leaves] - rows)).max() <= 4
    np.testing.assert_allclose(bands.mean[bands.leaves, 1], cases / weight, atol=0.04)


def test_the_counts_show_no_single_row(saved):
    counts = np.array(json.loads(saved[1].read_text())["scale"]["counts"])
    assert counts[:, 1].min() >= 5 and counts[:, 1].sum() == len(saved[0])
    weights = saved[0]["w"].drop_duplicates(keep=False)
    assert not np.isin(counts[:, 2:].round(6), weights.round(6)).any()


def test_an_older_scorecard_says_that_a_grade_straddles(saved, tmp_path):
    document = json.loads(saved[1].read_text())
    del document["scale"]["counts"]
    (tmp_path / "older.json").write_text(json.dumps(document))
    assert "inside a band" in treegui.load(tmp_path / "older.json").decide(cutoff=0.37).notes[-1]
