"""The few things that an export has to ask."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QSettings, QSizeF
from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from treegui.gui.dialogs.dialog import Dialog
from treegui.gui.widgets.basic import column, form, having, label, row
from treegui.gui.widgets.fields import Choice
from treegui.output.options import SLIDE
from treegui.output.sql.dialects import DIALECTS, STANDARD

# A picture has this many pixels to each of the screen's, so that it stays sharp when enlarged.
_SHARPNESS = 2
# A picture that would shrink by more than this to fit a slide starts in its own shape.
_MOST_SHRINKING = 1.6
_SIZES = [("Slide (16:9)", SLIDE), ("Sharper slide", (2 * SLIDE[0], 2 * SLIDE[1])), ("The picture's own shape", None)]


class SizeFields(QWidget):
    def __init__(self, changed: Callable[[], object] = lambda: None) -> None:
        super().__init__()
        self.natural: tuple[int, int] | None = None
        self.sides = [having(QSpinBox(minimum=16, maximum=30_000), accessibleName=name) for name in ("Width", "Height")]
        self.preset = Choice("Size", self._fill)
        self.preset.offer(_SIZES, SLIDE)
        self._fill(SLIDE)
        self.preset.activated.connect(lambda _: changed())
        for side in self.sides:
            side.editingFinished.connect(changed)
        by, unit = label("×", wrap=False), label("pixels", "muted", wrap=False)
        self.setLayout(row(self.preset, self.sides[0], by, self.sides[1], unit, grows=self.preset))

    def suit(self, natural: QSizeF) -> bool:
        """Take the preset that suits a picture, the first time. Gives whether that changed it."""
        is_first, self.natural = self.natural is None, (natural * _SHARPNESS).toSize().toTuple()
        is_large = natural.width() > _MOST_SHRINKING * SLIDE[0] or natural.height() > _MOST_SHRINKING * SLIDE[1]
        if is_first and is_large:
            self.preset.pick(None)
        if self.preset.value is None:
            self._fill(None)
        return is_first and is_large

    def _fill(self, size: tuple[int, int] | None) -> None:
        for side, pixels in zip(self.sides, size or self.natural or SLIDE, strict=True):
            side.setValue(min(pixels, side.maximum()))
            side.setEnabled(size is not None)

    @property
    def pixels(self) -> tuple[int, int] | None:
        return None if self.preset.value is None else (self.sides[0].value(), self.sides[1].value())


class SqlFields(QWidget):
    def __init__(self, changed: Callable[[], object]) -> None:
        super().__init__()
        self.table, self.prefix = QLineEdit("data"), QLineEdit(placeholderText="None")
        self.dialect = Choice("Database", lambda name: QSettings().setValue("dialect", name))
        self.dialect.offer_names([dialect.label for dialect in DIALECTS], QSettings().value("dialect", STANDARD.label))
        self.prefix.setToolTip("For a table that already has a prediction, leaf or flag column. For example: new_")
        for signal in (self.dialect.activated, self.table.textEdited, self.prefix.textEdited):
            signal.connect(lambda _: changed())
        fields = {"Database": self.dialect, "Table to score": self.table, "Prefix for added columns": self.prefix}
        self.setLayout(parts := row())
        for name, field in fields.items():
            parts.addLayout(column(label(name, "note", wrap=False), having(field, accessibleName=name), spacing=2), 1)

    @property
    def choices(self) -> dict[str, Any]:
        return {
            "table": self.table.text().strip(),
            "dialect": str(self.dialect.value),
            "prefix": self.prefix.text().strip(),
        }


class SizeDialog(Dialog):
    def __init__(self, parent: QWidget, natural: QSizeF) -> None:
        super().__init__(parent, "Picture size")
        self.fields = SizeFields()
        self.fields.suit(natural)
        self.lay_out(form(("Size", self.fields)))
