"""What leaves the window is what it shows, and no work vanishes."""

import tempfile
import threading

import pandas as pd
import pytest
from PySide6.QtCore import Qt

import treegui
from tests.output.support import svg_texts
from treegui.analysis.project import load_project, save_project
from treegui.base.progress import Progress
from treegui.gui.shell import recovery
from treegui.gui.shell.context import PageName
from treegui.scoring.scored import tables


def shrink(analyst):
    """Asks for a tree of two leaves, and does not wait for it."""
    analyst.session.change_options("Shrink", lambda options: options.changed(max_leaves=2))


def test_exports_scores_and_saves_wait_for_retraining(analyst):
    for label, name in {"Model as JSON": "tree.json", "SVG": "tree.svg"}.items():
        shrink(analyst)
        analyst.export(label, name)
        analyst.menu("Undo")
    analyst.files += ["table.csv", "scored.csv", "work"]
    shrink(analyst)
    analyst.menu("Score a File")
    analyst.press("Save the scored rows…")
    analyst.menu("Undo")
    shrink(analyst)
    analyst.menu("Save Project")
    assert treegui.load(analyst.folder / "tree.json").n_leaves == 2
    assert {"1", "2", "3"} & set(svg_texts(analyst.folder / "tree.svg")) == {"1", "2"}
    assert pd.read_csv(analyst.folder / "scored.csv").leaf.max() == 2
    assert load_project(analyst.folder / "work.treegui", Progress()).model.n_leaves == 2


def test_read_as_and_an_option_both_apply(analyst):
    analyst.space.table_actions.read_as("calls", "category")
    shrink(analyst)
    analyst.wait()
    assert analyst.session.analysis.frame.calls.dtype == "category" and analyst.model.n_leaves == 2


def test_switching_maps_a_renamed_column_and_refitting_says_what_changed(analyst, customers):
    customers.rename(columns={"plan": "Plan name"}).to_csv(analyst.folder / "next.csv", index=False)
    analyst.files.append("next.csv")
    analyst.menu("Switch to Another Table")
    assert "150 rows of next.csv" in analyst.space.tree.answer.shown.line
    analyst.look_at_everything()
    analyst.press("Refit on these rows")
    assert "of 600 rows" in analyst.window.status.message.whole and analyst.model.tree["rows"][0] == 600


def test_work_is_recovered_under_its_own_name(analyst):
    analyst.files.append("work")
    analyst.menu("Save Project")
    analyst.toggle(0)
    analyst.space.files.recovery.save()
    analyst.wait()
    analyst.space.files.recovery._lock.unlock()  # As when its process has gone.
    analyst.leave()
    analyst.answers.append("Recover it")
    analyst.launch(analyst.folder / "work.treegui")
    assert analyst.model.n_leaves == 1 and analyst.window.windowTitle().startswith("work.treegui")
    assert list(recovery.folder().glob("*.treegui"))
    analyst.menu("Save Project")
    assert load_project(analyst.folder / "work.treegui", Progress()).model.n_leaves == 1
    assert not list(recovery.folder().glob("*.treegui"))


def test_a_failed_autosave_is_tried_again(analyst, monkeypatch):
    def full_disk(*_):
        raise treegui.TreeguiError("No space left on device.")

    for write, copies in ((full_disk, 0), (save_project, 1)):
        monkeypatch.setattr(recovery, "save_project", write)
        analyst.space.files.recovery.save()
        analyst.wait()
        assert len(list(recovery.folder().glob("*.treegui"))) == copies


@pytest.mark.parametrize("answer", [None, "Replace it"])
def test_saving_over_another_windows_work_asks(analyst, answer):
    path = analyst.folder / "work.treegui"
    analyst.files.append("work")
    analyst.menu("Save Project")
    path.write_bytes(b"another window's")
    analyst.answers.append(answer)
    analyst.menu("Save Project")
    assert (path.read_bytes() == b"another window's") == (answer is None)


def test_quitting_during_an_export_asks_and_leaves_nothing_behind(analyst, monkeypatch):
    (scratch := analyst.folder / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    begun, batches = threading.Event(), tables._batches

    def endless(table, progress, cells):
        yield from batches(table, progress, cells)
        begun.set()
        while not threading.Event().wait(0.005):
            progress.check()

    monkeypatch.setattr(tables, "_batches", endless)
    analyst.files.append("rows.xlsx")
    analyst.space.exports.save_rows(analyst.space.exports.node_rows)
    assert begun.wait(60) and list(analyst.folder.glob("*.xlsx"))
    analyst.answers += [None, None]
    analyst.space.files.cancel()
    assert not analyst.window.close() and analyst.window.jobs.writing
    analyst.answers += ["Quit without it", "Don't save"]
    assert analyst.window.close()
    assert not list(scratch.iterdir()) and not list(analyst.folder.glob("*.xlsx"))


@pytest.mark.parametrize("typed", ["6.5", "6,5"])
def test_a_cut_off_keeps_its_decimals(analyst, typed):
    analyst.view_of(PageName.QUALITY, "Scores")
    box = analyst.space.quality.cutoff.percent
    box.selectAll()
    analyst.keys(box, typed, Qt.Key.Key_Return)
    assert (analyst.model.target.decision.cutoff, box.text()) == (0.065, "6.5%")


def test_one_click_leaves_out_the_row_that_a_caution_names(user, customers):
    user.open(customers.assign(value=customers.value.mask(customers.index == 41, 9999)))
    user.predict("value")
    user.press("Leave that row out")
    assert user.session.analysis.setup.whole.n_rows == 599 and not user.space.tree.cautions.isVisible()
