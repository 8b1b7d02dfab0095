"""Takes the pictures in these pages from the real window: python -m docs.screenshots"""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from PIL import Image
from PySide6.QtCore import QSettings
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.gui.user import User, open_section
from treegui.gui.shell import launch, recovery
from treegui.gui.shell.context import PageName
from treegui.gui.shell.welcome import sample

PICTURES = Path(__file__).with_name("pictures")


def tour(user: User) -> None:
    def take(name, widget=user.window):
        user.wait()
        user.session.say("")
        QTest.qWait(200)  # Until the progress bar has gone.
        user.wait()
        widget.grab().save(str(PICTURES / f"{name}.png"))

    space, options = user.space, user.space.settings.options.fields
    user.files.append(shutil.copy(sample("churn.csv"), user.folder))
    user.menu("Open…")
    user.predict("churn")
    user.type(options["max_leaves"], "10")  # So that the cards can be read on a page.
    for page in (PageName.DATA, PageName.FINDINGS, PageName.DECIDE, PageName.QUALITY):
        user.turn_to(page)
        take(page.name.lower())
    user.turn_to(PageName.TREE)
    tree = user.model.tree
    user.select(max(tree.is_leaf.nonzero()[0], key=lambda leaf: tree.value[leaf, 1] * tree["rows"][leaf]))
    take("window")
    user.select(0)
    open_section(user, space.node.splits)
    take("split")
    user.menu("Regions Beside")
    take("regions")
    user.export("PowerPoint", "churn.pptx", fill=lambda sheet: take("export", sheet))
    user.choose(options["algorithm"], "Scorecard")
    user.export("PNG", PICTURES / "scorecard.png")


def main() -> None:
    os.environ |= {"QT_QPA_PLATFORM": "offscreen", "QT_SCALE_FACTOR": "1.5"}
    application = QApplication(["screenshots"])
    application.setOrganizationName("treegui-screenshots")
    PICTURES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        patch.setattr(recovery, "folder", lambda: Path(folder))
        launch.prepare(application)
        user = User(patch, Path(folder))
        tour(user)
        user.leave()
    for path in PICTURES.glob("*.png"):  # The manual is bundled, and a palette makes it a third of the size.
        Image.open(path).convert("RGB").quantize(dither=Image.Dither.NONE).save(path, optimize=True)


if __name__ == "__main__":
    main()
