import numpy as np
import pandas as pd
import pytest

import treegui
from treegui import TreeguiError
from treegui.base.progress import Progress
from treegui.table import limits
from treegui.table.combining.suggesting import suggested_key


def found(ours, theirs):
    other = pd.DataFrame({"key": theirs, "place": range(len(theirs))})
    return treegui.look_up(pd.DataFrame({"key": ours}), other, on="key").place.fillna(-1).tolist()


@pytest.mark.parametrize(
    ("ours", "theirs", "places"),
    [
        ([123, 7, 9], ["007", "00123"], [1, 0, -1]),
        (["00123", None, " "], [np.nan, 123.0], [1, -1, -1]),
        (["N/A", "NULL", "c1"], ["N/A", "NULL", "c1"], [-1, -1, 2]),
        (["NA", "-"], ["FR", "NA", "-"], [1, -1]),
        ([1.0, np.nan], [np.nan, 1], [1, -1]),
        (["ab1 ", "ＡＢ2"], ["AB2", "AB1"], [1, 0]),
        (["aB", "Ab", "ab"], ["Ab", "aB"], [1, 0, -1]),
        (["0123", "123", "00123"], ["123", "0123"], [1, 0, -1]),
        ([2**60 + 1, 2**60], [2**60, 5], [-1, 0]),
        (pd.to_datetime(["2025-01-02", None]), ["2025-01-01", "2025-01-02"], [1, -1]),
        (pd.to_datetime(["2025-01-02 07:00-05:00"]), pd.to_datetime(["2025-01-02 07:00Z", "2025-01-02 12:00Z"]), [1]),
    ],
)
def test_keys_match_as_a_reader_would_have_them(ours, theirs, places):
    assert found(ours, theirs) == places


def test_looking_up_keeps_the_rows_and_overwrites_nothing():
    flights = pd.DataFrame({"tail": ["b", "x", None, "b"], "year": 2013}, index=[9, 3, 3, 1])
    planes = pd.DataFrame({"TailNum": ["a", "b", "b", None], "Year": [1990, 2001, 2001, 1950], "new": True})
    result = treegui.look_up(flights, planes, on={"tail": "tailnum"}, name="planes")
    pd.testing.assert_frame_equal(result[["tail", "year"]], flights)
    assert result["Year (planes)"].fillna(0).tolist() == [2001, 0, 0, 2001]
    assert result["new"].isna().tolist() == [False, True, True, False]
    assert "2 of 4 rows (50%) found a match, and 2 found no match. The key is blank in 1" in result.attrs["notes"][-1]


def test_keys_with_several_values_or_with_no_match_are_refused():
    frame, other = pd.DataFrame({"key": ["a"]}), pd.DataFrame({"key": ["a", "a"], "x": [1, 2], "y": 5})
    with pytest.raises(TreeguiError, match=r"(?s)repeats 1 key .* of x, such as a\..*summarise"):
        treegui.look_up(frame, other, on="key")
    assert treegui.look_up(frame, other, on="key", columns="y").y.tolist() == [5]
    with pytest.raises(TreeguiError, match="No row finds a match"):
        treegui.look_up(pd.DataFrame({"key": ["z"]}), other, on="key", columns="y")


def test_the_key_is_found_from_the_values():
    random = np.random.default_rng(0)
    shops = pd.DataFrame({"code": random.permutation(300) + 1, "size": random.integers(1, 9, 300), "year": 1990})
    days = pd.MultiIndex.from_product([[2024], range(1, 13), range(1, 29), list("ABC")]).to_frame(index=False)
    days = days.set_axis(["year", "month", "day", "city"], axis=1).assign(size=random.integers(1, 9, len(days)))
    sales = days.sample(3000, replace=True, random_state=0).assign(
        size=random.integers(1, 9, 3000), age=random.integers(18, 80, 3000), shop=random.choice(shops.code, 3000)
    )
    assert suggested_key(shops, sales, Progress()) == {"code": "shop"}
    assert list(suggested_key(days, sales, Progress())) == ["year", "month", "day", "city"]
    assert list(suggested_key(days[days.month > 9], sales, Progress())) == ["year", "month", "day", "city"]
    assert suggested_key(shops, sales.drop(columns="shop"), Progress()).get("code") is None


