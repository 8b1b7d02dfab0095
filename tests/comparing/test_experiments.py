import pickle

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.comparing.support import experiment, helps_and_harms
from tests.support import analyse
from treegui import TreeguiError
from treegui.analysis.deciding import with_rule
from treegui.learn.prepare.sides import in_order
from treegui.metrics.sample import Sample
from treegui.metrics.sides import DifferenceScores, Sides
from treegui.results.sides import tested_sides as sides_in_test_rows


def train(frame, target="bought", **options):
    return treegui.train(frame, target, **{"compare": "offer", **options})


def test_it_finds_where_the_effect_differs_and_predicts_it():
    frame = experiment(rows=8000)
    model = train(frame)
    assert model.n_leaves == 2
    young, old = model.predict(frame[["age"]].head(2).assign(age=[20, 50]))
    assert young == pytest.approx(0.3, abs=0.06) and old == pytest.approx(0, abs=0.04)


@pytest.mark.parametrize("size", [0.1, -0.1])
def test_an_effect_that_is_the_same_for_all_is_not_split(size):
    frame = experiment(effect=lambda _: size, treated=0.8)
    model = train(frame, holdout=0)
    rates = (frame.bought == "yes").groupby(frame.offer).mean()
    assert model.n_leaves == 1 and model.predict(frame)[0] == pytest.approx(rates.sent - rates.control)
    assert f"the same for all: “sent” {'raises' if size > 0 else 'lowers'}" in model.to_text()


def test_a_tree_that_is_kept_from_splitting_does_not_claim_that_the_effect_is_even():
    assert "same for all" not in train(experiment(), max_leaves=1).to_text()


def test_the_segments_are_those_of_a_pivot_table_with_weights():
    frame = experiment().assign(weight=lambda rows: 0.5 + rows.index % 3)
    model = train(frame, weights="weight", first_splits="age=30", max_depth=1)
    young = model.evaluate(frame).segments.iloc[0]
    for side, name in (("baseline", "control"), ("versus", "sent")):
        rows = frame[(frame.age < 30) & (frame.offer == name)]
        assert young[f"{side}_rows"] == len(rows)
        assert young[f"{side}_rate"] == pytest.approx(np.average(rows.bought == "yes", weights=rows.weight))
    assert young.difference == pytest.approx(young.versus_rate - young.baseline_rate)
    assert young.difference_low < young.difference < young.difference_high


def test_counts_give_what_the_rows_written_out_give():
    frame = experiment().assign(young=lambda rows: rows.age < 30)[["young", "offer", "bought"]]
    counts = frame.value_counts().rename("n").reset_index()
    for times in (1, 1000):
        model = train(counts.assign(n=counts.n * times), weights="n", holdout=0)
        found, expected = model.evaluate(counts).segments, train(frame, holdout=0).evaluate(frame).segments
        pd.testing.assert_frame_equal(
            *(part[["versus_rows", "difference", "difference_low"]] for part in (found, expected))
        )


def test_a_few_whole_numbers_are_amounts_with_welchs_variance():
    frame = experiment().assign(bought=lambda rows: (rows.bought == "yes") * (1 + rows.index % 2))
    whole = train(frame, max_depth=0).evaluate(frame).segments.iloc[0]
    sides = frame.groupby("offer").bought
    assert (whole.baseline_mean, whole.versus_mean) == pytest.approx(tuple(sides.mean()))
    assert whole.difference_high - whole.difference == pytest.approx(
        1.96 * (sides.var() / sides.size()).sum() ** 0.5, rel=1e-3
    )


def test_a_third_group_is_never_pooled():
    frame = experiment()
    frame.loc[::4, "offer"] = "call"
    with pytest.raises(TreeguiError, match="3 values"):
        train(frame, baseline="control")
    model = train(frame, baseline="control", versus="sent")
    assert model.evaluate(frame).segments.versus_rows.sum() == (frame.offer == "sent").sum()
    assert "1,000 rows on neither side" in model.notes[0]


@pytest.mark.parametrize(
    ("control", "treated"), [("none", "coupon"), (0, 1), (False, True), ("A", "B"), ("Not sent", "Mail")]
)
def test_the_baseline_is_found_from_the_column(control, treated):
    frame = experiment(effect=lambda _: 0.2, rows=1000)
    assert train(frame.assign(offer=frame.offer.map({"control": control, "sent": treated}))).predict(frame).mean() > 0.1


