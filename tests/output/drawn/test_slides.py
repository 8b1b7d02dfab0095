import io
import zipfile

import openpyxl
import pandas as pd
import pptx
import pytest
from pptx.enum.shapes import MSO_SHAPE_TYPE
from pptx.shapes.connector import Connector
from pptx.util import Pt
from PySide6.QtCore import QRectF

import treegui
from tests.comparing.support import experiment, helps_and_harms
from tests.output.drawn.support import staircase
from tests.support import AWKWARD, FULL, analyse
from treegui.base.progress import Progress
from treegui.output.options import ExportOptions
from treegui.output.registry import find_export
from treegui.present.groups import rules_table

WORDS_ALONE = (MSO_SHAPE_TYPE.TEXT_BOX, MSO_SHAPE_TYPE.PLACEHOLDER)


def slides_of(model, folder, **options):
    model.export(folder / "tree.pptx", **options)
    return list(pptx.Presentation(folder / "tree.pptx").slides)


def tree_slide_of(model, folder, **options):
    return next(filter(leaves_on, slides_of(model, folder, **options)))


def shapes_of(slide):
    for shape in slide.shapes:
        yield from shape.shapes if shape.shape_type == MSO_SHAPE_TYPE.GROUP else [shape]


def leaves_on(slide):
    return [shape.name for shape in slide.shapes if shape.shape_type == MSO_SHAPE_TYPE.GROUP]


def text_sizes(slide):
    return [int(size) / 100 for size in slide.element.xpath(".//a:rPr/@sz")]


def cells_of(slide):
    (table,) = [shape.table for shape in slide.shapes if shape.has_table]
    return [[cell.text for cell in row.cells] for row in table.rows]


def on_topic(slides, topic):
    return [slide for slide in slides if slide.element.xpath(".//a:t/text()")[0].startswith(topic)]


def ends_of(connector):
    """Where a reader draws it, once it is flipped and turned about its centre."""
    (frame,) = connector.element.xpath(".//a:xfrm")
    half = complex(-frame.cx if frame.flipH else frame.cx, -frame.cy if frame.flipV else frame.cy) / 2
    half *= 1j ** round(frame.rot / 90)
    centre = complex(frame.x + frame.cx / 2, frame.y + frame.cy / 2)
    return centre - half, centre + half


@pytest.mark.parametrize("sideways", [False, True])
def test_every_connector_is_glued_to_the_two_cards_that_it_touches(customers, sideways, tmp_path):
    slide = tree_slide_of(treegui.train(customers, "churn", max_leaves=6, **FULL), tmp_path, sideways=sideways)
    cards = {shape.shape_id: shape for shape in shapes_of(slide)}
    connectors = [shape for shape in cards.values() if isinstance(shape, Connector)]
    assert len(connectors) == 10
    for connector in connectors:
        for glue, end in zip(connector.element.xpath(".//a:stCxn | .//a:endCxn"), ends_of(connector), strict=True):
            card = cards[glue.id]
            across, down = [(0.5, 0), (0, 0.5), (0.5, 1), (1, 0.5)][glue.idx]
            assert abs(end - complex(card.left + across * card.width, card.top + down * card.height)) < 5


def test_sixteen_leaves_fit_one_slide_in_nine_points(tmp_path):
    slide = tree_slide_of(treegui.train(staircase(16), "Sale_Price", task="regression", **FULL), tmp_path)
    assert len(leaves_on(slide)) == 16 and min(text_sizes(slide)) >= 9


