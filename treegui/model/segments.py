"""The groups into which a model sorts rows, best first: a tree's leaves, or bands of an ensemble's predictions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from treegui.base.arrays import Array, Floats, Integers
from treegui.model.predictor import Predictor
from treegui.model.targets import Target
from treegui.model.words.conditions import leaf_rules, rule_text
from treegui.table.units import show_value

_BANDS = 10
_DIGITS_OF_AN_EDGE = 3


@dataclass(frozen=True, eq=False)
class Segments:
    """Each field has an entry for each segment, best first. A *place* is an index into them.

    The order is the model's own, by the predicted chance of the outcome or the predicted number. The answers of the
    rows that are then sorted into them have no say, so running totals on held-out rows are honest.
    """

    numbers: Integers
    names: Sequence[str]  # The user's. Empty where there is none.
    rules: Sequence[str]
    decisions: Array | None = None  # The place of a class, or a number. The rows of a band may differ.
    nodes: Integers | None = None  # A single tree's.
    edges: Floats | None = None  # Between an ensemble's bands, lowest first.

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def nouns(self) -> tuple[str, str]:
        """What one of them is called, and several."""
        return ("band", "bands") if self.nodes is None else ("leaf", "leaves")

    def places_of(self, leaves: Integers) -> Integers:
        """The place of the segment for each of these leaves of a single tree."""
        assert self.nodes is not None
        place_of_node = np.zeros(self.nodes.max() + 1, np.int64)
        place_of_node[self.nodes] = np.arange(len(self))
        return place_of_node[leaves]

    def places_of_predictions(self, predicted: Floats) -> Integers:
        """The place of the band for each of these predictions of an ensemble."""
        assert self.edges is not None
        return len(self.edges) - np.searchsorted(self.edges, predicted, side="right")


def leaf_segments(model: Predictor) -> Segments:
    """Of a single tree, for its first target."""
    tree = model.tree
    nodes = tree.leaves[np.argsort(-tree.value[tree.leaves, model.target.outcome], kind="stable")]
    rules = dict(leaf_rules(tree, model.features))
    return Segments(
        numbers=tree.leaf_number[nodes],
        names=[tree.names.get(node, "") for node in nodes.tolist()],
        rules=[rule_text(rules[node], model.features) for node in nodes.tolist()],
        decisions=model.node_decisions[0][nodes],
        nodes=nodes,
    )


def as_bands(segments: Segments, model: Predictor) -> Segments:
    """The leaves of a scorecard's `banded` tree. Only a budget gives all the rows of a band one decision."""
    is_one_decision = model.target.decision.budget is not None and model.target.width == 2
    return replace(segments, nodes=None, decisions=segments.decisions if is_one_decision else None)


def band_segments(target: Target, predicted: Floats, weights: Floats) -> tuple[Segments, Integers]:
    """Bands that hold about a tenth of the rows each, and the place of each row's band."""
    tenths = np.quantile(predicted, np.arange(1, _BANDS) / _BANDS, weights=weights, method="inverted_cdf")
    edges = _round_edges(np.unique(tenths))
    edges = edges[edges > predicted.min()]
    what = f"chance of {target.class_names[target.outcome]}" if target.classes else f"predicted {target.title}"
    rules = []
    for low, high in zip([None, *edges], [*edges, None], strict=True):
        tests = [
            f"{sign} {show_value(edge, target.unit)}" for sign, edge in (("≥", low), ("<", high)) if edge is not None
        ]
        rules.append(f"{what} {' and '.join(tests)}" if tests else "All rows")
    segments = Segments(numbers=np.arange(1, len(rules) + 1), names=[""] * len(rules), rules=rules[::-1], edges=edges)
    return segments, segments.places_of_predictions(predicted)


def _round_edges(edges: Floats) -> Floats:
    """With as few digits as keep them apart."""
    for digits in range(_DIGITS_OF_AN_EDGE, np.finfo(float).precision):
        rounded = np.unique([float(f"{edge:.{digits}g}") for edge in edges])
        if len(rounded) == len(edges):
            return rounded
    return edges
