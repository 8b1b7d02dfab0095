# PyInstaller's recipe for a standalone application. standalone/build.py runs it.
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports
from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules, copy_metadata

sys.path.insert(0, SPECPATH)

from standalone.build import ICON, draw_icon
from standalone.notices import notices
from standalone.trimming import UNUSED_MODULES, strip_symbols, trimmed
from treegui import __version__
from treegui.analysis.project import PROJECT_ENDING
from treegui.table.formats.registry import TABLE_ENDINGS

compiled = Path(workpath, "compiled", uuid.uuid4().hex)
subprocess.run([sys.executable, "-m", "standalone.precompile", compiled], cwd=SPECPATH, check=True)
draw_icon()

# These import some of their modules by name, where PyInstaller cannot see it.
IMPORTED_BY_NAME = ["treegui", "adbc_driver_postgresql", "pyreadstat", "sqlglot"]

found = Analysis(
    ["standalone/start.py"],
    pathex=[SPECPATH],
    binaries=collect_dynamic_libs("adbc_driver_postgresql", search_patterns=["*.so"]),  # So named on every system.
    datas=[
        ("resources", "treegui/resources"),
        ("docs/*.md", "treegui/resources/manual"),
        ("docs/pictures", "treegui/resources/manual/pictures"),
        ("LICENSE", "."),
        (str(compiled), f"standalone/compiled/{compiled.name}"),
        *collect_data_files("pptx"),
        *collect_data_files("pyspark", includes=["errors/*.json"]),
        *copy_metadata("rustpy-xlsxwriter"),  # It reads its own version when it is imported.
    ],
    hiddenimports=[module for package in IMPORTED_BY_NAME for module in collect_submodules(package)],
    # python-pptx finds its templates by a path through the folders of its source. ADBC reads its version from there.
    module_collection_mode=dict.fromkeys(["pptx", "adbc_driver_manager", "adbc_driver_postgresql"], "pyz+py"),
    excludes=UNUSED_MODULES,
)
files = trimmed([*found.binaries, *found.datas], lambda source: [Path(name).name for name, _ in get_imports(source)])
notice = Path(workpath, "NOTICES.txt")
notice.write_text(notices(source for _, source, _ in [*files, *found.pure, *found.scripts]), encoding="utf-8")
files.append((notice.name, str(notice), "DATA"))
modules = PYZ(found.pure)
# On Windows a program either has a console, which the commands need, or has none, as befits the window.
commands = EXE(modules, found.scripts, exclude_binaries=True, name="treegui", console=True, icon=str(ICON))
window = EXE(modules, found.scripts, exclude_binaries=True, name="treegui-window", console=False, icon=str(ICON))
# The window comes last, or macOS would take the whole for a program that stays in the background.
folder = COLLECT(commands, window, files, name="treegui")
shutil.copy(notice, folder.name)  # Where a user will see it.
if sys.platform == "linux":
    strip_symbols(Path(folder.name, "_internal"))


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
        icon=str(ICON),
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
