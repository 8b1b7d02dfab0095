"""Values are shown in their unit, and what is shown can be typed back."""

import pytest

from treegui.table.inference.measures import read_value
from treegui.table.units import DURATION, TIME_OF_DAY, show_value


@pytest.mark.parametrize(
    ("value", "unit", "shown"),
    [
        (1395.5, "$", "$1,395.50"),
        (-12, "€", "-€12"),
        (1500, "kr", "1,500 kr"),
        (0.07, "%", "7%"),
        (1.255, "%", "125.5%"),
        (93_600, DURATION, "26:00:00"),
        (-90.5, DURATION, "-0:01:30.5"),
        (33_300, TIME_OF_DAY, "09:15"),
    ],
)
def test_a_value_is_shown_and_read_back(value, unit, shown):
    assert show_value(value, unit) == shown
    assert read_value(shown, unit) == value