def test_groups_that_were_not_alike_get_a_caution_and_no_cause():
    model = train(experiment(effect=lambda _: 0.1, treated=lambda rows: 0.2 + 0.6 * (rows.region == "north")))
    assert "not alike" in model.cautions[0] and "region" in model.cautions[0]
    assert "raises" not in model.to_text() and "effect" not in model.to_text()
    assert model.predict(experiment()).mean() == pytest.approx(0.1, abs=0.05)  # The plain difference is about 0.2.
    assert not train(experiment()).cautions


def test_it_says_whom_to_treat_what_that_earns_and_who_is_harmed():
    frame = experiment(rows=8000, effect=helps_and_harms)
    model = train(frame, cost=2, worth=20, first_splits="age=30, 58", max_depth=1)
    assert "of rows where age < 30. On 2,000 test rows" in model.to_text() and "Group 3 is harmed" in model.to_text()
    segments = model.evaluate(frame).segments
    assert segments.action.tolist() == ["Treat", "Do not treat", "Do not treat"]
    assert segments.payoff[0] == pytest.approx(segments.rows[0] * (20 * segments.difference[0] - 2))
    fewer = model.decide(worth=-20)
    assert fewer.evaluate(frame).segments.action.tolist() == ["Do not treat", "Do not treat", "Treat"]
    assert "Group 1 is harmed" in fewer.to_text()


def test_a_budget_is_spent_but_never_on_harm():
    frame = experiment(rows=8000, effect=lambda rows: 0.1 + helps_and_harms(rows))
    for budget, spent in ((0.1, 0.1), (0.5, 0.5), (0.95, (frame.age < 58).mean())):
        model = analyse(
            frame, "bought", compare="offer", budget=budget, first_splits="age=30, 58", max_depth=1, holdout=0
        ).model
        assert 0.97 * spent <= model.target.treated_shares(model.tree)[0] <= spent + 1e-9


@pytest.mark.parametrize("way", [1, -1])
def test_a_budget_divides_its_last_group_by_a_question_until_it_is_lifted(way):
    frame = experiment(rows=8000, effect=lambda rows: way * (70 - rows.age) / 175)
    whole = analyse(frame, "bought", compare="offer", worth=way, max_depth=1)
    divided = with_rule(whole, budget=0.2)
    actions = np.array(divided.model.node_actions)[divided.leaves]
    assert set(actions) == {"Treat", "Do not treat"} and (actions == "Treat").mean() == pytest.approx(0.2, abs=0.015)
    assert frame.age[actions == "Treat"].mean() < 27
    assert np.array_equal(with_rule(divided, budget=None).model.tree.value, whole.model.tree.value)


def test_an_effect_that_is_the_same_for_all_is_of_all_the_rows_and_its_budget_is_drawn():
    frame = experiment(effect=lambda rows: 0.1)
    rates, text = (frame.bought == "yes").groupby(frame.offer).mean(), train(frame, budget=0.2).to_text()
    assert f"by {100 * (rates.sent - rates.control):.1f} points" in text and "any 20% of the rows, drawn" in text


@pytest.mark.parametrize("control, treated", [("No offer", "10% off"), ("Control", "Before payday"), ("Off", "Active")])
def test_the_surest_sign_names_the_control_group(control, treated):
    assert in_order(pd.Series([treated, control]), "experiment") == [control, treated]


def test_the_qini_curve_scales_the_control_rows():
    values, treated = [1, 1, 1, 0, 1, 0, 1, 0, 0, 0, 1, 0], [1, 1, 1, 1, 0, 0, 1, 1, 1, 0, 0, 0]
    scores = DifferenceScores(
        np.c_[values, treated] * 1.0, np.repeat([0.3, 0.1], 6), Sample(np.ones(12)), are_rates=True
    )
    shares, _, extra = scores.qini
    assert shares.tolist() == [0.5, 1] and extra == pytest.approx([3 - 1 * 4 / 2, 4 - 2 * 7 / 5])


