"""The report, the slides, the web page and the workbook say the same, and no score goes without its caution."""

import html
import re
from pathlib import Path

import openpyxl
import pandas as pd
import pptx
import pytest

import treegui
from tests.output.drawn.test_report import pages_of
from tests.output.support import needs
from tests.support import analyse
from treegui.base.progress import Progress
from treegui.output.options import ExportOptions
from treegui.output.registry import find_export
from treegui.present.blocks import Chart, Table, Text
from treegui.present.document import document
from treegui.present.headline import caution_lines


def on_slides(path):
    return [" ".join(slide.element.xpath(".//a:t/text()")) for slide in pptx.Presentation(path).slides]


def in_sections(path):
    sections = re.findall(r"<section.*?</section>", path.read_text(encoding="utf-8"), re.DOTALL)
    return [html.unescape(re.sub("<[^>]*>", " ", section)) for section in sections]


def on_sheets(path):
    return [" ".join(str(cell.value) for cell in openpyxl.load_workbook(path)["About"]["A"])]


READERS = {".pdf": pages_of, ".pptx": on_slides, ".html": in_sections, ".xlsx": on_sheets}
PDF = pytest.param(".pdf", marks=needs("pdftotext"))


def bare(text):
    return "".join(text.split())


def exported(analysis, ending, folder):
    """The text of each page, slide or section."""
    path = folder / f"model{ending}"
    find_export(path, report=ending == ".pdf").write(analysis, path, ExportOptions(), Progress())
    return list(map(bare, READERS[ending](path)))


@pytest.mark.parametrize("ending", [PDF, ".pptx", ".html"])
@pytest.mark.parametrize(("target", "algorithm"), [("churn", "cart"), ("spend", "scorecard"), ("plan", "boosting")])
def test_every_sentence_and_figure_of_the_document_is_there(customers, target, algorithm, ending, tmp_path):
    analysis = analyse(customers.drop(columns="value"), target, algorithm=algorithm)
    text = "".join(exported(analysis, ending, tmp_path))
    for section in document(analysis, Progress()).sections:
        cells = [cell for table in section.blocks_of(Table) for row in table.rows for cell in row]
        assert [
            said for said in (*cells, *(part.text for part in section.blocks_of(Text))) if bare(said) not in text
        ] == []


@pytest.mark.parametrize("ending", [PDF, ".pptx", ".html", ".xlsx"])
def test_a_caution_is_wherever_the_score_is(ending, tmp_path):
    frame = pd.read_csv(Path(__file__).parents[1] / "cases" / "near_leak.csv")
    analysis = analyse(frame, frame.columns[-1], columns=list(frame.columns[:-1]))
    cautions, score = caution_lines(analysis), bare(f"On {len(analysis.required_setup.held_out)} test rows")
    scored = [page for page in exported(analysis, ending, tmp_path) if score in page]
    assert cautions and scored and all(bare(caution) in page for page in scored for caution in cautions)


def test_the_bars_of_a_short_policy_are_named_by_their_rules():
    frame = pd.DataFrame({"age": list(range(30)) * 20})
    frame["bought"] = frame.age.between(10, 19).map({True: "no", False: "yes"})
    frame = pd.concat([frame, *[frame[frame.bought == "no"]] * 3], ignore_index=True)
    policy = document(analyse(frame, "bought", algorithm="cart", budget=0.4), Progress()).sections[1]
    assert {"yes: age < 9.5", "yes: age ≥ 19.5"} <= set(policy.blocks_of(Chart)[0].y.names)


def test_a_policy_opens_with_what_it_earns_on_test_rows_against_the_alternatives(customers):
    payoffs = {"yes": {"yes": 90, "no": -30}}
    analysis = analyse(customers, "churn", algorithm="cart", payoffs=payoffs, actions={"yes": "Call", "no": "Leave"})
    tested = customers.iloc[analysis.setup.held_out]
    worth, is_called = tested.churn.map(payoffs["yes"]), treegui.Model(analysis.model).predict(tested) == "yes"
    opening, policy, *_, record = document(analysis, Progress()).sections
    assert opening.title.startswith(f"Call the top {is_called.mean():.0%}: that earned {worth[is_called].sum():,}")
    bars = [value for series in opening.blocks_of(Chart)[0].series for value in series.x]
    assert bars == pytest.approx([worth[is_called].sum(), worth.sum() * is_called.mean(), worth.sum(), 0])
    assert "Call" in policy.blocks_of(Table)[0]["action"].texts and record.key == "record"
