"""The answer above the tree: what matters, how useful the model is, and the cautions, with their remedies."""

from collections.abc import Callable, Sequence
from functools import partial
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics, QMouseEvent
from PySide6.QtWidgets import QWidget

from treegui.analysis.session import Session
from treegui.base.words import one_line
from treegui.gui import style
from treegui.gui.widgets.basic import OneLine, button, column, empty, holding, label, row, set_role, tip
from treegui.present.cautions import Caution, Remedy
from treegui.present.headline import Answer

_MOST_LINES = 2  # Of cautions. More would crowd the tree, so the last line holds the rest.
_LINK = "How good is that?".replace(" ", "\N{NO-BREAK SPACE}")


class _Title(OneLine):
    def __init__(self, retitle: Callable[[], object]) -> None:
        super().__init__("title")
        self.retitle = retitle
        self.setCursor(Qt.CursorShape.IBeamCursor)

    def resizeEvent(self, event: object) -> None:
        """A long title is made smaller before it is cut short."""
        fits = QFontMetrics(style.text_font(style.TITLE, bold=True)).horizontalAdvance(self.whole) <= self.width()
        if self.property("role") != (role := "title" if fits else "heading"):
            set_role(self, role)
        super().resizeEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_on_text = event.position().x() <= self.fontMetrics().horizontalAdvance(self.text())
        if event.button() == Qt.MouseButton.LeftButton and is_on_text:
            self.retitle()


class AnswerLines(QWidget):
    def __init__(self, retitle: Callable[[], object], show_quality: Callable[[], object]) -> None:
        super().__init__()
        self.shown = Answer("", "")
        self.title, self.line = _Title(retitle), label(" ", "muted")
        self.line.setTextFormat(Qt.TextFormat.RichText)
        self.line.setTextInteractionFlags(Qt.TextInteractionFlag.LinksAccessibleByMouse)
        self.line.linkActivated.connect(lambda _: show_quality())
        self.setLayout(column(self.title, self.line, spacing=2))

    def show_answer(self, answer: Answer) -> None:
        self.shown = answer
        self.title.say(answer.title)
        self.title.setToolTip(tip(f"{answer.title}\nClick to change the title."))
        link = f' <a href="quality" style="color: {style.theme().accent}; text-decoration: none">{_LINK}</a>'
        self.line.setText(escape(one_line(answer.line)) + (link if answer.has_score else ""))
        self.line.setToolTip(tip(answer.context))
        self.line.setAccessibleName(answer.line)
        self.line.setAccessibleDescription(answer.context)


class CautionList(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.shown: Sequence[Caution] = []
        self._lines = column(spacing=2)
        self.setLayout(self._lines)
        self.hide()

    def show_cautions(self, cautions: Sequence[Caution]) -> None:
        if cautions == self.shown:
            return
        self.shown = cautions
        empty(self._lines)
        for place, caution in enumerate(cautions[:_MOST_LINES]):
            on_this_line = cautions[place:] if place == _MOST_LINES - 1 else [caution]
            text = OneLine("caution")
            text.say("\n".join(f"⚠ {each.text}" for each in on_this_line))
            line = row(text, grows=text)
            if remedy := caution.remedy:
                line.addWidget(button(remedy.label, partial(self._apply, remedy)))
            self._lines.addWidget(holding(line))
        self.setVisible(bool(cautions))

    def _apply(self, remedy: Remedy) -> None:
        self.session.change_options(remedy.label, remedy.applied_to)
