"""From the form to the figures of all the rows, and back again from a project."""

from PySide6.QtCore import QSettings, Qt

from tests.databases.servers import PASSWORD, as_if_started_again, leaks
from tests.gui.conftest import _styled  # noqa: F401
from treegui.gui.databases.dialog import DatabaseDialog
from treegui.gui.shell.context import PageName
from treegui.table.databases import connection
from treegui.table.databases import source as source_module
from treegui.table.sources.source import source_at


def choosing(user, address, table):
    def fill(dialog):
        dialog.form.host.setText(address)
        user.press("Connect", dialog)
        assert dialog.form.host.text() == "127.0.0.1"
        user.keys(dialog.search, table[:4], Qt.Key.Key_End)
        dialog._preview()
        user.wait()
        assert dialog.source.table == table and "first 100 rows" in dialog.about.text()

    user.fills.append(fill)


def test_a_tree_on_a_sample_is_counted_refitted_and_reopened(user, server, customers, keyring, monkeypatch):
    monkeypatch.setattr(source_module, "LARGEST_READ_WHOLE", 2000)
    monkeypatch.setattr(source_module, "USUAL_SAMPLE", 1000)
    choosing(user, server.address, "customers")
    user.press("Open a database…")
    user.choose(user.space.settings.options.fields["algorithm"], "CART")
    user.predict("status")
    assert (user.session.analysis.frame["status"] == "gone").sum() == (customers["status"] == "gone").sum()
    assert list(keyring.values()) == [PASSWORD]
    assert user.space.top.file_name == "customers (sample)" and user.space.top.ticks.n_used == 5

    user.press("Count all rows")
    assert "all 6,000 rows" in user.space.tree.sample.about.whole
    user.press("Refit the leaves")
    assert user.model.tree["rows"][0] == len(customers)
    user.menu("Undo")
    assert user.model.tree["rows"][0] == 750
    user.menu("Redo")
    for page in reversed(PageName):
        user.turn_to(page)

    user.answers.append(None)
    user.space.exports.save_rows(lambda: lambda: user.session.analysis.frame)
    assert "most rows would be missing" in user.told.pop()
    user.space.files.recovery.save()
    user.wait()
    QSettings().sync()
    assert list((user.folder / "recovery").glob("*.treegui")) and not leaks(user.folder)
    user.files.append("p.treegui")
    user.menu("Save Project")

    as_if_started_again()
    keyring.clear()
    user.files.append("p.treegui")
    user.menu("Open…")
    assert "all 6,000 rows" in user.space.tree.sample.about.whole
    user.predict("spend")
    assert not connection._REACHED

    server.run("DELETE FROM customers WHERE fee < 20")
    user.fills.append(lambda dialog: dialog.focusWidget().setText(PASSWORD))
    user.menu("Reload")
    user.press("Count all rows")
    assert user.session.analysis.counts.n_rows == (customers["fee"] >= 20).sum()
    assert not user.told and not leaks(user.folder)


def test_a_query_with_a_mistake_stays_to_be_put_right(user, crm):
    dialog = DatabaseDialog(user.space, user.session.jobs, may_sample=True)
    dialog.form.show_address(source_at(crm.address).address)
    dialog.connect_button.click()
    user.wait()
    dialog.ways.setCurrentIndex(1)
    for query, is_right in (("SELECT fees FROM customers", False), ("SELECT fee FROM customers", True)):
        dialog.query.setPlainText(query)
        dialog.accept()
        user.wait()
        assert bool(dialog.result()) == is_right != ("fees" in dialog.about.text())

    again = DatabaseDialog(user.space, user.session.jobs, may_sample=True)
    again.connect_button.click()
    user.wait()
    assert again.query.toPlainText() == "SELECT fee FROM customers"


def test_a_table_is_scored_and_switched_to(user, server, customers):
    user.open(customers[::10])
    user.choose(user.space.settings.options.fields["algorithm"], "CART")
    user.predict("spend")
    choosing(user, server.address, "customers")
    user.menu("Score a Table")
    assert "6,000 rows" in user.space.apply.file.heading.title.text()
    choosing(user, server.address, "customers")
    user.menu("Switch to a Table")
    assert user.session.analysis.rows.counted.n_rows == len(customers) and not user.told
