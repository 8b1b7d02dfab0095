"""Headers of several rows, of too few cells, and of none."""

import json

import pytest

from tests.table.support import VISITS, assert_is_visits, notes_of, read, read_sheet, sheet_of, text
from treegui.table.notation import styles_of
from treegui.table.renames import MissingColumns, match_columns

NAMES, *BODY = VISITS
QUESTIONS = ["Which branch do you use?", "How often did you call?", "What did it cost you?", "Did you stay with us?"]
IMPORT_IDS = [json.dumps({"ImportId": f"QID{n}"}) for n in range(4)]
FIGURES = [[f"Shop {n}", n, 2.5 * n, n + 3, 1.5 * n] for n in range(1, 20)]
JOINED = ["Shop", "North - Units", "North - Sales", "South - Units", "South - Sales"]


@pytest.mark.parametrize("extra", [[QUESTIONS, IMPORT_IDS], [QUESTIONS], [IMPORT_IDS]])
def test_qualtrics_rows_are_not_data(extra, tmp_path):
    rows = [NAMES, *extra, *BODY]
    for frame in (read(text(rows), tmp_path), read_sheet(sheet_of(rows), tmp_path)):
        assert_is_visits(frame)
        assert "describes the columns" in notes_of(frame)


def test_survey_monkeys_second_row_names_the_options(tmp_path):
    header = [["Respondent ID", "Pets?", "", "Stay?"], ["", "Cat", "Dog", "Response"]]
    body = [[1000 + n, "Cat" if n % 2 else "", "Dog" if n % 3 else "", "Yes" if n % 4 else "No"] for n in range(30)]
    frame = read(text(header + body), tmp_path)
    assert frame.columns.tolist() == ["Respondent ID", "Pets? - Cat", "Pets? - Dog", "Stay?"]
    assert frame["Stay?"].tolist() == [row[3] for row in body]


@pytest.mark.parametrize("upper", [["", "North", "", "South", ""], ["", "North", "North", "South", "South"]])
def test_two_levels_are_joined(upper, tmp_path):
    frame = read(text([upper, ["Shop", "Units", "Sales", "Units", "Sales"], *FIGURES]), tmp_path)
    assert (frame.columns.tolist(), frame.to_numpy().tolist()) == (JOINED, FIGURES)


def test_merged_headers_under_a_title_are_joined(tmp_path):
    header = [["Shop", "North", None, "South"], [None, "Units", "Sales", "Units", "Sales"]]
    sheet = sheet_of([["Sales by shop"], *header, *FIGURES])
    for cells in ("A1:E1", "A2:A3", "B2:C2", "D2:E2"):
        sheet.merge_cells(cells)
    frame = read_sheet(sheet, tmp_path)
    assert (frame.columns.tolist(), frame.to_numpy().tolist()) == (JOINED, FIGURES)


@pytest.mark.parametrize("separator", ["\t", ",", " "])
def test_a_header_that_lacks_a_cell_for_row_names(separator, tmp_path):
    frame = read(text([NAMES, *([f"r{n}", *row] for n, row in enumerate(BODY))], separator), tmp_path)
    assert_is_visits(frame.iloc[:, 1:])


def test_rows_that_end_in_a_separator_have_no_row_names(tmp_path):
    assert_is_visits(read(text([NAMES, *([*row, ""] for row in BODY)]), tmp_path))


def test_words_with_and_without_a_header(tmp_path):
    rows = [[row[0], row[3], ("red", "blue")[row[1] % 2]] for row in BODY]
    assert read(text(rows), tmp_path).to_numpy().tolist() == rows
    assert read(text([["Branch", "Stayed", "Colour"], *rows]), tmp_path).to_numpy().tolist() == rows


def test_spaces_part_columns_but_not_names(tmp_path):
    assert_is_visits(read(text(VISITS, " "), tmp_path))
    assert_is_visits(read("".join("{:<8}{:>6}{:>9}  {}\n".format(*row) for row in VISITS), tmp_path))
    names = [f"{first} {last}" for first in ("Ann", "Bo", "Cy") for last in ("Lee", "Ray", "Fox")]
    assert read("\n".join(["Full name", *names]), tmp_path)["Full name"].tolist() == names


@pytest.mark.parametrize(
    "first", [["Leeds", "", "", "yes"], ["Bath", "unknown", "unknown", "maybe"], ["Bath", 1, 2, ""]]
)
def test_an_odd_first_row_is_still_data(first, tmp_path):
    frame = read(text([NAMES, first, *BODY]), tmp_path)
    assert (frame.columns.tolist(), len(frame)) == (NAMES, len(BODY) + 1)


@pytest.mark.parametrize("merges", [["A1:B1", "C1:D1"], ["A1:D1"], ["B1:D1"]])
def test_a_merged_title_is_no_part_of_the_names(merges, tmp_path):
    sheet = sheet_of([[], *VISITS])
    for merge, words in zip(merges, ["Branch report", "Printed in May"], strict=False):
        sheet[merge[:2]] = words
        sheet.merge_cells(merge)
    assert_is_visits(read_sheet(sheet, tmp_path))


@pytest.mark.parametrize("lower", ["Rate", "%"])
def test_a_second_row_that_names_only_the_unnamed_columns(lower, tmp_path):
    rows = [["Ward", "Falls", "", "Sores", ""], ["", "", lower, "", lower], *([f"W{n}", n, 2, 3, 4] for n in range(20))]
    assert read(text(rows), tmp_path).columns.tolist() == [
        "Ward",
        "Falls",
        f"Falls - {lower}",
        "Sores",
        f"Sores - {lower}",
    ]


def former_matches(frame, former):
    matches = match_columns(former, frame.columns, {}, styles=styles_of(frame))
    return [matches[name] for name in former]


@pytest.mark.parametrize(
    ("header", "former"),
    [
        ("Ward,,,Beds", ["Column 1", "Column 2", "Column 3", "Column 4"]),
        ("Ward,Falls,,Beds\n,,Rate,", ["Ward", "Falls", "Column 3", "Beds"]),
        ("Ward,Falls,Sores,2024", ["W0", "5", "5 (2)", "Column 4"]),
    ],
)
def test_the_names_of_a_misread_header_still_find_their_columns(header, former, tmp_path):
    frame = read(header + "\n" + text([[f"W{n}", n + 5, 5, n or ""] for n in range(20)]), tmp_path)
    assert former_matches(frame, former) == frame.columns.tolist()


def test_names_that_were_joined_to_a_merged_title_still_find_their_columns(tmp_path):
    sheet = sheet_of([["Report", None, "May"], *VISITS])
    sheet.merge_cells("A1:B1")
    sheet.merge_cells("C1:D1")
    former = [f"{title} - {name}" for title, name in zip(["Report", "Report", "May", "May"], VISITS[0], strict=True)]
    assert former_matches(read_sheet(sheet, tmp_path), former) == VISITS[0]


def test_a_plain_header_has_no_former_names(tmp_path):
    with pytest.raises(MissingColumns):
        former_matches(read(text(VISITS), tmp_path), ["Column 1"])
