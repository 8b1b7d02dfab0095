"""Someone at the window, with a mouse and keys."""

import time

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QMenu

from tests.support import conditions
from treegui.gui.dialogs import prompts
from treegui.gui.export.sheet import ExportSheet
from treegui.gui.shell.context import PageName
from treegui.gui.shell.window import Window
from treegui.gui.widgets.cards import SegmentedButtons

LEFT = Qt.MouseButton.LeftButton


class User:
    """`told` collects messages and questions. `answers`, `files` and `fills` are used up by the dialogs to come."""

    def __init__(self, monkeypatch, folder):
        self.folder = folder
        self.told, self.answers, self.files, self.fills = [], [], [], []
        monkeypatch.setattr(prompts, "tell", lambda parent, text, *_: self.told.append(text))
        monkeypatch.setattr(
            prompts, "ask", lambda parent, text, *_, **__: (self.told.append(text), self.answers.pop(0))[1]
        )
        monkeypatch.setattr(prompts, "accepted", self._fill)
        monkeypatch.setattr(Window, "unexpected", staticmethod(self._unexpected))
        for chooser in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(QFileDialog, chooser, lambda *_: (str(self.folder / self.files.pop(0)), ""))
        monkeypatch.setattr(QFileDialog, "getOpenFileNames", self._several_files)
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(self.folder / self.files.pop(0)))
        self.launch()

    def _several_files(self, *given):
        """An entry of `files` may be a list."""
        if self.files and isinstance(self.files[0], list):
            return [str(self.folder / name) for name in self.files.pop(0)], ""
        return list(filter(None, QFileDialog.getOpenFileName(*given)[:1])), ""

    def launch(self, path=None):
        self.window = Window()
        if path:
            self.window.open(path)
        self.window.resize(1366, 740)
        self.window.show()
        self.space = self.window.finish_loading()
        self.session = self.space.session
        self.window.activateWindow()
        self.wait()

    def leave(self):
        assert self.window.jobs.stop(patience=30)
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    @staticmethod
    def _unexpected(error):
        raise error

    def _fill(self, dialog):
        dialog.show()
        self.wait()
        if self.fills:
            self.fills.pop(0)(dialog)
        self.wait()
        dialog.accept()
        self.window.activateWindow()
        return True

    @property
    def model(self):
        return self.session.analysis.model

    @property
    def conditions(self):
        return conditions(self.session.analysis)

    @property
    def view(self):
        return self.space.tree.view

    def wait(self):
        deadline = time.monotonic() + 120
        QApplication.processEvents()
        while self.window.jobs.live:
            assert time.monotonic() < deadline
            time.sleep(0.002)
            QApplication.processEvents()
        QApplication.processEvents()

    def open(self, frame, name="table.csv"):
        frame.to_csv(self.folder / name, index=False)
        self.files.append(name)
        self.menu("Open…")

    def click(self, widget, at=None):
        at = QPoint(10, widget.height() // 2) if at is None and isinstance(widget, QAbstractButton) else at
        assert widget.isVisible() and widget.isEnabled()
        QTest.mouseClick(widget, LEFT, pos=widget.rect().center() if at is None else at)
        self.wait()

    def press(self, text, within=None):
        (found,) = [
            button
            for button in (within or self.window).findChildren(QAbstractButton)
            if button.text() == text and button.isVisible()
        ]
        self.click(found)

    def drag(self, widget, start, end):
        for at in (start + QPoint(1, 0), start):
            QTest.mouseMove(widget, at)
            QTest.qWait(15)
        QTest.mousePress(widget, LEFT, pos=start)
        for share in (0.5, 1):
            QTest.qWait(15)
            QTest.mouseMove(widget, start + (end - start) * share)
        QTest.mouseRelease(widget, LEFT, pos=end)
        self.wait()

    def keys(self, widget, *keys):
        for key in keys:
            if isinstance(key, str):
                QTest.keyClicks(widget, key)
            else:
                QTest.keyClick(widget, key)
            self.wait()

    def type(self, field, text):
        field.selectAll()
        self.keys(field, text, Qt.Key.Key_Return)

    def choose(self, choice, text):
        choice.showPopup()
        index = choice.model().index(choice.findText(text), 0)
        choice.view().scrollTo(index)
        QTest.mouseClick(choice.view().viewport(), LEFT, pos=choice.view().visualRect(index).center())
        self.wait()

    def menu(self, text, within=None):
        """The menu bar's entries come before those of the same name elsewhere."""
        roots = [within] if within else [self.window.menuBar(), self.window]
        owners = [owner for root in roots for owner in (root, *root.findChildren(QMenu))]
        # PySide 6.8 deletes a menu once an action has been asked for it, so menus are told by their titles.
        titles = {owner.title() for owner in owners if isinstance(owner, QMenu)}
        actions = [entry for owner in owners for entry in owner.actions() if entry.text() not in titles]
        action = next(entry for entry in actions if entry.text().replace("&", "").startswith(text))
        assert action.isEnabled()
        action.trigger()
        self.wait()

    def turn_to(self, page):
        self.click(self.space.rail.buttons[page])

    def predict(self, name):
        self.choose(self.space.top.target, name)

    def export(self, label, file=None, fill=None):
        """Through the Export sheet. `fill` may change its fields first."""
        self.click(self.space.top.export)
        (sheet,) = [sheet for sheet in self.window.findChildren(ExportSheet) if sheet.isVisible()]
        sheet.formats.setCurrentItem(sheet.formats.findItems(label, Qt.MatchFlag.MatchStartsWith)[0])
        self.wait()
        if fill:
            fill(sheet)
        self.files[:0] = [file] if file else []
        self.click(sheet.save)
        self.click(sheet.leave)
        self.window.activateWindow()

    def look_at_everything(self):
        """Every page, every view that a page switches between, and all that can stand beside the tree."""
        for page in PageName:
            self.turn_to(page)
            for switch in self.space.pages[page].findChildren(SegmentedButtons):
                for choice in switch.buttons.values():
                    if choice.isVisible() and choice.isEnabled():
                        self.click(choice)
        self.turn_to(PageName.TREE)
        tree = self.space.tree
        for panel in (tree.regions, tree.rows, tree.pruning, None):
            tree.beside.show_panel(panel)
            self.wait()

    def view_of(self, page, name):
        """One of the views that a page switches between."""
        self.turn_to(page)
        self.press(name, within=self.space.pages[page])

    def card(self, node):
        return self.view.to_screen(self.view.picture.box(node).center()).toPoint()

    def select(self, node):
        self.click(self.view, self.card(node))

    def toggle(self, node):
        self.click(self.view, self.view.handle_at(node).toPoint())

    def cell(self, table, row, column=0):
        table.scrollTo(index := table.model().index(row, column))
        self.click(table.viewport(), table.visualRect(index).center())

    def sort(self, table, heading):
        header, place = table.horizontalHeader(), list(table.content.headings).index(heading)
        table.scrollTo(table.model().index(0, place))
        self.click(header.viewport(), QPoint(header.sectionViewportPosition(place) + 15, 8))

    @staticmethod
    def column(table, heading):
        content = table.content
        return [content.text(row, list(content.headings).index(heading)) for row in range(content.n_rows)]

    @staticmethod
    def spot(chart, x, y):
        return chart.mapFromScene(chart.plot.vb.mapViewToScene(QPointF(x, y)))


def opened(menu):
    menu.aboutToShow.emit()
    return menu


def open_section(user, content):
    """One of the group panel's."""
    section = user.space.node.sections[content]
    if not section.is_open:
        user.click(section.header)
    return content


def pick_candidate(user, column):
    open_section(user, user.space.node.splits)
    table = user.space.node.splits.table
    user.cell(table, next(row for row, text in enumerate(user.column(table, "Split")) if column in text))
    return user.space.node.splits.editor