def test_rates_of_none_and_of_all_still_have_an_interval():
    side = np.repeat([0.0, 1.0], 10)
    found = Sides.of(np.c_[side, side], Sample(np.ones(20)), [np.arange(20)], are_rates=True).estimate()
    assert (found.value, found.high) == (1, 1) and found.low == pytest.approx(0.6075, abs=1e-4)


@pytest.mark.parametrize("are_rates", [True, False])
def test_intervals_cover_95_percent_with_weights_and_unequal_sides(are_rates):
    random, side, covered = np.random.default_rng(0), (np.arange(300) < 230) * 1.0, []
    for _ in range(500):
        values = random.random(300) < 0.2 + 0.1 * side if are_rates else random.gamma(3, size=300) + 0.1 * side
        sample = Sample(random.lognormal(0, 0.5, 300))
        found = Sides.of(np.c_[values, side], sample, [np.arange(300)], are_rates).estimate()
        covered.append(found.low <= 0.1 <= found.high)
    assert 0.925 <= np.mean(covered) <= 0.975


def test_the_intervals_come_from_the_test_rows():
    frame = experiment()
    analysis = analyse(frame, "bought", compare="offer")
    held = frame.iloc[analysis.setup.held_out]
    rates = (held.bought == "yes").groupby(held.offer).mean()
    assert sides_in_test_rows(analysis).estimate(0).value == pytest.approx(rates.sent - rates.control)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"baseline": "nobody"}, "no value of 'offer'"),
        ({"compare": "bought"}, "both the target"),
        ({"compare": "ofer"}, "offer"),
        ({"algorithm": "forest"}, "does not apply to a comparison"),
        ({"balance": True}, "does not apply to a comparison"),
        ({"compare": None, "cost": 1}, "no meaning without compare"),
        ({"compare_as": "periods", "budget": 0.2}, "for an experiment"),
        ({"where": "offer = sent"}, "two values"),
        ({"baseline": "sent", "versus": "sent"}, "rows in common"),
    ],
)
def test_mistakes_get_a_message(options, message):
    with pytest.raises(TreeguiError, match=message):
        train(experiment(rows=300), **options)


@pytest.mark.parametrize("compare_as", ["experiment", "periods"])
@pytest.mark.parametrize("rows", [2, 5, 30])
def test_tiny_and_constant_tables_are_one_group(rows, compare_as):
    frame = experiment(rows=rows).assign(offer=np.resize(["control", "sent"], rows))
    amounts = [2.5, np.arange(rows) / 2] * (rows > 5)  # The averages of fewer are refused.
    for bought in (frame.bought, "yes", *amounts):
        model = train(frame.assign(bought=bought), compare_as=compare_as)
        assert model.n_leaves == 1 and "nan" not in f"{model.to_text()} {model.evaluate(frame.assign(bought=bought))}"


def test_a_column_that_only_the_treated_have_is_named_and_takes_no_effect_away():
    frame = experiment(effect=lambda _: 0.1)
    frame["opened"] = (frame.offer == "sent") & ((frame.bought == "yes") | (frame.index % 2 == 0))
    model = train(frame)
    assert "opened" in model.cautions[0] and model.predict(frame).mean() == pytest.approx(0.1, abs=0.04)


def test_a_column_that_only_marks_the_treated_has_blanks_as_its_baseline():
    frame = experiment()
    marked = frame.assign(offer=frame.offer.where(frame.offer == "sent"))
    model = pickle.loads(pickle.dumps(train(marked)))
    assert model.evaluate(marked).segments.baseline_rows.sum() == (frame.offer == "control").sum()


def test_two_steps_in_one_column_are_not_taken_for_a_slope():
    frame = experiment(effect=helps_and_harms)
    middle = train(frame).predict(frame[frame.age.between(32, 55)])
    assert np.abs(middle).max() < 0.04


def test_intervals_cover_an_amount_that_is_mostly_zero_in_a_small_control_group():
    random, side, covered = np.random.default_rng(0), np.arange(600) >= 60, 0
    for _ in range(1000):
        spend = (random.random(600) < 0.1) * random.lognormal(3, 0.8, 600)
        found = Sides.of(np.c_[spend, side], Sample(np.ones(600)), [np.arange(600)], are_rates=False).estimate()
        covered += found.low <= 0 <= found.high
    assert covered >= 0.92 * 1000
