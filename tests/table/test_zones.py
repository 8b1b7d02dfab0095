"""Days and hours are those of the place."""

import pandas as pd
import pytest

import treegui
from tests.table.support import read_column
from treegui.table.as_trained import as_trained
from treegui.table.inference.frames import as_if_read
from treegui.table.notation import style_of

MOMENTS = pd.Series(pd.date_range("2024-01-01 03:10", periods=300, freq="29h", tz="UTC"))


def clock(zone):
    return MOMENTS.dt.tz_convert(zone).dt.tz_localize(None).tolist()


def stamped(zone):
    return [moment.isoformat() for moment in MOMENTS.dt.tz_convert(zone)]


@pytest.mark.parametrize(
    "zone", ["UTC", "-08:00", "+05:30", "America/Los_Angeles", "Europe/London", "Australia/Sydney"]
)
def test_text_parquet_and_a_frame_give_the_same_clock_and_zone(zone, tmp_path):
    frame = MOMENTS.dt.tz_convert(zone).to_frame("value")
    frame.to_parquet(tmp_path / "times.parquet")
    columns = [read_column(stamped(zone), tmp_path), treegui.read_table(tmp_path / "times.parquet")["value"]]
    for column in [*columns, as_if_read(frame, but=())[0]["value"]]:
        assert (column.tolist(), style_of(column).zone) == (clock(zone), zone)
        assert as_trained(column[::-3], "date", None, "UTC").tolist() == clock("UTC")[::-3]


def test_rows_from_several_places_each_keep_their_own_clock(tmp_path):
    column = read_column(stamped("Asia/Tokyo") + stamped("America/Denver"), tmp_path)
    assert column.tolist() == clock("Asia/Tokyo") + clock("America/Denver") and style_of(column).zone is None
    assert as_trained(column, "date", None, "UTC").tolist() == clock("UTC") * 2


@pytest.mark.parametrize(
    ("written_in", "read_in"), [("UTC", "-08:00"), ("Asia/Tokyo", "-08:00"), ("America/Los_Angeles",) * 2]
)
def test_new_rows_move_to_the_models_zone_but_for_its_summer_time(written_in, read_in, tmp_path):
    assert as_trained(read_column(stamped(written_in), tmp_path), "date", (), "-08:00").tolist() == clock(read_in)


def test_a_time_with_no_offset_stands_among_those_with_one(tmp_path):
    column = read_column(["2024-01-01 10:00:00-08:00", "2024-01-03 10:00:00"], tmp_path)
    assert style_of(column).zone == "-08:00"
    assert as_trained(column, "date", (), "UTC").dt.hour.tolist() == [18, 10]
