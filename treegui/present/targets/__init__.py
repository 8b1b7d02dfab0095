"""How each kind of target is put into words. A new kind gets a module here, and a line in `_WORDINGS`."""

from typing import Any

from treegui.analysis.analysis import Analysis
from treegui.model.targets import ClassTarget, Experiment, NumberTarget, Periods, Target
from treegui.present.targets.classes import ClassWording
from treegui.present.targets.experiments import ExperimentWording
from treegui.present.targets.numbers import NumberWording
from treegui.present.targets.periods import PeriodsWording
from treegui.present.targets.wording import Story, Wording
from treegui.results import once_for_each_analysis

_WORDINGS: dict[type[Target], type[Wording[Any]]] = {
    ClassTarget: ClassWording,
    NumberTarget: NumberWording,
    Experiment: ExperimentWording,
    Periods: PeriodsWording,
}


def wording_of(target: Target) -> Wording[Any]:
    return _WORDINGS[type(target)](target)


@once_for_each_analysis
def story_of(analysis: Analysis) -> Story | None:
    return wording_of(analysis.model.target).story(analysis)
