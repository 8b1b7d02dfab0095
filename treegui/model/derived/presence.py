"""Whether a list includes an option, whether a text mentions a word, or whether either is blank."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from treegui.base.arrays import Floats
from treegui.formula import operations as op
from treegui.formula.operations import COMPARISONS, Expression, Input, apply
from treegui.formula.values import Operand
from treegui.model.derived.derivation import Derivation
from treegui.model.derived.search import FOUND
from treegui.model.stored.values import require

ANSWERS = ("no", "yes")
INCLUDES, MENTIONS, BLANK = "includes", "mentions", "blank"  # As they are stored.
_VERBS = {
    INCLUDES: ("does not include", "includes"),
    MENTIONS: ("does not mention", "mentions"),
    BLANK: ("is not", "is"),
}


@dataclass(frozen=True)
class Presence(Derivation):
    """Its one input searches a column for the `term`. A blank cell includes and mentions nothing."""

    method = "presence"
    can_be_blank = False
    is_fitted = True
    is_text_part = True

    question: str
    term: str
    n_tried: int = 1  # How many terms it was chosen from, by what they say of the target.

    @property
    def expression(self) -> Expression:
        is_blank = apply(op.IS_BLANK, Input(0))
        return (
            is_blank if self.question == BLANK else apply(op.IF, is_blank, 0, apply(COMPARISONS["="], Input(0), FOUND))
        )

    def compute(self, inputs: Sequence[Floats]) -> Floats:
        """As the expression does, in one pass. A column may have dozens of these."""
        return np.asarray(np.isnan(inputs[0]) if self.question == BLANK else inputs[0] == FOUND, float)

    def answer(self, level: int) -> tuple[str, str]:
        """The verb and the term that say one of its answers, as in "does not include Delivery"."""
        return _VERBS[self.question][level], "blank" if self.question == BLANK else self.term

    def to_document(self) -> dict[str, Any]:
        return {"question": self.question, "tried": self.n_tried}

    @classmethod
    def from_document(cls, document: Mapping[str, Any], inputs: Sequence[Operand]) -> Self:
        question, tried = document["question"], int(document["tried"])
        is_sound = question in _VERBS and tried >= 1 and len(inputs) == 1 and inputs[0].is_searched
        require(is_sound and bool(inputs[0].levels) != (question == BLANK), "a question about text is unsound")
        return cls(question, "".join(map(str, inputs[0].levels)), tried)
