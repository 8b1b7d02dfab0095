import subprocess

import pandas as pd
import pytest

import treegui
from tests.output.drawn.support import staircase
from tests.output.support import needs
from tests.support import analyse, grow
from treegui.base.progress import Progress
from treegui.output.options import ExportOptions
from treegui.output.registry import find_export

pytestmark = needs("pdftotext")


def pages_of(path):
    text = subprocess.run(["pdftotext", "-raw", path, "-"], capture_output=True, check=True).stdout.decode()
    return [" ".join(page.split()) for page in text.split("\f")[:-1]]


def report(analysis, folder, **options):
    path = folder / "report.pdf"
    find_export(path, report=True).write(analysis, path, ExportOptions(**options), Progress())
    return pages_of(path)


def page_on(pages, topic):
    return next(page for page in pages if page.startswith(topic))


def test_the_finding_comes_first_and_the_record_last(customers, tmp_path):
    frame = customers.rename(columns={"plan": "<b>plan</b>"})
    analysis = analyse(frame, "churn", algorithm="cart", where="calls < 9")
    pages = report(analysis, tmp_path, title="Who <i>leaves</i>")
    topics = ["Main finding", "Groups", "The model", "Drivers", "Ranking", "Scores", "Every group", "For the record"]
    places = [pages.index(page_on(pages, topic)) for topic in topics]
    assert places == sorted(places) and (places[0], places[-1]) == (0, len(pages) - 1)
    assert "Who <i>leaves</i>" in pages[0] and "calls < 9" in pages[-1]
    assert all(part in page_on(pages, "Every group") for part in ("<b>plan</b>", "Test rate"))
    missed, found = analysis.held_scores[0].confusion[1]
    assert f"yes {missed:.0f} {found:.0f} " in page_on(pages, "Predictions")


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("spend", {"max_leaves": 4}),
        ("plan", {"max_leaves": 4, "prune": "none", "holdout": 0}),
        (["churn", "spend"], {"max_leaves": 4}),
        ("churn", {"max_leaves": 1}),
        ("churn", {"algorithm": "forest", "trees": 3}),
    ],
)
def test_every_kind_of_model_has_a_report(customers, tmp_path, target, options):
    analysis = analyse(customers, target, **{"algorithm": "cart"} | options)
    text = " ".join(report(analysis, tmp_path))
    assert text.count("In brackets are 95% intervals") == len(analysis.targets)
    assert "nan" not in text.split() and "For the record" in text


@pytest.mark.parametrize("options", [{"algorithm": "cart"}, {"algorithm": "forest", "trees": 3}])
def test_a_model_has_scores_only_from_a_frame_to_test_it_on(customers, tmp_path, options):
    model, path = treegui.train(customers[:400], "churn", **options), tmp_path / "report.pdf"
    model.export(path, report=True)
    assert "Right and wrong predictions" not in " ".join(pages_of(path))
    model.export(path, report=True, tested_on=customers[400:])
    assert "Right and wrong predictions On 200 rows" in page_on(pages_of(path), "Predictions")


def test_a_large_tree_goes_on_to_other_pages(tmp_path):
    pages = report(grow(staircase(64), "Sale_Price", task="regression"), tmp_path)
    first, *others = [page for page in pages if page.startswith("The model")]
    assert f": page {pages.index(others[0]) + 1}" in first
    assert sum(page.count(" 10 rows") for page in (first, *others)) == 64


def test_categories_that_a_rule_only_counts_are_listed(tmp_path):
    towns = [f"town {number}" for number in range(40)]
    frame = pd.DataFrame({"town": towns * 10, "sold": ["yes", "no"] * 200})
    rules = " ".join(report(analyse(frame, "sold", algorithm="cart", holdout=0), tmp_path)[-3:])
    assert all(town in rules for town in towns)