@pytest.mark.parametrize("seed", range(4))
def test_summaries_are_those_of_each_rows_own_earlier_details(seed):
    random = np.random.default_rng(seed)

    def rows(size, n_keys):
        days = pd.Timestamp("2025-01-01") + pd.to_timedelta(random.integers(0, 20, size), "D")
        frame = pd.DataFrame({"key": random.integers(0, n_keys, size), "day": days})
        frame = frame.assign(amount=random.normal(size=size), item=random.choice(list("abc"), size))
        return frame.mask(random.random(frame.shape) < 0.1)

    frame, details = rows(40, 3 + 9 * seed)[["key", "day"]], rows(150, 2 + 9 * seed)
    result = treegui.summarise(frame, details, on="key", dated="day", before="day")
    for row, got in zip(frame.itertuples(), result.iloc[:, 2:].to_numpy(object), strict=True):
        own = details[(details.key == row.key) & (details.day < row.day)]
        expected = [len(own), (row.day - own.day.max()).days, *own.amount.agg(["sum", "mean", "min", "max"])]
        expected += [own.item.nunique(), own.item.mode().min()]
        expected = [np.nan] * 8 if pd.isna(row.day) else expected
        assert got.tolist() == pytest.approx(expected, nan_ok=True)


def test_dated_details_are_never_all_counted_unasked():
    frame = pd.DataFrame({"key": ["a", "b"], "count": 1, "at": pd.Timestamp("2025-02-01 15:00")})
    details = pd.DataFrame({"key": "a", "day": ["2025-01-31", "2025-02-01", "2025-02-02"], "fee": [1.5, 2, 4]})
    with pytest.raises(TreeguiError, match="give the outcome away"):
        treegui.summarise(frame, details, on="key")
    for asked, total in (({"before": "2025-02-02"}, 3.5), ({"before": "at"}, 1.5), ({"dated": False}, 7.5)):
        result = treegui.summarise(frame, details, on="key", **asked)
        assert result["sum of fee"].tolist() == [total, 0]
        assert result["count (details)"][1] == 0 and np.isnan(result["average of fee"][1])


def test_a_model_says_which_table_a_missing_column_came_from(tmp_path, customers):
    bare = customers[["customer_id", "churn"]]
    whole = treegui.look_up(bare, customers[["customer_id", "age", "calls", "plan"]], name="accounts")
    treegui.train(whole, "churn", algorithm="cart").save(tmp_path / "model.json")
    with pytest.raises(TreeguiError, match="'plan' came from accounts"):
        treegui.load(tmp_path / "model.json").predict(bare)


