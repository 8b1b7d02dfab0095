"""Messages, questions and file choosers."""

import traceback
from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QMargins, QSettings, Qt
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QMessageBox, QPlainTextEdit, QWidget

from treegui.base.files import file_name
from treegui.gui.dialogs.dialog import Dialog
from treegui.gui.widgets.basic import button, column, having, label, unmnemonic
from treegui.gui.widgets.fields import text_field

_FRAME = QMargins(4, 32, 4, 4)  # What a title bar and borders take.


def _box(parent: QWidget, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(icon, "treegui", text[:2000], parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.finished.connect(box.deleteLater)
    return box


def tell(parent: QWidget, text: str, icon: QMessageBox.Icon = QMessageBox.Icon.Warning) -> None:
    _box(parent, icon, text).open()


def tell_unexpected(parent: QWidget, error: BaseException) -> None:
    if any(box.isVisible() and box.detailedText() for box in parent.findChildren(QMessageBox)):
        return
    details = "".join(traceback.format_exception(error))
    text = "Something went wrong inside treegui. Your work is still open, and you can save it."
    box = _box(parent, QMessageBox.Icon.Critical, text)
    box.setDetailedText(details)
    box.addButton(QMessageBox.StandardButton.Close)
    copy = box.addButton("Copy details", QMessageBox.ButtonRole.ActionRole)
    copy.clicked.connect(lambda: QApplication.clipboard().setText(details))
    box.open()


def ask(
    parent: QWidget, text: str, answers: Sequence[str], otherwise: str = "Cancel", cautious: bool = False
) -> str | None:
    """The answer clicked, or None. Enter gives the first answer, or None if `cautious`."""
    box = _box(parent, QMessageBox.Icon.Question, text)
    buttons = [box.addButton(unmnemonic(answer), QMessageBox.ButtonRole.AcceptRole) for answer in answers]
    refusal = box.addButton(otherwise, QMessageBox.ButtonRole.RejectRole)
    box.setDefaultButton(refusal if cautious else buttons[0])
    box.exec()
    return next(
        (answer for answer, button in zip(answers, buttons, strict=True) if button is box.clickedButton()), None
    )


def show_page(parent: QWidget, title: str, text: str) -> None:
    """Text to read or copy, in a window that can stay open."""
    dialog, page = QDialog(parent), QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    page.setPlainText(text)
    page.setAccessibleName(title)
    dialog.setWindowTitle(title)
    dialog.setLayout(column(page, button("Close", dialog.accept), margin=10))
    dialog.resize(640, 520)
    fit_to_screen(dialog)
    dialog.finished.connect(dialog.deleteLater)
    dialog.show()


def fit_to_screen(dialog: QDialog) -> None:
    room = dialog.screen().availableSize().shrunkBy(_FRAME)
    if dialog.size().boundedTo(room) != dialog.size():
        dialog.resize(dialog.size().boundedTo(room))


def accepted(dialog: QDialog) -> bool:
    fit_to_screen(dialog)
    answer = dialog.exec()
    dialog.deleteLater()
    return answer == QDialog.DialogCode.Accepted


def line_of_text(parent: QWidget, title: str, question: str, old: str) -> str | None:
    """What was typed, or None."""
    dialog, field = Dialog(parent, title), text_field(question, old)
    dialog.lay_out(having(label(question), minimumWidth=480), field)
    field.selectAll()
    field.setFocus()
    return field.text().strip() if accepted(dialog) else None


def _folder() -> Path:
    return Path(str(QSettings().value("folder", Path.home())))


def _remembered(name: str) -> Path:
    QSettings().setValue("folder", str(Path(name).parent))
    return Path(name)


def file_to_open(parent: QWidget, title: str, endings: Sequence[str]) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(_folder()), _kinds(endings))
    return _remembered(name) if name else None


def files_to_open(parent: QWidget, title: str, endings: Sequence[str]) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, str(_folder()), _kinds(endings))
    return list(map(_remembered, names))


def _kinds(endings: Sequence[str]) -> str:
    return f"Files that treegui reads ({' '.join(f'*{ending}' for ending in endings)});;All files (*)"


def folder_to_write(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, str(_folder()))
    return Path(name) if name else None


def file_to_write(parent: QWidget, title: str, stem: str, kinds: Mapping[str, str]) -> Path | None:
    """`kinds` names each ending. A name typed without one gets that of the kind chosen."""
    filters = {f"{name} (*{ending})": ending for ending, name in kinds.items()}
    name, kind = QFileDialog.getSaveFileName(parent, title, str(_folder() / file_name(stem)), ";;".join(filters))
    if not name:
        return None
    path = _remembered(name)
    if path.suffix.lower() in kinds:
        return path
    path = path.with_name(path.name + filters.get(kind, next(iter(kinds))))
    return path if not path.exists() or ask(parent, f"{path.name} already exists.", ["Replace it"]) else None
