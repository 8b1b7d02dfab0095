"""Every way of deriving a feature, by its name in a stored model."""

from treegui.tree.derived.calendar import CalendarPart
from treegui.tree.derived.component import Component
from treegui.tree.derived.derivation import Derivation
from treegui.tree.derived.filter import MeetsFilter
from treegui.tree.derived.formula import Formula

DERIVATIONS: dict[str, type[Derivation]] = {
    Component.method: Component,
    Formula.method: Formula,
    CalendarPart.method: CalendarPart,
    MeetsFilter.method: MeetsFilter,
}
