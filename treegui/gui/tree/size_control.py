"""The tree's size: a slider, and buttons that step back and forth one split at a time."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QSlider, QWidget

from treegui.analysis.editing import edits
from treegui.analysis.session import Session
from treegui.gui.widgets.basic import having, icon_button, label, row, tip

_SHORT_SLIDER, _LONG_SLIDER = 44, 120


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
        # It widens seldom and never narrows, so that a button stays under the pointer while it is clicked repeatedly.
        if self.size_text.sizeHint().width() > self.size_text.minimumWidth():
            self.size_text.setMinimumWidth(self.size_text.fontMetrics().horizontalAdvance(f"0{text}"))
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(last)
            if not self.slider.isSliderDown() and not self.session.is_busy:
                self.slider.setValue(step)
        self.slider.setEnabled(last > 0)
        self.smaller.setEnabled(step > 0)
        self.larger.setEnabled(step < last)

    def step(self, splits: int) -> None:
        if self.isVisible():
            self.slider.setValue(self.slider.value() + splits)

    def _resize(self, step: int) -> None:
        self.session.reshape("Change the size", lambda analysis, _: edits.at_step(analysis, step), joins=True)
