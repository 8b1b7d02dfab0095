import shutil
from functools import partial

import numpy as np
import pandas as pd
import pytest

import treegui
from treegui import TreeguiError
from treegui.analysis.combining.replaying import NewFiles
from treegui.analysis.project import load_project, save_project
from treegui.analysis.rereading import read_like
from treegui.analysis.training import trained
from treegui.base.progress import Progress
from treegui.cli import main
from treegui.learn.options import Options
from treegui.table.choices import ReadChoices
from treegui.table.combining.combined import without_step
from treegui.table.read import open_table

GOING = Progress()
N_CUSTOMERS = 120


def orders(month):
    random = np.random.default_rng(month)
    days = pd.Timestamp(2025, month, 1) + pd.to_timedelta(random.integers(0, 28, 200), "D")
    amounts = random.gamma(3, 20, 200).round(2)
    return pd.DataFrame({"Customer": random.integers(1, N_CUSTOMERS, 200), "Day": days, "Amount": amounts})


def customers(as_of):
    numbers = np.arange(1, N_CUSTOMERS + 1)
    left = ~np.isin(numbers, orders(3).Customer)
    frame = pd.DataFrame({"Customer": [f"{number:05}" for number in numbers], "As of": as_of, "Left": left})
    return frame.assign(Plan=np.resize(["basic", "plus"], N_CUSTOMERS))


def run(*words):
    assert main(list(map(str, words))) == 0


