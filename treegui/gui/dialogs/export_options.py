"""The few things that an export has to ask."""

from typing import Any

from PySide6.QtCore import QSettings, QSizeF
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from treegui.gui.widgets.basic import Choice
from treegui.output.pictures.pictures import SLIDE
from treegui.output.sql.dialects import DIALECTS, STANDARD

# A picture has this many pixels to each of the screen's, so that it stays sharp when enlarged.
_SHARPNESS = 2
# A picture that would shrink by more than this to fit a slide starts in its own shape.
_MOST_SHRINKING = 1.6


def _form(dialog: QDialog, title: str, fields: dict[str, QWidget]) -> None:
    dialog.setWindowTitle(title)
    dialog.setMinimumWidth(360)
    form = QFormLayout(dialog)
    for name, field in fields.items():
        field.setAccessibleName(name)
        form.addRow(name, field)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    form.addRow(buttons)


class SizeDialog(QDialog):
    def __init__(self, parent: QWidget, natural: QSizeF) -> None:
        super().__init__(parent)
        self.natural = (int(_SHARPNESS * natural.width()), int(_SHARPNESS * natural.height()))
        self.sides = [QSpinBox(minimum=16, maximum=30_000, suffix=" pixels") for _ in range(2)]
        self.preset = Choice("Size", self._fill)
        presets = [
            ("Slide (16:9)", SLIDE),
            ("Sharper slide", (2 * SLIDE[0], 2 * SLIDE[1])),
            ("The picture's own shape", None),
        ]
        is_large = natural.width() > _MOST_SHRINKING * SLIDE[0] or natural.height() > _MOST_SHRINKING * SLIDE[1]
        self.preset.offer(presets, None if is_large else SLIDE)
        self._fill(None if is_large else SLIDE)
        _form(self, "Picture size", {"Size": self.preset, "Width": self.sides[0], "Height": self.sides[1]})

    def _fill(self, size: tuple[int, int] | None) -> None:
        for side, pixels in zip(self.sides, size or self.natural, strict=True):
            side.setValue(min(pixels, side.maximum()))
            side.setEnabled(size is not None)

    @property
    def pixels(self) -> tuple[int, int] | None:
        return None if self.preset.value is None else (self.sides[0].value(), self.sides[1].value())


class TitleDialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.field = QLineEdit(title, placeholderText="Leave empty for the usual title")
        self.field.selectAll()
        _form(self, "Title of pictures and slides", {"Title": self.field})

    @property
    def title(self) -> str:
        return self.field.text().strip()


class SqlDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.table = QLineEdit("data")
        self.dialect = Choice("Database", lambda label: QSettings().setValue("dialect", label))
        labels = [(dialect.label, dialect.label) for dialect in DIALECTS]
        self.dialect.offer(labels, QSettings().value("dialect", STANDARD.label))
        self.prefix = QLineEdit(placeholderText="None")
        self.prefix.setToolTip("For a table that already has a prediction, leaf or flag column. For example: new_")
        fields: dict[str, QWidget] = {
            "Table to score": self.table,
            "Database": self.dialect,
            "Prefix for added columns": self.prefix,
        }
        _form(self, "Export SQL", fields)

    @property
    def choices(self) -> dict[str, Any]:
        return {
            "table": self.table.text().strip(),
            "dialect": str(self.dialect.value),
            "prefix": self.prefix.text().strip(),
        }
