"""DuckDB."""

from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from treegui.table.databases.columns import ROWS_IN_A_BATCH, Answer
from treegui.table.databases.connection import Connection
from treegui.table.databases.flavours import DUCKDB


class DuckDb(Connection):
    errors = (duckdb.Error,)
    flavour = DUCKDB

    def connect(self, password: str) -> None:
        """Without extensions, a view in the file cannot make DuckDB use the network."""
        self._spill = TemporaryDirectory()
        self._connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
                "temp_directory": self._spill.name,
            }
        )
        path = Path(self.address.database)
        self._connection.execute(f"ATTACH {self.flavour.literal(str(path))} (READ_ONLY)")
        ((name,),) = self.rows("SELECT database_name FROM duckdb_databases() WHERE path IS NOT NULL")
        self._connection.execute(f"USE {self.flavour.name(str(name))}")

    def execute(self, statement: str) -> Answer:
        if (result := self._connection.sql(statement)) is None:
            return [], iter(())
        reader = result.to_arrow_reader(ROWS_IN_A_BATCH)
        return reader.schema.names, (batch.columns for batch in reader)

    def cancel(self) -> None:
        self._connection.interrupt()

    def close(self) -> None:
        self._connection.close()
        self._spill.cleanup()
