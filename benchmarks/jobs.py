"""python -m benchmarks.jobs [ROWS ...] times each job from a file to slides: in Python, commands and the window."""

import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path
from timeit import timeit

import numpy as np
import pandas as pd

import treegui
from benchmarks.window import new_window, run
from treegui.gui.shell.context import PageName
from treegui.learn.options import Options

# Each job's target, its options, and those as flags.
_JOBS = {
    "the default tree": ("Left", {}, ""),
    "an amount": ("Spend", {}, ""),
    "a budget": ("Left", {"budget": 0.2}, "--budget 0.2"),
    "payoffs": ("Left", {"payoffs": {"no": {"no": 1, "yes": -5}}}, "--payoff no:no=1 no:yes=-5"),
    "a scorecard": ("Left", {"algorithm": "scorecard"}, "--algorithm scorecard"),
    "CHAID": ("Left", {"algorithm": "chaid"}, "--algorithm chaid"),
    "boosting": ("Left", {"algorithm": "boosting"}, "--algorithm boosting"),
    "words": ("Left", {"words": ["Comment"]}, "--words Comment"),
    "a campaign": ("Left", {"compare": "Offer"}, "--compare Offer"),
    "a change": ("Left", {"compare": "Year"}, "--compare Year"),
}
_USUAL_SIZES = 2_000, 100_000


def customers(n_rows: int) -> pd.DataFrame:
    """With every kind of column, as a business would keep it."""
    random = np.random.default_rng(n_rows)
    pick = partial(random.choice, size=n_rows)
    words = [*("late", "refund", "great"), *("".join(random.choice(list("aeiklmnorst"), 6)) for _ in range(500))]
    frame = pd.DataFrame(
        {
            "Customer": pd.Series(range(n_rows)).map("C{:08}".format),
            "Joined": pd.Timestamp("2018-01-01") + pd.to_timedelta(pick(2000), "D"),
            "Age": np.where(pick(20), pick(60) + 18, np.nan),
            "Town": pick([f"Town {letter}" for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"]),
            "Plan": pick(["basic", "plus", "family"]),
            "Channels": pick(["App", "App; Shop", "Phone; Shop", "App; Phone; Post", "Post; Shop", "Phone"]),
            "Comment": pd.Series(pick(words[:30])).str.cat([pd.Series(pick(words)) for _ in range(5)], sep=" "),
            "Offer": pick(["control", "coupon"]),
            "Year": pick([2025, 2026]),
            **{f"Use {month}": random.gamma(2, 30, n_rows).round(2) for month in range(1, 10)},
        }
    )
    is_basic = frame["Plan"] == "basic"
    risk = frame["Use 1"] / 80 + frame["Comment"].str.contains("refund") - (is_basic & (frame["Offer"] == "coupon"))
    risk += (frame["Age"] < 30) * (frame["Year"] - 2025) + frame["Channels"].str.contains("Phone") / 2
    frame["Left"] = np.where(risk + random.logistic(size=n_rows) > 2.5, "yes", "no")
    frame["Spend"] = (random.gamma(4, 10, n_rows) * (2 - is_basic) + frame["Use 2"]).round(2)
    return frame


def through_python(path: Path, target: str, options: dict) -> None:
    frame = treegui.read_table(path)
    treegui.train(frame, target, **options).export(path.with_suffix(".pptx"), tested_on=frame)


def through_commands(path: Path, target: str, flags: str) -> None:
    command, project = Path(sys.executable).with_name("treegui"), path.with_suffix(".treegui")
    do = partial(subprocess.run, check=True, capture_output=True)
    do([command, "train", path, "--target", target, *flags.split(), "-o", project])
    do([command, "export", project, path.with_suffix(".pptx")])


def through_window(path: Path, target: str, options: dict) -> tuple[float, float]:
    """The time to open the file, train, set the options and see every page. Also the longest freeze."""
    with new_window() as window:
        space = window.workspace
        steps = [
            partial(window.open, path),
            partial(space.session.predict, [target]),
            partial(space.session.change_options, "Settings", partial(Options.changed, **options)),
            *(partial(space.go_to, page) for page in PageName),
        ]
        times, gaps = zip(*(run(window, step) for step in steps), strict=True)
        assert options.keys() <= space.session.analysis.options.given().keys()
        return sum(times), max(gaps)


def main(sizes: list[int]) -> None:
    warnings.simplefilter("ignore")
    print("| rows | job | Python | commands | window | longest freeze |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        customers(500).to_csv(path := Path(folder, "customers.csv"), index=False)
        through_window(path, "Left", {})  # Imports and loads the compiled learners.
        for n_rows in sizes:
            customers(n_rows).to_csv(path, index=False)
            usual: list[float] = []
            for job, (target, options, flags) in _JOBS.items():
                python = timeit(partial(through_python, path, target, options), number=1)
                commands = timeit(partial(through_commands, path, target, flags), number=1)
                *times, freeze = python, commands, *through_window(path, target, options)
                usual = usual or times
                cells = [f"{own:.1f} s ({own / first:.1f}×)" for own, first in zip(times, usual, strict=True)]
                print(f"| {n_rows:,} | {job} | {' | '.join(cells)} | {freeze:.2f} s |", flush=True)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or list(_USUAL_SIZES))
