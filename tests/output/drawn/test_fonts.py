import shutil
import subprocess
import sys

import pytest

# With no application, as for the commands and Python. Glyph 0 is the box that stands for a missing letter.
GLYPHS = """
from PySide6.QtGui import QTextLayout
from treegui.output.pictures.theme import font

layout = QTextLayout("\\u6771\\u4eac\\u304b\\u306a\\uc11c\\uc6b8", font(14))
layout.beginLayout()
layout.createLine()
layout.endLayout()
print(*(glyph for run in layout.glyphRuns() for glyph in run.glyphIndexes()))
"""


def has_east_asian_fonts():
    """Windows and macOS come with them."""
    if sys.platform != "linux":
        return True
    return shutil.which("fc-list") and subprocess.run(["fc-list", "--quiet", ":lang=ja:lang=ko"]).returncode == 0


def test_pictures_take_japanese_and_korean_letters_from_the_systems_fonts():
    if not has_east_asian_fonts():
        pytest.skip("no Japanese and Korean font is installed")
    glyphs = subprocess.run([sys.executable, "-c", GLYPHS], capture_output=True, text=True, check=True).stdout.split()
    assert len(glyphs) == 6 and "0" not in glyphs
