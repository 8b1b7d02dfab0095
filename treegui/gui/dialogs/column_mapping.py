"""The user says what a table calls the columns that a model needs."""

from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from treegui.base.words import shortened
from treegui.gui.widgets.basic import Choice, OkCancel, column, holding, label, scrolling
from treegui.table.renames import MissingColumns

_LONGEST_NAME = 40


class MappingDialog(QDialog):
    def __init__(self, parent: QWidget, missing: MissingColumns) -> None:
        super().__init__(parent)
        self.setWindowTitle("Match columns")
        self.setMinimumWidth(460)
        self.fields: dict[str, Choice] = {}
        form = QFormLayout()
        form.setContentsMargins(0, 0, 0, 0)
        form.setHorizontalSpacing(24)
        form.addRow(label("In the model", "heading", wrap=False), label("In this table", "heading", wrap=False))
        for name, suggestion in missing.suggestions.items():
            field = self.fields[name] = Choice(name, lambda _: self._check())
            field.setPlaceholderText("Choose a column")
            field.offer([(spare, spare) for spare in missing.spare], suggestion)
            form.addRow(label(shortened(name, _LONGEST_NAME), wrap=False), field)

        self.buttons = OkCancel(self)
        about = label("This table lacks columns that the model needs. If they were renamed, say which is which.")
        fields = scrolling(holding(form))
        self.setLayout(column(about, fields, self.buttons, grows=fields, margin=14, spacing=12))
        self._check()

    @property
    def renames(self) -> dict[str, str]:
        return {name: str(field.value) for name, field in self.fields.items() if field.value is not None}

    def _check(self) -> None:
        """Each needs a column of its own."""
        is_complete = len(set(self.renames.values())) == len(self.fields)
        self.buttons.ok.setEnabled(is_complete)
