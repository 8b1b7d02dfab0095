"""Training on ticked options and on words, and scoring them."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

import treegui
from benchmarks.measuring import Line, costs, timed, within

_OPTIONS = ["Price", "Delivery", "App", "Staff", "Returns", "Support", "Range", "Quality", "Hours", "Fees, charges"]


def lists() -> Iterator[Line]:
    random, size = np.random.default_rng(0), 1_000_000
    ticks = pd.DataFrame(random.random((size, len(_OPTIONS))) < 0.25, columns=_OPTIONS)
    left = random.random(size) < 0.1 + 0.4 * ticks["Delivery"] + 0.2 * ticks["App"]
    cells = ["; ".join(random.permutation(ticks.columns[row])) for row in ticks.to_numpy()[:100_000]]
    ticks, left = (part.iloc[np.arange(size) % len(cells)].reset_index(drop=True) for part in (ticks, left))
    age = random.normal(size=size)
    frame = pd.DataFrame({"Why": pd.Categorical(cells * 10), "age": age, "left": left})
    ours, model = timed(partial(treegui.train, frame, "left"))
    theirs = timed(partial(treegui.train, ticks.assign(age=age, left=left), "left"))[0]
    yield costs("1,000,000 lists of 10 options", ours, "a column for each option", theirs, 2)
    yield within("scoring those lists", timed(partial(model.predict, frame))[0], 2)


def comments() -> Iterator[Line]:
    random, size = np.random.default_rng(0), 200_000
    stock = np.array(["".join(random.choice(list("abcdefghilmnoprstu"), random.integers(2, 9))) for _ in range(20_000)])
    stock = np.where(random.random(len(stock)) < 0.1, stock + random.choice(list(",.!?"), len(stock)), stock)
    chances = 1 / np.arange(1, len(stock) + 1)
    words = random.choice(len(stock), (size, 25), p=chances / chances.sum())
    left = random.random(size) < 0.1 + 0.3 * ((words >= 40) & (words < 60)).sum(axis=1)
    frame = pd.DataFrame({"Comment": [" ".join(row).capitalize() for row in stock[words].tolist()], "left": left})
    ours, model = timed(partial(treegui.train, frame, "left", words=["Comment"]))
    yield within("200,000 comments of 25 words", ours, 10)
    yield within("scoring those comments", timed(partial(model.predict, frame))[0], 3)


ALL = [lists, comments]
