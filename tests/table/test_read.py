"""Files as people really save them give the same table, and the same tree, as their clean twins."""

import json
from pathlib import Path

import pytest

import treegui
from tests.table.support import CLEAN, ROWS, assert_is_clean, blank_as, cells, european, read, text
from treegui.table.kinds import kind_of

SHARED_FILES = Path(__file__).parents[3] / "shared" / "files"


TITLE, NOTE = [["Sales by region, 2024"], []], [[], ["Source: the sales ledger, as of March"]]
DATES = ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d-%b-%Y", "%B %d, %Y", "%Y/%m/%d", "%Y-%m-%dT00:00:00", "%Y年%m月%d日"]
FORMS = {
    **{f"separator {mark!r}": text(ROWS, mark) for mark in ",;\t|"},
    **{f"ending {ending!r}": text(ROWS, ending=ending) for ending in ("\r\n", "\r")},
    **{f"encoding {name}": text(ROWS).encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le")},
    **{f"blank as {mark}": blank_as(mark) for mark in ("-", ".", "?", "N/A", "NA", "****", "#DIV/0!")},
    "sep line": "sep=;\n" + text(ROWS, ";"),
    "title": text(TITLE + ROWS),
    "padded title": text([["Sales", *[""] * 5], ["Year:", "2024", *[""] * 4], [""] * 6, *ROWS], ";"),
    "units": text([ROWS[0], ["", "EUR", "%", "", "", ""], *ROWS[1:]]),
    **{f"units as {mark}": text([ROWS[0], [mark] * 6, *ROWS[1:]]) for mark in ("-", "—", "-----", "===")},
    "empty rows": text([*ROWS[:9], [], [""] * 6, *ROWS[9:], []]),
    "empty columns": text([["", *row[:2], "", *row[2:], ""] for row in ROWS]),
    "totals and notes": text([*ROWS, ["Total", f"{CLEAN.amount.sum():.2f}", "", "", "", ""], *NOTE]),
    "repeated header": text([*ROWS[:30], ROWS[0], *ROWS[30:]]),
    "stray spaces": text([[f" {cell}  " for cell in row] for row in ROWS]),
    "letter case": text([[*row[:5], f"{row[5].upper()} "] if at % 5 == 1 else row for at, row in enumerate(ROWS)]),
    "full-width letters": text(ROWS).replace("north", "ｎｏｒｔｈ", 2),
    "fenced": f"```csv\n{text(ROWS)}```\n",
    "decimal commas": text(cells(amount=european, share=european), ";"),
    "thousands": text(cells(amount=lambda value: f"{value:,.2f}")),
    "spaced thousands": text(cells(amount=lambda value: european(value).replace(".", "\xa0"), share=european), ";"),
    "currency": text(cells(amount=lambda value: f"${value:,.2f}" if value > 0 else f"(${-value:,.2f})")),
    "euros in cp1252": text(cells(amount=lambda value: f"{european(value)} €", share=european), ";").encode("cp1252"),
    "percentages": text(cells(share=lambda value: f"{value:.0%}")),
    "capital booleans": text(cells(active=lambda value: str(value).upper())),
    **{
        f"dates as {form}": text(cells(day=lambda day, form=form: day.strftime(form)))
        for form in DATES
    },
}  # fmt: skip


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_as_its_clean_twin(form, tmp_path):
    assert_is_clean(read(FORMS[form], tmp_path))


def test_overrides(tmp_path):
    content = "x y\nsize n\nбольшой 1\nмалый 2\n".encode("cp1251")
    choices = {"encoding": "cp1251", "separator": " ", "header_row": 2, "kinds": {"n": "category"}}
    frame = read(content, tmp_path, orders={"size": ["малый", "большой"]}, **choices)
    assert (frame["size"].min(), frame.n.tolist()) == ("малый", ["1", "2"])


@pytest.mark.skipif(not SHARED_FILES.is_dir(), reason="the public spreadsheets are not beside the project")
def test_public_spreadsheets_read_as_their_manifest_says():
    for entry in json.loads((SHARED_FILES / "manifest.json").read_text(encoding="utf-8")):
        frame = treegui.read_table(SHARED_FILES / entry["file"])
        assert (len(frame), frame.columns.tolist()) == (entry["rows"], entry["columns"]), entry["file"]
        assert {kind_of(frame[name]) for name in entry["numeric"]} == {"number"}, entry["file"]