@pytest.fixture
def make(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for month in range(1, 6):
        orders(month).to_csv(f"orders_{month}.csv", index=False)
    customers("2025-04-01").to_csv("customers.csv", index=False)
    customers("2025-07-01").to_csv("later.csv", index=False)
    pd.DataFrame({"Plan": ["basic", "plus"], "Fee": [5, 9]}).to_csv("plans.csv", index=False)

    def make(details="orders_[123].csv", before="As of"):
        steps = ["--look-up", "plans.csv", "--summarise", details, "--before", before]
        run("combine", "customers.csv", *steps, "-o", "p.treegui")
        analysis = trained(load_project(tmp_path / "p.treegui", GOING), ["Left"], Options("cart"), GOING)
        save_project(analysis, "p.treegui", GOING)
        return load_project(tmp_path / "p.treegui", GOING)

    return make


def n_orders(analysis, *names, before=None):
    files = [analysis.paths[0].with_name(name) for name in names]
    new = NewFiles(files, before=before).replayed(analysis, GOING)
    return open_table(new.source, new.choices).frame["count"].sum()


def test_a_saved_project_reads_the_same_table_again(make):
    analysis = make()
    table = analysis.opened
    assert table.frame["count"].sum() == 600 and table.frame.Fee.tolist()[:2] == [5, 9]
    pd.testing.assert_frame_equal(read_like(analysis, table.source, table.choices, GOING).frame, table.frame)
    bare = without_step(table, table.source.steps[1])
    assert bare.frame.columns.tolist() == ["Customer", "As of", "Left", "Plan", "Fee"]
    assert bare.notes == ("Look up plans: Every row found a match.",)


def test_a_new_month_is_added_and_no_month_is_counted_twice(make):
    analysis = make()
    assert n_orders(analysis, "orders_4.csv", "later.csv") == 800
    assert n_orders(analysis, "later.csv", "orders_3.csv", "orders_4.csv") == 800
    pd.concat(map(orders, (2, 3, 4))).to_excel("recent.xlsx", index=False)
    assert n_orders(analysis, "later.csv", "recent.xlsx") == 800
    pd.concat([orders(3)[:30], orders(4)]).to_csv("overlapping.csv", index=False)
    assert n_orders(analysis, "later.csv", "overlapping.csv") == 800
    orders(4)[:0].to_csv("quiet.csv", index=False)
    assert n_orders(analysis, "later.csv", "quiet.csv") == 600
    with pytest.raises(treegui.TreeguiError, match=r"no rows in quiet\.csv"):
        n_orders(analysis, "quiet.csv")
    pd.DataFrame({"x": [1], "y": [2]}).to_csv("stranger.csv", index=False)
    with pytest.raises(treegui.TreeguiError, match="does not have the columns of customers, plans or orders"):
        n_orders(analysis, "stranger.csv")


def test_one_file_of_details_is_followed_or_replaced(make):
    analysis = make("orders_3.csv")
    assert n_orders(analysis, "later.csv", "orders_4.csv") == 400
    pd.concat(map(orders, (2, 3, 4))).to_csv("all.csv", index=False)
    assert n_orders(analysis, "later.csv", "all.csv") == 600


def test_one_date_for_all_is_asked_for_again(make):
    analysis = make(before="2025-04-01")
    with pytest.raises(TreeguiError, match="Give the date for these files"):
        n_orders(analysis, "orders_4.csv")
    assert n_orders(analysis, "orders_4.csv", before="2025-05-01") == 800


def test_one_workbook_stands_for_several_tables(make):
    analysis = make()
    with pd.ExcelWriter("april.xlsx") as book:
        orders(4).to_excel(book, sheet_name="Sales", index=False)
        customers("2025-05-01").to_excel(book, sheet_name="People", index=False)
    new = NewFiles([analysis.paths[0].with_name("april.xlsx")])
    assert new.read(analysis, GOING).frame["count"].sum() == 800


def test_each_run_builds_on_the_last(make, tmp_path):
    make()
    for month in (4, 5):
        customers(f"2025-0{month + 1}-01").to_csv(f"month {month}.csv", index=False)
        run("run", "p.treegui", f"month {month}.csv", f"orders_{month}.csv", "-o", "months")
        assert pd.read_csv(next(tmp_path.glob(f"months/*month {month}/scored.csv")))["count"].sum() == 200 * month


@pytest.mark.parametrize("carry", [shutil.move, partial(shutil.copytree, copy_function=shutil.copyfile)])
def test_a_folder_works_wherever_it_is_taken(make, tmp_path, tmp_path_factory, monkeypatch, carry):
    make()
    run("run", "p.treegui", "later.csv", "orders_4.csv", "-o", "months")
    monkeypatch.chdir(elsewhere := tmp_path_factory.mktemp("elsewhere"))
    carry(tmp_path, folder := elsewhere / "shop")
    table = load_project(folder / "p.treegui", GOING).table
    assert {path.parent for path in table.source.paths} == {folder}
    assert open_table(table.source, table.choices).frame["count"].sum() == 600
    run("run", "shop/p.treegui", "shop/later.csv", "shop/orders_5.csv", "-o", "shop/months")
    assert pd.read_csv(next(folder.glob("months/*(2)/scored.csv")))["count"].sum() == 1000


def test_a_project_that_is_moved_alone_finds_its_files_where_they_were(make, tmp_path):
    paths = make().table.source.paths
    (tmp_path / "projects").mkdir()
    moved = (tmp_path / "p.treegui").rename(tmp_path / "projects" / "p.treegui")
    assert load_project(moved, GOING).table.source.paths == paths


def test_a_new_month_that_renames_a_column_is_asked_about(make):
    analysis = make()
    orders(4).rename(columns={"Amount": "Total"}).to_csv("orders_4.csv", index=False)
    files = [analysis.paths[0].with_name(name) for name in ("later.csv", "orders_4.csv")]
    with pytest.raises(treegui.TreeguiError, match=r"'Amount', which orders_4\.csv does not have"):
        NewFiles(files).replayed(analysis, GOING)
    new = NewFiles(files, ReadChoices(renames={"Amount": "Total"})).replayed(analysis, GOING)
    total = open_table(new.source, new.choices).frame["sum of Amount"].sum()
    assert total == pytest.approx(pd.concat(map(orders, range(1, 5))).Amount.sum())


def test_a_date_for_all_can_stand_in_for_the_rows_own(make):
    analysis = make()
    assert n_orders(analysis, "orders_4.csv") == 600
    assert n_orders(analysis, "orders_4.csv", before="2025-05-01") == 800


def test_python_repeats_a_project_s_steps_to_evaluate_it(make):
    make(before="2025-04-01")
    result = treegui.load("p.treegui").evaluate("later.csv", before="2025-02-01", totals="count")
    assert result.segments["total count"].sum() == 200
