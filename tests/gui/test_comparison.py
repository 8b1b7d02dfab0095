"""Keeping a tree, comparing it, and taking up any line of the comparison."""

import threading

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from treegui.gui.shell.context import PageName
from treegui.results import comparison


def press_on_line(analyst, name):
    buttons = analyst.space.quality.comparison.findChildren(QPushButton)
    [found for found in buttons if found.accessibleName() == name][-1].click()
    analyst.wait()


def test_keep_try_another_and_go_back(analyst):
    analyst.fills.append(lambda dialog: dialog.focusWidget().setText("<b>R&D"))
    table, first = analyst.space.quality.comparison.table, analyst.conditions
    analyst.menu("Keep This Tree")
    analyst.toggle(2 if analyst.session.analysis.model.tree.is_leaf[1] else 1)
    edited = analyst.conditions
    analyst.view_of(PageName.QUALITY, "Other methods")
    assert analyst.column(table, "Model")[:2] == ["This model", "<b>R&D"]
    accuracy = dict(zip(analyst.column(table, "Model"), analyst.column(table, "Accuracy"), strict=True))

    table.copy_asked.emit()
    analyst.wait()
    heading, *lines = QApplication.clipboard().text().splitlines()
    assert heading.startswith("Model\tGroups\tAccuracy\tDifference") and len(lines) == len(accuracy)

    press_on_line(analyst, "Use Gradient boosting")
    assert analyst.column(table, "Accuracy")[0] == accuracy["Gradient boosting"]
    press_on_line(analyst, "Use Edited tree")
    assert analyst.conditions == edited
    press_on_line(analyst, "Use <b>R&D")
    press_on_line(analyst, "Forget <b>R&D")
    assert analyst.conditions == first and "<b>R&D" not in analyst.column(table, "Model")
    analyst.menu("Undo")
    assert "<b>R&D" in analyst.column(table, "Model")


def test_results_come_one_by_one_and_outlast_cancel(analyst, monkeypatch):
    page, reached, free = analyst.space.quality.comparison, threading.Event(), threading.Event()
    asked, test = [], comparison.tested_method

    def held_up(analysis, method, progress):
        asked.append(method.algorithm)
        if method.algorithm == "forest":
            reached.set()
            free.wait(60)
        return test(analysis, progress=progress, method=method)

    monkeypatch.setattr(comparison, "tested_method", held_up)
    analyst.space.quality.compare()
    while not reached.is_set():
        assert analyst.window.jobs.live
        QTest.qWait(5)
    skills = dict(
        zip(analyst.column(page.table, "Model"), analyst.column(page.table, "Quality of chances"), strict=True)
    )
    assert skills["Random forest"] == "–" != skills["C4.5"]
    analyst.window.jobs.cancel()
    free.set()
    analyst.press("Go on")
    assert "–" not in analyst.column(page.table, "Quality of chances") and asked.count("c45") == 1
