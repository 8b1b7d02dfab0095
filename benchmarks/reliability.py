"""python -m benchmarks.reliability [TABLES] [FIRST SEED] prints how often the default tree is wrong on drawn tables."""

import json
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import treegui
from benchmarks.drawn_tables import draw

_CLEAR_EVIDENCE = 60  # A χ² that no allowance for a search could explain away.
_TOO_HIGH = 0.1
FAULTS = {
    "splits pure noise": "splits where nothing predicts",
    "uses a noise column": "uses a noise column beside real ones",
    "splits one step again": "makes extra splits where one says all",
    "misses signal": "misses clear signal",
    "overstates": "overstates its best chance by 10 points",
    "names people": "names a person in its model file",
}


def judge(seed):
    """Whether the tree has each fault that this table could show."""
    drawn = draw(seed)
    design, model = drawn.design, treegui.train(drawn.frame, "y", **drawn.options)
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "model.json"))
        saved = Path(folder, "model.json").read_text(encoding="utf-8")
    used = {column["name"] for column in json.loads(saved)["columns"]}
    found = {"seed": seed, **vars(design), "leaves": model.n_leaves}
    if drawn.names:
        found["names people"] = any(name in saved for name in drawn.names[:200])
    if design.signal == "none":
        return found | {"splits pure noise": model.n_splits > 0}

    found["uses a noise column"] = bool(used - drawn.real_columns)
    if design.signal in ("step", "categories"):
        found["splits one step again"] = model.n_splits > 1
    if not model.n_splits:
        return found | ({"misses signal": True} if drawn.evidence >= _CLEAR_EVIDENCE else {})
    if not used <= set(drawn.new_rows):  # It splits on the people themselves.
        return found | {"misses signal": True}
    predicted = model.predict_proba(drawn.new_rows)["yes"] if design.has_classes else model.predict(drawn.new_rows)
    if drawn.evidence >= _CLEAR_EVIDENCE:
        found["misses signal"] = np.corrcoef(predicted, drawn.truth)[0, 1] < 0.6
    if design.has_classes:
        found["excess"] = predicted.max() - drawn.truth[predicted == predicted.max()].mean()
        found["overstates"] = found["excess"] > _TOO_HIGH
    return found


def judged(n_tables, first_seed):
    with warnings.catch_warnings(action="ignore", category=treegui.TreeguiWarning):
        return pd.DataFrame(map(judge, range(first_seed, first_seed + n_tables)))


def report(results):
    print("| the default tree | tables | share | seeds to look at |\n|---|---|---|---|")
    for fault, words in FAULTS.items():
        tried = results.dropna(subset=fault)
        faulty = tried.seed[tried[fault].astype(bool)].tolist()
        seeds = ", ".join(map(str, faulty[:6]))
        print(f"| {words} | {len(faulty)} of {len(tried)} | {len(faulty) / len(tried):.1%} | {seeds} |")
    print(f"\nOn average its best chance is {100 * results.excess.mean():.1f} points above the true rate.\n")
    results["size"] = pd.cut(results.rows, [0, 1000, 10_000, np.inf], labels=["small", "middling", "large"])
    by_factor = {
        factor: results[list(FAULTS)].astype(float).groupby(results[factor]).mean()
        for factor in ("size", "target", "signal", "weights", "people", "n_levels")
    }
    print(pd.concat(by_factor).round(2).to_string(na_rep=""))


if __name__ == "__main__":
    n_tables, first_seed = (*map(int, sys.argv[1:]), *(1000, 0)[len(sys.argv) - 1 :])
    report(judged(n_tables, first_seed))
