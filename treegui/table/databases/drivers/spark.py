"""Spark, through Spark Connect. The cluster does the work, and only results travel."""

import socket
import ssl
import warnings
from urllib.parse import quote

import grpc
from pyspark.errors import PySparkException

from treegui.table.databases.columns import Answer
from treegui.table.databases.connection import SECONDS_TO_CONNECT, Connection, TableName
from treegui.table.databases.flavours import SPARK

with warnings.catch_warnings(action="ignore", category=FutureWarning):  # It warns of pandas, which is not used here.
    from pyspark.sql.connect.client.retries import DefaultPolicy
    from pyspark.sql.connect.session import SparkSession

_RETRIES = 3  # Its own default keeps trying a lost connection for ten minutes.


class Spark(Connection):
    errors = (PySparkException, grpc.RpcError)
    flavour = SPARK

    def connect(self, password: str) -> None:
        address = self.address
        port = address.port or address.system.port
        assert port is not None
        settings = {"user_id": address.user, **dict(address.settings)}
        settings[address.password_setting] = password
        if _offers_encryption(address.host, port):
            settings.setdefault("use_ssl", "true")
        host = f"[{address.host}]" if ":" in address.host else address.host
        listed = "".join(f";{key}={quote(value, safe='')}" for key, value in settings.items() if value)
        self._session = SparkSession(f"sc://{host}:{port}/{listed}")
        self._session.client.set_retry_policies([DefaultPolicy(max_retries=_RETRIES)])
        # Otherwise Spark fills in ${…} before it looks for quotes, even within a name.
        self._session.conf.set("spark.sql.variable.substitute", "false")

    def execute(self, statement: str) -> Answer:
        table = self._session.sql(statement).toArrow()
        return table.column_names, (batch.columns for batch in table.to_batches())

    def tables(self) -> dict[str, TableName]:
        ((current,),) = self.rows("SELECT CURRENT_SCHEMA()")
        found: dict[str, TableName] = {}
        for schema in (database.name for database in self._session.catalog.listDatabases()):
            for _, name, _ in self.rows(f"SHOW TABLES IN {self.flavour.name(schema)}"):
                found[str(name) if schema == current else f"{schema}.{name}"] = (schema, str(name))
        return found

    def cancel(self) -> None:
        self._session.interruptAll()

    def close(self) -> None:
        self._session.stop()


def _offers_encryption(host: str, port: int) -> bool:
    """Spark's client must be told. It checks the certificate itself, and nothing is sent here."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.set_alpn_protocols(["h2"])
    with socket.create_connection((host, port), SECONDS_TO_CONNECT) as plain:
        try:
            context.wrap_socket(plain, server_hostname=host).close()
        except OSError:
            return False
    return True
