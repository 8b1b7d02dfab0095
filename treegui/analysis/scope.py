"""Which of the filters on the training rows may leave the project, in a model file, a picture or a report."""

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from treegui.base.words import find_name, listing
from treegui.learn.derived.table import prepared
from treegui.learn.options import Options
from treegui.learn.prepare.columns import Columns, columns_of
from treegui.learn.prepare.encoding import limits_of
from treegui.learn.prepare.inputs import LeftOut, left_out_for, tied_to_targets
from treegui.learn.prepare.suitability import in_force
from treegui.learn.teaching.recent import Recent
from treegui.metrics.sample import FEWEST_TO_SHOW
from treegui.model.scope import Limit
from treegui.table.filters import NEGATIONS, Filter
from treegui.table.read import Table

_NAMING_TESTS = ("=", "in", "contains")


@dataclass(frozen=True)
class Scope:
    limits: tuple[Limit, ...] = ()  # Those that the model checks in new rows. None is on a target, which those lack.
    printable: tuple[Filter, ...] = ()  # All that name no individual.
    n_private: int = 0

    @property
    def text(self) -> str:
        """Completes "where …". Empty if there is no filter."""
        private = ["some rows were picked out by name or value"] if self.n_private else []
        return listing([*map(str, self.printable), *private]) if self.printable or private else ""


_FOUND: WeakKeyDictionary[Table, Recent[Scope]] = WeakKeyDictionary()


def scope_of(table: Table, targets: Sequence[str], options: Options) -> Scope:
    """Every edit of a tree asks for it again, so it is remembered."""
    if not options.where:
        return Scope()
    table = prepared(table, options)
    return _FOUND.setdefault(table, Recent()).get((options.where, *targets), lambda: _scope(table, targets, options))


def _scope(table: Table, targets: Sequence[str], options: Options) -> Scope:
    columns = columns_of(table)
    filters = in_force(options, columns)[0].where
    printable = [condition for condition in filters if not _names_individuals(condition, table, columns)]
    names = [find_name(name, columns) for name in targets]
    names += [name for name, why in tied_to_targets(columns, names).items() if why is LeftOut.FROM_TARGET]
    on_inputs = [condition for condition in printable if find_name(condition.column, columns) not in names]
    return Scope(limits_of(on_inputs, columns), tuple(printable), len(filters) - len(printable))


def _names_individuals(condition: Filter, table: Table, columns: Columns) -> bool:
    """Whether the filter is on an identifier, or names a value that hardly any row has."""
    column = columns[find_name(condition.column, columns)]
    sources = (
        [columns[find_name(source.name, columns)] for source in column.formula.sources] if column.formula else [column]
    )
    if (condition.values or column.formula) and any(left_out_for(source.role) for source in sources):
        return True
    test = NEGATIONS.get(condition.test, condition.test)
    named = [Filter(condition.column, test, (value,)) for value in condition.values if test in _NAMING_TESTS]
    return any(0 < one.holds(table.frame).sum() < FEWEST_TO_SHOW for one in named)
