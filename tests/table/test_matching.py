"""Names and categories that a table may not have."""

import pandas as pd
import pytest

import treegui
from treegui.scoring.conforming import respelt
from treegui.table.choices import ReadChoices
from treegui.table.filters import meeting, parse_filter, unmatched
from treegui.table.read import open_table
from treegui.table.renames import MissingColumns, match_columns
from treegui.table.respelling import respellings

PLANS = pd.DataFrame({"plan": ["test", "plus", "basic", "plus"], "y": list("abab")})


def test_each_missing_column_gets_its_likeliest_spare_one():
    with pytest.raises(MissingColumns) as caught:
        match_columns(["fee", "start date", "plan", "age"], ["Monthly fee", "StartDate", "AGE", "zone"], {})
    assert caught.value.suggestions == {"fee": "Monthly fee", "start date": "StartDate", "plan": None}
    assert caught.value.spare == ["Monthly fee", "StartDate", "zone"]


def test_a_table_is_read_under_the_models_names():
    data = b"cost,fee,n\n12%,a,1\n15%,b,2\n"
    frame = open_table(data, ReadChoices(renames={"fee": "cost"})).frame
    assert frame.iloc[0].to_dict() == {"fee": 0.12, "fee (file)": "a", "n": 1}
    with pytest.raises(MissingColumns):
        open_table(data, ReadChoices(renames={"fee": "price"}))


@pytest.mark.parametrize(
    ("found", "known", "expected"),
    [
        (["N", "Y", "maybe"], ["no", "yes"], {"N": "no", "Y": "yes"}),
        ([0.0, 1.0], [False, True], {0.0: False, 1.0: True}),
        (["Yes", "TRUE"], ["no", "unknown", "yes"], {"TRUE": "yes"}),
        ([1, 2], ["no", "yes"], {}),
        (["yes"], [0, 1, 2], {}),
        (["yes"], ["N", "Y", "no", "yes!"], {}),
    ],
)
def test_only_certain_respellings_are_made(found, known, expected):
    assert respellings(found, known) == expected


def test_a_respelt_column_keeps_its_place():
    column = respelt(pd.Series(["Y", None, "yes", "N"], index=[4, 3, 2, 1], name="left"), ["no", "yes"])
    assert (column.name, column.dropna().to_dict()) == ("left", {4: "yes", 2: "yes", 1: "no"})


@pytest.mark.parametrize("text", ["plan != tset", "plan in plus, tset", "plan does not contain tset"])
def test_a_new_filter_must_name_categories_that_exist(text):
    with pytest.raises(treegui.TreeguiError, match=r"'tset'\. Did you mean 'test'"):
        treegui.train(PLANS, "y", where=text)


def test_a_saved_filter_that_matches_nothing_is_only_listed():
    filters = [parse_filter("plan not in demo, TEST"), parse_filter("plan is not blank")]
    assert meeting(filters, PLANS).sum() == 3
    assert [slip.value for slip in unmatched(filters, PLANS)] == ["demo"]


def test_a_yes_no_column_and_postgresqls_letters_for_it_score_alike():
    letters = open_table(b"paid,y\n" + b"t,stays\nf,leaves\n" * 30).frame
    assert letters["paid"].tolist() == ["t", "f"] * 30
    truths = letters.assign(paid=letters["paid"] == "t")
    for trained_on, scored in ((letters, truths), (truths, letters)):
        assert list(treegui.train(trained_on, "y", algorithm="cart").predict(scored)) == list(letters["y"])
