"""MySQL and MariaDB, through PyMySQL, which encrypts wherever the server offers it."""

from functools import partial
from typing import Any

import pymysql
from pymysql.constants import FIELD_TYPE
from pymysql.converters import conversions

from treegui.base.errors import not_found
from treegui.table.databases.connection import SECONDS_TO_CONNECT, SINGLE, Connection
from treegui.table.databases.flavours import MYSQL

_SETTINGS = ("unix_socket", "ssl_ca", "ssl_cert", "ssl_key", "ssl_verify_cert", "ssl_verify_identity", "ssl_disabled")
_SWITCHES = {"true": True, "false": False}
_TYPES = {FIELD_TYPE.FLOAT: SINGLE, FIELD_TYPE.BIT: "bits"}
# A TIME may be a time of day or a duration. As text, it is told apart just as it is in a file.
_CONVERSIONS = {key: convert for key, convert in conversions.items() if key != FIELD_TYPE.TIME}


class MySql(Connection):
    errors = (pymysql.Error,)
    flavour = MYSQL

    def connect(self, password: str) -> None:
        address = self.address
        settings: dict[str, Any] = {key: _SWITCHES.get(value.lower(), value) for key, value in address.settings}
        settings.pop("charset", None)  # The connection is always in Unicode.
        for key in (*settings, *filter(None, [address.password_key])):
            if key not in _SETTINGS:
                raise not_found("setting for MySQL", key, _SETTINGS)
        self._open = partial(
            pymysql.connect,
            host=address.host or None,
            port=address.port or 0,
            user=address.user or None,
            password=password.encode(),
            database=address.database or None,
            connect_timeout=SECONDS_TO_CONNECT,
            charset="utf8mb4",
            conv=_CONVERSIONS,
            **settings,
        )
        self._connection = self._open()
        self._cursor = self._connection.cursor(pymysql.cursors.SSCursor)

    def last_types(self) -> list[str]:
        return [_TYPES.get(column[1], "") for column in self._cursor.description]

    def cancel(self) -> None:
        with self._open() as other:
            other.cursor().execute(f"KILL QUERY {self._connection.thread_id():d}")
