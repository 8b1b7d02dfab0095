"""A month's routine in the window."""

from tests.results.test_drift import month
from treegui.analysis.project import load_project
from treegui.base.progress import Progress
from treegui.gui.shell.context import PageName


def test_exports_are_made_again_and_the_months_are_kept(user):
    user.open(month(0).drop(columns="spend"))
    user.session.predict(["left"])
    user.wait()
    user.export("Rules as Text", "rules.txt")
    assert user.session.history.undo_name == "Predict left"

    user.view_of(PageName.APPLY, "Next month's rows")
    later = user.space.pages[PageName.APPLY].later
    for seed, offer in ((1, "Choose a newer table…"), (2, "Choose another table…")):
        month(seed).to_csv(user.folder / f"month {seed}.csv", index=False)
        user.files += [f"month {seed}.csv", "months"]
        user.press(offer)
        assert "rules.txt" in later.saves.text()
        user.press("Save this month…")
    assert len(list(user.folder.glob("months/*/rules.txt"))) == len(list(user.folder.glob("months/*/scored.csv"))) == 2
    assert user.column(later.months.view, "Table") == ["month 1.csv", "month 2.csv"]

    user.session.undo()
    user.files.append("p.treegui")
    user.menu("Save Project")
    saved = load_project(user.folder / "p.treegui", Progress())
    assert [export.name for export in saved.exports] == ["rules.txt"]
    assert [kept.table for kept in saved.months] == ["month 1.csv"]
