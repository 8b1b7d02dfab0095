"""Make the two samples that are drawn at random: python -m docs.made_samples"""

import numpy as np
import pandas as pd

from treegui.base.files import resource


def coupon_test(n_rows: int = 8000) -> pd.DataFrame:
    """A coupon brings lapsed customers back, does little for others, and puts off those who get many emails."""
    random = np.random.default_rng(1)
    months, emails = random.integers(1, 25, n_rows), random.integers(0, 10, n_rows)
    orders = 1 + random.poisson(3, n_rows)
    is_sent = random.random(n_rows) < 0.6
    usual = 0.2 + 0.025 * orders - 0.006 * months
    effect = np.where(emails >= 8, -0.11, np.where(months >= 15, 0.2, 0.02))
    columns = {
        "Months since order": months,
        "Past orders": orders,
        "Emails a month": emails,
        "Age": random.integers(18, 76, n_rows),
        "Region": random.choice(["North", "South", "East", "West"], n_rows),
        "Offer": np.where(is_sent, "coupon", "none"),
        "Bought": np.where(random.random(n_rows) < usual + effect * is_sent, "yes", "no"),
    }
    return pd.DataFrame(columns)


def two_years(n_rows: int = 8000) -> pd.DataFrame:
    """Churn rises, mostly because more contracts are monthly, and also among the yearly contracts of one region."""
    random = np.random.default_rng(1)
    is_later = np.arange(n_rows) >= n_rows / 2
    is_monthly = random.random(n_rows) < np.where(is_later, 0.5, 0.3)
    region = random.choice(["North", "South", "East", "West"], n_rows)
    chance = np.where(is_monthly, 0.28, 0.05 + 0.1 * (is_later & (region == "West")))
    columns = {
        "Year": np.where(is_later, 2025, 2024),
        "Contract": np.where(is_monthly, "monthly", "yearly"),
        "Region": region,
        "Age": random.integers(18, 76, n_rows),
        "Bill": random.integers(20, 100, n_rows),
        "Churn": np.where(random.random(n_rows) < chance, "yes", "no"),
    }
    return pd.DataFrame(columns)


if __name__ == "__main__":
    for table in (coupon_test, two_years):
        table().to_csv(resource("samples") / f"{table.__name__}.csv", index=False, lineterminator="\n")
