"""The groups on all the rows of a database, and for the record, what was read. No server or query is named."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.analysis.sampled.whole_table import on_whole_table
from treegui.base.words import count
from treegui.present.blocks import Role, Section, Text
from treegui.present.groups import groups_table
from treegui.present.sections.registry import Context, Entry, Part, records, section, writes
from treegui.present.whole_table import sample_line, whole_table_line
from treegui.results.segments import View
from treegui.table.combining.combined import base_and_steps
from treegui.table.databases.source import Database


@writes(Part.SCORES)
def _whole_table(context: Context) -> Iterator[Section]:
    if whole := on_whole_table(context.analysis):
        table = groups_table(whole, View.TEST).only("group", "name", "rule", "rows", "share", "rate", "lift", "payoff")
        table = replace(table.take(np.arange(min(len(table), context.most_rows))), note="")
        finding = f"The database counted all {count(whole.rows.counted.n_rows, 'row')}, group by group"
        yield section(
            "whole_table", "All the rows", finding, Text(whole_table_line(context.analysis), Role.LEAD), table
        )


@records(Entry.DATA)
def _database(analysis: Analysis) -> Iterator[str]:
    if analysis.table is None or not isinstance(source := base_and_steps(analysis.table.source)[0], Database):
        return
    yield f"The rows were read from a database ({source.address.system.label})."
    yield sample_line(analysis.table)
    if on_whole_table(analysis):
        yield whole_table_line(analysis)
