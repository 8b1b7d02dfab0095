"""Projects that would unpack to far more than their size, and those that version 2 saved after a change of table."""

import io
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from tests.support import analyse
from treegui.analysis.kept_models import gone_back
from treegui.analysis.project import load_project, save_project
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress

HUGE = 60_000_000


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def parquet_of(columns):
    buffer = io.BytesIO()
    parquet.write_table(pa.table(columns), buffer, compression="zstd", store_schema=False)
    return buffer.getvalue()


def many_cells(_):
    return parquet_of({f"c{place}": pa.nulls(5_000_000, pa.int8()) for place in range(40)})


def one_long_cell_in_every_row(_):
    return parquet_of({"note": pa.DictionaryArray.from_arrays(np.zeros(20_000, np.int32), ["x" * 200_000])})


def zipped_again(data):
    with zipfile.ZipFile(io.BytesIO(data)) as inner:
        return zipped({name: inner.read(name) for name in inner.namelist()} | {"keys.npy": bytes(HUGE)})


def with_many_nodes(data):
    buffer = io.BytesIO()
    np.savez(buffer, **dict(np.load(io.BytesIO(data))) | {"sizes": np.array([10**9])})
    return buffer.getvalue()


@pytest.fixture(scope="module")
def members(customers, tmp_path_factory):
    path = tmp_path_factory.mktemp("project") / "work.treegui"
    save_project(analyse(customers, "churn", algorithm="cart"), path, Progress())
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize(
    ("member", "swollen", "message"),
    [
        ("project", lambda data: data + b" " * HUGE, "too large"),
        ("held-out", lambda data: data + bytes(HUGE), "too large"),
        ("trees", zipped_again, "too large"),
        ("trees", with_many_nodes, "cut short"),
        ("table", many_cells, "too large"),
        ("table", one_long_cell_in_every_row, "too large"),
    ],
)
def test_a_swollen_member_is_refused_unread(members, tmp_path, member, swollen, message):
    (name,) = (name for name in members if name.startswith(member))
    (tmp_path / "work.treegui").write_bytes(zipped(members | {name: swollen(members[name])}))
    tracemalloc.start()
    with pytest.raises(TreeguiError, match=message):
        load_project(tmp_path / "work.treegui", Progress())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < HUGE / 10


def test_a_table_that_packs_very_well_still_opens(tmp_path):
    frame = pd.DataFrame({f"same {place}": np.zeros(100_000) for place in range(10)})
    frame = frame.assign(x=np.arange(100_000) // 50_000 * 0.5, y=np.arange(100_000) // 50_000)
    save_project(analyse(frame, "y", algorithm="cart", holdout=0), tmp_path / "work.treegui", Progress())
    pd.testing.assert_frame_equal(load_project(tmp_path / "work.treegui", Progress()).frame, frame)


@pytest.mark.parametrize(
    ("name", "is_own", "n_tested", "accuracy"),
    [("switched", False, 120, 102 / 120), ("reloaded", True, 73, 65 / 73), ("no_outcome", False, 0, None)],
)
def test_version_2_opens_in_each_state_of_its_rows(tmp_path, name, is_own, n_tested, accuracy):
    """The figures are those that it gave. Never write these files anew."""
    opened = load_project(Path(__file__).parent / "version_2" / f"{name}.treegui", Progress())
    save_project(opened, tmp_path / "again.treegui", Progress())
    for analysis in (opened, load_project(tmp_path / "again.treegui", Progress())):
        assert (analysis.rows.are_own, analysis.rows.tested.n_rows if n_tested else 0) == (is_own, n_tested)
        assert [scores.accuracy.value for scores in analysis.held_scores] == pytest.approx([accuracy] * bool(n_tested))
        assert gone_back(analysis, "First", Progress()).model.tree["rows"][0] == 225
