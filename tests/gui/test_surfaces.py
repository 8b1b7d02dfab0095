"""The window, the report, the slides, the web page, a picture and the commands say the same of one model."""

import html
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QLabel

import treegui
from tests.output.test_document import READERS, bare
from tests.present.test_new_charts import OF_MODEL, OF_SCORES, add_charts
from tests.support import EXAMPLES
from treegui.cli import main
from treegui.gui.shell.context import PageName
from treegui.gui.widgets.table_view import TableView


def in_window(user, page):
    user.turn_to(page)
    texts = [label.text() for label in user.window.findChildren(QLabel) if label.isVisible()]
    tables = [view.record for view in user.window.findChildren(TableView) if view.isVisible()]
    return " ".join([*texts, *(cell for table in tables for row in table.rows for cell in row)])


def in_picture(path):
    return html.unescape(re.sub("<[^>]*>", " ", path.read_text(encoding="utf-8")))


@pytest.fixture
def surfaces(user, tmp_path, capsys):
    """Trains a project with the command, and gives the text of each surface, without its spaces."""

    def surfaces(frame, *flags):
        table, project = tmp_path / "table.csv", tmp_path / "model.treegui"
        frame.to_csv(table, index=False)
        assert main(["train", str(table), *flags, "-o", str(project)]) == 0
        texts = {"command": capsys.readouterr().out}
        for ending in [".pptx", ".html", *([".pdf"] if shutil.which("pdftotext") else [])]:
            path = tmp_path / f"model{ending}"
            assert main(["export", str(project), str(path), *(["--report"] if ending == ".pdf" else [])]) == 0
            texts[ending] = " ".join(READERS[ending](path))
        assert main(["export", str(project), str(tmp_path / "tree.svg")]) == 0
        texts["picture"] = in_picture(tmp_path / "tree.svg")
        user.files.append(project.name)
        user.menu("Open…")
        texts |= {page.label: in_window(user, page) for page in (PageName.TREE, PageName.QUALITY)}
        return {name: bare(text) for name, text in texts.items()}

    return surfaces


def lacking(texts, said):
    return [name for name, text in texts.items() if bare(said) not in text]


def test_a_leak_is_pointed_out_wherever_the_score_is(surfaces):
    frame = pd.read_csv(Path(__file__).parents[1] / "cases" / "near_leak.csv")
    texts = surfaces(frame, "--target", "Churned", "--columns", "Age", "Area", "Cancel reason")
    assert lacking(texts, "On 100 test rows") == []
    assert lacking(texts, "Cancel reason alone gives Churned away") == []


def test_a_small_tables_score_is_cross_validated(surfaces, user, tmp_path):
    frame = pd.read_csv(EXAMPLES / "iris.csv")
    target, options = frame.columns[-1], {"algorithm": "cart", "prune": "none"}
    texts = surfaces(frame, "--target", target, "--algorithm", "cart", "--prune", "none")
    treegui.train(frame, target, **options).export(tmp_path / "python.svg")
    texts["Python"] = bare(in_picture(tmp_path / "python.svg"))
    right = re.search(r"cross-validated,itis([\d.]+)%right", texts["command"])[1]
    assert user.session.analysis.training_scores[0].accuracy.value == 1 and 85 < float(right) < 99
    assert lacking(texts, f"On 150 rows, cross-validated, it is {right}% right.") == []


def test_survey_weights_count_the_same_rows(surfaces, user, customers):
    frame = customers.drop(columns="value").assign(w=np.random.default_rng(0).uniform(500, 5000, len(customers)))
    texts = surfaces(frame, "--target", "churn", "--algorithm", "cart", "--weights", "w", "--weights-as", "survey")
    assert lacking(texts, "On 150 test rows") == []
    analysis = user.session.analysis
    tested = frame.loc[analysis.setup.held_out]
    is_yes = treegui.Model(analysis.model).predict(tested) == "yes"
    counts = (150 * tested.w / tested.w.sum()).groupby([tested.churn, is_yes]).sum()
    confusion = "no {:.0f} {:.0f}".format(*counts["no"])
    assert lacking(texts, confusion) == ["command", "picture", "Tree"]  # Those have no such table.


def test_a_new_chart_shows_in_the_window(analyst, monkeypatch):
    add_charts(monkeypatch)
    assert OF_MODEL in in_window(analyst, PageName.FINDINGS) and OF_SCORES in in_window(analyst, PageName.QUALITY)
