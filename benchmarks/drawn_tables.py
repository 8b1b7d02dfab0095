"""Tables drawn at random, whose truth is known, with the quirks that real ones have."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

TARGETS = ("two classes", "rare class", "four classes", "amount", "skewed amount", "mostly zero")
SIGNALS = ("none", "none", "step", "smooth", "categories", "crossover")
WEIGHTS = ("none", "none", "survey", "by class")
PEOPLE = ("none", "none", "named", "numbered", "unnamed")
# Any column may get any of these names, so that none can be told by its name.
_MISLEADING = ("Claim Code", "loan_number", "Tarif", "Halter", "MRN", "Col 7", "Titular", "Stufe", "msisdn", "Visit no")
_NEW_ROWS = 20_000


@dataclass(frozen=True)
class Design:
    rows: int
    target: str
    signal: str
    strength: float  # The standard deviation of the signal, in log odds or in units of the noise.
    weights: str
    people: str  # Whether each person has several rows with one outcome, and what says whose they are.
    n_noise: int
    n_levels: int  # Of a column of random labels.

    @property
    def has_classes(self) -> bool:
        return "class" in self.target


@dataclass(frozen=True)
class Drawn:
    design: Design
    frame: pd.DataFrame
    options: dict
    real_columns: set[str]
    names: list[str]  # Of people.
    new_rows: pd.DataFrame
    truth: np.ndarray  # For each new row, its true mean or its true chance of "yes".
    evidence: float  # The χ² that the true model would have on the table's independent rows.


def draw(seed: int) -> Drawn:
    random = np.random.default_rng(seed)
    design = Design(
        rows=int(np.exp(random.uniform(np.log(150), np.log(40_000)))),
        target=str(random.choice(TARGETS)),
        signal=str(random.choice(SIGNALS)),
        strength=random.uniform(0.3, 1.2),
        weights=str(random.choice(WEIGHTS)),
        people=str(random.choice(PEOPLE)),
        n_noise=int(random.choice([2, 6, 20])),
        n_levels=int(random.choice([5, 40, 300])),
    )
    each = 1 if design.people == "none" else int(random.integers(3, 7))
    is_oversampled = design.weights == "by class" and design.has_classes
    n_people = max(design.rows // each, 40)
    people = _population(random, design, n_people * (5 if is_oversampled else 1))
    weights = random.lognormal(0, 0.8, len(people)) if design.weights == "survey" else np.ones(len(people))
    if is_oversampled:  # Every case is kept, and a fifth of the others.
        is_case = (people.y == "yes").to_numpy()
        is_kept = is_case | (random.random(len(people)) < 0.2)
        people, weights = people[is_kept], np.where(is_case, 0.5, 2.5)[is_kept]

    who = np.repeat(np.arange(len(people)), each)
    frame = people.iloc[who].reset_index(drop=True)
    frame["noise 0"] = random.normal(size=len(frame)).round(2)  # Something differs between a person's rows.
    names = [
        "".join(random.choice(list("aeiklmnorst"), 12)).title() for _ in range(len(people) * (design.people == "named"))
    ]
    if design.people in ("named", "numbered"):
        frame["person"] = (np.array(names) if names else 1000 + random.permutation(30 * len(people)))[who]
    options = {"task": "classification" if design.has_classes else "regression", "holdout": 0}
    if (weights != 1).any():
        frame["weight"], options["weights"] = weights[who], "weight"

    new = _population(random, design, _NEW_ROWS)
    observed = (new.y == "yes") if design.has_classes else new.y
    independent = len(people) / (np.exp(0.8**2) if design.weights == "survey" else 1)
    renamed = dict(zip(("person", "grade", "kind", "label"), map(str, random.permutation(_MISLEADING)), strict=False))
    return Drawn(
        design=design,
        frame=frame.drop(columns="truth").rename(columns=renamed),
        options=options,
        real_columns={renamed.get(name, name) for name in _REAL_COLUMNS[design.signal]},
        names=names,
        new_rows=new.rename(columns=renamed),
        truth=new.truth.to_numpy(),
        evidence=float(independent * new.truth.var() / observed.var()),
    )


_REAL_COLUMNS = {
    "none": (),
    "step": ("x",),
    "smooth": ("x", "grade"),
    "categories": ("kind",),
    "crossover": ("arm", "x"),
}


def _population(random, design, size):
    frame = pd.DataFrame(random.normal(size=(size, design.n_noise)).round(3)).add_prefix("noise ")
    kind = random.integers(12, size=size)
    frame = frame.assign(
        x=random.lognormal(3, 0.7, size).round(2),
        grade=random.integers(1, 21, size),
        kind=np.array(list("ABCDEFGHIJKL"))[kind],
        arm=random.choice(["new", "old"], size),
        label=np.char.add("k", random.integers(design.n_levels, size=size).astype(str)),
    )
    x, grade = (np.log(frame.x) - 3) / 0.7, (frame.grade - 10.5) / 5.8
    signals = {
        "none": np.zeros(size),
        "step": np.where(x > 0.5, 1.5, -0.67),
        "smooth": 0.8 * x + 0.6 * grade,
        "categories": np.where(kind % 3 == 0, 1.4, -0.7),
        "crossover": np.where((frame.arm == "new") ^ (x > 0), 1, -1),
    }
    signal = design.strength * np.asarray(signals[design.signal])
    if design.has_classes or design.target == "mostly zero":
        start = {"two classes": -0.3, "rare class": -3.5, "four classes": -1.0, "mostly zero": -2.3}[design.target]
        truth = 1 / (1 + np.exp(-start - signal))
        happens = random.random(size) < truth
        if design.target == "mostly zero":
            return frame.assign(
                y=(happens * random.lognormal(7, 1.3, size)).round(), truth=truth * np.exp(7 + 1.3**2 / 2)
            )
        others = random.choice(["no", "later", "never"][: 3 if design.target == "four classes" else 1], size)
        return frame.assign(y=np.where(happens, "yes", others), truth=truth)
    if design.target == "amount":
        return frame.assign(y=(50 + 10 * (signal + random.normal(size=size))).round(1), truth=50 + 10 * signal)
    return frame.assign(y=random.lognormal(5 + signal, 1.2).round(2), truth=np.exp(5 + signal + 1.2**2 / 2))
