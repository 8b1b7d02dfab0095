"""The table is found among titles, totals and notes."""

import numpy as np
import pytest

from tests.table.support import notes_of, read, text


def test_nothing_is_dropped_silently(tmp_path):
    frame = read("Report\n\na,b,a,\n1,x,2\n3\n4,y,5,6,extra\n7,z,8,9\n10,w,11,12\n\nSource: somewhere\n", tmp_path)
    assert frame.columns.tolist() == ["a", "b", "a (2)", "Column 4", "Column 5"]
    assert (frame.a.tolist(), frame["Column 5"].dropna().tolist()) == ([1, 3, 4, 7, 10], ["extra"])
    assert all(part in " ".join(frame.attrs["notes"]) for part in ("Report", "Source: somewhere", "repeats the name"))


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


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("id,Comment\n1,REFUND?\n2,5\n3,7\n", 3),
        ("id,age,spend\nA-1,n.k.,tbc\nA-2,30,5\nA-3,40,7\n", 3),
        (
            "Comment,Plan\nit came a day late,A\nall was fine with it,B\nI want it all back by the end of today,\n",
            3,
        ),
        ("ratio,mass\n1,kg\n0.5,3\n0.7,4\n", 2),
    ],
)
def test_a_short_table_keeps_its_first_and_last_rows_of_data(content, rows, tmp_path):
    assert len(read(content, tmp_path)) == rows


def test_a_title_of_two_cells_over_a_table_of_words(tmp_path):
    frame = read("Survey,Spring\ncolour,size,liked\n" + "red,big,yes\nblue,small,no\n" * 3, tmp_path)
    assert frame.columns.tolist() == ["colour", "size", "liked"]


def test_subtotals_are_skipped_where_they_add_up(tmp_path):
    parts = ["East,Ann,10\nEast,Bob,20\nEast Total,,30\n", "West,Total Ltd,5\nWest,Cy,7\nWest,Di,1\nWest Total,,13\n"]
    frame = read("area,name,value\n" + "".join(parts) + "Grand Total,,43\n", tmp_path)
    assert frame.value.tolist() == [10, 20, 5, 7, 1] and len(frame.attrs["notes"]) == 3


def drawn_cases(random, size):
    """Small counts, many of them equal, and often a blank: rows that add up by chance."""
    kinds = random.choice(["Total knee", "Total hip", "Hernia", "Biopsy"], size, p=random.dirichlet([1] * 4))
    most = random.choice([2, 4, 12])
    rows = zip(kinds, *random.integers(1, most + 1, (2, size)), random.choice(["", "phoned"], size), strict=True)
    return [["Case", "Operation", "Days", "Visits", "Follow-up"], *([f"K{n}", *row] for n, row in enumerate(rows))]


def test_a_category_that_begins_with_total_is_no_subtotal(tmp_path):
    for seed in range(60):
        random = np.random.default_rng(seed)
        rows = drawn_cases(random, random.choice([15, 60, 300]))
        assert len(read(text(rows), tmp_path)) == len(rows) - 1, seed


@pytest.mark.parametrize("label", ["Subtotal", "Total", "{} total", "Total {}"])
def test_true_subtotals_go_whatever_their_label(label, tmp_path):
    for seed in range(10):
        random, rows, values = np.random.default_rng(seed), [["area", "name", "sales", "margin"]], []
        for area in ["East", "West", "North", "South"][: random.integers(2, 5)]:
            sales = random.integers(10, 900, random.integers(2, 7)).tolist()
            rows += [[area, f"{area} {n}", own, random.integers(1, 50)] for n, own in enumerate(sales)]
            rows.append([label.format(area), "", sum(sales), 25])
            values += sales
        assert read(text([*rows, ["Grand total", "", sum(values), 25]]), tmp_path).sales.tolist() == values, seed


def test_a_total_may_be_rounded(tmp_path):
    assert len(read("fund,gain\nAsh,0.114\nElm,0.021\nFir,0.019\nTotal,0.15\n", tmp_path)) == 3


def test_a_total_that_does_not_add_up_is_kept_and_mentioned(tmp_path):
    frame = read("brand,litres\nShell,410\nEsso,325\nAral,180\nTotal,275\n", tmp_path)
    assert len(frame) == 4 and "does not add up" in notes_of(frame)


@pytest.mark.parametrize("form", ["#{}", "*{}", "#A{}F", "Note {}", "Source {}"])
@pytest.mark.parametrize("last", [["web", "", "no"], ["", "", ""]])
def test_last_rows_that_fit_their_columns_are_no_notes(form, last, tmp_path):
    rows = [[form.format(4100 + n), *(["web", n * 3, "no"] if n < 25 else last)] for n in range(30)]
    frame = read(text([["Order", "Channel", "Refund", "Late"], *rows, ["# Refunds are in euros"]]), tmp_path)
    assert frame["Order"].tolist() == [row[0] for row in rows]


@pytest.mark.parametrize("first", ["K{:03}", "Zone{}", "North"])
@pytest.mark.parametrize(("last", "is_row"), [("Prepared by Finance", False), ("Far East", True), ("K999", True)])
def test_a_lone_phrase_under_codes_or_categories_is_a_note(first, last, is_row, tmp_path):
    rows = [[first.format(n), n * 3, n % 7] for n in range(30)]
    assert len(read(text([["Place", "Sales", "Staff"], *rows, [last]]), tmp_path)) == 30 + is_row


def drawn_cell(kind, row, random):
    return {
        "name": f"Shop {chr(65 + row % 26)}{chr(97 + row // 26)}",
        "number": random.integers(1, 9000),
        "wed": random.choice(["Married", "Single"]),
        "smokes": random.choice(["Smoker", "Non-smoker"]),
        "area": random.choice(["Town", "Village", "City"]),
    }[kind]


@pytest.mark.parametrize("title", [[], [["Report"]], [["Report"], []]])
@pytest.mark.parametrize(
    ("names", "kinds"),
    [
        ("Branch,Zone,2024", "name area number"),
        ("Branch,2024", "name number"),
        ("2023,Branch,Zone,2024", "number name area number"),
        ("Branch,Zone,100", "name area number"),
        ("Married,Smoker,Area", "wed smokes area"),
        ("Shop,Married,Smoker", "name wed smokes"),
        ("Married,Zone,2024", "wed area number"),
        ("Weight,,,Length,,Grade", "number " * 6),
        ("Branch,,,Length,,", "name" + " number" * 5),
        ("Status,,Zone,", "wed smokes area area"),
        ("Weight,", "number number"),
    ],
)
def test_odd_names_are_still_the_header(names, kinds, title, tmp_path):
    for seed in range(4):
        random = np.random.default_rng(seed)
        rows = [[drawn_cell(kind, row, random) for kind in kinds.split()] for row in range(40)]
        if seed % 2 and kinds.startswith("name area"):
            rows[0][-1] = ""
        frame = read(text([*title, names.split(","), *rows]), tmp_path)
        assert len(frame) == 40, seed
        assert all(name in (own, "") for name, own in zip(names.split(","), frame, strict=True)), seed


def test_a_first_row_that_lacks_its_figure_is_no_header(tmp_path):
    rows = [[("East", "West")[n % 2], ("mall", "street", "web")[n % 3], n or ""] for n in range(30)]
    assert len(read(text(rows), tmp_path)) == 30


def test_a_year_over_a_column_of_years_is_no_name(tmp_path):
    assert len(read(text([[f"Film {n}", 1990 + n, 80 + 3 * n] for n in range(30)]), tmp_path)) == 30
