"""Edits the rows of a Score sheet in LibreOffice, and prints as JSON what it shows after each step.

Run by a Python that has LibreOffice's `uno` module, with the workbook's path.
"""

import json
import subprocess
import sys
import time
import uuid
from pathlib import Path

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.table import TableSortField


def connect(address, office):
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
    while office.poll() is None:
        try:
            context = resolver.resolve(f"uno:{address}StarOffice.ComponentContext")
        except NoConnectException:
            time.sleep(0.1)
        else:
            return context.ServiceManager.createInstanceWithContext("com.sun.star.frame.Desktop", context)
    sys.exit("LibreOffice did not start")


def used_range(sheet):
    cursor = sheet.createCursor()
    cursor.gotoStartOfUsedArea(False)
    cursor.gotoEndOfUsedArea(True)
    return cursor


def shown(sheet):
    """An error value comes as None."""
    headings, *rows = used_range(sheet).getDataArray()
    return [dict(zip(headings, row, strict=True)) for row in rows]


def sort(sheet, heading, ascending):
    cells = used_range(sheet)
    field = TableSortField(Field=cells.getDataArray()[0].index(heading), IsAscending=ascending)
    fields = uno.Any("[]com.sun.star.table.TableSortField", (field,))
    cells.sort((PropertyValue(Name="SortFields", Value=fields), PropertyValue(Name="ContainsHeader", Value=True)))


def edit(sheet):
    yield "open"
    sheet.Rows.removeByIndex(4, 2)
    yield "delete"
    sheet.Rows.removeByIndex(1, 1)
    yield "delete the first"
    sheet.Rows.insertByIndex(3, 1)
    yield "insert"
    sheet.copyRange(sheet.getCellByPosition(0, 3).CellAddress, sheet.Rows.getByIndex(1).RangeAddress)
    yield "copy a row there"
    sort(sheet, "age", ascending=False)
    yield "sort by an input"
    sort(sheet, "prediction", ascending=True)
    yield "sort by a result"


def main(path):
    address = f"pipe,name={uuid.uuid4().hex};urp;"
    profile = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}"
    office = subprocess.Popen(["soffice", profile, "--headless", f"--accept={address}"], stdout=subprocess.DEVNULL)
    desktop = connect(address, office)
    try:
        book = desktop.loadComponentFromURL(path.as_uri(), "_blank", 0, (PropertyValue(Name="Hidden", Value=True),))
        book.calculateAll()
        sheet = book.Sheets.getByName("Score")
        print(json.dumps({step: shown(sheet) for step in edit(sheet)}))
        book.close(True)
    finally:
        desktop.terminate()
        office.wait()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
