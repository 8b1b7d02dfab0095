"""The page's form gives the model's own prediction."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import treegui
from tests.random_models import made_columns, pressing_rows, random_model, random_scorecard, random_table
from tests.random_readings import random_reading
from tests.support import FULL, records
from treegui.base.words import exact, fold
from treegui.model.kinds import Scorecard
from treegui.model.reasons import Reasons
from treegui.present.scorecard import points_card
from treegui.table.categories import label_text

SEEDS = st.integers(0, 2**32 - 1)
FIELDS = """return [...document.querySelectorAll(".field")].map((field) =>
    [field.dataset.name, field.dataset.reader, [...field.querySelectorAll("option")].map((option) => option.text)])"""
FILL = """
const form = document.getElementById("case"), controls = form.querySelectorAll("input, select");
const texts = (selector) => [...document.querySelectorAll(selector)].map((part) => part.textContent);
document.querySelector("main").style.display = "none"; // Or the browser would lay the page out for each case.
return arguments[0].map((values) => {
  values.forEach((value, place) => (controls[place].value = value));
  form.dispatchEvent(new Event("input"));
  return {
    shown: texts("#answers:not([hidden]) .prediction"),
    answers: predict([...form.querySelectorAll(".field")].map(read)).answers.map(({target, ...answer}) => answer),
    reasons: texts("#adverse:not([hidden]) b").join(),
    lines: [...document.querySelectorAll("[data-passing]")].map((row) => row.classList.contains("lit")),
    lit: [...document.querySelectorAll(".node.lit")].map((node) => Number(node.dataset.node)),
  };
});"""


def entered(value, reader, choices):
    """What a user puts in each of a field's controls."""
    if reader == "date":
        return ["", ""] if value is None else value.isoformat().split("T")
    if value is None or value == "":
        return [""]
    if reader != "choice":
        return [value if isinstance(value, str) else exact(value)]
    known = [fold(choice) for choice in choices[1:-1]]
    return [str(known.index(text) if (text := fold(label_text(value))) in known else len(known))]


def by_page(browser, rows):
    fields = browser.execute_script(FIELDS)
    cases = [[text for name, *how in fields for text in entered(row[name], *how)] for row in records(rows)]
    return browser.execute_script(FILL, cases)


def assert_lines_and_reasons_agree(found, card, columns, expected):
    reasons, lines = Reasons(card), points_card(card).lines[1:]
    ranked = reasons.ranked(reasons.moves(columns, expected.decisions[0]))
    assert [case["reasons"] for case in found] == [
        ", ".join(list(reasons.lines)[at] for at in row if at >= 0) for row in ranked
    ]
    for place, line in enumerate(line.attribute for line in lines):
        if not line.slope:
            meets = [
                card.lines[at].passes(columns, len(found)) == (at in line.passing) for at in line.passing + line.failing
            ]
            assert [case["lines"][place] for case in found] == np.all(meets, axis=0).tolist()


def assert_page_agrees(browser, model, rows):
    found, predictor = by_page(browser, rows), model._predictor
    columns = predictor.encode(rows)
    expected = predictor.results(columns, len(rows))
    for place, (target, part) in enumerate(zip(predictor.targets, predictor.outputs, strict=True)):
        answers, decisions = [case["answers"][place] for case in found], expected.decisions[place].tolist()
        assert [answer["decision"] for answer in answers] == pytest.approx(decisions, rel=1e-9)
        assert np.array([answer["values"] for answer in answers]) == pytest.approx(expected.values[:, part], rel=1e-9)
        if target.classes:
            assert [case["shown"][place] for case in found] == [target.class_names[label] for label in decisions]
    if isinstance(predictor, Scorecard):
        assert_lines_and_reasons_agree(found, predictor, columns, expected)
        return
    for row, case in enumerate(found[:: 10 if predictor.is_readable else len(found)]):
        reached = (
            predictor.member(0).explain({place: values[10 * row :][:1] for place, values in columns.items()}).nodes
        )
        assert {node for node in case["lit"] if predictor.tree.is_leaf[node]} >= set(reached)
        assert sum(predictor.tree.is_leaf[case["lit"]]) == 1


@settings(max_examples=20)
@given(SEEDS, st.booleans(), st.sampled_from([None, None, "chaid"]))
def test_random_trees(browser, open_page, seed, with_formulas, algorithm):
    model, rows = random_model(seed, with_formulas, algorithm)
    open_page(model)
    assert_page_agrees(browser, model, rows)


@settings(max_examples=10)
@given(SEEDS, st.booleans())
def test_random_scorecards(browser, open_page, seed, with_formulas):
    model, rows = random_scorecard(seed, with_formulas)
    open_page(model)
    assert_page_agrees(browser, model, rows)


@pytest.mark.parametrize("algorithm", ["forest", "boosting"])
@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_forests_and_boosting(browser, open_page, algorithm, n_classes):
    random = np.random.default_rng([n_classes, len(algorithm)])
    frame = random_table(random, 70)
    signal = frame["select"].fillna(0) / 4 + frame["when"].dt.month.fillna(0) + random.normal(size=70)
    frame["y"] = pd.qcut(signal, n_classes, list("abc")[:n_classes]).astype(str) if n_classes else signal
    rule = {"cutoff": 0.3} if n_classes else {}
    model = treegui.train(frame, "y", algorithm=algorithm, trees=5, min_leaf=3, **rule, **made_columns(random))
    open_page(model)
    assert_page_agrees(browser, model, pressing_rows(model._predictor, frame, random))


def test_several_targets(browser, open_page, customers):
    model = treegui.train(customers, ["churn", "spend"], algorithm="cart", max_leaves=8)
    open_page(model)
    assert_page_agrees(browser, model, customers[:60])


@pytest.mark.parametrize("seed", range(3))
def test_codes_for_missing_units_and_zones(browser, open_page, seed, tmp_path):
    """The form asks for a bare number in the unit that it names, and for the time on the clock of the zone."""
    model = random_reading(seed, tmp_path)[0]
    typed = treegui.read_table(tmp_path / "training.csv").assign(income=pd.read_csv(tmp_path / "training.csv").income)
    open_page(model)
    assert [case["shown"][0] for case in by_page(browser, typed)] == model.predict(typed).tolist()


@pytest.mark.parametrize(
    ("cells", "typed", "answers"),
    [
        (["6%", "8%"], ["6.99", "7"], ["$1,250", "$80.50"]),
        (["1:00:00", "2:00:00"], ["1:00:01", "2:00"], ["12.5%", "40%"]),
        (["08:00", "10:00"], ["8:59", "09:00"], ["0:45:00", "26:10:30"]),
        (["-2 mm", "2 mm"], ["-0.1", "0"], ["07:15", "18:40"]),
    ],
)
def test_values_are_typed_and_shown_in_their_units(browser, open_page, cells, typed, answers, tmp_path):
    pd.DataFrame({"x": cells * 30, "y": answers * 30}).to_csv(tmp_path / "rows.csv", index=False)
    open_page(treegui.train(treegui.read_table(tmp_path / "rows.csv"), "y", task="regression", **FULL))
    assert [case["shown"][0] for case in by_page(browser, pd.DataFrame({"x": typed}))] == answers
