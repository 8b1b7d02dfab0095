import pytest

from tests.output import databases
from tests.support import sql_of

EMBEDDED = [databases.sqlite, databases.duck]
SERVERS = [databases.postgresql, databases.postgresql_with_standard_sql, databases.mariadb, databases.spark]


@pytest.fixture(
    scope="package", params=[*EMBEDDED, *(pytest.param(server, marks=pytest.mark.servers) for server in SERVERS)]
)
def database(request):
    with request.param() as started:
        yield started


@pytest.fixture
def query(database, tmp_path):
    return lambda model, **how: sql_of(model, tmp_path, dialect=database.dialect, **how)
