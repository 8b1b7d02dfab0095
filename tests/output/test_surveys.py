"""A survey's questions and scales, as the documents show them."""

import pandas as pd
import pytest

from tests.support import analyse
from treegui.base.words import set_apart
from treegui.present.blocks import class_colours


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
