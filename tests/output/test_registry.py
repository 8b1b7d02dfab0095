import os
import subprocess
import sys
from pathlib import Path

import pytest

import treegui
from tests.support import example
from treegui.output import registry
from treegui.output.options import EXPORT_SPECS
from treegui.output.registry import EXPORTS


@pytest.fixture(scope="module")
def model():
    return treegui.train(example("tennis"), example("tennis").columns[-1], algorithm="id3")


@pytest.mark.parametrize("export", EXPORTS, ids=lambda export: export.label)
def test_every_export_writes_a_model_that_has_no_table(export, model, tmp_path):
    path = tmp_path / f"tree{export.ending.upper()}"
    model.export(path, report=export.is_report)
    assert path.stat().st_size > 100


def test_the_options_declared_are_those_that_exports_take():
    assert {name for export in EXPORTS for name in export.options} == set(EXPORT_SPECS)


def test_an_unknown_option_is_named(model, tmp_path):
    with pytest.raises(treegui.TreeguiError, match="dialekt"):
        model.export(tmp_path / "tree.sql", dialekt="mysql")


WRITER = """
def write(request):
    request.path.write_text(f"{request.title}: {len(request.document().sections)} sections")
"""
RECORD = '    Export(".count", "Count of Sections", "counts:write", "How long the document is.", options=("title",)),\n'
# It takes the registry and the new writer from the current folder, and all else from the project as it is.
USE_EVERYWHERE = """
import treegui.output
treegui.output.__path__.insert(0, ".")

from pathlib import Path
import pytest
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from tests.gui.user import User
from treegui.cli import main
from treegui.gui import style
from treegui.gui.shell import recovery

style.apply(QApplication(["treegui", "-platform", "offscreen"]))
QSettings.setDefaultFormat(QSettings.Format.IniFormat)
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "settings")
recovery.folder = lambda: Path("recovery").resolve()

treegui.load("model.json").export("python.count", title="Python")
main(["export", "model.json", "command.count", "--title", "Command"])
user = User(pytest.MonkeyPatch(), Path.cwd())
user.window.open(Path("model.json").resolve())
user.wait()

def fill(sheet):
    print(sheet.preview.text.toPlainText())
    sheet.title.setText("Window")

user.export("Count of Sections", "window.count", fill)
user.leave()
"""


def test_a_new_output_needs_only_its_writer_and_its_record(model, tmp_path):
    source = Path(registry.__file__).read_text(encoding="utf-8")
    (tmp_path / "registry.py").write_text(source.replace("EXPORTS = (\n", f"EXPORTS = (\n{RECORD}"), encoding="utf-8")
    (tmp_path / "counts.py").write_text(WRITER)
    model.save(tmp_path / "model.json")
    project = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    run = subprocess.run(
        [sys.executable, "-c", USE_EVERYWHERE], cwd=tmp_path, env=project, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert run.stdout.rstrip().endswith(" sections")  # The window's preview.
    for surface in ("Python", "Command", "Window"):
        assert (tmp_path / f"{surface.lower()}.count").read_text().startswith(f"{surface}: ")
