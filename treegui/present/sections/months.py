"""For a model on a later table: what has changed since training, and the months side by side."""

from collections.abc import Iterator

import numpy as np

from treegui.model.targets import Target
from treegui.present.blocks import ABOVE, MUTED, Axis, Chart, Mark, Role, Section, Series, Table, Text
from treegui.present.next_month import change_finding, change_sentences, months_table
from treegui.present.sections.registry import Context, Part, section, writes

_MOST_CHARTED = 3  # They fit under the table.


@writes(Part.MONTHS)
def _months(context: Context) -> Iterator[Section]:
    analysis = context.analysis
    if (months := months_table(analysis)) is not None:
        lead = Text(" ".join(change_sentences(analysis)), Role.LEAD)
        yield section(
            "months", "Month by month", change_finding(analysis), lead, months, _chart(months, analysis.model.target)
        )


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
