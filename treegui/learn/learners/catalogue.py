"""What each learner is called, takes and can do. Options are checked against this, so it imports no learner's code."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from treegui.learn.significance import USUAL_LEVEL

_SINGLE_TREE = frozenset({"prune", "strength", "round_thresholds", "first_splits"})
_GAIN = frozenset({"criterion", "min_gain"})


@dataclass(frozen=True, eq=False)
class Learner:
    name: str  # As the option `algorithm` spells it.
    label: str
    advice: str  # When to pick it.
    implementation: str  # The "module:name" of its `Implementation`, within this folder.
    options: frozenset[str]  # Which it takes, of the options that not every learner does.
    defaults: Mapping[str, Any] = field(default_factory=dict)  # Read through `Options.in_effect`.
    refuses: frozenset[str] = frozenset()  # Of the options that every method takes.
    needless: frozenset[str] = frozenset()  # It takes these, but the window shows one only while it is set.
    is_single_tree: bool = True
    predicts_numbers: bool = True
    predicts_several: bool = True
    chooses_limits: bool = False  # Whether its limits on growth depend on the table.
    looks_ahead: bool = False  # Whether it may pass over the split that gains most at once.
    shrinks: bool = False  # Whether a node predicts what is expected of new rows, and not what its own rows show.
    grows_for_payoffs: bool = False  # Whether payoffs shape its tree, and do not only decide at its leaves.
    is_rival: bool = False  # Whether the comparison of methods trains it,
    is_slow: bool = False  # and then only once the others are done.


# In the order that the window lists them.
_ALL = (
    Learner(
        "guided", "Guided tree", "The most accurate tree that is still easy to read. Start here.",
        "guided.learner:GUIDED", _SINGLE_TREE | _GAIN | {"monotonic"}, {"prune": "cost-complexity", "max_leaves": 16},
        looks_ahead=True, shrinks=True, grows_for_payoffs=True, is_rival=True,
    ),
    Learner(
        "scorecard", "Scorecard",
        "One table of points to add up. Pick it for more accuracy that can still be checked by hand.",
        "scorecard.learner:SCORECARD",
        frozenset({"max_splits", "classic", "points_scale", "action_ranges", "monotonic"}), {"max_splits": 15},
        needless=frozenset({"max_leaves", "min_split", "max_features"}),
        is_single_tree=False, predicts_several=False, looks_ahead=True, is_rival=True,
    ),
    Learner(
        "cart", "CART", "The textbook tree of two-way splits. Pick it to match a course or another tool.",
        "classic:CART", _SINGLE_TREE | _GAIN | {"monotonic"}, {"prune": "cost-complexity"},
        is_rival=True,
    ),
    Learner(
        "id3", "ID3", "The simplest textbook tree, by information gain. Pick it for teaching.",
        "classic:ID3", _SINGLE_TREE | _GAIN, {"criterion": "entropy"},
        predicts_numbers=False,
    ),
    Learner(
        "c45", "C4.5", "Splits a category into all its values, by gain ratio. Pick it to match a course or Weka.",
        "classic:C45", _SINGLE_TREE | _GAIN, {"criterion": "gain-ratio", "prune": "error-based", "min_leaf": 2},
        predicts_numbers=False, is_rival=True,
    ),
    Learner(
        "chaid", "CHAID", "Splits only where a significance test allows. Pick it for survey segments.",
        "chaid.learner:CHAID", _SINGLE_TREE | {"significance"},
        {"significance": USUAL_LEVEL, "max_depth": 3, "min_split": 100, "min_leaf": 50},  # As in SPSS.
        predicts_several=False,
    ),
    Learner(
        "forest", "Random forest",
        "Hundreds of trees that vote. Pick it when accuracy matters more than reading the rules.",
        "forest:FOREST", _GAIN | {"monotonic", "trees", "action_ranges"},
        is_single_tree=False, chooses_limits=True, is_rival=True, is_slow=True,
    ),
    Learner(
        "boosting", "Gradient boosting",
        "Many small trees, each correcting the last. Often the most accurate, but it cannot be read.",
        "boosting:BOOSTING", frozenset({"monotonic", "trees", "action_ranges"}),
        is_single_tree=False, predicts_several=False, chooses_limits=True, is_rival=True,
    ),
)  # fmt: skip
LEARNERS = {learner.name: learner for learner in _ALL}

# It is not chosen as a method. The option `compare` brings it.
COMPARING = Learner(
    "comparison", "Comparison", "It finds the groups that account for the difference between two values of a column.",
    "comparing:COMPARING",
    frozenset({"first_splits", "round_thresholds"}),
    {"max_leaves": 8},
    refuses=frozenset({"cutoff", "payoffs", "actions", "act_on", "balance", "true_share", "max_features", "rotate"}),
    predicts_several=False, looks_ahead=True, shrinks=True,
)  # fmt: skip
ALL_LEARNERS = LEARNERS | {COMPARING.name: COMPARING}
