"""The kinds of model. A new kind is a subclass of `Predictor` in a file of its own, and an entry in `MODEL_KINDS`."""

from treegui.model.kinds.ensembles import Boosting, Forest
from treegui.model.kinds.scorecard import Scorecard
from treegui.model.kinds.single_tree import SingleTree
from treegui.model.predictor import Predictor

__all__ = ["MODEL_KINDS", "Boosting", "Forest", "Scorecard", "SingleTree"]

# A stored model is of the first kind that recognises it.
MODEL_KINDS: tuple[type[Predictor], ...] = (Scorecard, Boosting, Forest, SingleTree)
