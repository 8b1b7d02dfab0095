"""The kinds of model. A new kind is a subclass of `Predictor` in a file of its own, and a case in `stored_kind`."""

from treegui.model.kinds.ensembles import Boosting, Forest
from treegui.model.kinds.scorecard import Scorecard
from treegui.model.kinds.single_tree import SingleTree
from treegui.model.predictor import Predictor
from treegui.model.stored.values import Json

__all__ = ["Boosting", "Forest", "Scorecard", "SingleTree", "stored_kind"]


def stored_kind(document: Json, n_trees: int) -> type[Predictor]:
    if "scale" in document:
        return Scorecard
    return Boosting if document.get("base") else Forest if n_trees > 1 else SingleTree
