"""An expression's value in every row."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from treegui.base.arrays import Array, Floats
from treegui.formula.operations import Constant, Expression, Input


def evaluate(expression: Expression, inputs: Sequence[Floats]) -> Floats:
    """What is too large to hold is blank."""

    @cache
    def value(node: Expression) -> Array:
        if isinstance(node, Input):
            return inputs[node.place]
        if isinstance(node, Constant):
            return np.array(node.value)
        operands = [value(operand) for operand in node.operands]
        result = np.asarray(node.operation.compute(*operands), float)
        if not node.operation.sees_blanks:
            for operand in operands:
                result = np.where(np.isnan(operand), np.nan, result)
        return result

    with np.errstate(all="ignore"):
        values = np.broadcast_to(value(expression), len(inputs[0]))
    value.cache_clear()
    return np.where(np.isfinite(values), values + 0.0, np.nan)  # Adding 0 turns −0 into 0.
