"""Random trees of every shape, with rows that press on their edges."""

from contextlib import suppress

import numpy as np
import pandas as pd

from tests.random_formulas import random_recipes
from tests.support import AWKWARD, analyse, with_decision
from treegui.analysis import deciding
from treegui.analysis.editing import edits, lines
from treegui.api import Model
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.model.lines import Branch, Line, Slope, can_slope
from treegui.model.tree import Split

SPELLINGS = ["red", "Red", "RED ", "green", " green", "blue", "Été", "ÉTÉ", "dark  grey", "dark grey"]


def random_table(random, size):
    frame = pd.DataFrame(
        {
            "amount": (random.normal(0, 10.0 ** random.integers(-3, 6), size)).round(random.integers(4, 8)),
            "select": random.integers(-5, 20, size).astype(float),
            "when": pd.Timestamp("2020-02-27")
            + pd.to_timedelta(random.integers(0, 90, size), "DhW"[random.integers(3)]),
            "colour": random.choice(SPELLINGS, size),
            'O\'Neil "R&D"': random.choice(AWKWARD, size),
            "code": random.choice(["007", "1", "42", "0100"], size),
            "member": random.random(size) < 0.5,
        }
    )
    for name in frame.columns[:6]:
        if random.random() < 0.6:
            frame[name] = frame[name].mask(random.random(size) < 0.15)
    return frame


def random_split(analysis, random):
    """With several cuts or groups, and blanks anywhere, even alone."""
    place = int(random.integers(len(analysis.problem.features)))
    feature, values = analysis.problem.features[place], analysis.problem.columns[place]
    if feature.kind == "category":
        branches = np.unique(random.integers(0, 3, len(feature.levels)), return_inverse=True)[1]
        last = int(branches.max())
        blank = int(random.integers(last == 0, last + 2))
        keys = tuple(map(float, range(len(branches))))
        return Split(place, keys, tuple(branches.tolist()), blank, int(random.integers(last + 1)))
    known = values[~np.isnan(values)]
    cuts = random.choice(known, random.integers(0, 3)) if len(known) else known
    cuts = np.unique(cuts if feature.kind == "date" else cuts.round(8))
    return Split(place, tuple(cuts.tolist()), None, int(random.integers(len(cuts) == 0, len(cuts) + 2)))


def random_payoffs(classes, random):
    """Small whole amounts, so that some classes pay alike."""
    return {predicted: {actual: int(random.integers(-2, 4)) for actual in classes} for predicted in classes}


def with_random_rule(analysis, random):
    """Any mix of payoffs, a budget, a cut-off, the class that is acted on, and a range that is set by hand."""
    classes = analysis.model.target.classes
    options = {"payoffs": random_payoffs(classes, random), "budget": random.random(), "cutoff": random.random()}
    options["act_on"] = classes[random.integers(len(classes))]
    if analysis.options.applies("action_ranges"):
        options["action_ranges"] = [(*np.sort(random.random(2)), classes[0])]
    return deciding.with_rule(analysis, **{name: value for name, value in options.items() if random.random() < 0.5})


def with_random_decisions(analysis, random):
    """With decisions set by hand too."""
    analysis, target = with_random_rule(analysis, random), analysis.model.target
    for _ in range(random.integers(3)):
        node = int(random.choice(analysis.model.tree.leaves))
        analysis = with_decision(analysis, node, int(random.integers(target.width)))
    return analysis


