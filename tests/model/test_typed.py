import pytest

from treegui.model.features import Feature
from treegui.model.typed import Extent, typed_cuts

AGES, INCOMES, RATES = Extent(18, 80, is_whole=True), Extent(500, 90_000, is_whole=True), Extent(0, 9)


@pytest.mark.parametrize(
    ("text", "extent", "cuts"),
    [
        ("25, 35, 50", AGES, [25, 35, 50]),
        ("50 25;35, 35", AGES, [25, 35, 50]),
        ("25,35,50", AGES, [25, 35, 50]),
        ("25,35", AGES, [25, 35]),
        ("1,500, 20,000", INCOMES, [1500, 20_000]),
        ("1,5; 2,25", RATES, [1.5, 2.25]),
        ("", AGES, []),
    ],
)
def test_cuts_are_read_as_they_fit_the_column(text, extent, cuts):
    assert typed_cuts(Feature("x", "number"), text, extent) == cuts
