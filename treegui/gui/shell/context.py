"""What every page is given: the session, the actions that pages share, and the ways to other pages."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from treegui.analysis.session import Session
from treegui.gui.shell.exports import Exports
from treegui.gui.shell.table_actions import TableActions


class PageName(Enum):
    """In the order of the rail. Each has a label, an icon, a line on what it is for, and its place in the manual."""

    DATA = "Data", "table", "The rows and columns, and how they were read", "tour.md#data"
    TREE = "Tree", "tree", "Read, prune and reshape the tree", "tour.md#tree"
    FINDINGS = "Findings", "bulb", "The groups and the columns that matter", "tour.md#findings"
    DECIDE = "Decide", "scales", "Choose which groups to act on", "tour.md#decide"
    QUALITY = "Quality", "badge", "How well the model does on test rows", "tour.md#quality"
    APPLY = "Apply", "play", "Predict one case, or a whole file", "tour.md#apply"

    def __init__(self, label: str, icon: str, purpose: str, help_topic: str) -> None:
        self.label, self.icon, self.purpose, self.help_topic = label, icon, purpose, help_topic


@dataclass(frozen=True)
class Context:
    session: Session
    exports: Exports
    tables: TableActions
    go_to: Callable[[PageName], None]
    show_export: Callable[[str], None]  # Opens the Export sheet at the format with this ending.
