"""A survey's questions and scales, as the documents show them."""

import numpy as np
import pandas as pd
import pytest

from tests.support import analyse
from treegui.base.progress import Progress
from treegui.base.words import set_apart
from treegui.output.pictures.tree_picture import TreePicture
from treegui.present.blocks import class_colours
from treegui.present.headline import answer
from treegui.present.spelling import title_names


@pytest.mark.parametrize("name", ["Q1. Staff", "Would you return?", "The staff at my club are helpful"])
def test_a_name_that_reads_as_a_sentence_is_quoted(name):
    assert set_apart(name) == f"“{name}”"


@pytest.mark.parametrize("name", ["Sepal.Length", "Income (1,000s)", "days since last Order date"])
def test_a_plain_name_is_not_quoted(name):
    assert set_apart(name) == name


def test_a_scale_runs_from_blue_through_grey_to_orange():
    answers = ["Agree", "Don't know", "Disagree", "Neutral"] * 10
    target = analyse(pd.DataFrame({"Age": [20, 30, 40, 50] * 10, "Answer": answers}), "Answer").model.target
    colours = dict(zip(target.class_names, class_colours(target), strict=True))
    assert colours == {"Disagree": "#08519C", "Neutral": "#969696", "Agree": "#C85200", "Don't know": "#CC79A7"}


@pytest.fixture(scope="module")
def rated():
    random = np.random.default_rng(0)
    age = random.integers(18, 80, 900)
    steps = np.digitize(age + random.normal(0, 12, 900), [35, 50])
    return pd.DataFrame({"Age": age, "Answer": np.array(["Disagree", "Neutral", "Agree"])[steps]})


def test_every_bar_keeps_the_order_of_a_scale(rated):
    model = analyse(rated, "Answer").model
    colours = dict(zip(model.target.class_names, class_colours(model.target), strict=True))
    in_order = [colours[name] for name in ("Disagree", "Neutral", "Agree")]
    assert model.n_leaves > 2
    for leaf in model.tree.leaves:
        drawn = [colour for _, colour in TreePicture(model).cards.bar_parts(leaf)]
        assert drawn == sorted(drawn, key=in_order.index)


def test_one_chosen_answer_is_judged_by_how_well_it_is_found(rated):
    found = answer(analyse(rated, "Answer", outcome="Agree"), Progress())
    assert "ranks highest hold" in found.line and "right" not in found.line


def test_long_questions_are_shortened_in_a_title_and_stay_apart():
    assert title_names("Q3. Which of these were a problem? (tick all that apply)", "Income (net)") == [
        "“Q3. Which of these were a problem?”",
        "Income (net)",
    ]
    grid = "How satisfied were you with each of these on your last visit? - {}"
    assert title_names(grid.format("Parking")) == ["“How satisfied were you … last visit? - Parking”"]
    alike = [f"How satisfied were you with the {part} on your last visit to the clinic?" for part in ("food", "staff")]
    assert title_names(*alike) == list(map(set_apart, alike))
