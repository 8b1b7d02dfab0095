"""Files as people really save them give the same table, and the same tree, as their clean twins."""

import csv
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

import treegui
from treegui import TreeguiError
from treegui.table import limits
from treegui.table.choices import Question
from treegui.table.filters import parse_filter
from treegui.table.kinds import kind_of
from treegui.table.read import open_table

SIZE = 60
RANDOM = np.random.default_rng(5)
CLEAN = pd.DataFrame(
    {
        "region": RANDOM.choice(["north", "south", "east"], SIZE),
        "amount": RANDOM.normal(1000, 2500, SIZE).round(2),
        "share": RANDOM.integers(1, 100, SIZE) / 100,
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(RANDOM.integers(0, 300, SIZE), "D"),
        "active": RANDOM.random(SIZE) < 0.5,
        "y": RANDOM.choice(["yes", "no"], SIZE),
    }
)
CLEAN.loc[[7, 21], "amount"] = np.nan
SHARED_FILES = Path(__file__).parents[2] / "shared" / "files"


def cells(**spellings):
    spell = {"day": lambda day: f"{day:%Y-%m-%d}"} | spellings
    columns = [["" if pd.isna(value) else spell.get(name, str)(value) for value in CLEAN[name]] for name in CLEAN]
    return [list(CLEAN), *map(list, zip(*columns, strict=True))]


def text(rows, separator=",", ending="\n"):
    csv.writer(written := io.StringIO(), delimiter=separator, lineterminator=ending).writerows(rows)
    return written.getvalue()


def european(number):
    return f"{number:,.2f}".translate(str.maketrans(".,", ",."))


def blank_as(mark):
    return text([[cell or mark for cell in row] for row in cells()])


def read(content, folder, name="table.csv", **choices):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return treegui.read_table(folder / name, **choices)


def assert_is_clean(frame):
    assert frame.columns.tolist() == CLEAN.columns.tolist()
    for name in CLEAN:
        assert frame[name].astype(object).fillna("").tolist() == CLEAN[name].astype(object).fillna("").tolist(), name
    ours, clean = (treegui.train(one, "y", algorithm="cart", prune="none").to_text() for one in (frame, CLEAN))
    assert ours == clean


ROWS = cells()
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


@pytest.mark.parametrize("ending", ["xlsx", "xlsm", "ods", "parquet"])
def test_each_format_reads_as_its_clean_twin(ending, tmp_path):
    written = io.BytesIO()
    if ending == "parquet":
        CLEAN.to_parquet(written)
    else:
        CLEAN.to_excel(written, index=False, startrow=2, startcol=1, engine="odf" if ending == "ods" else "openpyxl")
    assert_is_clean(read(written.getvalue(), tmp_path, f"table.{ending}"))


def test_old_excel_and_text_that_is_named_so(tmp_path):
    sheet = (book := xlwt.Workbook()).add_sheet("Data")
    for row, values in enumerate([list(CLEAN), *CLEAN.astype(object).fillna("").to_numpy().tolist()]):
        for column, value in enumerate(values):
            sheet.write(row, column, value, xlwt.easyxf(num_format_str="D-MMM-YY" if column == 3 else "General"))
    book.save(written := io.BytesIO())
    assert_is_clean(read(written.getvalue(), tmp_path, "real.xls"))
    assert_is_clean(read(text(ROWS, "\t"), tmp_path, "text.xls"))
    assert_is_clean(open_table(text(ROWS, "\t", "\r\n").encode()).frame)


def test_a_workbook_starts_on_the_first_sheet_with_a_table(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"Read me": ["Figures are provisional."]}).to_excel(book, sheet_name="Cover", index=False)
        CLEAN.to_excel(book, sheet_name="Sales", index=False)
        CLEAN[:5].to_excel(book, sheet_name="Sample", index=False)
    table = open_table(tmp_path / "book.xlsx")
    assert (table.found.sheet, table.sheets) == ("Sales", ("Cover", "Sales", "Sample"))
    assert len(treegui.read_table(tmp_path / "book.xlsx", sheet="sample")) == 5


@pytest.mark.parametrize(
    ("encoding", "words"),
    [("cp932", ["地域", "売上", "東京都", "大阪府"]), ("cp949", ["지역", "매출", "서울특별시", "부산광역시"]),
     ("cp1252", ["Région", "Coût", "Île-de-France", "Côte d’Azur"])],
)  # fmt: skip
def test_excels_own_encodings(encoding, words, tmp_path):
    frame = read(text([words[:2], *([words[2 + row % 2], row] for row in range(20))]).encode(encoding), tmp_path)
    assert [*frame.columns, *frame.iloc[:2, 0]] == words


