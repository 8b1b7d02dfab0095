"""For a model on a later table: what has changed since training, and the months side by side."""

from collections.abc import Iterator

from treegui.present.blocks import Role, Section, Text
from treegui.present.next_month import change_finding, change_sentences, months_table
from treegui.present.sections.registry import Context, Part, section, writes


@writes(Part.COMPARISON)
def _months(context: Context) -> Iterator[Section]:
    analysis = context.analysis
    if (months := months_table(analysis)) is not None:
        lead = Text(" ".join(change_sentences(analysis)), Role.LEAD)
        yield section("months", "Month by month", change_finding(analysis), lead, months)