def test_a_larger_tree_goes_on_to_the_slides_that_it_names(tmp_path):
    slides = slides_of(treegui.train(staircase(40), "Sale_Price", task="regression", **FULL), tmp_path)
    assert sorted(name for slide in slides for name in leaves_on(slide)) == sorted(f"Group {n}" for n in range(1, 41))
    assert min(size for slide in slides for size in text_sizes(slide)) >= 9
    pointers = [
        shape
        for slide in slides
        for shape in slide.shapes
        if shape.has_text_frame and ": slide " in shape.text_frame.text
    ]
    assert pointers
    for pointer in pointers:
        named = slides[int(pointer.text_frame.text.rpartition(": slide ")[2]) - 1]
        top = next(shape for shape in named.shapes if shape.element.xpath(".//a:prstGeom[@prst='roundRect']"))
        assert top.name == pointer.name


def test_rules_follow_the_tree_and_scores_need_rows(customers, tmp_path):
    analysis, path = analyse(customers, "churn", algorithm="cart", max_leaves=4), tmp_path / "scored.pptx"
    find_export(path).write(analysis, path, ExportOptions(title="Who leaves"), Progress())
    slides = list(pptx.Presentation(path).slides)
    assert "Who leaves" in slides[0].element.xpath(".//a:t/text()")
    scores, rules = on_topic(slides, "Scores")[0], on_topic(slides, "Every group")[0]
    assert slides.index(next(filter(leaves_on, slides))) < slides.index(scores) < slides.index(rules)
    headings, *rows = cells_of(rules)
    assert sum(int(row[headings.index("Rows")]) for row in rows) == 450
    assert {row[0]: row[1] for row in cells_of(scores)}["Accuracy"].startswith(
        f"{analysis.held_scores[0].accuracy.value:.1%}"
    )
    untested = slides_of(treegui.train(customers, "churn", max_leaves=4, **FULL), tmp_path)
    assert on_topic(untested, "Every group") and not on_topic(untested, "Scores")


def test_awkward_names_stay_text(tmp_path):
    frame = pd.DataFrame({"a <b> & \x07c": AWKWARD * 2, "y": AWKWARD * 2})
    slides = slides_of(treegui.train(frame, "y", **FULL | {"algorithm": "id3"}), tmp_path)
    text = " ".join(shape.text_frame.text for slide in slides for shape in shapes_of(slide) if shape.has_text_frame)
    assert all(name.replace("\n", " ") in text for name in AWKWARD)


def test_a_single_leaf_and_a_forest_make_decks(customers, tmp_path):
    stump = treegui.train(
        pd.DataFrame({"x": [1, 1, 1, 1], "z": [1, 2, 1, 2], "y": list("aabb")}), "y", algorithm="cart"
    )
    assert leaves_on(tree_slide_of(stump, tmp_path)) == ["Group 1"]
    slide = tree_slide_of(treegui.train(customers, "churn", algorithm="forest", max_depth=2), tmp_path, member=2)
    assert any(shape.has_text_frame and shape.text_frame.text.startswith("Tree 2 of") for shape in slide.shapes)


def deck_of(analysis, folder):
    find_export(folder / "deck.pptx").write(analysis, folder / "deck.pptx", ExportOptions(), Progress())
    return list(pptx.Presentation(folder / "deck.pptx").slides)


def test_categories_that_the_rules_only_count_are_listed_in_full(tmp_path):
    frame = pd.DataFrame([{"town": f"town {row % 30}", "price": row % 2} for row in range(600)]).astype(
        {"price": float}
    )
    frame["price"] = frame["price"] * 100 + frame.index / 1000
    slides = deck_of(analyse(frame, "price", algorithm="cart", max_leaves=2), tmp_path)
    _, *lists = cells_of(on_topic(slides, "Long lists")[0])
    assert [leaves for leaves, _ in lists] == ["1", "2"] and all(text.count("town ") > 15 for _, text in lists)


def test_a_scorecards_bands_hold_every_tested_row(customers, tmp_path):
    analysis = analyse(customers.drop(columns="value"), "churn", algorithm="scorecard")
    bands = rules_table(analysis)
    slides = on_topic(deck_of(analysis, tmp_path), "Every group")
    tested = [int(row[bands.keys.index("other_rows")]) for slide in slides for row in cells_of(slide)[1:]]
    assert sum(tested) == len(analysis.required_setup.held_out)


