"""The command line, and scoring files."""

import io
import json
import os
import subprocess
import sys

import openpyxl
import pandas as pd
import pytest

import treegui
from tests.support import AWKWARD, EXAMPLES, FULL
from treegui.cli import COMMANDS, main
from treegui.table.sources.source import File


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)

    def run(*words, fails=False):
        try:
            code = main([str(word) for word in words])
        except SystemExit as stop:
            code = stop.code
        out, err = capfd.readouterr()
        assert bool(code) == fails, err
        assert not fails or 1 <= len(err.splitlines()) <= 2
        return err if fails else out

    return run


@pytest.fixture
def score(run, tmp_path):
    """Train on one text and score another."""

    def score(training, new, *flags):
        (tmp_path / "old.csv").write_text(training, encoding="utf-8")
        (tmp_path / "new.csv").write_text(new, encoding="utf-8")
        run("train", "old.csv", "--target", "y", "--algorithm", "cart", "--prune", "none", "-o", "m.json", *flags)
        return pd.read_csv(io.StringIO(run("predict", "m.json", "new.csv")), dtype=str, keep_default_na=False)

    return score


def test_inspect(run):
    found = json.loads(run("inspect", EXAMPLES / "bankruptcy.csv", "--json", "--kind", "late_payments=category"))
    assert found["rows"] == 14
    assert found["columns"][:2] == [
        {"name": "late_payments", "kind": "category", "blanks": 0},
        {"name": "expense_ratio", "kind": "number", "blanks": 0},
    ]
    assert "14 rows, 3 columns" in run("inspect", EXAMPLES / "bankruptcy.csv")


def test_the_command_and_python_give_the_same_tree(run, customers):
    customers.to_excel("c.xlsx", index=False)
    flags = [
        "--max-depth",
        3,
        "--ignore",
        "value,joined",
        "--monotonic",
        "age=down",
        "--where",
        "calls < 6",
        "--balance",
    ]
    printed = run("train", "c.xlsx", "--target", "churn", *flags, "-o", "m.json")
    options = {"max_depth": 3, "ignore": ["value", "joined"], "monotonic": {"age": -1}, "where": "calls < 6"}
    expected = treegui.train(treegui.read_table("c.xlsx"), "churn", balance=True, **options).to_text()
    assert treegui.load("m.json").to_text() == expected
    assert all(part in printed for part in (expected, "test rows", "Always guessing", "customer_id (identifier)"))


def test_a_small_table_is_cross_validated_and_a_project_can_be_exported(run, tmp_path):
    assert "cross-validated" in run(
        "train", EXAMPLES / "iris.csv", "--target", "species", "--algorithm", "c45", "-o", "p.treegui"
    )
    run("export", "p.treegui", "m.sql", "--table", "flowers", "--dialect", "mysql")
    run("export", "p.treegui", "r.pdf", "--report")
    assert "FROM `flowers`" in (tmp_path / "m.sql").read_text()
    assert (tmp_path / "r.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["train", "iris", "--target", "speces"], "Did you mean 'species'"),
        (["train", "iris"], "--target"),
        (["train", "iris", "--target", "species", "--max-depth", "deep"], "invalid int"),
        (["train", "iris", "--target", "species", "--algorithm", "cart", "-o", "nowhere/m.json"], "does not exist"),
        (["train", "iris", "--target", "species", "-o", "iris"], "overwrite the input"),
        (["predict", "iris", "iris"], "not a treegui model"),
        (["export", "absent.json", "m.png"], "Cannot find"),
        (["trian", "iris"], "invalid choice"),
    ],
)
def test_mistakes_get_a_plain_line(run, tmp_path, words, cause):
    (tmp_path / "iris").write_bytes((EXAMPLES / "iris.csv").read_bytes())
    assert cause in run(*words, fails=True)
    assert os.listdir() == ["iris"]


def test_version_and_help(run):
    assert run("--version") == f"treegui {treegui.__version__}\n"
    for command in COMMANDS:
        assert run(command, "--help").startswith(f"usage: treegui {command}")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("display", [{}, {"DISPLAY": "nowhere"}])
def test_without_a_display_the_window_points_to_train(display):
    kept = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and name != "QT_QPA_PLATFORM"}
    main_py = EXAMPLES.parents[1] / "main.py"
    done = subprocess.run([sys.executable, main_py], env=kept | display, capture_output=True, text=True)
    assert done.returncode == 1
    assert "treegui train" in done.stderr and "Traceback" not in done.stderr


