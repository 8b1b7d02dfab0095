"""What drives the target. Importance gives all the credit to whichever of two like columns a tree happened to pick,
so beside it stand what each column can do alone, and which others could make its splits."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Floats, Integers, totals_by
from treegui.base.progress import Progress
from treegui.learn.engine.grower import Grower, Rules
from treegui.learn.figures import measured
from treegui.learn.fit import node_errors
from treegui.learn.importance import by_column, importance, split_importance
from treegui.learn.problem import Problem
from treegui.model.predictor import Predictor
from treegui.model.routing import route
from treegui.model.targets import ClassTarget
from treegui.model.targets.classes import MAX_CLASSES
from treegui.model.tree import Tree
from treegui.results.information import Information, information

# These limits keep the search to a second or two on any table. Its figures hardly change beyond them.
_MOST_ROWS, _MOST_CELLS, _MOST_COLUMNS = 20_000, 4_000_000, 100
_MOST_REPLACED = 12  # Stand-ins are sought only for so many of the most important columns.
_SPLITS_OF_EACH, _TREES_SEARCHED = 3, 10  # A column's main splits are taken from the first trees.
_CANDIDATES = 4  # The columns whose own splits look most like those. Each takes a cross-validation.
_FOLDS, _DEPTH, _SMALLEST_LEAF = 3, 4, 5  # Sixteen leaves can follow any pattern in one column that a reader could.
_MOST_STAND_INS = 3  # They fit on a line.
_LEAST_LIKENESS = 0.25  # A correlation of a half. Anything weaker is no substitute.


@dataclass(frozen=True)
class StandIn:
    column: str
    title: str
    likeness: float  # Its skill at telling which branch a row takes at the other column's main splits.


@dataclass(frozen=True)
class Driver:
    column: str
    title: str  # Its readable name.
    importance: float
    alone: float  # The skill of a small tree on this column and no other.
    stand_ins: list[StandIn]
    information: Information | None  # For two classes. Of a list or a text, that of its strongest option or word.


def drivers(analysis: Analysis, progress: Progress) -> list[Driver]:
    """Strongest first, in the model or alone. Of very many columns, only those with the best splits are tried."""
    analysis.model.target.require_row_errors("Columns cannot be tried alone.")
    model, problem = analysis.model, _sample(analysis.problem)
    shares = importance(model)
    grower = problem.grower(1, progress)
    gains = grower.merits(problem.response(), Rules())
    columns = sorted(by_column(problem.features), key=lambda places: (-shares[places].sum(), -gains[places].max()))
    columns, found = columns[:_MOST_COLUMNS], []
    for rank, places in enumerate(columns):
        progress.report("Trying each column", rank / len(columns))
        place, share = max(places, key=gains.__getitem__), float(shares[places].sum())
        is_replaced = rank < _MOST_REPLACED and share > 0
        found.append(
            Driver(
                column=problem.features[place].column.name,
                title=model.features[place].column.title,
                importance=share,
                alone=_skill_alone(problem, places, progress),
                stand_ins=_stand_ins(model, places, problem, grower) if is_replaced else [],
                information=information(analysis.problem, place),
            )
        )
    return sorted(found, key=lambda driver: -max(driver.importance, driver.alone))


def _sample(problem: Problem) -> Problem:
    """Some of the rows as a table of their own, with no directions and no class weights."""
    sample = problem.as_small_table(min(_MOST_ROWS, _MOST_CELLS // len(problem.features)))
    targets = tuple(target.with_decision(class_weights=()) for target in problem.targets)
    return replace(sample, targets=targets, directions=(0,) * len(problem.features))


def _skill_alone(problem: Problem, places: list[int], progress: Progress) -> float:
    """Cross-validated, at the best depth. That may be 0, so a useless column has no skill, and never less."""
    problem = problem.with_features(places)
    grower, response = problem.grower(1, progress), problem.response()
    rules = Rules(max_depth=_DEPTH, min_leaf=min(_SMALLEST_LEAF, max(problem.n_rows // 10, 1)), level_cost=0.0)
    errors = np.zeros(_DEPTH + 1)
    for fold in problem.folds(_FOLDS, seed=0):
        grown = grower.grow(response.portion(fold.learnt), rules)
        learnt = replace(problem, weights=fold.learnt * problem.sample.weights).part(grown.rows)
        tree = measured(grown.tree, learnt, grown.leaves)
        by_node = node_errors(tree, problem, fold.tested)
        for depth in range(_DEPTH + 1):
            errors[depth] += by_node[(tree.depth == depth) | (tree.is_leaf & (tree.depth < depth))].sum()
    return float(1 - errors.min() / errors[0]) if errors[0] > 0 else 0.0


def _stand_ins(model: Predictor, places: list[int], problem: Problem, grower: Grower) -> list[StandIn]:
    """As CART's surrogate splits, but cross-validated, so that a column with many values gains nothing by chance."""
    splits = _main_splits(model, places, problem)
    if not splits:
        return []
    weights, branchings = zip(*splits, strict=True)
    gains = np.average([_relative_gains(branching, grower) for branching in branchings], axis=0, weights=weights)
    found = []
    others = [other for other in by_column(problem.features) if other != places]
    for other in sorted(others, key=lambda other: -gains[other].max())[:_CANDIDATES]:
        skills = [_skill_alone(branching, other, grower.progress) for branching in branchings]
        feature, likeness = model.features[other[0]].column, float(np.average(skills, weights=weights))
        found.append(StandIn(column=feature.name, title=feature.title, likeness=likeness))
    found.sort(key=lambda stand_in: -stand_in.likeness)
    return [stand_in for stand_in in found if stand_in.likeness >= _LEAST_LIKENESS][:_MOST_STAND_INS]


