# PyInstaller's recipe for a standalone application: pyinstaller -y treegui.spec
import subprocess
import sys
import uuid
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

from treegui import __version__
from treegui.analysis.project import PROJECT_ENDING
from treegui.table.formats.registry import TABLE_ENDINGS

compiled = Path(workpath, "compiled", uuid.uuid4().hex)
subprocess.run([sys.executable, "-m", "standalone.precompile", compiled], cwd=SPECPATH, check=True)

# These import some of their modules by name, where PyInstaller cannot see it.
IMPORTED_BY_NAME = ["treegui", "pyreadstat", "sqlglot"]

found = Analysis(
    ["standalone/start.py"],
    pathex=[SPECPATH],
    datas=[
        ("resources", "treegui/resources"),
        ("docs/*.md", "treegui/resources/manual"),
        ("docs/pictures", "treegui/resources/manual/pictures"),
        ("LICENSE", "."),
        (str(compiled), f"standalone/compiled/{compiled.name}"),
        *collect_data_files("pptx"),
        *copy_metadata("rustpy-xlsxwriter"),  # It reads its own version when it is imported.
    ],
    hiddenimports=[module for package in IMPORTED_BY_NAME for module in collect_submodules(package)],
    # python-pptx finds its templates by a path through the folders of its source.
    module_collection_mode={"pptx": "pyz+py"},
    excludes=["duckdb", "hypothesis", "lightgbm", "mypy", "pyspark", "pytest", "sklearn", "tkinter", "treegui.sklearn"],
)
modules = PYZ(found.pure)
# On Windows a program either has a console, which the commands need, or has none, as befits the window.
commands = EXE(modules, found.scripts, exclude_binaries=True, name="treegui", console=True)
window = EXE(modules, found.scripts, exclude_binaries=True, name="treegui-window", console=False)
# The window comes last, or macOS would take the whole for a program that stays in the background.
folder = COLLECT(commands, window, found.binaries, found.datas, name="treegui")


def document_type(name, endings, role, rank):
    return {
        "CFBundleTypeName": name,
        "CFBundleTypeExtensions": [ending.removeprefix(".") for ending in endings],
        "CFBundleTypeRole": role,
        "LSHandlerRank": rank,
    }


if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="treegui.app",
        version=__version__,
        info_plist={
            "CFBundleExecutable": "treegui-window",
            "CFBundleDocumentTypes": [
                document_type("treegui project", [PROJECT_ENDING], role="Editor", rank="Owner"),
                # These are offered under Open With, and stay with the programs that open them now.
                document_type("Table or model", [*TABLE_ENDINGS, ".json"], role="Viewer", rank="Alternate"),
            ],
        },
    )