def random_model(seed, with_formulas=False, algorithm=None):
    """A model, and rows with blanks, unseen categories and values on its thresholds."""
    random = np.random.default_rng(seed)
    frame = random_table(random, 70)
    algorithm = algorithm or ["cart", "id3", "cart", "c45"][seed % 4]
    is_number = algorithm in ("cart", "chaid") and random.random() < 0.4
    frame["y"] = random.normal(size=70) if is_number else random.choice([AWKWARD[seed % 11], "plain", "other"], 70)
    depth, rotate = int(random.choice([0, 3, 6, 20], p=[0.06, 0.3, 0.32, 0.32])), bool(random.random() < 0.3)
    columns = list(frame.columns[:-1])
    options = {"algorithm": algorithm, "prune": "none", "max_depth": depth, "rotate": rotate, "columns": columns}
    if algorithm == "chaid":  # Lenient enough to split on noise.
        options |= {"significance": 0.9, "min_split": 4, "min_leaf": 1 if is_number else 2}
    if with_formulas:
        options |= made_columns(random) | {"rotate": False}
    analysis = analyse(frame, "y", **options)
    for _ in range(random.integers(0, 4) * (depth > 0)):
        leaves = analysis.model.tree.leaves
        analysis = edits.with_split(analysis, int(random.choice(leaves)), random_split(analysis, random), Progress())
    if not is_number:
        analysis = with_random_decisions(analysis, np.random.default_rng([seed, 1]))

    return Model(analysis.model), pressing_rows(analysis.model, frame, random)


def made_columns(random):
    """Options that leave a model little but formulas, merges and the calendar to split on."""
    recipes = random_recipes(random)
    return recipes | {"columns": [*recipes["derive"], "colour", "code", "when"]}


def pressing_rows(model, frame, random):
    rows = pd.concat([frame.drop(columns="y"), random_table(random, 50)], ignore_index=True)
    for name in ("colour", "code"):
        rows.loc[70:, name] = rows.loc[70:, name].where(rows.loc[70:, name].isin(frame[name]), None)
    rows.loc[random.integers(70, 120, 8), "colour"] = "never seen"
    rows.loc[random.integers(70, 120, 4), "colour"] = ""
    for split in (tree.split(node) for tree in model.trees for node in np.flatnonzero(~tree.is_leaf)):
        feature = model.features[split.feature]
        for cut in split.keys if feature.kind != "category" and not feature.derivation else ():
            value = pd.Timestamp(cut, unit="s") if feature.kind == "date" else cut
            rows.loc[random.integers(70, 120), feature.name] = value
    return rows


def random_line(analysis, random):
    """A step or a slope, which may stand inside a condition."""
    problem, slope = analysis.problem, None
    numbers = [place for place, feature in enumerate(problem.features) if can_slope(feature)]
    if numbers and random.random() < 0.6:
        place = int(random.choice(numbers))
        ends = np.unique(np.nan_to_num(random.choice(problem.columns[place], 4)).round(8)).tolist()
        slope = Slope(place, ends[0], ends[-1]) if len(ends) > 1 else None
    splits = [random_split(analysis, random) for _ in range(random.integers(2) + (slope is None))]
    return Line(tuple(Branch(split, int(random.integers(split.n_children))) for split in splits), slope)


def random_scorecard(seed, with_formulas=False):
    """For two classes, three or a number, with all its lines on show, and some set by hand."""
    random = np.random.default_rng(seed)
    frame = random_table(random, 70)
    signal = frame["select"].fillna(0) / 8 + frame["member"] + random.normal(size=70)
    classes = np.array([AWKWARD[seed % 11], "plain", "other"][: 2 + seed % 3])
    is_number = seed % 3 == 2
    columns = list(frame.columns)
    frame["y"] = signal * 10.0 ** random.integers(-3, 5) if is_number else classes[pd.qcut(signal, len(classes), False)]
    balance = not is_number and bool(random.random() < 0.3)
    inputs = made_columns(random) if with_formulas else {"columns": columns}
    if seed % 3 == 0 and random.random() < 0.5:
        inputs["points_scale"] = (random.integers(-100, 900), random.integers(1, 80), random.integers(5, 60))
    analysis = analyse(frame, "y", algorithm="scorecard", max_splits=6, balance=balance, **inputs)
    analysis = edits.at_level(analysis, -1)
    for _ in range(random.integers(1, 4)):
        with suppress(TreeguiError):  # It may part no rows.
            analysis = lines.with_line(analysis, None, random_line(analysis, random))
    if not is_number:
        analysis = with_random_rule(analysis, random)
    return Model(analysis.model), pressing_rows(analysis.model, frame, random)
