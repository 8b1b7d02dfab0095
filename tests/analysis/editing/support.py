"""Building trees by hand, as the window does."""

from tests.support import analyse
from treegui.analysis.editing import edits
from treegui.base.progress import Progress
from treegui.model.tree import Split

AGE, CALLS, SPEND, PLAN = range(4)  # Of the customers' columns.
AGE_BANDS = Split(AGE, (25.0, 35.0, 50.0), blank_branch=3)
GOING = Progress()


def root_alone(frame, target, **options):
    return edits.root_alone(analyse(frame, target, **{"algorithm": "cart", "holdout": 0} | options))


def in_age_bands(customers, **options):
    return edits.with_split(root_alone(customers, "churn", **options), 0, AGE_BANDS, GOING)