@settings(max_examples=150)
@given(
    st.text(
        st.characters(exclude_categories=["Cs", "Z", "Cc"], exclude_characters='",;|\ufeff')
        | st.sampled_from("\x01\x1a\x7f"),
        max_size=8,
    )
)
def test_valid_utf8_is_never_read_as_anything_else(word):
    assert open_table(f"name,n\nx{word}x,1\nplain,2\n".encode()).frame.name[0] == f"x{word}x"


def test_nothing_is_dropped_silently(tmp_path):
    frame = read("Report\n\na,b,a,\n1,x,2\n3\n4,y,5,6,extra\n7,z,8,9\n10,w,11,12\n\nSource: somewhere\n", tmp_path)
    assert frame.columns.tolist() == ["a", "b", "a (2)", "Column 4", "Column 5"]
    assert (frame.a.tolist(), frame["Column 5"].dropna().tolist()) == ([1, 3, 4, 7, 10], ["extra"])
    assert all(part in " ".join(frame.attrs["notes"]) for part in ("Report", "Source: somewhere", "repeats the name"))


def test_stray_words_in_a_numeric_column_are_named(tmp_path):
    frame = read(
        text([["n", "k"], *([f"{row}.5", "k"] for row in range(40)), ["pending", "k"], ["7.5", "k"]]), tmp_path
    )
    assert kind_of(frame.n) == "number"
    assert "'pending' (row 42)" in frame.attrs["notes"][0]


def test_codes_are_kept_as_typed(tmp_path):
    frame = read("zip,card\n00123,1234567890123456789\n45678,1234567890123456780\n", tmp_path)
    assert frame.astype(str).iloc[0].tolist() == ["00123", "1234567890123456789"]


@pytest.mark.parametrize(
    ("content", "choice", "expected"),
    [
        ("a;b\n1.234;x\n2.500;y\n", {"decimal": ","}, 1234),
        ("a\tb\n1,234\tx\n2,500\ty\n", {"decimal": ","}, 1.234),
        ("a,b\n03/04/2025,x\n05/06/2025,y\n", {"date_order": "month-first"}, pd.Timestamp("2025-03-04")),
    ],
)
def test_what_could_be_either_is_a_question(content, choice, expected, tmp_path):
    with pytest.raises(Question, match="'a'"):
        read(content, tmp_path)
    assert read(content, tmp_path, **choice).a[0] == expected


def test_other_columns_and_the_separator_settle_a_doubt(tmp_path):
    assert read("a;b\n1.234;0,5\n2.500;1,25\n", tmp_path).a[0] == 1234
    assert read("a,b\n1.234,x\n2.500,y\n", tmp_path).a[0] == 1.234
    assert read("a,b\n03/04/2025,25/04/2025\n05/06/2025,26/04/2025\n", tmp_path).a[0] == pd.Timestamp("2025-04-03")


def test_overrides(tmp_path):
    content = "x y\nsize n\nбольшой 1\nмалый 2\n".encode("cp1251")
    choices = {"encoding": "cp1251", "separator": " ", "header_row": 2, "kinds": {"n": "category"}}
    frame = read(content, tmp_path, orders={"size": ["малый", "большой"]}, **choices)
    assert (frame["size"].min(), frame.n.tolist()) == ("малый", ["1", "2"])


def zipped(name, content):
    with zipfile.ZipFile(written := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return written.getvalue()


def workbook_bytes():
    CLEAN.to_excel(written := io.BytesIO(), index=False)
    return written.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b" \n\n", "is empty"),
        (b"a,b\n", "no rows"),
        (b"\x89PNG\r\n\x1a\n" + bytes(50), "a picture"),
        (bytes(range(256)) * 4, "not a table"),
        (b'a,b\n1,"open\n2,x\n3,y\n', "never closed"),
        (workbook_bytes()[:2000], "cut short"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600) + "EncryptedPackage".encode("utf-16-le"), "password"),
        (zipped("notes.txt", "hello"), "workbook"),
        (b"x," * 17_000 + b"x\n" + b"1," * 17_000 + b"1\n", "16,384"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_get_their_own_messages(content, cause, tmp_path):
    with pytest.raises(TreeguiError, match=cause):
        read(content, tmp_path, "bad.xlsx")


def test_limits_and_missing_files(tmp_path, monkeypatch):
    with pytest.raises(TreeguiError, match="Cannot find"):
        treegui.read_table(tmp_path / "absent.csv")
    with pytest.raises(TreeguiError, match="lock"):
        read(b"x", tmp_path, "~$book.xlsx")
    monkeypatch.setattr(limits, "MAX_BYTES", 12_000)
    with pytest.raises(TreeguiError, match="limit"):
        read(workbook_bytes(), tmp_path)


def test_a_table_too_large_for_memory_is_refused(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"available": 1e7}))
    with pytest.raises(TreeguiError, match="GB of memory"):
        treegui.train(pd.DataFrame(np.zeros((400_000, 3))), 0)


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("amount >= 1,000", CLEAN.amount >= 1000),
        ("amount is blank", CLEAN.amount.isna()),
        ("Region != NORTH", CLEAN.region != "north"),
        ("region in east, south", CLEAN.region != "north"),
        ("region contains th", CLEAN.region != "east"),
        ("day = 2024-03", CLEAN.day.dt.month == 3),
        ("day <= 2024-03", CLEAN.day.dt.month <= 3),
        ("active = true", CLEAN.active),
    ],
)
def test_filters(condition, expected):
    assert parse_filter(condition).holds(CLEAN).tolist() == expected.tolist()


