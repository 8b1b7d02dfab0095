"""The window's pauses and delays. It runs offscreen unless QT_QPA_PLATFORM says otherwise."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from statistics import median
from unittest.mock import patch

from PySide6.QtCore import QEventLoop, QPointF, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.files import mixed
from benchmarks.measuring import Line, within
from treegui.analysis.columns.listing import Added
from treegui.analysis.session import Selection
from treegui.gui.dialogs import prompts
from treegui.gui.shell import launch, recovery
from treegui.gui.shell.context import PageName
from treegui.gui.shell.window import Window
from treegui.learn.options import Options

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@cache
def application() -> QApplication:
    made = QApplication(["benchmarks"])
    made.setOrganizationName("treegui-benchmarks")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    launch.prepare(made)
    return made


def run(window: Window, action: Callable[[], object]) -> tuple[float, float]:
    """The time until all is done and painted, and the longest gap between ticks of a timer on the window's thread."""
    loop, timer, ticks = QEventLoop(), QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer), [time.perf_counter()]

    def tick() -> None:
        ticks.append(time.perf_counter())
        if not window.jobs.live:
            loop.quit()

    timer.timeout.connect(tick)
    action()
    timer.start()
    loop.exec()
    timer.stop()
    application().processEvents()
    ticks.append(time.perf_counter())
    return ticks[-1] - ticks[0], max(after - before for before, after in pairwise(ticks))


@contextmanager
def new_window() -> Iterator[Window]:
    application()
    with tempfile.TemporaryDirectory() as folder, patch.object(recovery, "folder", lambda: Path(folder)):
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        window = Window()
        launch.collect_garbage_for(window)
        window.resize(1600, 1000)
        window.show()
        run(window, window.finish_loading)
        yield window
        window.jobs.stop()
        window.hide()
        window.deleteLater()


@contextmanager
def window_with(rows: int) -> Iterator[tuple[Window, Path]]:
    with tempfile.TemporaryDirectory() as folder:
        mixed(rows).to_csv(path := Path(folder) / "table.csv", index=False)
        with new_window() as window:
            yield window, path


def million_rows() -> Iterator[Line]:
    with window_with(1_000_000) as (window, path):
        space, data = window.workspace, window.workspace.data

        def sort_by(column: Added | str) -> None:
            data.header.setSortIndicator(data.columns.index(column), Qt.SortOrder.DescendingOrder)

        def search(words: str) -> None:
            data.search.setText(words)
            data.search.returnPressed.emit()

        steps = {
            "opening": partial(window.open, path),
            "training on": partial(space.session.predict, ["y"]),
            "listing": partial(space.go_to, PageName.DATA),
            "sorting": partial(sort_by, "x1"),
            "sorting by chance": partial(sort_by, Added.CHANCE),
            "selecting all of": data.table.selectAll,
            "searching": partial(search, "12"),
            "clearing the search of": partial(search, ""),
            **{f"the {page.label} page for": partial(space.go_to, page) for page in list(PageName)[:0:-1]},
            "plotting": partial(space.tree.beside.show_panel, space.tree.regions),
            "scoring": space.apply.choose_file,
        }
        answers = {
            "file_to_open": lambda *_: path,
            "file_to_write": lambda *_: path.with_name("out.csv"),
            "tell": lambda *_: None,
        }
        with patch.multiple(prompts, **answers):
            for name, action in steps.items():
                yield within(f"longest gap, {name} 1,000,000 rows", run(window, action)[1], 0.1)
        delays = []
        for seed, after in enumerate((0.1, 0.4, 0.8, 1.2, 1.6), 1):
            space.session.change_options("Train", partial(Options.changed, seed=seed))
            space.session.predict(["y"])
            time.sleep(after)
            start = time.perf_counter()
            window.jobs.stop()
            delays.append(time.perf_counter() - start)
        yield within("Cancel until training has stopped, worst of 5", max(delays), 0.2)


