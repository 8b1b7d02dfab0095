"""What the parts of the split editor share: one column at one node, and the letters of its branches."""

from dataclasses import dataclass
from string import ascii_uppercase

from treegui.analysis.editing.candidates import Distribution, NodeRows, Thresholds
from treegui.model.features import Feature
from treegui.model.typed import Extent


def letter(branch: int) -> str:
    return ascii_uppercase[branch] if branch < len(ascii_uppercase) else str(branch + 1)


@dataclass(frozen=True)
class SplitColumn:
    rows: NodeRows
    feature: Feature
    distribution: Distribution
    extent: Extent
    thresholds: Thresholds | None  # A category has none.

    @classmethod
    def of(cls, rows: NodeRows, place: int) -> "SplitColumn":
        """Slow, so for a worker."""
        feature = rows.problem.features[place]
        return cls(
            rows=rows,
            feature=feature,
            distribution=rows.distribution(place),
            extent=Extent.of(rows.problem.columns[place][rows.problem.rows]),
            thresholds=None if feature.kind == "category" else rows.thresholds(place),
        )
