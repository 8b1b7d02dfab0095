"""The window's look, light or dark."""

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from treegui.output.pictures.fonts import font
from treegui.output.pictures.theme import DARK, LIGHT, Theme

LOOKS = ("System", "Light", "Dark")
_SHEET = """
QLabel[role="title"] {{ font-size: 30px; font-weight: bold; }}
QLabel[role="heading"] {{ font-weight: bold; }}
QLabel[role="muted"], QLabel[role="hint"] {{ color: {muted}; }}
QLabel[role="note"] {{ color: {muted}; font-size: 11px; }}
QLabel[role="hint"] {{ font-size: 14px; padding: 16px; }}
QLabel[role="caution"] {{ color: {caution}; }}
QFrame[role="drop"] {{ border: 2px dashed {line}; border-radius: 12px; background: {ground}; }}
QPushButton[role="main"] {{
    background: {accent}; color: {ground}; border: 1px solid transparent; border-radius: 4px; padding: 4px 12px;
}}
QPushButton[role="main"]:disabled {{ background: {line}; }}
QPushButton[role="main"]:focus {{ border-color: {ink}; }}
QPushButton:flat {{ color: {accent}; padding: 4px 10px; }}
QSplitter::handle {{ background: {line}; }}
QTabWidget::pane {{ border: none; border-top: 1px solid {line}; }}
QTabBar::tab {{ padding: 5px 11px; border: none; border-bottom: 2px solid transparent; color: {muted}; }}
QTabBar::tab:selected {{ border-bottom-color: {accent}; color: {ink}; }}
QTabBar::tab:focus {{ color: {accent}; }}
QToolTip {{ background: {card}; color: {ink}; border: 1px solid {line}; padding: 4px; }}
"""
_DARK_SHEET = """
QCheckBox::indicator:unchecked, QAbstractItemView::indicator:unchecked {{
    border: 1px solid {muted}; border-radius: 2px; background: {ground};
}}
"""


def theme() -> Theme:
    return DARK if QApplication.palette().color(QPalette.ColorRole.Base).lightness() < 128 else LIGHT


def chosen_look() -> str:
    return str(QSettings().value("look", "System"))


def apply(application: QApplication) -> None:
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    own = DARK if chosen_look() == "Dark" or (chosen_look() == "System" and system_is_dark) else LIGHT
    frame, stripe, chosen = ("#23272E", "#21242A", "#33476E") if own is DARK else ("#F3F5F8", "#F8F9FB", "#CFDEFF")
    palette, role = QPalette(QColor(own.card if own is DARK else frame), QColor(frame)), QPalette.ColorRole
    colours = {
        own.ink: (role.WindowText, role.Text, role.ButtonText, role.HighlightedText, role.ToolTipText),
        own.ground: (role.Base,),
        own.muted: (role.PlaceholderText,),
        own.accent: (role.Link, role.Accent),
        stripe: (role.AlternateBase,),
        chosen: (role.Highlight,),
    }
    for colour, roles in colours.items():
        for part in roles:
            palette.setColor(part, QColor(colour))
    for part in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, part, QColor("#8891A0"))
    application.setStyle("Fusion")
    application.setFont(font(12))
    application.setPalette(palette)
    sheet = _SHEET + _DARK_SHEET if own is DARK else _SHEET
    application.setStyleSheet(sheet.format(**vars(own)))