def editing() -> Iterator[Line]:
    """Each is the median of nine, with the slowest of what can stand beside the tree."""
    with window_with(100_000) as (window, path):
        space, session, slider = window.workspace, window.workspace.session, window.workspace.tree.sizing.slider
        run(window, partial(window.open, path))
        run(window, partial(space.session.predict, ["y"]))
        steps = {
            "a collapse": partial(space.node_actions.toggle, (0, 1)),
            "a step of the slider": lambda: slider.setValue(slider.value() - 1),
            "an undo": session.undo,
        }
        times = {name: [] for name in steps}
        for panel in (space.tree.regions, space.tree.rows, space.tree.pruning, None):
            run(window, partial(space.tree.beside.show_panel, panel))
            rounds = [[run(window, action)[0] for action in (*steps.values(), session.undo)] for _ in range(9)]
            for place, name in enumerate(steps):
                times[name].append(median(turn[place] for turn in rounds))
        for name, own in times.items():
            yield within(f"{name} shows, 100,000 rows", max(own), 0.05)
        space.node.sections[space.node.splits].set_open(True)
        selecting = median(run(window, partial(session.select, Selection(())))[0] for _ in range(9))
        yield within("the root's candidates, 100,000 rows", selecting, 0.3)


def judging() -> Iterator[Line]:
    with window_with(100_000) as (window, path):
        space = window.workspace
        run(window, partial(window.open, path))
        run(window, partial(space.session.predict, ["y"]))
        filled: list[float] = []
        card = space.quality.comparison.card
        show = card.show_table
        card.show_table = lambda table: (show(table), filled.append(time.perf_counter()))
        start = time.perf_counter()
        run(window, space.quality.compare)
        yield within("comparing methods, 100,000 rows, until all but the forest show", filled[-2] - start, 5)
    with window_with(1_000_000) as (window, path):
        space = window.workspace
        run(window, partial(window.open, path))
        run(window, partial(space.session.predict, ["y"]))
        run(window, partial(space.session.select, Selection(())))
        opening = partial(space.node.sections[space.node.sureness].set_open, True)
        yield within("the root's stability, 1,000,000 rows", run(window, opening)[0], 5)


def autosaving() -> Iterator[Line]:
    with window_with(8000) as (window, path):
        session = window.workspace.session
        run(window, partial(window.open, path))
        session.change_options("Train", partial(Options.changed, algorithm="forest"))
        run(window, partial(session.predict, ["x0"]))
        gap = run(window, window.workspace.files.recovery.save)[1]
        assert window.workspace.files.recovery.copy.path.exists()
        yield within("longest gap, autosaving a forest for a number, 8,000 rows", gap, 0.1)


def large_tree() -> Iterator[Line]:
    with window_with(100_000) as (window, path):
        session, view = window.workspace.session, window.workspace.tree.view
        run(window, partial(window.open, path))
        options = session.options.changed(algorithm="cart", prune="none", holdout=0, max_leaves=10_001)
        session.change_options("Train", lambda _: options)
        run(window, partial(session.predict, ["y"]))
        view.fit()
        middle = int(abs(view.picture.tree.depth - 14).argmin()) + 300
        frames = []
        while view.scale < 2:
            view.zoom(1.5)
            view.origin = QPointF(view.rect().center()) - view.picture.box(middle).center() * view.scale
            start = time.perf_counter()
            for _ in range(20):
                view.origin += QPointF(12, 0)
                view.repaint()
            frames.append((time.perf_counter() - start) / 20)
        yield within(f"a frame of panning {len(view.picture.tree):,} nodes, at the slowest zoom", max(frames), 1 / 30)


_STARTED = """
import os, sys
from treegui.cli import main
from treegui.gui.shell import welcome
from treegui.gui.shell.window import Window
if sys.argv[1] == "window":
    Window.paintEvent = lambda *_: os._exit(0)
    main([])
else:
    load = Window.finish_loading
    def and_predict(window):
        space = load(window)
        space.session.opened.connect(lambda: space.session.changed.connect(predict))
        def predict():
            os._exit(0) if space.session.analysis.fit else space.session.predict(["species"])
    Window.finish_loading = and_predict
    main([str(welcome.sample("penguins.csv"))])
"""


def starting() -> Iterator[Line]:
    with tempfile.TemporaryDirectory() as folder:
        fresh = os.environ | dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), folder)
        for work, until, limit in (
            ("launch until the window shows", "window", 1.5),
            ("first launch until a sample's tree, compiling", "tree", 8),
            ("a later launch until a sample's tree", "tree", 3),
        ):
            start = time.perf_counter()
            subprocess.run([sys.executable, "-c", _STARTED, until], env=fresh, check=True, timeout=120)
            yield within(work, time.perf_counter() - start, limit)


ALL = [starting, editing, judging, autosaving, large_tree, million_rows]
