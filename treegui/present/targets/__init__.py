"""How each kind of target is put into words. A new kind gets a module here, and a line in `_WORDINGS`."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from treegui.analysis.analysis import Analysis
from treegui.model.targets import ClassTarget, Experiment, NumberTarget, Periods, Target
from treegui.present.targets.classes import ClassWording
from treegui.present.targets.experiments import ExperimentWording
from treegui.present.targets.numbers import NumberWording
from treegui.present.targets.periods import PeriodsWording
from treegui.present.targets.wording import Wording

Given = ParamSpec("Given")
Worded = TypeVar("Worded")

_WORDINGS: dict[type[Target], type[Wording[Any]]] = {
    ClassTarget: ClassWording,
    NumberTarget: NumberWording,
    Experiment: ExperimentWording,
    Periods: PeriodsWording,
}


def wording_of(target: Target) -> Wording[Any]:
    return _WORDINGS[type(target)](target)


def by_target(usual: Callable[Given, Worded]) -> Callable[Given, Worded]:
    """For a function whose first argument is an analysis or its segments. Where the `Wording` of their target has a
    method of the same name, that takes its place.
    """

    @wraps(usual)
    def worded(*given: Given.args, **named: Given.kwargs) -> Worded:
        subject: Any = given[0]
        target = subject.model.target if isinstance(subject, Analysis) else subject.target
        return getattr(wording_of(target), usual.__name__, usual)(*given, **named)

    return worded
