"""Every way of deriving a feature, by its name in a stored model."""

from treegui.model.derived.calendar import CalendarPart
from treegui.model.derived.component import Component
from treegui.model.derived.derivation import Derivation
from treegui.model.derived.filter import MeetsFilter
from treegui.model.derived.formula import Formula

DERIVATIONS: dict[str, type[Derivation]] = {
    Component.method: Component,
    Formula.method: Formula,
    CalendarPart.method: CalendarPart,
    MeetsFilter.method: MeetsFilter,
}
