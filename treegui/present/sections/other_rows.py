"""The model on rows beyond its own table: those of later months, and all the rows of a database."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from treegui.analysis.sampled.whole_table import on_whole_table
from treegui.base.words import count
from treegui.model.targets import Target
from treegui.present.blocks import ABOVE, MUTED, Axis, Chart, Mark, Role, Section, Series, Table, Text
from treegui.present.groups import groups_table
from treegui.present.next_month import change_finding, change_sentences, months_table
from treegui.present.sections.context import Context, section
from treegui.present.whole_table import whole_table_line
from treegui.results.segments import View

_MOST_CHARTED = 3  # They fit under the table.


def months(context: Context) -> Iterator[Section]:
    analysis = context.analysis
    if (table := months_table(analysis)) is not None:
        lead = Text(" ".join(change_sentences(analysis)), Role.LEAD)
        chart = _chart(table, analysis.model.target)
        yield section("months", "Month by month", change_finding(analysis), lead, table, chart)


def _chart(months: Table, target: Target) -> Chart | None:
    """Of the latest months: what was so, beside what the model expected."""
    if not {"observed", "expected"} <= set(months.keys):
        return None
    latest = months.take(np.arange(len(months))[-_MOST_CHARTED:])
    places = np.arange(len(latest), dtype=float)
    bars = [
        Series(Mark.BARS, latest[key].values, places, colour, latest[key].heading, latest[key].texts)
        for key, colour in (("observed", ABOVE), ("expected", MUTED))
    ]
    title = f"The {target.words.figure}, and what the model expected"
    return Chart(title, "", Axis(spell=target.figure_text), Axis(names=latest["table"].texts), bars)


def whole_table(context: Context) -> Iterator[Section]:
    if whole := on_whole_table(context.analysis):
        table = groups_table(whole, View.TEST).only("group", "name", "rule", "rows", "share", "rate", "lift", "payoff")
        table = replace(table.take(np.arange(min(len(table), context.most_rows))), note="")
        finding = f"The database counted all {count(whole.rows.counted.n_rows, 'row')}, group by group"
        lead = Text(whole_table_line(context.analysis), Role.LEAD)
        yield section("whole_table", "All the rows", finding, lead, table)
