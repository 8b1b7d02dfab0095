import subprocess
import sys

import pytest

from treegui.cli import main


@pytest.mark.parametrize("arguments", [["--version"], ["--help"], ["export", "--help"]])
def test_help_imports_nothing_slow(arguments):
    program = "import sys; from treegui.cli import main; main(sys.argv[1:])"
    command = [sys.executable, "-X", "importtime", "-c", program, *arguments]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "treegui.cli.flags" in imported
    assert not imported & {"numpy", "pandas", "numba", "PySide6"}


@pytest.mark.parametrize("words", [["predict", "{}", "a.csv"], ["evaluate", "m.json", "a.csv", "-o", "{}"]])
def test_an_address_in_place_of_a_path_is_refused_and_not_repeated(words, capsys):
    with pytest.raises(SystemExit):
        main([word.format("postgresql://ann:top/secret@localhost") for word in words])
    error = capsys.readouterr().err
    assert "can only stand for FILE" in error and "secret" not in error
