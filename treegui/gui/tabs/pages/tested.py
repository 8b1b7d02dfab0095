"""A page that shows how the model did on whichever rows the user chose."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from treegui.analysis.analysis import Analysis
from treegui.results.validation import Tested

Draw = Callable[[], object]


class TestedPage(QWidget):
    def prepare(self, analysis: Analysis, tested: Tested, place: int) -> Draw:
        """On a worker, for the target in this place. What it returns is called on the window's thread."""
        raise NotImplementedError
