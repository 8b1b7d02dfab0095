"""Random models of columns that have codes for missing, a unit and a time zone, with new rows as files hold them."""

from datetime import timedelta, timezone

import numpy as np
import pandas as pd

import treegui
from tests.support import FULL

ZONES = ["-08:00", "+05:30", "UTC", "America/Los_Angeles", "Europe/Berlin", "Australia/Sydney"]
UNITS = ["mm", "CC", "km/h", "m", "°C", "years"]
FORMULAS = {"hour": "HOUR([at])", "day": "DAY([at]) + YEAR([at])", "both": "[income] / 7 + [size]"}


def stamped(moments, zone):
    return [moment.tz_convert(zone).isoformat(sep=" ") for moment in moments]


def random_cells(random, size, zone, unit, code):
    moments = pd.Timestamp("2023-01-01", tz="UTC") + pd.to_timedelta(random.integers(0, 800 * 1440, size), "min")
    lengths = random.integers(10, 30_000, size) / 10
    frame = pd.DataFrame(
        {
            "income": np.where(random.random(size) < 0.15, code, random.integers(200, 900, size) / 10),
            "size": [f"{length:,} {unit}" for length in lengths],
            "at": stamped(moments, zone),
        }
    )
    return frame, moments, lengths


def random_reading(seed, folder):
    """A model that was trained on a file, new cells, and the predictions for what those cells stand for."""
    random = np.random.default_rng(seed)
    zone, unit, code = ZONES[seed % 6], UNITS[(seed + seed // 6) % 6], random.choice([-999, 99999999, -9999])
    cells = random_cells(random, 150, zone, unit, code)[0]
    cells.assign(y=random.choice(["yes", "no"], 150)).to_csv(folder / "training.csv", index=False)
    options = {"derive": FORMULAS} if random.random() < 0.6 else {}
    model = treegui.train(treegui.read_table(folder / "training.csv"), "y", max_depth=7, **options, **FULL)

    rows, moments, lengths = random_cells(random, 60, zone, unit, code)
    local = moments.tz_convert(zone).tz_localize(None)
    meant = pd.DataFrame({"income": rows["income"].mask(rows["income"] == code), "size": lengths, "at": local})
    rows.loc[:9, "size"] = [f"{length}{unit.upper() if unit != 'm' else unit}" for length in lengths[:10]]
    rows.loc[15:17, "size"] = [f"{length}\xa0{unit.removesuffix('s')}" for length in lengths[15:18]]
    rows.loc[10:14, "size"] = list(map(str, lengths[10:15]))
    rows.loc[:9, "at"] = moments[:10].strftime("%Y-%m-%dT%H:%M:%SZ")
    rows.loc[10:19, "at"] = stamped(moments[10:20], timezone(timedelta(hours=-3, minutes=-30)))
    rows.loc[20:24, "at"] = local[20:25].strftime("%Y-%m-%d %H:%M:%S")
    rows.loc[25, "size"] = rows.loc[26, "at"] = meant.loc[25, "size"] = meant.loc[26, "at"] = None
    return model, rows, model.predict(meant).tolist()
