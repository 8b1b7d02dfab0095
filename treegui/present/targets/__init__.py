"""How each kind of target is put into words. A kind that has no `Wording` of its own gets that of its base class."""

from functools import singledispatch
from typing import Any

from treegui.model.targets import ClassTarget, Experiment, Periods, Target
from treegui.present.blocks import scale_of
from treegui.present.targets.experiments import ExperimentWording
from treegui.present.targets.no_outcome import NoOutcomeWording, RatingWording
from treegui.present.targets.numbers import NumberWording
from treegui.present.targets.outcome import OutcomeWording
from treegui.present.targets.periods import PeriodsWording
from treegui.present.targets.wording import Wording
from treegui.table.inference.scales import are_months_or_weekdays


@singledispatch
def wording_of(target: Target) -> Wording[Any]:
    return NumberWording(target)


@wording_of.register
def _(target: ClassTarget) -> Wording[Any]:
    if target.has_one_figure:
        return OutcomeWording(target)
    is_rating = scale_of(target) and not are_months_or_weekdays(target.class_names)
    return RatingWording(target) if is_rating else NoOutcomeWording(target)


wording_of.register(Experiment, ExperimentWording)
wording_of.register(Periods, PeriodsWording)
