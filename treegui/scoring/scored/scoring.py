"""Scoring a file: its cells as they came, with the model's results beside them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import singledispatch

import numpy as np
import pyarrow as pa

from treegui.base.arrays import Integers
from treegui.base.progress import Progress
from treegui.base.words import count, giving_way, shortened
from treegui.model.kinds import Scorecard, SingleTree
from treegui.model.predictor import Predictor, Results
from treegui.model.reasons import Reasons
from treegui.model.routing import Columns
from treegui.model.targets import Target
from treegui.model.words.conditions import leaf_rules, rule_text
from treegui.scoring.flags import flag_rows
from treegui.scoring.new_rows import NewRows, read_for
from treegui.scoring.ranking import Top, ranking
from treegui.table.categories import Label, label_text
from treegui.table.choices import ReadChoices
from treegui.table.sources.source import Found, SourceLike

ACTION, RANK = "action", "rank"
OF_INPUT = " (input)"  # After the name of a column that a result also has.
LONGEST_RULE = 400  # Characters. Every row repeats its leaf's rule, so this bounds the size of the file.
_FEW_CATEGORIES = 3  # Named in a rule that would otherwise be too long.


@dataclass(frozen=True)
class Scored:
    rows: NewRows
    choices: ReadChoices
    results: dict[str, pa.Array]
    units: Mapping[str, str]  # Of the results that have one.
    found: Results
    n_flagged: int
    notes: list[str]  # What was flagged, matched, skipped or unreadable.
    ranked: Integers | None = None  # The only rows to write, best first.

    def top(self, model: Predictor, top: Top) -> "Scored":
        """With only the best rows to be written, in order."""
        found = ranking(model, self.found, top)
        notes = [f"Listed the best {count(len(found.rows), 'row')}, in order.", *found.notes, *self.notes]
        return replace(self, ranked=found.rows, notes=notes)

    @property
    def summary(self) -> list[str]:
        rows = count(len(self.found.values), "row")
        return [f"Scored {rows}; {self.n_flagged:,} flagged for a value that the model did not expect.", *self.notes]

    def beside_results(self, inputs: Mapping[str, pa.ChunkedArray]) -> pa.Table:
        """An input is renamed if a result has its name, as when a scored file is scored again."""
        names = giving_way(inputs, [*self.results, *([] if self.ranked is None else [RANK])], OF_INPUT)
        table = pa.table(dict(zip(names, inputs.values(), strict=True)) | self.results)
        return table if self.ranked is None else with_ranks(table.take(self.ranked))


def with_ranks(table: pa.Table) -> pa.Table:
    return table.add_column(0, RANK, pa.array(np.arange(1, len(table) + 1)))


def score_file(
    model: Predictor, source: SourceLike | Found, choices: ReadChoices, progress: Progress, may_sample: bool = False
) -> Scored:
    rows = read_for(model.sources, source, choices, progress, model.scope, may_sample)
    new = rows.conformed
    progress.report("Scoring")
    columns, n_rows = model.encode(new.frame), len(new.frame)
    found = model.results(columns, n_rows, progress)
    results = result_columns(model, columns, found)
    flagged = flag_rows(model, columns, n_rows, new.flags)
    results["flag"] = _looked_up(flagged.codes, ["", *map(str, flagged.flags)])
    notes = [*flagged.summary(), *new.notes, *model.notes_on_renames(choices.renames)]
    return Scored(rows, choices, results, prediction_units(model), found, flagged.n_flagged, notes)


def result_columns(model: Predictor, columns: Columns, found: Results) -> dict[str, pa.Array]:
    """What is written beside each row."""
    return _predictions(model, found) | _groups(model, columns, found)


def _predictions(model: Predictor, found: Results) -> dict[str, pa.Array]:
    results = {}
    for target, predictions in zip(model.targets, model.predictions(found.decisions), strict=True):
        typed = predictions.map(label_text) if predictions.dtype == object else predictions
        results[prediction_name(model, target)] = pa.chunked_array([pa.array(typed)]).combine_chunks()
    if model.target.has_actions:
        results[ACTION] = _looked_up(*model.row_actions(found))
    for target, part in zip(model.targets, model.outputs, strict=True):
        for label in range(len(target.classes)):
            results[probability_name(model, target, label)] = pa.array(found.values[:, part.start + label])
    return results


@singledispatch
def _groups(model: Predictor, columns: Columns, found: Results) -> dict[str, pa.Array]:
    """The group that each row falls in, and why."""
    return {}


@_groups.register
def _leaves(model: SingleTree, columns: Columns, found: Results) -> dict[str, pa.Array]:
    tree = model.tree
    numbers = tree.leaf_number[found.leaves]
    results = {"leaf": pa.array(numbers)}
    if tree.names:
        results["leaf_name"] = _looked_up(numbers - 1, [tree.names.get(leaf, "") for leaf in tree.leaves.tolist()])
    rules = []
    for _, rule in leaf_rules(tree, model.features):
        text = rule_text(rule, model.features)
        if len(text) > LONGEST_RULE:
            text = shortened(rule_text(rule, model.features, _FEW_CATEGORIES), LONGEST_RULE)
        rules.append(text)
    results["rule"] = _looked_up(numbers - 1, rules)
    return results


@_groups.register
def _points(model: Scorecard, columns: Columns, found: Results) -> dict[str, pa.Array]:
    assert found.totals is not None and found.bands is not None
    results = dict(zip(total_names(model), map(pa.array, found.totals.T), strict=True))
    results["band"] = pa.array(model.banded.tree.leaf_number[found.bands])
    reasons = Reasons(model)
    places, texts = reasons.ranked(reasons.moves(columns, found.decisions[0])), ["", *reasons.lines]
    return results | {
        name: _looked_up(1 + codes, texts) for name, codes in zip(reason_names(model), places.T, strict=True)
    }


def _looked_up(codes: Integers, texts: list[str]) -> pa.Array:
    distinct = pa.array(texts, pa.string()).dictionary_encode()  # pandas refuses a dictionary whose texts repeat.
    return distinct.take(codes)


# The names of the columns that scoring adds, the same in every format.


def prediction_name(model: Predictor, target: Target) -> str:
    return "prediction" if len(model.targets) == 1 else f"prediction_{target.name}"


def probability_name(model: Predictor, target: Target, label: int) -> str:
    name = target.class_names[label]
    return f"probability_{name}" if len(model.targets) == 1 else f"probability_{target.name}_{name}"


def prediction_units(model: Predictor) -> dict[str, str]:
    return {prediction_name(model, target): target.unit for target in model.targets if target.unit}


def total_names(model: Predictor) -> list[str]:
    """The name of a scorecard's column of total points, or of one such column for each class."""
    return ["total_points"] if len(model.base) == 1 else [f"total_points_{name}" for name in model.target.class_names]


def reason_names(model: Scorecard) -> list[str]:
    return [f"reason_{number}" for number in range(1, Reasons(model).n_given + 1)]


def leaf_results(model: Predictor) -> dict[str, list[Label]]:
    """For each leaf of a single tree: what it predicts, and the probability of the outcome."""
    leaves, first_target = model.tree.leaves, model.target
    results = {
        prediction_name(model, target): predictions.take(leaves).tolist()
        for target, predictions in zip(model.targets, model.node_predictions, strict=True)
    }
    if model.target.has_actions:
        results[ACTION] = [model.node_actions[leaf] for leaf in leaves.tolist()]
    for outcome in first_target.outcome_places:
        results[probability_name(model, first_target, outcome)] = model.tree.value[leaves, outcome].tolist()
    return results
