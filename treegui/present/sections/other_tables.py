"""For the record: the tables that were stacked, looked up or summarised."""

from collections.abc import Iterator

from treegui.analysis.analysis import Analysis
from treegui.analysis.combining.replaying import steps_to_replay
from treegui.base.words import listing
from treegui.model.features import other_tables
from treegui.present.sections.registry import Entry, records

_MOST_NAMED = 8  # More columns than this are counted, not listed.


@records(Entry.FORMULAS)
def _added_columns(analysis: Analysis) -> Iterator[str]:
    """A model without its project knows only which table each of its columns came from."""
    if steps := steps_to_replay(analysis):
        yield from (step.description for step in steps)
        return
    tables = other_tables(analysis.model.sources)
    for table in dict.fromkeys(tables.values()):
        yield f"From {table}: {listing([name for name in tables if tables[name] == table], most=_MOST_NAMED)}."
