import pytest

from treegui.formula.functions import completions

COLUMNS = ["Net income", "Income", "a]b", "Month end"]


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("1 + [inc|", ["1 + [Income]", "1 + [Net income]"]),
        ("[net i|x] + 1", ["[Net income] + 1"]),
        ("[Income] / mon|", ["[Income] / MONTH(", "[Income] / [Month end]"]),
        ("[a|", ["[a]]b]"]),
        ('[Income] = "inc|', []),
        ("[Income]|", []),
        ("1e|", []),
    ],
)
def test_the_word_at_the_cursor_is_completed(typed, completed):
    formula = typed.replace("|", "")
    found = completions(formula, typed.index("|"), COLUMNS)
    assert [formula[: found.start] + text + formula[found.end :] for text in found.texts] == completed
