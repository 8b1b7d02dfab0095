"""What the window shows of how a file was read, and how that is changed."""

import pandas as pd

from treegui.gui.shell.context import PageName

BANDS = ("<25", "25-34", "35-64", "65+")
CALLS = pd.DataFrame(
    {
        "age": [BANDS[n % 4] for n in range(80)],
        "wait": [f"{n // 2}:{n % 2 * 30:02}:00" for n in range(80)],
        "fee": ["$1,395.50" if n >= 48 else "$20.00" for n in range(80)],
        "cut": [f"{n % 7}%" for n in range(80)],
    }
)


def test_a_guessed_encoding_is_named_and_can_be_changed(user):
    (user.folder / "staff.csv").write_bytes(("Отдел,Стаж\n" + "Продажи,1\nСклад,2\n" * 9).encode("cp1251"))
    user.files.append("staff.csv")
    user.menu("Open…")
    assert "guessed to be Cyrillic" in user.space.settings.notes.reading.whole

    def fill(dialog):
        assert dialog.fields["encoding"].value == "cp1251" and "guessed" in dialog.notes.toPlainText()
        user.choose(dialog.fields["encoding"], "Western (Windows-1252)")

    user.fills.append(fill)
    user.turn_to(PageName.DATA)
    user.press("How it was read")
    assert user.session.analysis.frame.columns[0] == "Îòäåë" and not user.space.settings.notes.reading.isVisible()


def test_an_order_is_shown_and_can_be_dropped_and_had_back(user):
    user.open(CALLS)
    columns = user.space.settings.columns

    def drop_the_order():
        assert columns.column_state(0).remark == "ordered"
        user.menu("Category", columns.menu_for(columns.names[0]))
        assert columns.column_state(0).remark == "category"

    drop_the_order()
    user.menu("Undo")
    drop_the_order()
    user.fills.append(lambda dialog: user.choose(dialog.columns.kind, "Ordered category"))
    user.turn_to(PageName.DATA)
    user.press("How it was read")
    age = user.session.analysis.frame["age"]
    assert age.cat.ordered and tuple(age.cat.categories) == BANDS


def test_units_show_in_the_rows_the_cards_and_a_reopened_project(user):
    user.open(CALLS)
    user.predict("fee")
    user.files.append("calls")
    user.menu("Save")
    user.leave()
    user.launch(user.folder / "calls.treegui")
    user.turn_to(PageName.DATA)
    shown = [user.column(user.space.data.table, name)[51] for name in ("wait", "fee", "cut")]
    assert shown == ["25:30:00", "$1,395.50", "2%"]
    assert user.conditions == ["wait < 24:00:00", "wait ≥ 24:00:00"]
    assert "off by $" in user.space.tree.answer.shown.line