@pytest.mark.skipif(not SHARED_FILES.is_dir(), reason="the public spreadsheets are not beside the project")
def test_public_spreadsheets_read_as_their_manifest_says():
    for entry in json.loads((SHARED_FILES / "manifest.json").read_text(encoding="utf-8")):
        frame = treegui.read_table(SHARED_FILES / entry["file"])
        assert (len(frame), frame.columns.tolist()) == (entry["rows"], entry["columns"]), entry["file"]
        assert {kind_of(frame[name]) for name in entry["numeric"]} <= {"number"}, entry["file"]


@pytest.mark.parametrize("sign", "£¥€")
def test_prices_in_windows_1252(sign, tmp_path):
    content = text([[f"Price ({sign})", "y"], *([f"{sign}{row * 2.5:.2f}", "a"] for row in range(30))])
    assert read(content.encode("cp1252") + b"\x1a", tmp_path)[f"Price ({sign})"].tolist()[:3] == [0, 2.5, 5]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ([" $1,234.50 ", " $-   ", " $(3.00)", " $-   "], [1234.5, 0, -3, 0]),
        (["£1,659", "£2,000", "£12"], [1659, 2000, 12]),
        (["12,- €", "3,50 €", "7,- €"], [12, 3.5, 7]),
        (["1.2.24", "15.3.24", "7.11.23"], pd.to_datetime(["2024-02-01", "2024-03-15", "2023-11-07"]).tolist()),
        (["Jan-24", "Feb-24", "Dec-23"], pd.to_datetime(["2024-01-01", "2024-02-01", "2023-12-01"]).tolist()),
        (["2009-10", "2010-11", "2011-12"], ["2009-10", "2010-11", "2011-12"]),
    ],
)
def test_spellings_that_excel_shows(typed, meant, tmp_path):
    assert read(text([["x", "n"], *([cell, 1] for cell in typed)], "\t"), tmp_path).x.tolist() == meant


def test_one_slip_does_not_change_a_columns_decimal_mark(tmp_path):
    frame = read(text([["x", "k"], *([f"1,{300 + row}", "k"] for row in range(200)), ["12,5", "k"]]), tmp_path)
    assert frame.x[0] == 1300 and "'12,5' (row 202)" in frame.attrs["notes"][0]


@pytest.mark.parametrize(
    ("first", "last", "rows"),
    [
        ("", "Total Energies,11,5", 4),
        ("", "Suma Rao,5000,5", 4),
        ("Ace,pending,pending\n", "", 4),
        ("", "Total 2024,60,12", 3),
        ("", "Total,60,12\nAverage,20,4", 3),
    ],
)
def test_rows_that_only_look_like_totals_or_units_stay(first, last, rows, tmp_path):
    content = f"name,staff,sites\n{first}Acme,10,3\nBolt,20,4\nCask,30,5\n{last}"
    assert len(read(content, tmp_path)) == rows
    assert len(read(content, tmp_path, all_rows=True)) == len(content.splitlines()) - 1


def test_a_title_of_two_cells_over_a_table_of_words(tmp_path):
    frame = read("Survey,Spring\ncolour,size,liked\n" + "red,big,yes\nblue,small,no\n" * 3, tmp_path)
    assert frame.columns.tolist() == ["colour", "size", "liked"]


def test_filters_written_as_in_sql():
    frame = pd.DataFrame({"c": ["p", "q", "r", "salt and pepper"]})
    filters = map(parse_filter, ("c in ('p','q','r')", "c not in (p, q)", "c = salt and pepper"))
    assert [one.holds(frame).sum() for one in filters] == [3, 2, 1]
    with pytest.raises(TreeguiError, match="two conditions"):
        parse_filter("c != p and a > 0.5")


def test_subtotals_are_skipped_where_they_add_up(tmp_path):
    parts = ["East,Ann,10\nEast,Bob,20\nEast Total,,30\n", "West,Total Ltd,5\nWest,Cy,7\nWest,Di,1\nWest Total,,13\n"]
    frame = read("area,name,value\n" + "".join(parts) + "Grand Total,,43\n", tmp_path)
    assert frame.value.tolist() == [10, 20, 5, 7, 1] and len(frame.attrs["notes"]) == 3
