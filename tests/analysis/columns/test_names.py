"""A readable name takes the column's place wherever a reader meets it."""

import re
import subprocess
import zipfile

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.output.support import needs
from tests.support import analyse
from treegui.analysis.regions.axes import plottable
from treegui.base.progress import Progress
from treegui.model.words.card_words import card_words
from treegui.present.quality import drivers_table
from treegui.results.drivers import drivers, drivers_frame

LABELS = {"raw_date": "Order date", "raw_size": "Size", "raw_own": "Owner", "raw_sales": "Sales"}
OPTIONS = {"labels": LABELS, "merge": {"raw_own": {"Yes": ["Y"]}}}


def orders():
    random, days = np.random.default_rng(0), pd.date_range("2021-01-01", "2023-12-31")
    size, own = random.normal(size=len(days)), random.choice(["Y", "Yes", "No"], len(days))
    sales = 5 * (days.month == 12) + size + 2 * (own == "No") + random.normal(size=len(days))
    return pd.DataFrame({"raw_date": days, "raw_size": size, "raw_own": own, "raw_sales": sales})


@needs("pdftotext")
@pytest.mark.parametrize("algorithm", ["guided", "scorecard"])
def test_pictures_slides_and_the_report(algorithm, tmp_path):
    model = treegui.train(orders(), "raw_sales", algorithm=algorithm, **OPTIONS)
    for ending in ("svg", "txt", "dot", "pptx", "pdf"):
        model.export(tmp_path / f"m.{ending}", report=ending == "pdf")
    texts = [(tmp_path / f"m.{ending}").read_text(encoding="utf-8") for ending in ("svg", "txt", "dot")]
    with zipfile.ZipFile(tmp_path / "m.pptx") as deck:
        texts.append("".join(deck.read(name).decode() for name in deck.namelist() if name.endswith(".xml")))
    report = " ".join(subprocess.check_output(["pdftotext", tmp_path / "m.pdf", "-"], encoding="utf-8").split())
    assert "Y as Yes in raw_own" in report and "Size for raw_size" in report
    for text in [*texts, report]:  # The record of the settings names the file's own columns.
        assert "Order date" in text and "raw_" not in re.sub("Merged categories:.*?All other settings", "", text)


def test_axes_and_drivers():
    analysis = analyse(orders(), "raw_sales", **OPTIONS)
    assert plottable(analysis)["raw_size"].title == "Size"
    found = drivers(analysis, Progress())
    assert "raw_" not in drivers_table(found).as_text() and "raw_size" in set(drivers_frame(found).column)


def test_a_card_gives_a_formulas_name_alone():
    analysis = analyse(orders(), "raw_sales", derive={"Double": "[raw_size] * 2"}, columns=["Double"])
    words = card_words(analysis.model, 1)
    assert (words.column, words.recipe) == ("Double", "")
