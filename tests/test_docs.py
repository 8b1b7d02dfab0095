"""The docs' examples run, their links lead somewhere, and the options page is current."""

import inspect
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

import treegui
from docs.options_table import up_to_date
from treegui.base.files import resource
from treegui.cli import main
from treegui.formula.functions import FUNCTIONS
from treegui.learn.options import SPECS
from treegui.table.filters import parse_filter

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


def examples(language):
    found = [code for text in PAGES.values() for code in re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)]
    assert found
    return found


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(resource("samples"), tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_commands_run(folder):
    for line in "".join(examples("sh")).splitlines():
        assert main(shlex.split(line)[1:]) == 0, line
    assert set(pd.read_csv("scored.csv").prediction) == {"yes", "no"}
    assert (folder / "report.pdf").read_bytes().startswith(b"%PDF")


def test_the_python_runs(folder):
    for code in examples("python"):
        exec(code, {})
    assert "<svg" in (folder / "tree.svg").read_text(encoding="utf-8")


def test_the_options_page_is_current():
    page = PAGES[ROOT / "docs" / "options.md"]
    assert page == up_to_date(page) and "| `max_depth` |" in page, "Run python -m docs.options_table"
    conditions = re.findall(r"^\| `(.*?)` \|", page.split("## Filters")[1], re.MULTILINE)
    assert [parse_filter(text).column for text in conditions] == ["age", "joined", "plan", "email", "income", "a = b"]


def test_every_formula_function_is_listed():
    page = PAGES[ROOT / "docs" / "columns.md"]
    assert [name for name in FUNCTIONS if f"`{name}(" not in page] == []


def test_links_lead_somewhere():
    links = [page.parent / link for page, text in PAGES.items() for link in re.findall(r"\]\(([^)#]+)", text)]
    assert links and [link for link in links if not link.exists()] == []


def test_ci_runs_the_readmes_test_command():
    (command,) = [line for line in PAGES[ROOT / "README.md"].splitlines() if line.endswith("bin/pytest")]
    assert command in (ROOT / ".ci" / "run").read_text()


def test_the_help_of_train_names_every_option_and_argument():
    documented = set(re.findall(r"^ +\**(\w+):", treegui.train.__doc__, re.MULTILINE))
    assert documented >= {*SPECS, *inspect.signature(treegui.train).parameters}
