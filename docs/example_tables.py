"""Made-up tables for the manual's examples and pictures. To try them: python -m docs.example_tables FOLDER"""

import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from treegui.base.files import resource

REGIONS = ["North", "South", "East", "West"]


def _drawn(random: np.random.Generator, log_odds: np.ndarray, yes: str = "yes", no: str = "no") -> np.ndarray:
    return np.where(random.random(len(log_odds)) < expit(log_odds), yes, no)


def loans(n_rows: int) -> pd.DataFrame:
    random = np.random.default_rng(1)
    years, income = random.integers(0, 25, n_rows), random.lognormal(10.5, 0.4, n_rows).round(-2)
    home, arrears = random.choice(["owner", "tenant"], n_rows), random.choice(["no", "yes"], n_rows, p=[0.8, 0.2])
    risk = -0.6 - 0.25 * years.clip(0, 10) - 1.2 * np.log(income / 36_000) + 0.9 * (home == "tenant")
    columns = {
        "Age": 18 + years + random.integers(0, 25, n_rows),
        "Years in job": years,
        "Income": income,
        "Home": home,
        "Past arrears": arrears,
        "Amount": 500 * random.integers(2, 30, n_rows),
        "Status": _drawn(random, risk + 1.8 * (arrears == "yes"), "bad", "good"),
    }
    return pd.DataFrame(columns)


def mailing(n_rows: int, seed: int = 1, most_months: int = 24) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    months, orders = random.integers(1, most_months + 1, n_rows), 1 + random.poisson(2, n_rows)
    member = random.choice(["no", "yes"], n_rows, p=[0.7, 0.3])
    columns = {
        "Months since order": months,
        "Past orders": orders,
        "Club member": member,
        "Region": random.choice(REGIONS, n_rows),
        "Bought": _drawn(random, -2.8 - 0.14 * months + 0.45 * orders + 1.2 * (member == "yes")),
    }
    return pd.DataFrame(columns)


def houses(n_rows: int) -> pd.DataFrame:
    random = np.random.default_rng(1)
    area, built = random.integers(50, 220, n_rows), random.integers(1930, 2025, n_rows)
    district = random.choice(["Centre", "Harbour", "Suburb", "Village"], n_rows)
    per_metre = 2000 + 12 * (built - 1930) + 1400 * np.isin(district, ["Centre", "Harbour"])
    columns = {
        "Floor area": area,
        "Rooms": area // 30 + random.integers(0, 2, n_rows),
        "Year built": built,
        "District": district,
        "Price": (area * per_metre * random.lognormal(0, 0.12, n_rows)).round(-3),
    }
    return pd.DataFrame(columns)


def survey(n_rows: int) -> pd.DataFrame:
    random = np.random.default_rng(1)
    options, ticked = np.array(["Price", "Delivery", "App", "Staff", "Range"]), random.random((n_rows, 5)) < 0.3
    topics = random.choice(["refund", "parcel", "order", "account"], n_rows)
    openings = random.choice(["I asked about my", "Please check the", "We spoke about a"], n_rows)
    days = random.integers(2, 900, n_rows)
    columns = {
        "Age": random.choice(["18-34", "35-54", "55+"], n_rows),
        "Complaints": ["; ".join(options[row]) for row in ticked],
        "Comment": [f"{a} {b} {c} days ago" for a, b, c in zip(openings, topics, days, strict=True)],
        "Weight": random.uniform(0.5, 1.5, n_rows).round(2),
        "Recommend": _drawn(random, 1.8 - 2 * ticked[:, 1] - 1.1 * ticked[:, 0] - 1.5 * (topics == "refund")),
    }
    return pd.DataFrame(columns)


def shop(n_rows: int) -> dict[str, pd.DataFrame]:
    """Customers, their shops, and two months of orders."""
    random = np.random.default_rng(1)
    names, keenness = [f"C{number:05}" for number in range(n_rows)], random.gamma(2, 1, n_rows)
    shops = pd.DataFrame({"Shop": ["S1", "S2", "S3", "S4"], "Region": REGIONS})
    customers = {"Customer": names, "Shop": random.choice(shops.Shop, n_rows), "As of": "2025-03-01"}
    tables = {"shops": shops, "customers": pd.DataFrame(customers | {"Left": _drawn(random, 0.5 - keenness)})}
    for month in (1, 2):
        buyers = np.repeat(names, random.poisson(keenness))
        days = [f"2025-{month:02}-{day:02}" for day in random.integers(1, 29, len(buyers))]
        amounts = random.integers(5, 200, len(buyers))
        tables[f"orders-{month}"] = pd.DataFrame({"Customer": buyers, "Order date": days, "Amount": amounts})
    return tables


def write_all(folder: Path, n_rows: int = 6000) -> None:
    """With the window's own samples."""
    shutil.copytree(resource("samples"), folder, copy_function=shutil.copyfile, dirs_exist_ok=True)
    tables = {table.__name__: table(n_rows) for table in (loans, mailing, houses, survey)} | shop(n_rows)
    tables["mailing-april"] = mailing(n_rows, seed=2, most_months=20)
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    with closing(sqlite3.connect(folder / "crm.sqlite")) as database:
        pd.read_csv(folder / "churn.csv").to_sql("customers", database, index=False, if_exists="replace")
        tables["loans"].to_sql("loans", database, index=False, if_exists="replace")


if __name__ == "__main__":
    write_all(Path(sys.argv[1]))
