import errno
from pathlib import Path

import pytest

import treegui
from tests.support import EXAMPLES, example
from treegui import TreeguiError
from treegui.base.files import write_text
from treegui.cli import main
from treegui.output.registry import EXPORT_ENDINGS


def refuse_to_replace(monkeypatch, code=errno.EACCES):
    """As Windows does while Excel has the file open."""

    def refuse(draft, target):
        raise OSError(code, "Refused")

    monkeypatch.setattr(Path, "replace", refuse)


@pytest.mark.parametrize("ending", EXPORT_ENDINGS)
def test_exporting_over_an_open_file_says_to_close_it(ending, tmp_path, monkeypatch):
    model = treegui.train(example("tennis"), example("tennis").columns[-1])
    path = tmp_path / f"open{ending}"
    path.write_text("old")
    refuse_to_replace(monkeypatch)
    with pytest.raises(TreeguiError, match=f"open{ending}.*Excel.*Close it there"):
        model.export(path)
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("ending", [".csv", ".xlsx", ".parquet"])
def test_scoring_over_an_open_file_says_to_close_it(ending, tmp_path, monkeypatch, capsys):
    treegui.train(example("tennis"), example("tennis").columns[-1]).save(tmp_path / "m.json")
    path = tmp_path / f"open{ending}"
    path.write_text("old")
    refuse_to_replace(monkeypatch)
    assert main(["predict", str(tmp_path / "m.json"), str(EXAMPLES / "tennis.csv"), "-o", str(path)]) != 0
    assert "Close it there" in capsys.readouterr().err


@pytest.mark.parametrize(("code", "words"), [(errno.EBUSY, "Close it there"), (errno.ENOSPC, "Refused")])
def test_only_a_held_file_is_blamed_on_another_program(code, words, tmp_path, monkeypatch):
    write_text(tmp_path / "notes.txt", "old")
    refuse_to_replace(monkeypatch, code)
    with pytest.raises(TreeguiError, match=words):
        write_text(tmp_path / "notes.txt", "new")
