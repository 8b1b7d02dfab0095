"""A new chart is one function, which the window and every export then show."""

import shutil

import pytest

from tests.comparing.support import experiment, two_years
from tests.output.test_document import bare, exported
from tests.support import analyse
from treegui.base.progress import Progress
from treegui.metrics.scores import ClassScores, NumberScores
from treegui.metrics.sides import DifferenceScores
from treegui.present import charts
from treegui.present.blocks import PLAIN, Axis, Chart, bars
from treegui.present.document import document

OF_MODEL, OF_SCORES = "Columns on offer", "Rows that were scored"


def add_charts(monkeypatch):
    def one_bar(title, number):
        return Chart(title, "", Axis(), Axis(names=["All"]), bars([number], PLAIN, [str(number)]))

    for name in ("_FINDING_CHARTS", "_SCORE_CHARTS"):
        monkeypatch.setattr(charts, name, list(getattr(charts, name)))

    @charts.finding_chart
    def columns_chart(analysis):
        return one_bar(OF_MODEL, len(analysis.model.features))

    @charts.score_chart(ClassScores, NumberScores, DifferenceScores)
    def rows_chart(scores, target, rows):
        return one_bar(OF_SCORES, len(scores.truth))


def titles(analysis):
    return [chart.title for section in document(analysis, Progress()).sections for chart in section.blocks_of(Chart)]


@pytest.mark.parametrize("target", ["churn", "value", "plan"])
def test_the_document_has_each_once(customers, target, monkeypatch):
    add_charts(monkeypatch)
    found = titles(analyse(customers, target, algorithm="cart", prune="none", max_depth=2))
    assert found.count(OF_MODEL) == found.count(OF_SCORES) == 1


def test_a_comparison_has_them_too(monkeypatch):
    add_charts(monkeypatch)
    assert {OF_MODEL, OF_SCORES} <= set(titles(analyse(experiment(rows=1000), "bought", compare="offer")))
    assert OF_MODEL in titles(analyse(two_years(rows=1000), "churn", compare="year"))


def test_every_export_of_the_document_has_them(customers, monkeypatch, tmp_path):
    add_charts(monkeypatch)
    analysis = analyse(customers, "churn", algorithm="cart", max_depth=2)
    for ending in [".pptx", ".html", *([".pdf"] if shutil.which("pdftotext") else [])]:
        text = "".join(exported(analysis, ending, tmp_path))
        assert bare(OF_MODEL) in text and bare(OF_SCORES) in text, ending
