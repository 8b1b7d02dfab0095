import os

os.environ["QT_QPA_PLATFORM"] = "offscreen"

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _widgets_first(qapp):
    """Pictures would otherwise make an application that cannot show widgets."""


@pytest.fixture(scope="session")
def customers():
    """Every kind of column, with blanks. Those on the basic plan who call often, and the young, tend to leave."""
    random, size = np.random.default_rng(7), 600
    frame = pd.DataFrame(
        {
            "customer_id": [f"C{number:05}" for number in range(size)],
            "age": random.integers(18, 80, size).astype(float),
            "calls": random.poisson(2, size),
            "spend": random.gamma(3, 20, size).round(2),
            "plan": random.choice(["basic", "plus", "max", "family"], size),
            "joined": pd.Timestamp("2021-01-01") + pd.to_timedelta(random.integers(0, 1200, size), "D"),
        }
    )
    risk = 0.05 + 0.8 * ((frame.plan == "basic") & (frame.calls > 1)) + 0.6 * (frame.age < 28)
    frame["churn"] = np.where(random.random(size) < risk, "yes", "no")
    frame["value"] = (frame.spend * 2 + 30 * (frame.plan == "max") + random.normal(0, 12, size)).round(1)
    frame.loc[random.random(size) < 0.05, "age"] = np.nan
    return frame
