"""The kinds of target. A new kind is one new file in this folder, which is imported without being listed.

Subclass `NumberTarget` if it predicts a number, or `ClassTarget` if it predicts a class. Give it:

- `task` and `task_label`, its names;
- `from_column`, and `suits` if it should take some columns without being asked for;
- `as_feature` and `encode`, if it reads its column in another way;
- `to_document` and `from_document`, if it has fields of its own;
- `words` or `text`, if it is called or written otherwise.

Every other layer treats it as it does its parent. So a group's figure is the mean of its rows' truth, or a class's
rate, and the exports turn values into predictions as they do for the parent: they do not call `decide`, `loss` or
`from_points`. tests/model/test_new_target.py has an example.
"""

from importlib import import_module
from pkgutil import iter_modules

from treegui.model.targets.classes import ClassTarget
from treegui.model.targets.difference import COMPARISONS, DifferenceTarget, Periods
from treegui.model.targets.experiment import Experiment
from treegui.model.targets.interface.column import ColumnToPredict
from treegui.model.targets.number import NumberTarget
from treegui.model.targets.target import KINDS, TASK_LABELS, Target, outputs

__all__ = [
    "COMPARISONS",
    "KINDS",
    "TASK_LABELS",
    "ClassTarget",
    "ColumnToPredict",
    "DifferenceTarget",
    "Experiment",
    "NumberTarget",
    "Periods",
    "Target",
    "outputs",
]

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
