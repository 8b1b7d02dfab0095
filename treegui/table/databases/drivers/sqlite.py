"""SQLite, through Python's own module."""

import sqlite3
from dataclasses import replace
from pathlib import Path
from random import Random

from treegui.table.databases.connection import Connection
from treegui.table.databases.flavours import SQLITE


class Sqlite(Connection):
    errors = (sqlite3.Error,)
    flavour = replace(SQLITE, random="TREEGUI_RANDOM()")  # Its own RANDOM takes no seed.

    def connect(self, password: str) -> None:
        self._connection = sqlite3.connect(f"{Path(self.address.database).as_uri()}?mode=ro", uri=True)
        self._connection.create_function("TREEGUI_RANDOM", 0, Random(0).random)
        self._cursor = self._connection.cursor()

    def cancel(self) -> None:
        self._connection.interrupt()
