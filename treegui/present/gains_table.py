"""The gains table in the form that the Rules tab takes."""

from dataclasses import dataclass

from treegui.present.blocks import Table
from treegui.present.groups import segments_table, selection_text
from treegui.results.segments import Segments, View, rows_of, segments_in, views_of

__all__ = ["View", "rows_of", "views_of"]
RULE, selection_account = "Rule", selection_text


@dataclass(frozen=True, eq=False)
class GainsTable:
    segmented: Segments
    table: Table

    def __getattr__(self, name):
        return getattr(self.table, "note" if name == "account" else name)

    def order(self, by, is_rising):
        return self.table.order(self.table.keys[by], is_rising)

    def frame(self, places):
        return self.table.take(places).frame()


def gains_table(analysis, view):
    segments = segments_in(analysis, view)
    return GainsTable(segments, segments_table(analysis, segments, view))
