import numpy as np
import pandas as pd
import pytest

from tests.databases import servers
from tests.gui.conftest import user  # noqa: F401
from treegui.table.databases import passwords

_SERVERS = ("postgresql", "mariadb", "postgresql_through_odbc", "sqlite_through_odbc", "spark")
N_ROWS = 6000


@pytest.fixture(scope="session")
def customers():
    """Sorted by the outcome, so that the first rows are no sample. Few of them leave."""
    random = np.random.default_rng(5)
    frame = pd.DataFrame(
        {
            "age": np.where(random.random(N_ROWS) < 0.1, np.nan, random.integers(18, 80, N_ROWS)),
            "Plan type": random.choice(["monthly", "Yearly", "it's trial"], N_ROWS),
            "joined": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 700, N_ROWS), "D"),
            "fee": random.gamma(4, 10, N_ROWS).round(2),
        }
    )
    is_monthly, is_late = frame["Plan type"] == "monthly", frame["joined"] > "2025-03-01"
    chance = 0.01 + 0.2 * (is_monthly & (frame["age"] < 35)) + 0.05 * is_late
    frame["spend"] = (frame["fee"] * 3 + 80 * is_monthly + 40 * is_late + random.exponential(20, N_ROWS)).round(2)
    frame["status"] = np.where(random.random(N_ROWS) < chance, "gone", "stays")
    return frame.sort_values("status", kind="stable", ignore_index=True)


@pytest.fixture(
    scope="session", params=["sqlite", "duck", *(pytest.param(name, marks=pytest.mark.servers) for name in _SERVERS)]
)
def database(request, customers):
    """With the table `customers`."""
    with getattr(servers, request.param)() as served:
        served.load("customers", customers)
        yield served


@pytest.fixture(scope="session")
def crm(customers):
    """A SQLite file, for what is the same in every database."""
    with servers.sqlite() as served:
        served.load("customers", customers)
        yield served


@pytest.fixture(autouse=True)
def keyring(monkeypatch):
    """In place of the system's own."""
    store = servers.Keyring()
    monkeypatch.setattr(passwords, "_keyring", lambda: store)
    monkeypatch.delenv(passwords.VARIABLE, raising=False)
    servers.as_if_started_again()
    return store


@pytest.fixture(params=["locked_sqlite", pytest.param("postgresql", marks=pytest.mark.servers)])
def server(request, customers):
    """One that needs a password."""
    with getattr(servers, request.param)() as served:
        served.load("customers", customers)
        yield served
