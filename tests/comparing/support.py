import numpy as np
import pandas as pd


def experiment(seed=0, rows=4000, effect=lambda frame: 0.3 * (frame.age < 30), treated=0.6):
    """An offer that is sent at random. `treated` and `effect` may depend on the rows."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": random.integers(18, 70, rows),
            "region": random.choice(["north", "south", "east", "west"], rows),
            "spend": np.where(random.random(rows) < 0.1, np.nan, random.lognormal(3, 1, rows).round()),
        }
    )
    is_sent = random.random(rows) < (treated(frame) if callable(treated) else treated)
    chance = 0.3 + 0.2 * (frame.region == "north") + effect(frame) * is_sent
    bought = np.where(random.random(rows) < chance, "yes", "no")
    return frame.assign(offer=np.where(is_sent, "sent", "control"), bought=bought)


def two_years(seed=0, rows=4000, monthly=(0.3, 0.6), west_rise=0.0):
    random = np.random.default_rng(seed)
    is_later = np.arange(rows) % 2 == 1
    is_monthly = random.random(rows) < np.where(is_later, monthly[1], monthly[0])
    region = random.choice(["north", "south", "east", "west"], rows)
    chance = 0.1 + 0.3 * is_monthly + west_rise * (is_later & (region == "west"))
    return pd.DataFrame(
        {
            "year": 2023 + is_later,
            "contract": np.where(is_monthly, "monthly", "yearly"),
            "region": region,
            "age": random.integers(18, 70, rows),
            "churn": np.where(random.random(rows) < chance, "yes", "no"),
        }
    )


def helps_and_harms(frame):
    return 0.3 * (frame.age < 30) - 0.25 * (frame.age >= 58)