def test_the_library_imports_no_qt_and_draws_without_a_display(tmp_path):
    script = (
        "import sys, treegui; model = treegui.train(treegui.read_table(sys.argv[1]), 'species', algorithm='cart');"
        "assert not any('PySide' in name for name in sys.modules); model.export(sys.argv[2])"
    )
    kept = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and name != "QT_QPA_PLATFORM"}
    subprocess.run([sys.executable, "-c", script, EXAMPLES / "iris.csv", tmp_path / "m.png"], env=kept, check=True)
    assert (tmp_path / "m.png").read_bytes().startswith(b"\x89PNG")


def test_commands_run_in_a_program_with_no_console(run, monkeypatch):
    run("train", EXAMPLES / "iris.csv", "--target", "species", "--algorithm", "cart", "-o", "m.json")
    with monkeypatch.context() as without_console:
        without_console.setattr(sys, "stdout", None)
        without_console.setattr(sys, "stderr", None)
        assert main(["predict", "m.json", str(EXAMPLES / "iris.csv")]) == 0


PLANS = "plan,unused,y\n" + "basic,1,stay\n" * 3 + "plus,1,go\n" * 2


def test_columns_and_categories_match_despite_order_case_and_spaces(score):
    scored = score(PLANS, "extra, PLAN \nx,Plus \ny, BASIC\n")
    assert scored.columns.tolist() == [
        "extra",
        "PLAN",
        "prediction",
        "probability_go",
        "probability_stay",
        "leaf",
        "rule",
        "flag",
    ]
    assert scored.iloc[0].tolist() == ["x", "Plus ", "go", "1", "0", "2", "plan is plus", ""]


def test_a_column_that_is_needed_is_named(score, run, tmp_path):
    score(PLANS, PLANS)
    (tmp_path / "new.csv").write_text("unused,y\n1,go\n")
    assert "'plan'" in run("predict", "m.json", "new.csv", fails=True)


def test_surprises_take_the_larger_branch_and_are_flagged(score, run):
    scored = score(PLANS, "id,plan\n1,gold\n2,\n3,plus\n")
    assert scored.prediction.tolist() == ["stay", "stay", "go"]
    assert scored.flag.tolist() == ["unseen category in plan", "unexpected blank in plan", ""]
    assert "3 rows; 2 flagged" in run("predict", "m.json", "new.csv", "-o", "out.csv")


def test_codes_that_look_like_numbers_are_the_models_categories(score):
    assert score("code,y\n007,a\n1,b\nX9,c\nX9,c\n", "code,n\n007,1\n1,2\n7,3\n").prediction.tolist() == ["a", "b", "a"]


@pytest.mark.parametrize(("day", "expected"), [("{1}/{0}/2025", "late"), ("{0}/{1}/2025", "early")])
def test_a_doubtful_date_is_read_as_in_training(score, day, expected):
    training = f"day,y\n{day.format('03', '20')},early\n{day.format('03', '28')},late\n"
    assert score(training, "day,n\n03/04/2025,1\n").prediction[0] == expected


@pytest.mark.parametrize(
    ("training", "expected"), [("x;y\n0,5;low\n20,5;high\n", "low"), ("x,y\n0.5,low\n20.5,high\n", "high")]
)
def test_a_doubtful_number_is_read_as_in_training(score, training, expected):
    assert score(training, "x\tn\n1,395\t1\n").prediction[0] == expected


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
def test_identifiers_are_written_back_as_they_came(score, run, ending):
    score(PLANS, "zip,card,plan,n\n00123,1234567890123456789,plus,-5\n45678,2,basic,2.5\n")
    run("predict", "m.json", "new.csv", "-o", f"out.{ending}")
    read = {
        "csv": lambda name: pd.read_csv(name, dtype=str),
        "xlsx": lambda name: pd.read_excel(name, dtype=object, engine="openpyxl"),
    }
    row = read.get(ending, pd.read_parquet)(f"out.{ending}").iloc[0]
    assert row[["zip", "card", "n", "prediction"]].tolist() == [
        "00123",
        "1234567890123456789",
        "-5" if ending == "csv" else -5,
        "go",
    ]


def test_a_workbooks_cells_keep_their_types(score, run):
    score(PLANS, PLANS)
    rows = pd.DataFrame({"plan": "plus", "mixed": [1.5, "n/a", pd.Timestamp("2024-03-04"), "007"]})
    rows.to_excel("new.xlsx", index=False)
    run("predict", "m.json", "new.xlsx", "-o", "out.xlsx")
    assert [cell.value for cell in openpyxl.load_workbook("out.xlsx").active["B"][1:]] == rows.mixed.tolist()


