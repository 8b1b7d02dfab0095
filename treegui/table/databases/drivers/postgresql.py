"""PostgreSQL, through ADBC, which gives Arrow's arrays at once. libpq encrypts wherever the server offers it."""

from urllib.parse import quote, urlencode

from adbc_driver_postgresql import dbapi

from treegui.table.databases.columns import Answer
from treegui.table.databases.connection import SECONDS_TO_CONNECT, Connection
from treegui.table.databases.flavours import POSTGRESQL

# Without these, a connection that the network has dropped is waited for for hours.
_KEEP_ALIVE = {"keepalives_idle": 20, "keepalives_interval": 5, "keepalives_count": 4}


class PostgreSql(Connection):
    errors = (dbapi.Error,)
    flavour = POSTGRESQL

    def connect(self, password: str) -> None:
        address = self.address
        settings = {
            "host": address.host,
            "port": address.port,
            "dbname": address.database,
            "user": address.user,
            "connect_timeout": SECONDS_TO_CONNECT,
            "application_name": "treegui",
            **_KEEP_ALIVE,
            **dict(address.settings),
            "client_encoding": "UTF8",
            address.password_setting: password,
        }
        query = urlencode({key: value for key, value in settings.items() if value}, quote_via=quote)
        self._connection = dbapi.connect(f"postgresql://?{query}", autocommit=True)
        self._cursor = self._connection.cursor()
        self._cursor.executescript("BEGIN")

    def execute(self, statement: str) -> Answer:
        if statement.startswith("SET "):  # It has no result, and the driver would ask for one.
            self._cursor.executescript(statement)
            return [], iter(())
        reader = self._cursor.execute(statement).fetch_record_batch()
        return reader.schema.names, (batch.columns for batch in reader)

    def cancel(self) -> None:
        self._cursor.adbc_cancel()

    def check_alive(self) -> None:
        self._cursor.executescript("ROLLBACK")

    def close(self) -> None:
        self._cursor.close()
        self._connection.close()
