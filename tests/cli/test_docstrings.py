"""`help()` explains every public name, and each of its arguments."""

import inspect
import re

import pytest

import treegui
from treegui.learn.options import SPECS
from treegui.output.options import EXPORT_SPECS

FUNCTIONS = [value for name in treegui.__all__ if inspect.isfunction(value := getattr(treegui, name))]
METHODS = [method for name, method in inspect.getmembers(treegui.Model, inspect.isfunction) if name[0] != "_"]


def explained_in(function):
    """The names that begin an indented line and end with a colon."""
    headings = re.findall(r"^    ([\w*, ]+): \S", inspect.getdoc(function), re.MULTILINE)
    return set(re.findall(r"\w+", " ".join(headings)))


@pytest.mark.parametrize("function", FUNCTIONS + METHODS, ids=lambda function: function.__name__)
def test_every_argument_is_explained(function):
    assert set(inspect.signature(function).parameters) - {"self"} <= explained_in(function)


def test_every_option_is_explained():
    assert set(SPECS) <= explained_in(treegui.train) and set(EXPORT_SPECS) <= explained_in(treegui.Model.export)