def _main_splits(model: Predictor, places: list[int], problem: Problem) -> list[tuple[float, Problem]]:
    """The column's most important ones: each one's importance, and its rows with their branches as their classes."""
    ranked: list[tuple[float, Tree, int]] = []
    for tree in model.trees[:_TREES_SEARCHED]:
        removed = split_importance(model, tree)
        nodes = np.flatnonzero(np.isin(tree["feature"], places) & (removed > 0) & (tree["n_children"] <= MAX_CLASSES))
        ranked += [(float(removed[node]), tree, int(node)) for node in nodes]
    splits = []
    for share, tree, node in sorted(ranked, key=lambda entry: -entry[0])[:_SPLITS_OF_EACH]:
        branches = _branches_at(tree, node, problem)
        if len(np.unique(branches[branches >= 0])) > 1:
            target = ClassTarget("branch", tuple(range(tree["n_children"][node])))
            branching = replace(problem, targets=(target,), truth=(branches.astype(float),)).part(branches >= 0)
            splits.append((share, branching))
    return splits


def _branches_at(tree: Tree, node: int, problem: Problem) -> Integers:
    """For each row, the branch that it takes, or -1 if it does not come this way."""
    by_node = np.full(len(tree), -1)
    for branch, child in enumerate(tree.children(node)):
        by_node[tree.under(child)] = branch
    return by_node[route(tree, problem.columns, problem.rows).leaves]


def _relative_gains(branching: Problem, grower: Grower) -> Floats:
    """How well each column's best split tells the branches apart, against the best of them."""
    weights = totals_by(branching.rows, branching.sample.weights, branching.table_size)
    labels = branching.truth[0].clip(0).astype(np.int64)
    merits = grower.merits(replace(branching.response(), answers=labels, weights=weights), Rules())
    return merits / (merits.max() or 1)


def drivers_frame(found: list[Driver]) -> pd.DataFrame:
    """With the public names of the columns."""
    return pd.DataFrame(
        {
            "column": driver.column,
            "importance": driver.importance,
            "alone": driver.alone,
            "stand_ins": {other.column: other.likeness for other in driver.stand_ins},
            **_information_columns(driver.information),
        }
        for driver in found
    )


def _information_columns(found: Information | None) -> dict[str, object]:
    return {"information_value": found.value, "weight_of_evidence": found.weights_of_evidence} if found else {}
