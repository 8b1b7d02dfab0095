"""Build the application for this system, and pack it to hand on: python -m standalone.build"""

import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from treegui import __version__
from treegui.base.files import resource

ROOT = Path(__file__).resolve().parents[1]
DIST, ICON = ROOT / "dist", ROOT / "build" / "treegui.ico"
_ICON_PIXELS = 256  # The largest that Windows shows.


def draw_icon() -> None:
    image = QImage(_ICON_PIXELS, _ICON_PIXELS, QImage.Format.Format_RGBA8888)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(resource("icon.svg"))).render(painter)
    ICON.parent.mkdir(exist_ok=True)
    Image.frombytes("RGBA", (_ICON_PIXELS, _ICON_PIXELS), bytes(image.constBits())).save(ICON)


def windows_installer(stem: Path) -> Path:
    output = stem.with_name(f"{stem.name}-setup.exe")
    names = {"VERSION": __version__, "FOLDER": DIST / "treegui", "ICON": ICON, "OUTPUT": output}
    definitions = [f"-D{name}={value}" for name, value in names.items()]
    subprocess.run(["makensis", "-V2", *definitions, ROOT / "standalone" / "installer.nsi"], check=True)
    return output


def macos_image(stem: Path) -> Path:
    output = stem.with_name(f"{stem.name}.dmg")
    with tempfile.TemporaryDirectory() as contents:
        shutil.copytree(DIST / "treegui.app", Path(contents, "treegui.app"), symlinks=True)
        Path(contents, "Applications").symlink_to("/Applications")
        subprocess.run(["hdiutil", "create", "-ov", "-volname", "treegui", "-srcfolder", contents, output], check=True)
    return output


def linux_archive(stem: Path) -> Path:
    return Path(shutil.make_archive(str(stem), "gztar", DIST, "treegui"))


if __name__ == "__main__":
    if sys.platform == "win32" and not shutil.which("makensis"):
        raise SystemExit("The installer is made by NSIS. Install it, and add its folder to PATH.")
    subprocess.run([sys.executable, "-m", "PyInstaller", "-y", "treegui.spec"], cwd=ROOT, check=True)
    pack = {"win32": windows_installer, "darwin": macos_image}.get(sys.platform, linux_archive)
    print(pack(DIST / f"treegui-{__version__}-{platform.system().lower()}-{platform.machine().lower()}"))
