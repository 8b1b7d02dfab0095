"""The tree's size: a slider, and buttons that step back and forth one split at a time."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QSlider, QWidget

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing import edits
from treegui.analysis.editing.editor import editor_of
from treegui.analysis.session import Session
from treegui.base.arrays import Floats
from treegui.base.progress import Progress
from treegui.gui import style
from treegui.gui.widgets.basic import having, icon_button, label, row, tip

_SHORT_SLIDER, _LONG_SLIDER = 44, 120


def size_steps(analysis: Analysis) -> tuple[int, int]:
    """The step that the tree is at, counting from the smallest tree, and the last step."""
    levels: Floats = editor_of(analysis).with_single_steps(analysis).sizes[0]
    return int(np.count_nonzero(levels > analysis.trained.level)), len(levels) - 1


def _at_step(step: int, analysis: Analysis, _: Progress) -> Analysis:
    analysis = editor_of(analysis).with_single_steps(analysis)
    return edits.at_level(analysis, float(analysis.sizes[0].take(step, mode="clip")))


class SizeControl(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.smaller = icon_button("left", "Prune the weakest split  [", partial(self.step, -1))
        self.larger = icon_button("right", "Grow the next split  ]", partial(self.step, 1))
        self.size_text = label(role="strong", wrap=False)
        self.size_text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.slider = having(QSlider(Qt.Orientation.Horizontal), pageStep=1, accessibleName="Tree size")
        self.slider.setToolTip(tip("Slide left to prune the weakest splits, and right to bring them back."))
        self.slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Its Home key would prune the whole tree away.
        self.slider.valueChanged.connect(self._resize)
        stepper = having(QFrame(), role="card")
        stepper.setLayout(row(self.smaller, self.size_text, self.larger, spacing=0))
        stepper.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setLayout(row(stepper, self.slider))

    def use_room(self, is_ample: bool) -> None:
        """The slider has one of two lengths, so that what follows it seldom moves."""
        self.slider.setFixedWidth(_LONG_SLIDER if is_ample else _SHORT_SLIDER)

    def show_size(self, text: str, step: int, last: int) -> None:
        self.size_text.setText(text)
        # Wide enough for two digits, so that a button stays under the pointer while it is clicked again and again.
        widest = self.size_text.fontMetrics().horizontalAdvance(f"00 {text.partition(' ')[2].removesuffix('s')}s")
        self.size_text.setMinimumWidth(widest + style.px(2))
        self.slider.blockSignals(True)
        self.slider.setMaximum(last)
        if not self.slider.isSliderDown() and not self.session.is_busy:
            self.slider.setValue(step)
        self.slider.blockSignals(False)
        self.slider.setEnabled(last > 0)
        self.smaller.setEnabled(step > 0)
        self.larger.setEnabled(step < last)

    def step(self, splits: int) -> None:
        if self.isVisible():
            self.slider.setValue(self.slider.value() + splits)

    def _resize(self, step: int) -> None:
        self.session.reshape("Change the size", partial(_at_step, step), joins=True)
