import pandas as pd
import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDropEvent

from tests.analysis.test_replaying import customers, orders
from treegui.gui.shell.context import PageName
from treegui.table.sources.source import File


@pytest.fixture
def shop(user):
    for month in range(1, 5):
        orders(month).to_csv(user.folder / f"orders_{month}.csv", index=False)
    with pd.ExcelWriter(user.folder / "book.xlsx") as book:
        customers("2025-04-01").to_excel(book, sheet_name="Customers", index=False)
        pd.DataFrame({"Plan": ["basic", "plus", "plus"], "Fee": [5, 8, 10]}).to_excel(
            book, sheet_name="Plans", index=False
        )
    return user


def combine(user, verb, *fills):
    user.turn_to(PageName.DATA)
    menu = user.space.pages[PageName.DATA].others
    menu.aboutToShow.emit()
    user.fills += fills
    user.menu(verb, within=menu)
    return user.session.analysis.frame


def test_months_are_stacked_on_opening_and_afterwards(shop):
    shop.files += [["orders_1.csv", "orders_2.csv"], "orders_3.csv"]
    shop.menu("Open…")
    frame = combine(shop, "Stack More Rows", lambda dialog: shop.press("Choose files…", dialog))
    assert frame.source.value_counts().to_dict() == {f"orders_{month}.csv": 200 for month in (1, 2, 3)}
    assert shop.space.data.ticks.states["source"].is_ticked is False
    shop.menu("Undo Stack orders_3.csv")
    assert len(shop.session.analysis.frame) == 400 and not shop.told


def test_repeated_keys_are_shown_and_can_be_summarised(shop):
    def look_up(dialog):
        assert "Plans repeats 1 key" in dialog.fault.text() and not dialog.ok.isEnabled()
        assert shop.column(dialog.rows, "Fee") == ["8", "10"]
        shop.press("Summarise it instead…", dialog)

    shop.files.append("book.xlsx")
    shop.menu("Open…")
    assert combine(shop, "Look Up Columns", look_up)["average of Fee"].tolist()[:2] == [5, 9]
    assert "average of Fee" not in combine(shop, "Remove “Summarise Plans”")


def test_details_are_summarised_up_to_a_date_and_again_next_month(shop):
    def summarise(dialog):
        shop.press("Choose files…", dialog)
        assert dialog.key.pairs == {"Customer": "Customer"} and not dialog.ok.isEnabled()
        shop.choose(dialog.before, "Each row's As of")
        assert "600 of 600 details were counted" in dialog.notes.text()
        assert max(len(text.partition(".")[2]) for text in shop.column(dialog.rows, "average of Amount")) == 2

    shop.files += ["book.xlsx", [f"orders_{month}.csv" for month in (1, 2, 3)], ["may.csv", "orders_4.csv"]]
    shop.menu("Open…")
    shop.choose(shop.space.settings.options.fields["algorithm"], "CART")
    shop.predict("Left")
    combine(shop, "Summarise Details", summarise)
    assert [source.name for source in shop.model.sources] == ["days since last Day"]
    assert shop.session.options.labels == {"count": "count of orders"}
    assert not shop.session.analysis.kept
    orders(1)[:50].to_csv(shop.folder / "orders_1.csv", index=False)
    shop.menu("Reload")
    assert shop.session.analysis.frame["count"].sum() == 450
    customers("2025-05-01").to_csv(shop.folder / "may.csv", index=False)
    shop.menu("Switch to Another Table")
    assert shop.session.analysis.frame["count"].sum() == 650 and not shop.told


def test_one_date_for_all_is_typed_and_asked_for_again(shop):
    def summarise(dialog):
        shop.press("Choose files…", dialog)
        shop.choose(dialog.before, "One date for all")
        assert not dialog.ok.isEnabled()
        shop.keys(dialog.date, "01/04/2025")
        assert "year, month and day" in dialog.invitation.text()
        dialog.date.clear()
        shop.keys(dialog.date, "2025-04-01")

    shop.files += ["book.xlsx", "orders_3.csv", "orders_4.csv"]
    shop.menu("Open…")
    combine(shop, "Summarise Details", summarise)
    shop.choose(shop.space.settings.options.fields["algorithm"], "CART")
    shop.predict("Left")
    shop.fills.append(lambda dialog: dialog.focusWidget().setText("2025-05-01"))
    shop.menu("Switch to Another Table")
    assert shop.session.analysis.frame["count"].sum() == 400 and not shop.told
    assert shop.session.analysis.rows.tested is None  # They are the customers that trained it.


def test_a_column_that_one_month_renamed_can_be_joined_again(shop):
    def summarise(dialog):
        shop.press("Choose files…", dialog)
        shop.press("Make them one column", dialog)
        shop.choose(dialog.before, "Each row's As of")

    renamed = orders(2).rename(columns={"Amount": "Total"}).assign(Coupon="spring")
    renamed.to_csv(shop.folder / "orders_2.csv", index=False)
    shop.files += ["book.xlsx", [f"orders_{month}.csv" for month in (1, 2, 3)]]
    shop.menu("Open…")
    frame = combine(shop, "Summarise Details", summarise)
    assert not [name for name in frame if "Coupon" in name or "Total" in name]
    shop.menu("Reload")
    total = sum(orders(month).Amount.sum() for month in (1, 2, 3))
    assert shop.session.analysis.frame["sum of Amount"].sum() == pytest.approx(total)


def test_dropped_months_are_stacked_and_cancel_changes_nothing(qtbot, shop):
    def cancel(dialog):
        shop.press("Choose files…", dialog)
        dialog.other.use([File(shop.folder / "orders_4.csv")])  # It is still being read.
        dialog.reject()

    (data := QMimeData()).setUrls([QUrl.fromLocalFile(shop.folder / f"orders_{month}.csv") for month in (1, 2)])
    keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    shop.window.dropEvent(QDropEvent(QPoint(5, 5), Qt.DropAction.CopyAction, data, *keys))
    qtbot.waitUntil(lambda: shop.session.analysis.table is not None)
    shop.wait()
    shop.files.append("orders_3.csv")
    assert len(combine(shop, "Stack More Rows", cancel)) == 400 and not shop.told