def test_rows_that_share_a_key_are_tested_together_if_its_columns_give_their_outcome_away():
    random = np.random.default_rng(1)
    shops = pd.DataFrame({"town": np.arange(200) // 10, "street": np.arange(200) % 10, "area": random.random(200)})
    sales = shops.assign(chance=random.choice([0.1, 0.9], 200)).sample(4000, replace=True, random_state=1)
    sales = sales.assign(won=random.random(4000) < sales.chance, luck=random.random(4000) < 0.5)
    frame = treegui.look_up(sales.drop(columns=["area", "chance"]), shops, on=["town", "street"])
    together = "same town and street are tested together"
    assert together in " ".join(treegui.train(frame, "won", algorithm="cart").notes)
    assert together not in " ".join(treegui.train(frame, "luck", algorithm="cart").notes)


def in_new_york(*times):
    return pd.to_datetime(times).tz_convert("America/New_York")


@pytest.mark.parametrize(
    ("end", "dates", "n_before"),
    [
        (in_new_york("2025-11-02 05:45Z"), in_new_york("2025-11-02 05:15Z", "2025-11-02 06:15Z"), 1),
        (["2025-01-02T00:00+09:00"], ["2025-01-01T10:00-05:00", "2025-01-01T23:00+09:00"], 1),
        (["2025-01-02 09:00"], ["2025-01-01", "2025-01-02", "2025-01-02", "2025-01-02 08:00", "2025-01-02 10:00"], 2),
        (["2025-01-02 09:00"], pd.date_range("2025-01-02", periods=48, freq="h"), 9),
        (["2025-02-15"], ["2025-01", "2025-02"], 1),
        (["2025-02-15"], ["January 2025", "February 2025"], 1),
        (["2025-02-01"], pd.period_range("2025-01", periods=2, freq="M"), 1),
        (["2025-02-15"], pd.period_range("2025-01", periods=2, freq="M"), 1),
        (["2025-02-15"], ["2025-01-01", "2025-02-01"], 2),
        ([20250215], [20250214, 20250215, None], 1),
    ],
)
def test_a_detail_counts_only_if_it_surely_came_before(end, dates, n_before):
    ours, details = pd.DataFrame({"key": 1, "end": end}), pd.DataFrame({"key": 1, "day": dates})
    assert treegui.summarise(ours, details, on="key", dated="day", before="end")["count"].tolist() == [n_before]


def test_dates_that_are_written_as_numbers_are_asked_about_too():
    ours, details = pd.DataFrame({"key": [1]}), pd.DataFrame({"key": 1, "day": [20250131, 20250201]})
    with pytest.raises(TreeguiError, match="details have dates"):
        treegui.summarise(ours, details, on="key")
    added = treegui.summarise(ours, details, on="key", before="2025-02-01")
    assert added.iloc[0].to_dict() == {"key": 1, "count": 1, "days since last day": 1}


def test_a_month_without_details_is_named_unless_they_come_by_the_quarter():
    def notes(*months):
        details = pd.DataFrame({"key": 1, "day": [pd.Timestamp(2025, month, 9) for month in months] * 40})
        return treegui.summarise(pd.DataFrame({"key": [1]}), details, on="key", before="2026-01-01").attrs["notes"]

    assert "No details are dated in 2025-03. Is a file missing?" in notes(1, 2, 4)[-1]
    assert "missing" not in notes(1, 4, 7, 10)[-1]


def test_cells_may_hold_lists():
    ours = pd.DataFrame({"key": [1, 2], "seen": [[1], []]})
    other = pd.DataFrame({"key": [1, 2, 2], "tags": [["a"], ["b"], ["b"]]})
    both = treegui.look_up(ours, other)
    assert both.tags.tolist() == ["['a']", "['b']"] and both.seen.tolist() == [[1], []]
    assert treegui.summarise(ours, other)["distinct values of tags"].tolist() == [1, 1]


def test_a_result_past_the_limits_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_COLUMNS", 2)
    for verb in (treegui.look_up, treegui.summarise):
        with pytest.raises(TreeguiError, match="limit is 2"):
            verb(pd.DataFrame({"key": [1]}), pd.DataFrame({"key": [1], "a": [1.5], "b": [2.5]}), on="key")


def test_keys_that_one_table_tells_apart_by_zeros_stay_apart_with_a_note():
    customers = pd.DataFrame({"id": ["00123", "123", "007"], "size": [1, 2, 3]})
    orders = pd.DataFrame({"id": ["00123", "7", "007"]})
    summarised, looked_up = treegui.summarise(customers, orders, on="id"), treegui.look_up(orders, customers, on="id")
    assert summarised["count"].tolist() == [1, 0, 2] and looked_up["size"].tolist() == [1, 3, 3]
    assert all("Keys affected: 1." in " ".join(frame.attrs["notes"]) for frame in (summarised, looked_up))
    assert "leading zeros" not in " ".join(treegui.look_up(orders, customers[::2], on="id").attrs["notes"])
