"""What surrounds the pages: Settings, the Export sheet, the manual and the keyboard."""

import re
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices, QImage
from PySide6.QtWidgets import QLineEdit

from treegui.gui.export.sheet import ExportSheet
from treegui.gui.shell.context import PageName
from treegui.gui.shell.manual import anchor_of, manual_folder
from treegui.gui.shell.welcome import SAMPLES
from treegui.output.registry import EXPORTS


def open_sheet(user):
    user.click(user.space.top.export)
    return user.window.findChild(ExportSheet)


def turn_to_format(user, sheet, label):
    sheet.formats.setCurrentItem(sheet.formats.findItems(label, Qt.MatchFlag.MatchStartsWith)[0])
    user.wait()


def test_settings_show_the_values_that_training_used(analyst):
    fields = analyst.space.settings.options.fields
    analyst.choose(fields["algorithm"], "Guided tree")
    shown = {name: field.placeholderText() for name, field in fields.items() if isinstance(field, QLineEdit)}
    assert (shown["max_leaves"], shown["max_depth"], shown["holdout"]) == ("16", "no limit", "25%")
    assert int(shown["min_leaf"]) == analyst.session.analysis.min_leaf <= analyst.model.tree["rows"].min()
    analyst.choose(fields["algorithm"], "ID3")
    assert (fields["criterion"].placeholderText(), fields["criterion"].currentIndex()) == ("Entropy", -1)
    assert "information gain" in analyst.space.settings.options.advice.text()


def test_every_export_has_a_preview(analyst):
    sheet = open_sheet(analyst)
    for export in EXPORTS:
        turn_to_format(analyst, sheet, export.label)
        assert sheet.preview.currentWidget() is not sheet.preview.message, export.label
    turn_to_format(analyst, sheet, "SQL")
    analyst.keys(sheet.sql.table, "_2027")
    analyst.files.append("tree.sql")
    analyst.click(sheet.save)
    assert "data_2027" in (analyst.folder / "tree.sql").read_text()


def test_an_export_ends_in_open_and_show_in_folder(analyst, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(Path(url.toLocalFile())) or True)
    sheet = open_sheet(analyst)
    turn_to_format(analyst, sheet, "PNG")
    analyst.choose(sheet.picture_size.preset, "Sharper slide")
    assert not sheet.open_file.isVisible()
    analyst.files.append("tree")
    analyst.click(sheet.save)
    analyst.press("Open", sheet)
    analyst.press("Show in Folder", sheet)
    assert opened == [analyst.folder / "tree.png", analyst.folder] and QImage(str(opened[0])).width() == 3840


def test_a_format_that_cannot_hold_the_model_says_why(analyst):
    analyst.choose(analyst.space.settings.options.fields["algorithm"], "Random forest")
    turn_to_format(analyst, sheet := open_sheet(analyst), "SQL")
    assert "single tree" in sheet.preview.message.text() and not sheet.save.isEnabled()


def test_help_opens_at_the_page_on_show(analyst):
    analyst.turn_to(PageName.QUALITY)
    analyst.menu("Help with This Page")
    text = analyst.space.manual.text
    assert text.cursorForPosition(text.rect().topLeft() + text.rect().center() / 12).block().text() == "Quality"


@pytest.mark.parametrize("page", PageName)
def test_each_page_has_its_place_in_the_manual(page):
    name, anchor = page.help_topic.split("#")
    headings = re.findall(r"^#+ (.*)", (manual_folder() / name).read_text(encoding="utf-8"), re.MULTILINE)
    assert anchor in map(anchor_of, headings)


def test_every_sample_opens(user):
    for sample in SAMPLES:
        user.menu(sample.name)
        assert user.session.analysis.table.name == sample.file and not user.told


def test_tennis_opens_with_the_textbooks_method(user):
    user.menu("Tennis")
    user.predict("play")
    assert user.model.n_leaves == 5 and "outlook is overcast" in user.conditions


def test_enter_takes_the_suggested_target(user):
    user.menu("Iris")
    user.keys(user.window.focusWidget(), Qt.Key.Key_Return)
    assert user.session.targets == ("species",) and user.window.focusWidget() is user.view


def test_focus_starts_on_the_tree_and_tab_skips_what_is_hidden(analyst):
    assert analyst.window.focusWidget() is analyst.view
    for page in PageName:
        analyst.turn_to(page)
        reached = set()
        for _ in range(120):
            analyst.window.focusNextChild()
            reached.add(analyst.window.focusWidget())
        assert all(widget.isVisible() for widget in reached) and analyst.space.top.export in reached
        assert any(analyst.space.pages[page].isAncestorOf(widget) for widget in reached), page
