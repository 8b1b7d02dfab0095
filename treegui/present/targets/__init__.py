"""How each kind of target is put into words. A new kind gets a module here, and a line in `_WORDINGS`."""

from typing import Any

from treegui.model.targets import ClassTarget, NumberTarget, Target
from treegui.present.targets.classes import ClassWording
from treegui.present.targets.numbers import NumberWording
from treegui.present.targets.wording import Wording

_WORDINGS: dict[type[Target], type[Wording[Any]]] = {ClassTarget: ClassWording, NumberTarget: NumberWording}


def wording_of(target: Target) -> Wording[Any]:
    return _WORDINGS[type(target)](target)
