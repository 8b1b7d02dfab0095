"""Before a file is open: a drop zone, samples and recent files."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from treegui.base.files import resource
from treegui.base.words import shortened
from treegui.gui.style import GRID, px
from treegui.gui.widgets.basic import STRETCH, button, column, empty, having, holding, label, row, scrolling, unmnemonic


class Sample(NamedTuple):
    file: str
    name: str
    about: str
    algorithm: str = "guided"
    compare: str | None = None

    @property
    def path(self) -> Path:
        return sample(self.file)


SAMPLES = (
    Sample("churn.csv", "Phone customers", "Who leaves? 5,000 rows"),
    Sample("penguins.csv", "Penguins", "Which species? 344 rows"),
    Sample("concrete.csv", "Concrete", "How strong? 1,030 mixes"),
    Sample("coupon_test.csv", "Coupon test", "Whom does it persuade?", compare="Offer"),
    Sample("two_years.csv", "Two years", "Why did churn rise?", compare="Year"),
    Sample("iris.csv", "Iris", "The textbook's 150 flowers"),
    Sample("tennis.csv", "Tennis", "14 days, to work by hand", algorithm="id3"),
)
_MOST_RECENT, _LONGEST_NAME = 5, 36
_WIDTH = 680
_CENTRED = Qt.AlignmentFlag.AlignCenter


def sample(name: str) -> Path:
    return resource("samples") / name


def recent_files() -> list[Path]:
    return [Path(name) for name in str(QSettings().value("recent", "")).splitlines()]


def remember_file(path: Path) -> None:
    if path.parent != resource("samples"):
        names = dict.fromkeys(map(str, [path.resolve(), *recent_files()]))
        QSettings().setValue("recent", "\n".join(list(names)[:_MOST_RECENT]))
        QSettings().setValue("folder", str(path.resolve().parent))  # Where the next choice of files begins.


class Welcome(QWidget):
    def __init__(
        self, open_file: Callable[[Path], None], browse: Callable[[], None], connect: Callable[[], None]
    ) -> None:
        super().__init__()
        self.open_file = open_file
        self.browse = button("Open a file…", browse, role="main", icon="folder")
        self.database = button("Open a database…", connect, icon="database")
        drop = having(QFrame(), role="drop")
        invitation = label("Drop a spreadsheet here, or paste its cells", "heading")
        formats = label("Excel, CSV, OpenDocument, Parquet, SPSS, Stata or SAS", "muted")
        for line in (invitation, formats):
            line.setAlignment(_CENTRED)
        drop.setLayout(
            column(STRETCH, invitation, formats, row(STRETCH, self.browse, self.database, STRETCH), STRETCH, margin=12)
        )
        drop.setMaximumHeight(px(200))
        self.samples: list[QPushButton] = []
        samples = column(label("Try a sample", "heading"), spacing=2)
        for offered in SAMPLES:
            self.samples.append(button(offered.name, partial(open_file, offered.path), role="link", icon="table"))
            self.samples[-1].setMinimumWidth(px(150))
            samples.addLayout(row(self.samples[-1], label(offered.about, "muted", wrap=False), STRETCH))
        self.recent = column(spacing=2)
        lists = row(spacing=3 * GRID)
        lists.addLayout(column(samples, STRETCH, spacing=0), 5)
        lists.addLayout(column(label("Recent files", "heading"), self.recent, STRETCH, spacing=2), 4)
        purpose = label("Open a table, pick a column, and get a decision tree that you can read.", "muted")
        parts = column(
            column(label("treegui", "figure"), purpose, spacing=2), drop, lists, spacing=2 * GRID, grows=drop
        )
        page = holding(parts)
        page.setMaximumSize(px(_WIDTH), px(540))
        across = row(STRETCH, page, STRETCH)
        across.setStretchFactor(page, 100)
        down = column(STRETCH, across, STRETCH, margin=GRID, spacing=0)
        down.setStretchFactor(across, 100)
        self.setLayout(column(scrolling(holding(down))))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAccessibleName("Welcome")

    def showEvent(self, _: object) -> None:
        empty(self.recent)
        for path in recent_files():
            name = unmnemonic(shortened(path.name, _LONGEST_NAME))
            self.recent.addWidget(button(name, partial(self.open_file, path), str(path), "link", "file"))
        if not recent_files():
            self.recent.addWidget(label("The files that you open will be listed here.", "muted"))
