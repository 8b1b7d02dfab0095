"""What a scored file holds."""

from datetime import date, datetime, time
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from openpyxl.utils.escape import unescape
from pyarrow import parquet

import treegui
from tests.support import FULL
from treegui.base.progress import Cancelled, Progress
from treegui.cli import main
from treegui.scoring.scored.scoring import LONGEST_RULE
from treegui.scoring.scored.tables import write_table

NEW = """amount;zip;rate;price;day;doubt;odd
1.395;02134;12%;1.200,50 €;25/03/2024;03/04/2024x;120k
2.500;45678;7,5%;3,00 €;26/03/2024;1;1,5
"""


@pytest.fixture
def score(tmp_path, monkeypatch):
    """Scores a text with a model that learnt `amount` with a decimal comma."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.csv").write_text("amount;y\n1.000,5;low\n3.000,5;high\n")
    treegui.train(treegui.read_table("old.csv"), "y", **FULL).save("m.json")

    def score(text, output, *flags):
        (tmp_path / "new.csv").write_text(text, encoding="utf-8")
        assert main(["predict", "m.json", "new.csv", "-o", output, *flags]) == 0
        return output

    return score


def test_a_sheet_gets_the_values_read_and_their_looks(score):
    sheet = openpyxl.load_workbook(score(NEW, "out.xlsx")).active
    first = [1395, "02134", 0.12, 1200.5, datetime(2024, 3, 25), "03/04/2024x", "120k", "low"]
    assert [cell.value for cell in sheet[2][:8]] == first
    assert [cell.number_format for cell in sheet[2][2:4]] == ["0.0%", '"€"#,##0.00']


def test_parquet_gets_the_values_read_and_keeps_the_looks_as_text(score):
    row = parquet.read_table(score(NEW, "out.parquet")).to_pylist()[0]
    assert list(row.values())[:5] == [1395, "02134", "12%", "1.200,50 €", date(2024, 3, 25)]


def test_a_cell_that_cannot_be_read_is_not_lost(score):
    text = "amount;n\n1.395;1\n120k;2\n"
    assert [cell.value for cell in openpyxl.load_workbook(score(text, "out.xlsx")).active["A"][1:]] == [1395, "120k"]
    assert pd.read_parquet(score(text, "out.parquet")).amount.tolist() == ["1.395", "120k"]


@pytest.mark.parametrize("cell", ["03/04/2024", "2024-03", "2024-03-04T10:00:00+02:00", "+4420123456", "4E1"])
def test_a_cell_that_typing_could_change_stays_text(score, cell):
    assert pd.read_parquet(score(f"amount;other\n1.395;{cell}\n", "out.parquet")).other.tolist() == [cell]


def test_a_mapped_column_keeps_the_files_name(score):
    scored = pd.read_parquet(score("Report\n\nsum;amount\n2.500;1\n", "out.parquet", "--map", "amount=sum"))
    assert scored.iloc[0, :3].to_dict() == {"sum": 2500, "amount": 1, "prediction": "high"}


AWKWARD = ["=1+1", "-none", "@home", "'tis", "'-5", "<b>&amp;</b>", 'a"b,c', "a\r\nb", "売上😀", "007"]


@pytest.fixture
def score_types(score):
    """Scores a Parquet file with these columns."""

    def score_types(output, **columns):
        table = pa.table(columns)
        parquet.write_table(table.add_column(0, "amount", pa.repeat(1395, len(table))), "new.parquet")
        assert main(["predict", "m.json", "new.parquet", "-o", output]) == 0
        return output

    return score_types


@pytest.mark.parametrize("output", ["out.csv", "out.xlsx"])
def test_awkward_text_reads_back_as_itself(score_types, output):
    assert treegui.read_table(score_types(output, **{"=text": AWKWARD}))["=text"].tolist() == AWKWARD


def test_awkward_text_is_text_to_other_readers(score_types):
    cells = openpyxl.load_workbook(score_types("out.xlsx", text=AWKWARD)).active["B"][1:]
    assert [(unescape(cell.value), cell.data_type) for cell in cells] == [(text, "s") for text in AWKWARD]
    assert pd.read_csv(score_types("out.csv", text=AWKWARD)).text[:3].tolist() == ["'=1+1", "'-none", "'@home"]


def test_a_sheet_gets_each_type_as_it_looked(score_types):
    output = score_types("out.xlsx", single=pa.array([0.1], pa.float32()), long=[2**63 - 1], old=[date(1850, 1, 2)])
    row = openpyxl.load_workbook(output).active[2]
    assert [cell.value for cell in row[1:4]] == [0.1, "9223372036854775807", "1850-01-02"]


def test_a_stray_date_and_the_numbers_after_it_keep_their_types(score):
    book = openpyxl.Workbook()
    for row in [("amount", "n"), *((1395, n) for n in range(60)), (1395, date(2024, 3, 27)), (1395, 3)]:
        book.active.append(row)
    book.save("new.xlsx")
    assert main(["predict", "m.json", "new.xlsx", "-o", "out.xlsx"]) == 0
    assert [cell.value for cell in openpyxl.load_workbook("out.xlsx").active["B"][-2:]] == [datetime(2024, 3, 27), 3]


def test_a_sheet_of_no_rows_has_its_headings(tmp_path):
    write_table(pa.table({"x": pa.array([], pa.float64())}), tmp_path / "out.xlsx", Progress())
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["A1"].value == "x"


def test_a_sheet_that_is_cancelled_halfway_leaves_no_file(tmp_path):
    progress = Progress(lambda _, share: progress.cancel() if share > 0 else None)
    with pytest.raises(Cancelled):
        write_table(pa.table({"x": np.arange(150_000)}), tmp_path / "out.xlsx", progress)
    assert not list(tmp_path.iterdir())


def test_csv_has_fractions_of_a_second_only_where_there_are_any(score_types):
    moment = datetime(2024, 3, 4, 5, 6, 7)
    output = score_types("out.csv", whole=[moment], clock=[time(9, 30)], fine=[moment.replace(microsecond=500)])
    assert "2024-03-04 05:06:07,09:30:00,2024-03-04 05:06:07.000500," in Path(output).read_text(encoding="utf-8")


def many_levels():
    codes = np.arange(10_000) % 5000
    return pd.DataFrame({"shop": [f"shop number {code}" for code in codes], "y": codes * 7919 % 13 < 6})


def very_deep():
    """Each row is told apart by a column of its own."""
    frame = pd.DataFrame(np.eye(200), columns=[f"answer to question {number}" for number in range(200)])
    return frame.assign(y=np.arange(200) % 2 == 0)


@pytest.mark.parametrize("make", [many_levels, very_deep])
def test_rules_do_not_swell_the_file(make, tmp_path):
    frame, source, model = make(), tmp_path / "rows.csv", tmp_path / "m.json"
    frame.to_csv(source, index=False)
    treegui.train(frame, "y", columns=list(frame.columns[:-1]), **FULL).save(model)
    for output in (tmp_path / "out.csv", tmp_path / "out.xlsx"):
        assert main(["predict", str(model), str(source), "-o", str(output)]) == 0
        assert output.stat().st_size < source.stat().st_size + len(frame) * (LONGEST_RULE + 50)
    assert pd.read_csv(tmp_path / "out.csv").rule.str.len().max() <= LONGEST_RULE


def test_train_refuses_an_unknown_ending_before_it_reads(tmp_path, capsys):
    assert main(["train", str(tmp_path / "absent.csv"), "--target", "y", "-o", str(tmp_path / "scores.csv")]) == 1
    assert "Cannot write a model to" in capsys.readouterr().err
