"""A table is typed again from its own cells, with no file."""

from dataclasses import replace

import pandas as pd
import pytest

from tests.table.support import VISITS, sheet_of, text
from treegui.base.progress import Progress
from treegui.table.read import Table, open_table, retyped
from treegui.table.sources.saved_cells import pack_cells, unpack_cells

ROWS = [["agent", "town", "age"], *([f"{n % 9:03}", "abc"[n % 3], 20 + n if n % 10 else -999] for n in range(50))]


def read_as(table, name, how):
    return retyped(table, table.choices.with_column_as(name, how), Progress())


def stored(table):
    return replace(table, source=None, cells=unpack_cells(pack_cells(table.cells)))


@pytest.mark.parametrize("has_cells", [True, False])
@pytest.mark.parametrize("name", ["agent", "town"])
def test_words_that_were_read_as_numbers_come_back(name, has_cells):
    table = open_table(text(ROWS).encode())
    table = stored(table) if has_cells else Table(table.frame, notes=table.notes)
    as_numbers = read_as(table, name, "number")
    again = read_as(stored(as_numbers), name, "category")
    assert as_numbers.frame[name].dtype.kind in "if"
    pd.testing.assert_frame_equal(again.frame, table.frame)
    assert again.notes == table.notes


def test_codes_come_back_and_go_again():
    table = stored(open_table(text(ROWS).encode()))
    kept = read_as(table, "age", True)
    assert kept.cells is table.cells and kept.frame["age"].tolist() == [row[2] for row in ROWS[1:]]
    assert kept.notes == ("In 'age', what may be a code for missing was kept as a number: -999.",)
    again = read_as(kept, "age", False)
    assert again.frame["age"].isna().sum() == 5 and again.notes == table.notes


def test_a_workbooks_numbers_and_an_order_are_stored(tmp_path):
    sheet_of(VISITS).parent.save(tmp_path / "book.xlsx")
    table = stored(open_table(tmp_path / "book.xlsx"))
    assert read_as(read_as(table, "Cost", "text"), "Cost", "number").frame.equals(table.frame)
    sizes = pd.DataFrame({"size": pd.Categorical(["L", "S", "M"], ["S", "M", "L"], ordered=True)})
    column = stored(read_as(Table(sizes), "size", "text")).cells.columns["size"]
    assert column.values.chunk(0).dictionary.to_pylist() == ["S", "M", "L"]
