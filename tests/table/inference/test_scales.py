"""Categories that are ordered unasked."""

import pytest

from tests.table.support import read_column
from treegui.table.inference.scales import natural_order

SCALES = [
    "<25|25-34|35-44|65+",
    "Under 18|18 to 24|25 to 64|65 or older|Prefer not to say",
    "Less than $25,000|$25,000 - $49,999|$50,000 - $99,999|$100,000 or more",
    "0-10k|10-50k|50-100k|100k+",
    "Less than 6 months|6-12 months|1-2 years|More than 2 years",
    "0|1-2|3-5|6-10|11+",
    "Strongly disagree|Somewhat disagree|Neither agree nor disagree|Somewhat agree|Strongly agree",
    "Very dissatisfied|Dissatisfied|Satisfied|Very satisfied|Don't know",
    "Never|Rarely|Sometimes|Often|Always",
    "Never|Monthly|Weekly|Daily",
    "Never|Once a month|Once a week|2-3 times a week|4-6 times a week|Daily",
    "5 - Strongly disagree|4 - Disagree|2 - Agree|1 - Strongly agree",
    "Disagree (2)|Agree (4)|Strongly agree (5)",
    "0 - Not at all likely|1|2|9|10 - Extremely likely",
    "Low|Medium|High",
    "50-|55-|60-|100-",
    "Jan|Feb|Apr|Dec",
    "January|March|August|October",
    "Monday|Tuesday|Friday|Sunday",
]


@pytest.mark.parametrize("scale", SCALES)
def test_a_scale_is_ordered(scale, tmp_path):
    steps = scale.split("|")
    column = read_column(sorted(steps, reverse=True) * 5, tmp_path)
    assert column.cat.ordered and column.cat.categories.tolist() == steps


@pytest.mark.parametrize(
    "words",
    [
        "April|May|June|Rose",
        "2-1|0-3|1-1",
        "A-12|B-14|C-20",
        "Low|High|Blue",
        "1-5|2-8|3-4",
        "1 - Sales|2 - Legal|3 - Post",
    ],
)
def test_other_words_are_not(words, tmp_path):
    assert not read_column(words.split("|") * 5, tmp_path).cat.ordered


def test_a_rare_open_band_is_not_lost(tmp_path):
    column = read_column(["1", "2", "3"] * 100 + ["4+"], tmp_path)
    assert column.cat.ordered and column.iloc[-1] == "4+"


def test_the_order_can_be_dropped_or_replaced(tmp_path):
    cells = ["Low", "Medium", "High"] * 5
    assert not read_column(cells, tmp_path, kinds={"value": "category"}).cat.ordered
    own = ["High", "Low", "Medium"]
    assert read_column(cells, tmp_path, orders={"value": own}).cat.categories.tolist() == own


@pytest.mark.parametrize("mark", [".", "-", "?", "NULL"])
def test_a_mark_for_a_blank_does_not_unorder_a_column(mark):
    assert natural_order([mark, "25-34", "65+", "<25"]) == ["<25", "25-34", "65+", mark]


def test_bands_may_be_numbered():
    bands = ["1. Under $20,000", "2. $20,000-$39,999", "3. $40,000 or more", "-9. Refused"]
    assert natural_order(bands[::-1]) == bands
