"""A small file that would fill the memory is refused before it is read, and one with some long text is not."""

import subprocess
import sys
import zipfile

import numpy as np
import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import parquet

import treegui
from tests.output.support import needs
from treegui import TreeguiError
from treegui.table.formats.xls_text import shared_lengths_in_xls

LONG = "Terms and conditions, " * 1400 + "終"


def as_xlsx(path, n_rows):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["place", "terms"])
        for row in range(1, n_rows + 1):
            sheet.write_row(row, 0, [f"row {row}", LONG])


def as_ods(path, n_rows):
    def row(*texts, times=1):
        cells = "".join(
            f'<table:table-cell office:value-type="string"><text:p>{own}</text:p></table:table-cell>' for own in texts
        )
        return f'<table:table-row table:number-rows-repeated="{times}">{cells}</table:table-row>'

    table = f'<table:table table:name="s">{row("place", "terms")}{row("row", LONG, times=n_rows)}</table:table>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f"<office:document-content>{table}</office:document-content>")


def as_parquet(path, n_rows):
    terms = pa.DictionaryArray.from_arrays(np.minimum(np.arange(n_rows), 1), ["short", LONG])
    parquet.write_table(pa.table({"place": range(n_rows), "terms": terms}), path, store_schema=False)


@pytest.mark.parametrize("write", [as_xlsx, as_ods, as_parquet])
def test_a_long_text_in_many_cells(write, tmp_path):
    path = tmp_path / f"table.{write.__name__.removeprefix('as_')}"
    write(path, 30)
    assert treegui.read_table(path)["terms"].iloc[-1] == LONG
    write(path, 10_000)
    with pytest.raises(TreeguiError, match=r"repeats long text in so many cells that it would fill 0.3 GB"):
        treegui.read_table(path)


@needs("soffice")
def test_a_long_text_in_many_cells_of_an_old_workbook(tmp_path, monkeypatch):
    monkeypatch.setattr("treegui.table.formats.repeated_text._ALWAYS_READ", 20_000_000)  # So that fewer rows will do.
    as_xlsx(tmp_path / "table.xlsx", 2000)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", "xls", "table.xlsx"], cwd=tmp_path, check=True)
    data = (tmp_path / "table.xls").read_bytes()
    lengths = shared_lengths_in_xls(data)
    assert sorted(lengths) == sorted([5, 5, len(LONG), *(len(f"row {row + 1}") for row in range(2000))])
    with pytest.raises(TreeguiError, match=r"would fill 0.1 GB"):
        treegui.read_table(tmp_path / "table.xls")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux caps a process's memory")
def test_a_cap_on_the_process_counts_as_the_memory_that_there_is():
    program = (
        "import resource; from treegui.base.memory import require_memory; "
        "resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9)); require_memory(1e9, 'This')"
    )
    assert (
        "This needs about 1.0 GB"
        in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    )
