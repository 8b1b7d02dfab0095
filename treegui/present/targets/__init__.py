"""How each kind of target is put into words. A new kind gets a module here, and a line in `_WORDINGS`."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from treegui.analysis.analysis import Analysis
from treegui.model.targets import ClassTarget, Experiment, NumberTarget, Periods, Target
from treegui.present.targets.classes import ClassWording
from treegui.present.targets.experiments import ExperimentWording
from treegui.present.targets.numbers import NumberWording
from treegui.present.targets.periods import PeriodsWording
from treegui.present.targets.story import Story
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


def by_target(
    method: Callable[Concatenate[Story, Given], Worded],
) -> Callable[[Callable[Given, Worded]], Callable[Given, Worded]]:
    """Mark the usual form of a method of `Story`. Its first argument is an analysis or its segments."""

    def mark(usual: Callable[Given, Worded]) -> Callable[Given, Worded]:
        @wraps(usual)
        def worded(*given: Given.args, **named: Given.kwargs) -> Worded:
            subject: Any = given[0]
            wording = wording_of(subject.model.target if isinstance(subject, Analysis) else subject.target)
            return (getattr(wording, method.__name__) if isinstance(wording, Story) else usual)(*given, **named)

        return worded

    return mark
