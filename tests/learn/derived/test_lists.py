from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.random_texts import OPTIONS, SEPARATORS, as_lists, draw_ticks, made_up_words, not_lists
from tests.support import analyse, assert_exports_agree, case, conditions, yes_or_no
from treegui.analysis.editing import edits
from treegui.analysis.editing.typed import typed_case
from treegui.analysis.training import retrained
from treegui.base.progress import Progress
from treegui.base.words import fold
from treegui.learn.derived.lists import list_form
from treegui.learn.prepare.columns import Column
from treegui.table.read import Table


def form_of(cells, name="Why"):
    return list_form(pd.Series(cells, name=name), np.arange(len(cells)))


def questions(cells):
    """Each question's answers, by its folded name."""
    problem = analyse(
        pd.DataFrame({"Why": cells, "y": np.arange(len(cells)) % 2}), "y", algorithm="cart", holdout=0
    ).problem
    return {fold(feature.name): values for feature, values in zip(problem.features, problem.columns, strict=True)}


def test_the_tree_asks_about_one_option():
    analysis = analyse(case("ticked_options.csv"), "left")
    assert conditions(analysis) == ["Complaints does not include Delivery", "Complaints includes Delivery"]


@pytest.mark.parametrize("is_tidy", [True, False])
@pytest.mark.parametrize("separator", SEPARATORS)
def test_every_option_is_found_in_just_its_rows(separator, is_tidy):
    random = np.random.default_rng([SEPARATORS.index(separator), is_tidy])
    options = OPTIONS if is_tidy else OPTIONS[:-1]  # In capitals, nothing shows that "IN GENERAL" is no option.
    ticks = draw_ticks(random, len(options), 400)
    found = questions(as_lists(random, options, ticks, separator, is_tidy))
    expected = {fold(f"Why includes {option}"): ticked for option, ticked in zip(options, ticks.T, strict=True)}
    assert set(found) - {"why is blank"} == set(expected)
    assert all((found[name] == ticked).all() for name, ticked in expected.items())


@pytest.mark.parametrize(
    "write", [repr, " ".join, lambda chosen: "{" + ",".join(chosen) + "}", lambda chosen: ";".join([*chosen, ""])]
)
def test_lists_as_programs_write_them(write):
    options = ["red", "green", "blue", "dark_red", "white"]
    ticks = draw_ticks(np.random.default_rng(0), len(options), 300)
    found = questions([write(np.array(options)[row].tolist()) for row in ticks])
    assert (found["why includes red"] == ticks[:, 0]).all() and (found["why is blank"] == ~ticks.any(axis=1)).all()


@pytest.mark.parametrize("seed", range(12))
def test_names_places_and_comments_are_no_lists(seed):
    columns = not_lists(np.random.default_rng(seed), [60, 200, 900][seed % 3])
    assert [kind for kind, cells in columns.items() if form_of(cells)] == []


@pytest.mark.parametrize("count", [3, 6, 20])
@pytest.mark.parametrize(
    ("heading", "spell"),
    [("Why", str.title), ("Served by", str.lower), ("Which staff helped you?", lambda name: name.split()[0].title())],
)
def test_a_list_of_people_is_left_out_until_it_is_ticked(heading, spell, count):
    random = np.random.default_rng(count)
    words = made_up_words(random, 2 * count)
    people = [spell(f"{first} {last}") for first, last in zip(words[:count], words[count:], strict=True)]
    ticks = draw_ticks(random, count + 1, 400)
    frame = pd.DataFrame({heading: as_lists(random, [*people, "Other"], ticks, "; "), "age": random.normal(size=400)})
    frame["y"] = yes_or_no(ticks[:, 0])
    assert [feature.name for feature in analyse(frame, "y", algorithm="cart").model.features] == ["age"]
    assert f"{heading} includes {people[0]}" in conditions(analyse(frame, "y", algorithm="cart", columns=[heading]))


def test_what_few_rows_typed_stays_out():
    random = np.random.default_rng(0)
    cells = as_lists(random, OPTIONS[:5], draw_ticks(random, 5, 400), "; ")
    cells[:4] = ["Price; Ann Smith was rude"] * 4
    assert not any("smith" in name for name in questions(cells))


@pytest.mark.parametrize(
    "typed", ["Ann Smith", "smith", "ann smith", "ask Mr Smith", "smith@shop.test", "07700 900123", "Other: smith"]
)
def test_what_several_people_typed_is_no_option(typed):
    random = np.random.default_rng(0)
    cells = as_lists(random, OPTIONS[:5], draw_ticks(random, 5, 400), "; ")
    cells[:10] = [f"Price; {typed}"] * 8 + ["App; Other: by post", "Other: none"]
    assert set(questions(cells)) == {"why is blank", *(fold(f"why includes {option}") for option in OPTIONS[:5])}


