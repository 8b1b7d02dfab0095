"""Any database with an ODBC driver, through pyodbc. All is done in one transaction, which is never committed."""

import struct
from datetime import datetime, timedelta, timezone

import pyodbc

from treegui.base.errors import not_found
from treegui.table.databases.address import settings_text
from treegui.table.databases.connection import SECONDS_TO_CONNECT, SINGLE, Connection, TableName
from treegui.table.databases.flavours import flavour_of_product

_DIGITS_OF_A_SINGLE = (7, 24)  # Drivers count either decimal digits or bits.
_DATETIMEOFFSET = -155  # SQL Server's own type, which pyodbc leaves as bytes.


class Odbc(Connection):
    errors = (pyodbc.Error,)

    def connect(self, password: str) -> None:
        address = self.address
        for key, value in address.settings:
            # A path would load any program, and a project from someone else could name one.
            if key.lower() == "driver" and value not in pyodbc.drivers():
                raise not_found("ODBC driver", value, pyodbc.drivers())
        secret = (address.password_setting, password)
        settings = (("DSN", address.host), *address.settings, ("UID", address.user), secret)
        pyodbc.pooling = False
        self._connection = pyodbc.connect(
            settings_text(tuple(pair for pair in settings if pair[1])), readonly=True, timeout=SECONDS_TO_CONNECT
        )
        self._connection.add_output_converter(_DATETIMEOFFSET, _moment_with_offset)
        self.flavour = flavour_of_product(self._connection.getinfo(pyodbc.SQL_DBMS_NAME))
        self._cursor = self._connection.cursor()

    def last_types(self) -> list[str]:
        described = self._cursor.description
        return [SINGLE if column[1] is float and column[4] in _DIGITS_OF_A_SINGLE else "" for column in described]

    def tables(self) -> dict[str, TableName]:
        if self.flavour.tables:
            return super().tables()
        found = self._cursor.tables(tableType="TABLE,VIEW").fetchall()
        catalogs = {table.table_cat for table in found}
        names = [(table.table_cat if len(catalogs) > 1 else "", table.table_schem, table.table_name) for table in found]
        return {".".join(parts): parts for parts in (tuple(filter(None, name)) for name in names)}

    def cancel(self) -> None:
        self._cursor.cancel()

    def check_alive(self) -> None:
        self._connection.rollback()
        super().check_alive()


def _moment_with_offset(packed: bytes | None) -> str | None:
    if packed is None:
        return None
    *clock, nanoseconds, hours, minutes = struct.unpack("<6hI2h", packed)
    zone = timezone(timedelta(hours=hours, minutes=minutes))
    return datetime(*clock).replace(microsecond=nanoseconds // 1000, tzinfo=zone).isoformat(" ")
