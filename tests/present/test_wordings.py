"""What differs by the kind of target or of model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from tests.comparing.support import experiment
from tests.support import analyse, grow, yes_or_no
from treegui.analysis.binding import judged_on
from treegui.base.progress import Progress
from treegui.model.targets import ClassTarget, NumberTarget
from treegui.present.applying import later_rows
from treegui.present.blocks import Chart, KeyFigures
from treegui.present.cautions import cautions
from treegui.present.document import document
from treegui.present.groups import groups_table
from treegui.present.headline import caution_texts, picture_title
from treegui.present.next_month import moves_text
from treegui.present.nodes.figures import node_figures
from treegui.present.targets import wording_of
from treegui.results.segments import View
from treegui.table.read import Table

STEPS = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


@pytest.mark.parametrize(("base", "classes"), [(NumberTarget, ()), (ClassTarget, ("a", "b")), (ClassTarget, STEPS)])
def test_a_new_kind_of_target_has_the_wording_of_its_base_class(base, classes):
    kind = dataclass(frozen=True)(type("NewKind", (base,), {}))
    assert type(wording_of(kind("y", tuple(classes)))) is type(wording_of(base("y", tuple(classes))))


def survey(size=1200):
    random = np.random.default_rng(0)
    waited = random.random(size) < 0.4
    step = np.clip(np.round(2.8 - 1.5 * waited + random.normal(size=size)), 0, 4).astype(int)
    answers = np.where(random.random(size) < 0.05, "Don't know", np.array(STEPS)[step])
    return pd.DataFrame({"waited": yes_or_no(waited), "answer": answers})


@pytest.mark.parametrize("algorithm", ["cart", "scorecard"])
def test_a_rating_opens_on_who_rates_highly(algorithm):
    analysis = analyse(survey(), "answer", algorithm=algorithm)
    tested = survey().iloc[analysis.setup.held_out]
    rates = tested.answer.isin(STEPS[3:]).groupby(tested.waited).mean()
    opening = document(analysis, Progress()).sections[0]
    first, second, _ = opening.blocks_of(KeyFigures)[0].figures
    assert (first.text, second.text) == (f"{rates['no']:.0%}", f"{rates['yes']:.0%}")
    assert first.meaning == f"are “Agree” or higher in the {(tested.waited == 'no').mean():.0%} that it ranks highest"
    (chart,) = opening.blocks_of(Chart)
    shares = tested.answer[tested.waited == "yes"].value_counts(normalize=True).reindex(STEPS[::-1], fill_value=0)
    assert chart.y.names == STEPS[::-1] and chart.series[1].x == pytest.approx(shares.to_numpy())


@pytest.mark.parametrize("classes", [("Mon", "Tue", "Wed", "Thu"), ("März", "April", "Mai")])
def test_weekdays_and_months_are_worded_as_any_other_classes(classes):
    assert type(wording_of(ClassTarget("y", classes))) is type(wording_of(ClassTarget("y", ("a", "b", "c"))))


def test_a_rating_whose_rows_are_all_ranked_alike_opens_on_accuracy():
    opening = document(analyse(survey(), "answer", max_depth=0), Progress()).sections[0]
    assert opening.blocks_of(KeyFigures)[0].figures[0].meaning == "of its predictions are right"


@pytest.mark.parametrize("first_splits", [["town=", "plan="], ["plan=", "town="], ["plan=", "channel="]])
@pytest.mark.parametrize("is_whole_town", [True, False])
def test_a_change_is_put_down_to_all_the_rows_that_changed_and_no_more(first_splits, is_whole_town):
    random, size = np.random.default_rng(0), 6000
    is_later, is_monthly, is_york = np.arange(size) % 2 == 1, random.random(size) < 0.7, random.random(size) < 0.3
    frame = pd.DataFrame(
        {
            "year": 2023 + is_later,
            "town": np.where(is_york, "York", "Hull"),
            "plan": np.where(is_monthly, "monthly", "yearly"),
            "channel": random.choice(["web", "shop"], size, p=[0.8, 0.2]),
            "churn": yes_or_no(random.random(size) < 0.1 + 0.4 * (is_later & is_york & (is_whole_town | is_monthly))),
        }
    )
    rule = picture_title(analyse(frame, "churn", compare="year", first_splits=first_splits)).partition(" where ")[2]
    assert set(rule.split(" and ")) == ({"town is York"} if is_whole_town else {"town is York", "plan is monthly"})


@pytest.mark.parametrize("view", [View.CHANGE, View.TEST])
def test_no_table_gives_the_outcome_of_a_tiny_group_of_new_rows(view):
    def month(n_directors):
        return pd.DataFrame({"role": ["clerk"] * 40 + ["director"] * n_directors, "pay": range(40 + n_directors)})

    judged = judged_on(grow(month(20), "pay"), Table(month(3).assign(pay=lambda rows: rows.pay + 0.5)), Progress())
    for table in (groups_table(judged, view), later_rows(judged).groups):
        assert table["rows"].texts == ["3", "40"] and table["rate"].values[1] == 20
        for column in table.only("rate", "cases", "lift", "cumulative_found").columns:
            assert column.text(0) == "–"
            assert np.isnan([column.values[0], *(end[0] for end in column.bounds or ())]).all()


def test_a_comparison_withholds_a_group_with_a_tiny_side():
    analysis, later = analyse(experiment(), "bought", compare="offer", max_depth=1), experiment(seed=1)
    is_tiny_side = (later.age < 35) & (later.offer == "control")
    later = pd.concat([later[~is_tiny_side], later[is_tiny_side & (later.age < 25)].head(2)], ignore_index=True)
    table = groups_table(judged_on(analysis, Table(later), Progress()), View.TEST)
    assert np.isnan(table["baseline_rate"].values).tolist() == np.isnan(table["rate"].values).tolist() == [True, False]


def test_two_sides_whose_names_differ_only_at_the_end_keep_their_own_figures():
    frame = experiment().assign(offer=lambda rows: "Spring campaign, letter " + (rows.offer == "control").map(str))
    analysis = analyse(frame, "bought", compare="offer", max_depth=0, holdout=0)
    figures = dict(node_figures(analysis, 0))
    for name, rows in frame.offer.value_counts().items():
        assert figures[f"Rows, {name}"] == f"{rows:,}"


def test_a_group_that_is_withheld_beside_a_lone_row_is_said_to_drift_but_not_by_how_much():
    trained = pd.DataFrame({"role": ["clerk"] * 40 + ["director"] * 20, "pay": range(60)})
    later = trained[:41].assign(pay=lambda rows: rows.pay + np.where(rows.role == "clerk", 757.5, 5000))
    judged = judged_on(grow(trained, "pay"), Table(later), Progress())
    assert any("777" in caution.text for caution in cautions(judged))
    assert any("clerk" in text for text in caution_texts(judged)) and "777" not in " ".join(caution_texts(judged))
    assert "In group 1, the average pay changed by more than chance." in moves_text(judged)
