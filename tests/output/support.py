"""Reading exports back."""

import shutil
import subprocess
from unittest.mock import patch
from xml.etree import ElementTree

import openpyxl
import pandas as pd
import pytest

from tests.support import records
from treegui.cli import main

_SETTINGS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Setup/L10N"><prop oor:name="ooSetupSystemLocale"><value>{}</value></prop></item>
</oor:items>"""


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def svg_texts(path):
    return [node.text.strip("\n ") for node in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def scored_file(model, rows, folder):
    model.save(folder / "model.json")
    rows.to_parquet(folder / "rows.parquet")
    main(["predict", str(folder / "model.json"), str(folder / "rows.parquet"), "-o", str(folder / "scored.parquet")])
    return pd.read_parquet(folder / "scored.parquet")


def paste(model, rows, path):
    """A whole table, with its headings in capitals and another order, over those of the Score sheet."""
    with patch("treegui.output.workbook.book.READY_ROWS", len(rows) + 3):
        model.export(path)
    book = openpyxl.load_workbook(path)
    sheet = book["Score"]
    first = max(cell.column for cell in sheet[1] if str(cell.value).startswith("working")) + 1
    rows = rows[rows.columns[::-1]].assign(marker=1)
    for row, values in enumerate([map(str.upper, rows.columns), *(case.values() for case in records(rows))], 1):
        for column, value in enumerate(values, first):
            cell = sheet.cell(row, column)
            cell.value = value
            cell.data_type = "s" if isinstance(value, str) else cell.data_type
    book.save(path)


def recalculated(folder, locale="en-US"):
    """The folder in which LibreOffice has saved each workbook again."""
    (folder / "profile" / "user").mkdir(parents=True)
    (folder / "profile" / "user" / "registrymodifications.xcu").write_text(_SETTINGS.format(locale))
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", folder / "done"]
    subprocess.run([*command, *folder.glob("*.xlsx")], check=True, capture_output=True)
    return folder / "done"


def by_workbooks(cases, folder, locale="en-US"):
    """For each pair of a model and rows, the results that the Score sheet shows."""
    for number, (model, rows) in enumerate(cases):
        paste(model, rows, folder / f"{number}.xlsx")
    done = recalculated(folder, locale)
    return [
        pd.read_excel(done / f"{number}.xlsx", "Score", engine="openpyxl", nrows=len(rows), keep_default_na=False)
        for number, (_, rows) in enumerate(cases)
    ]
