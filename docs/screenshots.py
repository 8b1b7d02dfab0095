"""Takes the pictures in these pages from the real window: python -m docs.screenshots [JOB…]"""

import os
import sys
import tempfile
from pathlib import Path

import pytest
from PIL import Image
from PySide6.QtCore import QSettings
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from docs.example_tables import write_all
from tests.gui.user import User, open_section
from treegui.gui.pages.rules import OfferRule
from treegui.gui.shell import launch, recovery
from treegui.gui.shell.context import PageName

PICTURES = Path(__file__).with_name("pictures")


def take(user: User, name: str, widget: QWidget | None = None) -> None:
    user.wait()
    user.session.say("")
    QTest.qWait(200)  # Until the progress bar has gone.
    user.wait()
    (widget or user.window).grab().save(str(PICTURES / f"{name}.png"))


def start(user: User, file: str, target: str, most_groups: int | None = None) -> None:
    user.files.append(file)
    user.menu("Open…")
    user.predict(target)
    if most_groups:  # So that the cards can be read on a page.
        user.type(user.space.settings.options.fields["max_leaves"], str(most_groups))


def tour(user: User) -> None:
    start(user, "churn.csv", "churn", 10)
    for page in (PageName.DATA, PageName.QUALITY):
        user.turn_to(page)
        take(user, page.name.lower())
    user.turn_to(PageName.TREE)
    tree = user.model.tree
    user.select(max(tree.is_leaf.nonzero()[0], key=lambda leaf: tree.value[leaf, 1] * tree["rows"][leaf]))
    take(user, "window")
    user.select(0)
    open_section(user, user.space.node.splits)
    take(user, "split")


def credit_policy(user: User) -> None:
    def five_to_one(dialog):
        user.choose(dialog.actions_form.acted_on, "good")
        for field, action in zip(dialog.actions_form.names, ("Decline", "Approve"), strict=True):
            field.setText(action)
        dialog.fields["earned"].setText("£1,000")
        dialog.fields["lost"].setText("£5,000")

    start(user, "loans.csv", "Status")
    user.turn_to(PageName.DECIDE)
    user.fills.append(five_to_one)
    user.press("Payoffs…")
    if user.space.decide.offer.grow.isVisible():
        user.press("Grow it for the payoffs")
    user.press("Policy")
    take(user, "credit-policy")
    user.export("PowerPoint", "policy.pptx", fill=lambda sheet: take(user, "export", sheet))


def scorecard(user: User) -> None:
    start(user, "loans.csv", "Status")
    user.choose(user.space.settings.options.fields["algorithm"], "Scorecard")
    take(user, "scorecard")


def mailing(user: User) -> None:
    start(user, "mailing.csv", "Bought", 6)
    user.turn_to(PageName.DECIDE)
    user.click(user.space.decide.budget.is_used)
    take(user, "mailing")
    user.view_of(PageName.APPLY, "Next month's rows")
    user.files.append("mailing-april.csv")
    user.press("Choose a newer table…")
    user.turn_to(PageName.APPLY)
    take(user, "next-month")


def price_drivers(user: User) -> None:
    start(user, "houses.csv", "Price", 8)
    user.turn_to(PageName.FINDINGS)
    take(user, "price-drivers")


def survey(user: User) -> None:
    start(user, "survey.csv", "Recommend")
    user.session.change_options("Weigh the rows", lambda options: options.changed(weights="Weight"))
    user.wait()
    user.menu("Ask About Its Words", within=user.space.settings.columns.menu_for("Comment"))
    take(user, "survey")


def several_tables(user: User) -> None:
    def summarise(dialog):
        user.press("Choose files…", dialog)
        user.choose(dialog.before, "Each row's As of")
        take(user, "several-tables", dialog)

    user.files += ["customers.csv", ["orders-1.csv", "orders-2.csv"]]
    user.menu("Open…")
    user.turn_to(PageName.DATA)
    user.space.data.others.aboutToShow.emit()
    user.fills.append(summarise)
    user.menu("Summarise Details", within=user.space.data.others)


def campaign(user: User) -> None:
    user.menu("Coupon test")
    user.predict("Bought")
    user.turn_to(PageName.DECIDE)
    for name, amount in (("cost", "2"), ("worth", "30")):
        user.type(user.space.decide.findChild(OfferRule).amounts[name], amount)
    take(user, "campaign")


def change(user: User) -> None:
    user.menu("Two years")
    user.predict("Churn")
    user.turn_to(PageName.FINDINGS)
    take(user, "change")


def databases(user: User) -> None:
    def connect(dialog):
        user.choose(dialog.form.kind, "SQLite or DuckDB file")
        dialog.form.file.setText("crm.sqlite")
        user.press("Connect", dialog)
        dialog.tables.setCurrentRow(1)
        QTest.qWait(500)  # The preview waits for the choice to settle.
        take(user, "databases", dialog)

    user.fills.append(connect)
    user.press("Open a database…")


JOBS = (tour, credit_policy, scorecard, mailing, price_drivers, survey, several_tables, campaign, change, databases)


def main() -> None:
    os.environ |= {"QT_QPA_PLATFORM": "offscreen"}
    application = QApplication(["screenshots"])
    application.setOrganizationName("treegui-screenshots")
    PICTURES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        patch.setattr(recovery, "folder", lambda: Path(folder))
        launch.prepare(application)
        write_all(Path(folder))
        patch.chdir(folder)
        for job in JOBS:
            if job.__name__ in sys.argv[1:] or not sys.argv[1:]:
                job(user := User(patch, Path(folder)))
                user.leave()
    for path in PICTURES.glob("*.png"):  # The manual is bundled, and a palette makes it a third of the size.
        if (picture := Image.open(path)).mode != "P":
            picture.convert("RGB").quantize(dither=Image.Dither.NONE).save(path, optimize=True)


if __name__ == "__main__":
    main()
