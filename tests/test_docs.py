"""The docs' examples run, their links lead somewhere, and their names are the product's."""

import argparse
import inspect
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

import treegui
from docs.example_tables import write_all
from docs.options_table import up_to_date
from treegui.cli import main
from treegui.cli.flags import COMMANDS
from treegui.formula.functions import FUNCTIONS
from treegui.gui.shell.manual import CONTENTS, anchor_of
from treegui.learn.options import SPECS
from treegui.table.filters import parse_filter

ROOT = Path(__file__).parents[1]
README, DOCS = ROOT / "README.md", ROOT / "docs"
PAGES = {path: path.read_text(encoding="utf-8") for path in [README, ROOT / "CHANGELOG.md", *DOCS.glob("*.md")]}
MANUAL = {name: PAGES[DOCS / f"{name}.md"] for names in CONTENTS.values() for name in names}


def examples(language):
    """In the manual's order, since one may use what an earlier one saved."""
    found = [code for text in MANUAL.values() for code in re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)]
    assert found
    return found


@pytest.fixture
def folder(tmp_path, monkeypatch):
    write_all(tmp_path, n_rows=600)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_commands_run(folder):
    for line in "".join(examples("sh")).splitlines():
        assert main(shlex.split(line)[1:]) == 0, line
    assert set(pd.read_csv("scored.csv").prediction) == {"yes", "no"}
    assert len(pd.read_csv("list.csv")) == 200
    assert (folder / "report.pdf").read_bytes().startswith(b"%PDF")
    (month,) = [path for path in (folder / "months").iterdir() if path.is_dir()]
    assert {path.name for path in month.iterdir()} >= {"scored.csv", "list.csv", "groups.csv", "mailing.pptx"}


def test_the_python_runs(folder):
    for code in examples("python"):
        exec(code, {})
    assert "<svg" in (folder / "tree.svg").read_text(encoding="utf-8")


def test_the_options_page_is_current():
    page = MANUAL["options"]
    assert page == up_to_date(page) and "| `max_depth` |" in page, "Run python -m docs.options_table"
    conditions = re.findall(r"^\| `(.*?)` \|", page.split("## Filters")[1], re.MULTILINE)
    assert [parse_filter(text).column for text in conditions] == ["age", "joined", "plan", "email", "income", "a = b"]


def test_every_formula_function_is_listed():
    assert [name for name in FUNCTIONS if f"`{name}(" not in MANUAL["columns"]] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_flag_is_listed(name):
    add_flags = COMMANDS[name].add_flags
    add_flags(command := argparse.ArgumentParser())
    flags = set(re.findall(r"\[(--[\w-]+)", command.format_usage()))
    listed = set(re.findall(r"--[\w-]+", "".join(MANUAL.values()))) | {f"--{key}".replace("_", "-") for key in SPECS}
    assert f"| `{name} " in MANUAL["commands"] and flags and flags <= listed


def test_every_public_name_is_listed():
    names = [*treegui.__all__, *(name for name in vars(treegui.Model) if not name.startswith("_"))]
    assert [name for name in names if not re.search(rf"`{name}\b", MANUAL["python"])] == []


def test_what_is_in_bold_is_a_name_in_the_window():
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "treegui").rglob("*.py")).replace("&", "")
    paths = re.findall(r"\*\*([A-Z].+?)\*\*", " ".join(" ".join(MANUAL.values()).split()))
    assert paths and {name for path in paths for name in path.split(" ▸ ") if f'"{name}' not in source} == set()


def test_links_lead_somewhere():
    broken = []
    for page, text in PAGES.items():
        for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
            target = (page.parent / name).resolve() if name else page
            headings = re.findall(r"^#+ (.*)", PAGES.get(target, ""), re.MULTILINE)
            if not target.exists() or (anchor and anchor not in map(anchor_of, headings)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert [page.name for page in DOCS.glob("*.md") if f"(docs/{page.name})" not in PAGES[README]] == []


def test_ci_runs_the_readmes_test_command():
    (command,) = [line for line in PAGES[README].splitlines() if "bin/pytest" in line]
    assert command in (ROOT / ".ci" / "run").read_text()


def test_the_help_of_train_names_every_option_and_argument():
    documented = set(re.findall(r"^ +\**(\w+):", treegui.train.__doc__, re.MULTILINE))
    assert documented >= {*SPECS, *inspect.signature(treegui.train).parameters}
