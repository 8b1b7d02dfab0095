import numpy as np
import pandas as pd
import pytest

import treegui
from treegui.table import limits
from treegui.table.sources.source import Input, as_source
from treegui.table.sources.stack import Stack


def stacked(folder, **texts):
    for name, text in texts.items():
        (folder / f"{name}.csv").write_bytes(text.encode())
    return treegui.read_table([folder / f"{name}.csv" for name in texts])


def test_columns_match_despite_case_order_and_spaces(tmp_path):
    frame = stacked(tmp_path, jan="Region,Amount\nNorth,1\nSouth,2\n", feb="AMOUNT , region\n3.5,north\n")
    assert frame.columns.tolist() == ["Region", "Amount", "source"]
    assert frame.Amount.tolist() == [1, 2, 3.5]
    assert frame.Region.tolist() == ["North", "South", "North"]
    assert frame.source.tolist() == ["jan.csv", "jan.csv", "feb.csv"]
    assert frame.source.cat.categories.tolist() == ["jan.csv", "feb.csv"]


def test_a_missing_column_and_one_of_another_kind_are_named(tmp_path):
    frame = stacked(tmp_path, jan="id,size,fee\na,1,5\nb,2,6\n", feb="id,size\nc,large\nd,small\n")
    assert frame.fee.isna().tolist() == [False, False, True, True]
    assert frame["size"].tolist() == ["1", "2", "large", "small"]
    assert frame.attrs["notes"] == [
        "There is no column 'fee' in feb.csv, so those cells are blank.",
        "'size' is not of one kind. It holds numbers in jan.csv. It holds words in feb.csv.",
    ]


def test_each_file_is_read_in_its_own_notation(tmp_path):
    frame = stacked(
        tmp_path,
        us='day,fee\n03/31/2025,"1,234.5"\n03/04/2025,2.25\n',
        de="day;fee\n30/04/2025;1.234,5\n03/04/2025;1.500\n",
    )
    assert frame.fee.tolist() == [1234.5, 2.25, 1234.5, 1500]
    assert frame.day.dt.strftime("%m-%d").tolist() == ["03-31", "03-04", "04-30", "04-03"]


def test_one_file_settles_the_dates_that_another_leaves_in_doubt(tmp_path):
    frame = stacked(tmp_path, jan="day,fee\n31/01/2025,1\n", feb="day,fee\n01/02/2025,2\n")
    assert frame.day.dt.month.tolist() == [1, 2]


def test_formats_mix_and_give_what_one_file_would(tmp_path, customers):
    customers[:200].to_csv(tmp_path / "a.csv", index=False)
    customers[200:400].to_excel(tmp_path / "b.xlsx", index=False)
    customers[400:].to_parquet(tmp_path / "c.parquet", index=False)
    customers.to_csv(tmp_path / "all.csv", index=False)
    frame = treegui.read_table([tmp_path / name for name in ("a.csv", "b.xlsx", "c.parquet")])
    pd.testing.assert_frame_equal(frame.drop(columns="source"), treegui.read_table(tmp_path / "all.csv"))


def test_sheets_are_stacked_under_their_names(tmp_path):
    with pd.ExcelWriter(tmp_path / "year.xlsx") as book:
        for name in ("Jan", "Feb"):
            pd.DataFrame({"fee": [1, 2], "source": ["web", "shop"]}).to_excel(book, sheet_name=name, index=False)
    frame = treegui.read_table(tmp_path / "year.xlsx", ["Jan", "Feb"])
    assert frame.source.tolist() == ["web", "shop"] * 2
    assert frame["source (2)"].tolist() == ["Jan", "Jan", "Feb", "Feb"]


def test_the_source_is_no_input_unless_it_is_chosen(tmp_path, customers):
    for answer, rows in customers.groupby("churn"):
        rows.to_csv(tmp_path / f"{answer}.csv", index=False)
    frame = treegui.read_table(sorted(tmp_path.glob("*.csv")))
    assert "source" not in treegui.train(frame, "churn", algorithm="cart").to_text()
    assert "source" in treegui.train(frame, "churn", algorithm="cart", columns=["source", "age"]).to_text()


def test_what_cannot_be_stacked_is_refused(tmp_path, monkeypatch):
    with pytest.raises(treegui.TreeguiError, match=r"b\.csv has none of the columns of a\.csv"):
        stacked(tmp_path, a="x,y\n1,2\n", b="u,v\n1,2\n")
    with pytest.raises(treegui.TreeguiError, match="given twice"):
        treegui.read_table([tmp_path / "a.csv", str(tmp_path / "a.csv")])
    monkeypatch.setattr(limits, "MAX_ROWS", 5)
    with pytest.raises(treegui.TreeguiError, match="more than 5 rows"):
        stacked(tmp_path, a="x,y\n1,2\n3,4\n5,6\n", b="x,y\n1,2\n3,4\n5,6\n")


@pytest.mark.parametrize("empty", ["id,fee\n", "", "\n\n", "Fees for February\n\nid,fee\n"])
def test_a_month_without_rows_is_named(tmp_path, empty):
    frame = stacked(tmp_path, feb=empty, mar="id,fee\na,1\n", apr="id,fee\nb,2\n")
    assert frame.fee.tolist() == [1, 2] and frame.attrs["notes"] == ["There are no rows in feb.csv."]
    with pytest.raises(treegui.TreeguiError, match="no rows"):
        stacked(tmp_path, feb=empty, mar="id,fee\n")


def test_codes_that_lost_their_zeros_in_one_file_are_the_same_codes(tmp_path):
    frame = stacked(tmp_path, jan="id,fee\n00123,1\n45678,2\n", feb="id,fee\n123,3\n,4\n")
    assert frame.id.dropna().tolist() == ["00123", "45678", "00123"] and not frame.attrs["notes"]
    assert treegui.summarise(frame, pd.DataFrame({"id": [123]}), on="id")["count"].tolist() == [1, 0, 1, 0]


def test_rows_that_two_files_hold_are_named_and_summarised_once(tmp_path):
    lines = [f"{number},{number % 3},2025-01-{number:02},{number * 7}\n" for number in range(1, 21)]
    head = "order,customer,day,amount\n"
    orders = stacked(tmp_path, a=head + "".join(lines[:12]), b=head + "".join(lines[9:]))
    assert len(orders) == 23 and orders.attrs["notes"] == ["a.csv and b.csv share 3 rows."]
    added = treegui.summarise(pd.DataFrame({"customer": [0, 1, 2]}), orders, on="customer", before="2025-02-01")
    assert added["count"].tolist() == [6, 7, 7]


@pytest.mark.parametrize("n_customers", [5, 300, 20_000])
def test_rows_that_are_alike_by_chance_are_no_overlap(tmp_path, n_customers):
    random, texts = np.random.default_rng(n_customers), {}
    for branch in "abcdef":
        product = random.integers(0, 5, 400)
        columns = {"customer": random.integers(0, n_customers, 400), "day": random.integers(1, 29, 400)}
        texts[branch] = pd.DataFrame(columns | {"product": product, "price": 3 * product}).to_csv(index=False)
    assert not stacked(tmp_path, **texts).attrs["notes"]


@pytest.mark.parametrize("ends", [(" H1", " H2"), ("_Q4 2024", "_Q1 2025"), (" FY24", " FY25"), ("2024", "2025")])
def test_stacked_files_are_called_by_their_shared_words(tmp_path, ends):
    assert Stack(tuple(Input(as_source(tmp_path / f"orders{end}.csv")) for end in ends)).short_name == "orders"
