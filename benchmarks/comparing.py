"""python -m benchmarks.comparing scores comparisons on made experiments, in which each row's true effect is known."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from treegui.analysis.analysis import Analysis
from treegui.analysis.training import trained
from treegui.base.progress import Progress
from treegui.learn.options import Options
from treegui.results.sides import tested_sides
from treegui.table.read import Table

ROWS, SEEDS = 16_000, 40
EFFECTS: dict[str, Callable[[pd.DataFrame], pd.Series]] = {
    "one group": lambda rows: 0.12 * (rows.visits < 5),
    "two columns together": lambda rows: 0.15 * ((rows.age > 50) & (rows.plan != "basic")),
    "a slope": lambda rows: 0.003 * (rows.age - 18),
    "help and harm": lambda rows: 0.1 * (rows.plan == "plus") - 0.1 * (rows.income > 60),
    "the same for all": lambda rows: 0.05 + 0 * rows.age,
}


def experiment(shape: str, seed: int) -> tuple[pd.DataFrame, pd.Series]:
    """Every other one has three treated rows for each control row."""
    random = np.random.default_rng(seed)
    rows = pd.DataFrame({f"noise{place}": random.normal(size=ROWS).round(2) for place in range(8)}).assign(
        age=random.integers(18, 80, ROWS),
        visits=random.integers(0, 20, ROWS),
        income=random.lognormal(3.7, 0.5, ROWS).round(1),
        plan=random.choice(["basic", "plus", "max"], ROWS),
    )
    effect, is_treated = EFFECTS[shape](rows), random.random(ROWS) < (0.5, 0.75)[seed % 2]
    bought = random.random(ROWS) < 0.12 + 0.012 * rows.visits + effect * is_treated
    return rows.assign(treated=is_treated, bought=bought), effect


def trial(shape: str, seed: int) -> dict[str, float]:
    frame, effect = experiment(shape, seed)
    analysis = trained(Analysis(Table(frame)), ["bought"], Options(compare="treated"), Progress())
    tree, sides, held = analysis.model.tree, tested_sides(analysis), analysis.required_setup.held_out
    assert sides is not None
    leaves, truth = analysis.leaves[held], effect.to_numpy()[held]
    intervals = {leaf: sides.estimate(leaf) for leaf in tree.leaves.tolist()}
    return {
        "skill": 1 - ((tree.value[leaves, 0] - truth) ** 2).mean() / truth.var() if np.ptp(truth) else np.nan,
        "groups": tree.n_leaves,
        "split": tree.n_leaves > 1,
        "covered": sum(found.low <= truth[leaves == leaf].mean() <= found.high for leaf, found in intervals.items()),
    }


def main() -> None:
    print("| effect | skill | groups | trees that split | intervals that cover it |\n|---|---|---|---|---|")
    for number, shape in enumerate(EFFECTS):
        found = pd.DataFrame([trial(shape, number * SEEDS + seed) for seed in range(SEEDS)])
        skill = "" if found.skill.isna().all() else f"{found.skill.mean():.2f}"
        cells = [skill, f"{found.groups.mean():.1f}", f"{found.split.sum()} of {SEEDS}"]
        print("| " + " | ".join([shape, *cells, f"{found.covered.sum()} of {found.groups.sum()}"]) + " |", flush=True)


if __name__ == "__main__":
    main()
