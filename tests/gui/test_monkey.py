"""Random clicks and keys, with jobs running. Set MONKEY_STEPS and MONKEY_SEED for a longer or another run."""

import os
import random

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QMenu, QWidget

from treegui.gui.dialogs import prompts
from treegui.gui.shell.context import PageName
from treegui.gui.widgets.fields import Choice

STEPS, SEED = int(os.environ.get("MONKEY_STEPS", "300")), int(os.environ.get("MONKEY_SEED", "0"))
KEYS = [
    getattr(Qt.Key, f"Key_{name}")
    for name in ("Up", "Down", "Left", "Right", "Space", "Return", "Tab", "Home", *"01259")
]


def test_random_use_breaks_nothing(analyst, monkeypatch):
    dice, window = random.Random(SEED), analyst.window
    monkeypatch.setattr(prompts, "ask", lambda parent, text, answers, *_, **__: dice.choice([*answers, None]))
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *given: (str(analyst.folder / "out"), dice.choice(given[3].split(";;")))
    )
    monkeypatch.setattr(
        QFileDialog, "getOpenFileName", lambda *_: (str(dice.choice(sorted(analyst.folder.glob("*.*")))), "")
    )

    monkeypatch.setattr(QDesktopServices, "openUrl", lambda _: True)

    def poke(within):
        widget = dice.choice(
            [
                widget
                for widget in within.findChildren(QWidget)
                if widget.isVisible() and widget.isEnabled() and (not widget.children() or widget.focusPolicy())
            ]
            or [within]
        )
        widget = analyst.view if within is window and dice.random() < 0.25 and analyst.view.isVisible() else widget
        here, there = (
            QPoint(dice.randrange(widget.width() or 1), dice.randrange(widget.height() or 1)) for _ in range(2)
        )
        if widget is analyst.view and analyst.view.picture and dice.random() < 0.7:
            node = dice.randrange(len(analyst.view.picture.tree))
            if analyst.view.picture.shows(node):
                here = there = dice.choice([analyst.card(node), analyst.view.handle_at(node).toPoint()])
        if isinstance(widget, Choice) and widget.count():
            if widget.model().item(place := dice.randrange(widget.count())).isEnabled():
                widget.setCurrentIndex(place)
                widget.activated.emit(place)
        elif dice.random() < 0.3:
            QTest.keyClick(widget, dice.choice(KEYS))
        else:
            QTest.mousePress(widget, Qt.MouseButton.LeftButton, pos=here)
            QTest.mouseMove(widget, end := dice.choice([here, here, there]))
            QTest.mouseRelease(widget, Qt.MouseButton.LeftButton, pos=end)

    def fill(dialog):
        dialog.show()
        for _ in range(6):
            poke(dialog)
            QTest.qWait(10)
        dialog.accept()
        return True

    def dismiss():
        for widget in QApplication.topLevelWidgets():
            if (
                isinstance(widget, QDialog | QMenu)
                and widget.isVisible()
                and (widget.isModal() or isinstance(widget, QMenu))
            ):
                widget.close()

    monkeypatch.setattr(prompts, "accepted", fill)
    (timer := QTimer(window, interval=30)).timeout.connect(dismiss)
    timer.start()
    trees = set()
    for _ in range(STEPS):
        if dice.random() < 0.15:
            actions = [action for menu in window.findChildren(QMenu) for action in menu.actions() if action.isEnabled()]
            dice.choice(
                [
                    action
                    for action in actions
                    if action.text() not in ("&Quit", "Dark", "Light", "System") and not action.text().endswith("%")
                ]
            ).trigger()
        elif dice.random() < 0.1:  # The rail is a small part of what can be poked, and the tree is the heart of it.
            analyst.space.go_to(dice.choice([*PageName, *[PageName.TREE] * 3]))
        else:
            poke(window)
        if analyst.session.analysis.table and not analyst.session.targets and not analyst.session.is_busy:
            analyst.session.predict([dice.choice(analyst.session.analysis.table.frame.columns.tolist())])
        if dice.random() < 0.15:
            analyst.wait()
        else:
            QTest.qWait(dice.choice([0, 0, 5, 20]))
        trees.add(analyst.view.picture and analyst.view.picture.tree.keys.tobytes())
    analyst.wait()
    assert len(trees) > 3