@pytest.mark.parametrize("answers", [["Mail", "Phone", "Mail;Phone"], ["Yes, often", "Yes, once", "No", "Phone"]])
@pytest.mark.parametrize("typed", ["Other: Smith", "smith@shop.test", "my neighbour smith told me"])
def test_a_typed_answer_among_categories_reaches_no_model(answers, typed, tmp_path):
    cells = [*np.random.default_rng(0).choice(answers, 200).tolist(), typed, "Smithson"]
    frame = pd.DataFrame({"How": cells, "y": yes_or_no(["Phone" in cell for cell in cells])})
    model = treegui.train(frame, "y", algorithm="cart", holdout=0)
    assert_exports_agree(model, frame, tmp_path)
    assert model.predict(frame).tolist() == frame["y"].tolist()
    assert "smith" not in (tmp_path / "model.json").read_text(encoding="utf-8").lower()


def test_a_rare_category_with_a_long_name_is_not_taken_for_a_typed_one():
    assert set(questions(["Chad", "Peru"] * 50 + ["Saint Vincent and the Grenadines"])) == {"why"}


def test_an_option_keeps_the_comma_in_its_amount():
    random, options = np.random.default_rng(0), ["Under $1,000", "$1,000 to $5,000", "Loans", "Cards"]
    ticks = draw_ticks(random, 4, 300)
    assert (questions(as_lists(random, options, ticks, ", "))["why includes under $1,000"] == ticks[:, 0]).all()


@pytest.fixture(scope="module")
def survey():
    random = np.random.default_rng(1)
    ticks = draw_ticks(random, 6, 800)
    left = yes_or_no((ticks[:, 1] | ticks[:, 2]) & (random.random(800) < 0.9))
    return pd.DataFrame(
        {"Why": as_lists(random, OPTIONS[:6], ticks, "; "), "age": random.integers(18, 80, 800), "left": left}
    )


@pytest.mark.parametrize("algorithm", ["guided", "scorecard", "cart", "id3", "c45", "chaid", "forest", "boosting"])
def test_every_method_scores_lists_that_it_never_saw(survey, algorithm):
    model = treegui.train(survey, "left", algorithm=algorithm, min_leaf=10)
    rows = pd.DataFrame({"Why": ["Parking,DELIVERY", " app |Price", "Apple Pay; Free delivery", None], "age": 40})
    assert model.predict(rows).tolist() == ["yes", "yes", "no", "no"]


def test_the_column_has_the_credit_for_its_options(survey):
    model = treegui.train(survey, "left", labels={"Why": "Reasons"})
    drivers = model.drivers(survey)
    assert (
        drivers["column"].tolist() == ["Why", "age"] and drivers["importance"][0] > 0.95 and drivers["alone"][0] > 0.7
    )
    assert "Reasons includes Delivery" in model.to_text()


def test_a_direction_is_refused_with_its_reason(survey):
    with pytest.raises(treegui.TreeguiError, match="options or words have no order"):
        treegui.train(survey, "left", monotonic={"Why": 1})


def test_own_work_on_whole_cells_outlasts_retraining(survey, monkeypatch):
    with monkeypatch.context() as as_released:
        as_released.setattr(Column, "list_form", None)
        before = edits.named(analyse(survey, "left", algorithm="cart", max_leaves=2), 1, "Mine")
    after = retrained(replace(before, table=Table(survey.copy())), replace(before.options, max_leaves=4), Progress())
    assert after.grown.names == {1: "Mine"} and conditions(after)[0] == conditions(before)[0]
    assert any(feature.is_text_part for feature in after.problem.features)


def test_a_few_later_rows_can_test_the_model(survey):
    model = treegui.train(survey[["Why", "left"]], "left")
    later = survey[["Why", "left"]].dropna().drop_duplicates("Why")[:15]
    assert model.evaluate(later).scores["accuracy"] == pytest.approx((model.predict(later) == later["left"]).mean())


def test_a_typed_case_and_a_renamed_option(survey):
    model = treegui.train(survey, "left")
    predictor = model._predictor
    answers = [
        predictor.predict(typed_case(predictor, {"Why": text, "age": "40"}), 1)[0][0] for text in ("app", "x", "")
    ]
    assert answers == ["yes", "no", "no"]
    with pytest.warns(treegui.TreeguiWarning, match="no row includes these options: 'Delivery'"):
        model.predict(survey.assign(Why=survey["Why"].str.replace("Delivery", "Shipping")))