def test_text_stays_text_in_scored_files(run, tmp_path):
    values = [*AWKWARD, "@SUM(A1)", "+1+cmd|x", "-2+3"]
    frame = pd.DataFrame({"=name": values, "y": values})
    treegui.train(frame, "y", columns=["=name"], task="classification", **FULL).save("m.json")
    frame.to_csv("new.csv", index=False)
    for ending in ("csv", "xlsx"):
        run("predict", "m.json", "new.csv", "-o", f"out.{ending}")
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf'=name")
    assert pd.read_csv("out.csv").prediction.tolist() == [f"'{text}" if text[0] in "=+-@" else text for text in values]
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert [cell.value for cell in sheet["C"]] == ["prediction", *values]
    assert "f" not in {cell.data_type for row in sheet for cell in row}


def test_a_semicolon_file_goes_back_as_its_excel_opens_it(score, run, tmp_path):
    score("x;y\n0,5;a\n0,5;b\n2,5;b\n", "x;n\n0,5;-1,5\n")
    run("predict", "m.json", "new.csv", "-o", "out.csv")
    assert (tmp_path / "out.csv").read_text(encoding="utf-8").splitlines()[1].startswith("0,5;-1,5;a;0,5;0,5;1;")


def test_the_input_is_not_overwritten_unasked(score, run):
    score(PLANS, PLANS)
    assert "--overwrite" in run("predict", "m.json", "new.csv", "-o", "./new.csv", fails=True)
    for _ in range(2):
        run("predict", "m.json", "new.csv", "-o", "new.csv", "--overwrite")
    assert {"prediction", "prediction (input)"} <= set(pd.read_csv("new.csv"))


def test_a_stored_date_order_outranks_a_column_that_is_as_it_was(score):
    rows = [(f"{day}/{month:02}/2024", f"{other:02}/{day}/2024", "ab"[month > 6 or other > 9])
            for day in (13, 20) for month in (2, 4, 8, 10) for other in (1, 5, 11)]  # fmt: skip
    training = "d,e,y\n" + "".join(f"{','.join(row)}\n" for row in rows)
    assert score(training, "d,e\n03/09/2024,01/25/2024\n").prediction.tolist() == ["b"]


def test_a_semicolon_file_is_scored_into_numbers(score, run):
    score("x;y\n1,5;a\n2,5;a\n7,25;b\n", "x;k\n1200,5;TRUE\n1;FALSE\n")
    run("predict", "m.json", "new.csv", "-o", "out.xlsx")
    assert pd.read_excel("out.xlsx", dtype=object, engine="openpyxl").iloc[0, :3].tolist() == [1200.5, True, "b"]


def test_odd_outputs_get_what_they_name_or_a_message(run, tmp_path):
    train = ("train", EXAMPLES / "tennis.csv", "--target", "play", "--algorithm", "cart", "-o")
    run(*train, "tree.svg")
    run(*train, "m.json")
    assert "<svg" in (tmp_path / "tree.svg").read_text(encoding="utf-8")
    assert "Cannot write" in run(*train, ".", fails=True)
    assert "no size" in run("export", "m.json", "tree.png", "--size", "800", fails=True)


def test_an_export_never_replaces_the_projects_own_table(run):
    pd.read_csv(EXAMPLES / "tennis.csv").to_excel("days.xlsx", index=False)
    run("train", "days.xlsx", "--target", "play", "--algorithm", "id3", "-o", "p.treegui")
    assert "overwrite the input" in run("export", "p.treegui", "days.xlsx", fails=True)


def test_train_shows_the_maths_of_a_textbook(run):
    printed = run("train", EXAMPLES / "tennis.csv", "--target", "play", "--algorithm", "id3", "--maths")
    assert "0.940" in printed and "0.247" in printed


@pytest.mark.parametrize(("heading", "flags", "n_reads"), [("x", [], 1), ("z", ["--map", "x=z"], 2)])
def test_run_scores_the_cells_that_it_has_read_as_predict_would(run, tmp_path, monkeypatch, heading, flags, n_reads):
    rows = "".join(f"{row:04};{row % 9},5;{'yes' if row % 9 > 4 else 'no'}\n" for row in range(90))
    (tmp_path / "old.csv").write_text(f"id;x;y\n{rows}")
    (tmp_path / "new.csv").write_text(f"April\n\nid;{heading};y\n{rows}0090;about 3;no\n")
    assert main(["train", "old.csv", "--target", "y", "-o", "m.json"]) == 0
    assert main(["predict", "m.json", "new.csv", *flags, "-o", "scored.csv"]) == 0
    reads, read = [], File.read
    monkeypatch.setattr(File, "read", lambda *arguments: reads.append(arguments) or read(*arguments))
    assert main(["run", "m.json", "new.csv", *flags, "-o", "out"]) == 0
    assert len(reads) == n_reads
    assert next(tmp_path.glob("out/*/scored.csv")).read_bytes() == (tmp_path / "scored.csv").read_bytes()
