"""For the record: which database the rows came from, and whether they are a sample. No server or query is named."""

from collections.abc import Iterator

from treegui.analysis.analysis import Analysis
from treegui.analysis.sampled.whole_table import on_whole_table
from treegui.present.sections.registry import Entry, records
from treegui.present.whole_table import sample_line, whole_table_line
from treegui.table.combining.combined import base_and_steps
from treegui.table.databases.source import Database


@records(Entry.DATA)
def _database(analysis: Analysis) -> Iterator[str]:
    if analysis.table is None or not isinstance(source := base_and_steps(analysis.table.source)[0], Database):
        return
    yield f"The rows were read from a database ({source.address.system.label})."
    yield sample_line(analysis.table)
    if analysis.table.choices.scarce and analysis.table.found.sampled_from:
        yield f"More were drawn of the scarce values of {analysis.table.choices.scarce}. The rates allow for that."
    if on_whole_table(analysis):
        yield whole_table_line(analysis)
