"""What can be checked of the standalone application without building it."""

import ast
from pathlib import Path

import treegui
from standalone.trimming import UNUSED_MODULES, trimmed


def test_the_source_imports_nothing_that_is_left_out():
    imported = set()
    for path in Path(treegui.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))) if path.stem != "sklearn" else ():
            if isinstance(node, ast.Import | ast.ImportFrom):
                start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                imported |= {f"{start}{alias.name}." for alias in node.names}
    assert [name for name in imported if name.startswith(tuple(f"{unused}." for unused in UNUSED_MODULES))] == []


def test_a_library_goes_only_if_all_that_need_it_go():
    theme, window = "PySide6/Qt/plugins/platformthemes/libqgtk3.so", "PySide6/Qt/plugins/platforms/libqxcb.so"
    needs = {theme: ["gtk.so"], "gtk.so": ["cairo.so", "x11.so"], window: ["x11.so"], "cairo.so": [], "x11.so": []}
    entries = [(name, name, "BINARY") for name in [*needs, "loaded by name.so"]] + [("link", "gtk.so", "SYMLINK")]
    kept = trimmed(entries, lambda source: needs.get(source, []))
    assert [place for place, _, _ in kept] == [window, "x11.so", "loaded by name.so"]