def test_a_campaigns_cover_is_short_and_the_next_slide_says_who_is_harmed(tmp_path):
    analysis = analyse(experiment(rows=8000, effect=helps_and_harms), "bought", compare="offer", cost=1, worth=10)
    cover, groups = (" ".join(slide.element.xpath(".//a:t/text()")) for slide in deck_of(analysis, tmp_path)[:2])
    assert "has a payoff of" in cover and "is harmed" not in cover and "is harmed" in groups


def charts_on(slides):
    return [shape for slide in slides for shape in slide.shapes if shape.has_chart]


def test_charts_are_powerpoints_own_and_all_that_is_drawn_has_alternative_text(customers, tmp_path):
    analysis = analyse(customers, "spend", algorithm="cart", max_leaves=4)
    slides = deck_of(analysis, tmp_path)
    assert not any(slide.element.xpath(".//p:pic") for slide in slides)
    errors = charts_on(slides[:1])[0].chart.plots[0].series[0].values
    assert errors[:2] == pytest.approx((analysis.held_scores[0].mae.value, analysis.held_scores[0].baseline_mae))
    drawn = [shape for slide in slides for shape in slide.shapes if shape.shape_type not in WORDS_ALONE]
    about = [shape.element.xpath(".//p:cNvPr")[0] for shape in drawn]
    assert len(charts_on(slides)) > 3 and all(part.get("descr") or len(part) for part in about)


def test_a_name_that_looks_like_a_formula_stays_text_in_a_charts_sheet(tmp_path):
    frame = pd.DataFrame({"=SUM(1)": ["=1+1", "{=2}", "http://a"] * 100, "y": [1.5, 20.5, 300.5] * 100})
    charts = charts_on(deck_of(analyse(frame, "y", algorithm="cart", task="regression"), tmp_path))
    sheets = [openpyxl.load_workbook(io.BytesIO(shape.chart.part.chart_workbook.xlsx_part.blob)) for shape in charts]
    cells = [cell for book in sheets for row in book.active for cell in row]
    assert {"=1+1", "{=2}"} <= {cell.value for cell in cells}
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)


@pytest.mark.parametrize(
    ("name", "language", "typeface"), [("プラン", "ja-JP", "Yu Gothic"), ("요금", "ko-KR", "Malgun Gothic")]
)
def test_text_has_its_language_and_the_theme_a_typeface_for_it(customers, name, language, typeface, tmp_path):
    slides = deck_of(analyse(customers.rename(columns={"churn": name}), name, algorithm="cart"), tmp_path)
    runs = [run for slide in slides for run in slide.element.xpath(".//a:r")]
    assert {(name in run.text, run.rPr.get("lang")) for run in runs} == {(True, language), (False, "en-GB")}
    assert (
        f'<a:ea typeface="{typeface}"' in zipfile.ZipFile(tmp_path / "deck.pptx").read("ppt/theme/theme1.xml").decode()
    )


def test_nothing_leaves_its_slide_and_no_table_runs_into_other_text(customers, tmp_path):
    frame = customers.rename(columns=lambda name: f"{name} {'as it was recorded that year ' * 3}".strip())
    target = next(name for name in frame if name.startswith("churn"))
    for slide in deck_of(analyse(frame, target, max_leaves=24, algorithm="cart", prune="none"), tmp_path):
        shapes = [shape for shape in slide.shapes if not isinstance(shape, Connector)]
        boxes = [QRectF(shape.left, shape.top, shape.width, shape.height) for shape in shapes]
        assert all(QRectF(0, 0, Pt(960), Pt(540)).contains(box) for box in boxes)
        for shape, box in zip(shapes, boxes, strict=True):
            if shape.has_chart or shape.has_table:
                assert sum(map(box.adjusted(9, 9, -9, -9).intersects, boxes)) == 1
