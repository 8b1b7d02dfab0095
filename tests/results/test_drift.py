"""Next month's rows beside the training rows, against sums done in pandas."""

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.support import FULL, analyse, yes_or_no
from treegui.analysis.binding import judged_on, reloaded
from treegui.analysis.project import load_project, save_project
from treegui.base.progress import Progress
from treegui.cli import main
from treegui.present.headline import answer
from treegui.present.next_month import stability_text
from treegui.present.nodes.card_notes import card_wording
from treegui.results.drift import drift_of
from treegui.table.read import Table

USUAL_MIX, USUAL_RATES = (0.25, 0.25, 0.25, 0.25), (0.8, 0.5, 0.2, 0.02)


def month(seed, size=2000, mix=USUAL_MIX, rates=USUAL_RATES):
    random = np.random.default_rng(seed)
    area = random.choice(4, size, p=mix)
    return pd.DataFrame(
        {
            "area": np.array(list("abcd"))[area],
            "noise": random.normal(size=size),
            "left": yes_or_no(random.random(size) < np.array(rates)[area]),
            "spend": 100 * np.array(rates)[area] + random.normal(0, 10, size),
            "w": random.lognormal(0, 1, size),
        }
    )


def by_area(target="left", **options):
    return treegui.train(month(0), target, **FULL, columns=["area"], **options)


@pytest.mark.parametrize("weights", [None, "w"])
def test_shares_rates_and_the_index(weights):
    later = month(1, mix=(0.45, 0.25, 0.25, 0.05), rates=(0.8, 0.2, 0.2, 0.02))
    result, sums = by_area(weights=weights).evaluate(later), []
    for rows in (month(0), later):
        sizes = rows[weights] if weights else pd.Series(1.0, rows.index)
        by_leaf = sizes.groupby(rows.area).sum()
        sums.append((by_leaf / sizes.sum(), sizes[rows.left == "yes"].groupby(rows.area).sum() / by_leaf))
    (share_before, rate_before), (share, rate) = sums
    parts = (share - share_before) * np.log(share / share_before)
    expected = {"share_before": share_before, "share": share, "rate_before": rate_before, "rate": rate}
    for name, values in (expected | {"stability_index": parts}).items():
        np.testing.assert_allclose(result.segments[name], values, err_msg=name)
    assert result.scores["stability_index"] == pytest.approx(parts.sum())
    assert result.segments.share_moved.tolist() == [1, 0, 0, -1]
    assert result.segments.rate_moved.tolist() == [0, -1, 0, 0]
    assert "shifted greatly" in repr(result)


def test_a_mean_that_has_moved_is_marked():
    model = by_area("spend")
    assert model.evaluate(month(1, rates=(0.8, 0.5, 0.25, 0.02))).segments.mean_moved.tolist() == [0, 0, 1, 0]
    assert not model.evaluate(month(0)).segments.mean_moved.any()


@pytest.mark.parametrize("weights", [None, "w"])
def test_chance_alone_is_seldom_marked(weights):
    alarms = []
    for seed in range(30):
        analysis = analyse(month(seed, 400), "left", **FULL, columns=["area"], weights=weights)
        drift = drift_of(judged_on(analysis, Table(month(100 + seed, 200)), Progress()))
        alarms += [drift.share_moves.any(), drift.rate_moves.any()]
    assert np.mean(alarms) <= 0.1


@pytest.mark.parametrize("options", [{}, {"algorithm": "scorecard"}, {"algorithm": "boosting"}])
@pytest.mark.parametrize("target", ["left", "spend"])
def test_a_small_rise_in_every_group_is_seen_and_a_new_mix_is_not(target, options):
    model = treegui.train(month(0, 4000), target, columns=["area"], **options)

    def moved(**changes):
        return model.evaluate(month(1, 4000, **changes)).scores["rate_moved"]

    assert moved() == moved(mix=(0.55, 0.25, 0.15, 0.05)) == 0
    assert (moved(rates=(0.84, 0.55, 0.24, 0.03)), moved(rates=(0.76, 0.45, 0.16, 0.01))) == (1, -1)


def test_the_luck_of_training_is_not_taken_for_a_change():
    def rows(seed, size):
        random = np.random.default_rng(seed)
        frame = pd.DataFrame(random.normal(size=(size, 4)), columns=list("abcd"))
        return frame.assign(y=yes_or_no(random.logistic(size=size) < frame.a + frame.b / 2 + frame.c / 3))

    results = [treegui.train(rows(seed, 1500), "y").evaluate(rows(100 + seed, 20_000)) for seed in range(20)]
    assert sum(result.segments.rate_moved.any() or result.scores["rate_moved"] != 0 for result in results) <= 2


def test_a_large_index_from_a_few_rows_is_put_down_to_chance():
    analysis = analyse(month(0), "left", **FULL, columns=["area"])
    few = month(1, 10).assign(area=list("aaaaabbccd"))
    judged = judged_on(analysis, Table(few), Progress())
    assert drift_of(judged).stability_index > 0.25 and "no more than chance" in stability_text(judged)


@pytest.mark.parametrize("hide", [lambda rows: rows.drop(columns="left"), lambda rows: rows.assign(left=None)])
def test_shares_alone_in_python_and_the_command(hide, tmp_path, capsys):
    model, later = by_area(weights="w"), month(1, mix=(0.45, 0.25, 0.25, 0.05))
    known, unknown = model.evaluate(later), model.evaluate(hide(later))
    shares = ["rows", "share", "share_before", "share_moved", "stability_index"]
    pd.testing.assert_frame_equal(unknown.segments[shares], known.segments[shares])
    assert unknown.scores == {"rows": 2000, "stability_index": known.scores["stability_index"]}
    assert unknown.segments.rate.isna().all() and "only the shares" in unknown.notes[0]

    model.save(tmp_path / "m.json")
    hide(later).to_csv(tmp_path / "new.csv", index=False)
    assert main(["evaluate", str(tmp_path / "m.json"), str(tmp_path / "new.csv"), "-o", str(tmp_path / "o.csv")]) == 0
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "o.csv"), unknown.segments, check_dtype=False)
    assert f"index {known.scores['stability_index']:.3f}" in capsys.readouterr().out


def test_an_ensemble_has_no_shares_to_compare():
    with pytest.raises(treegui.TreeguiError, match="no values of 'left'"):
        treegui.train(month(0, 200), "left", algorithm="forest", trees=3).evaluate(month(1).drop(columns="left"))


def test_a_project_waits_for_the_outcome(tmp_path):
    later = month(1, mix=(0.45, 0.25, 0.25, 0.05))
    analysis = analyse(month(0), "left", **FULL, columns=["area"])
    save_project(judged_on(analysis, Table(later.drop(columns="left")), Progress()), tmp_path / "p.treegui", Progress())
    waiting = load_project(tmp_path / "p.treegui", Progress())
    leaf = drift_of(waiting).now.nodes[0]
    share = f"{100 * (month(0).area == 'a').mean():.0f}→{(later.area == 'a').mean():.0%}▲ of rows"
    assert card_wording(waiting)(leaf).rows == share and "shifted greatly" in answer(waiting, Progress()).line

    known = reloaded(waiting, Table(later), Progress())
    before, now = ((rows.left[rows.area == "a"] == "yes").mean() for rows in (month(0), later))
    words = card_wording(known)(leaf)
    assert (words.rows, words.figure) == (share, f"{100 * before:.0f}→{now:.0%}")
