from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import treegui
from tests.output.drawn.support import staircase
from tests.output.support import svg_texts
from tests.support import FULL, grow
from treegui.model.words.card_words import card_words
from treegui.output.pictures.text import TEXT_PIXELS, Phrase, wrapped
from treegui.output.pictures.theme import LIGHT
from treegui.output.pictures.tree_picture import TreePicture
from treegui.output.slides.page import BODY
from treegui.output.slides.tree_shapes import text_points


def unspaced(texts):
    return "".join("".join(texts).split())


def scale_in(picture, room):
    return min(room[0] / picture.size.width(), room[1] / picture.size.height())


@given(st.lists(st.text("ab_W 売上、1,", max_size=60), max_size=4), st.integers(40, 300))
def test_wrapping_loses_nothing(texts, room):
    lines = wrapped([Phrase(text) for text in texts], room)
    assert unspaced(line.text for line in lines) == unspaced(texts)


@pytest.mark.parametrize("sideways", [False, True])
@pytest.mark.parametrize("options", [{"max_leaves": 16}, {}, {"algorithm": "id3"}], ids=str)
def test_cards_hold_their_whole_condition_and_siblings_are_level(customers, options, sideways):
    frame = customers.rename(
        columns={"calls": "number_of_customer_service_calls", "plan": "契約している料金プランの種類"}
    )
    picture = TreePicture(grow(frame, "churn", **options).model, sideways, room=(900, 400))
    tree = picture.tree
    for node in range(len(tree)):
        shown = unspaced(line.text for line in picture.card(node).lines)
        assert unspaced([card_words(picture.model, node).condition]) in shown
        assert unspaced([f"{tree['rows'][node]:,} row"]) in shown
    starts = picture.corners[:, 0 if sideways else 1]
    assert all(np.ptp(starts[tree.depth == level]) == 0 for level in np.unique(tree.depth))
    boxes = [picture.box(node) for node in range(len(tree))]
    assert not any(first.intersects(second) for first, second in combinations(boxes, 2))


def test_a_tree_takes_the_direction_that_suits_its_room_unless_it_is_told():
    model = grow(staircase(16), "Sale_Price", task="regression").model
    assert not TreePicture(model, room=(2000, 300)).sideways
    assert TreePicture(model, room=(700, 900)).sideways
    assert not TreePicture(model, sideways=False, room=(700, 900)).sideways


def test_sixteen_leaves_are_legible_on_a_slide_and_a_small_screen(customers):
    for model in (
        grow(staircase(16), "Sale_Price", task="regression").model,
        grow(customers, "churn", max_leaves=16, max_depth=6).model,
    ):
        assert text_points(TreePicture(model), BODY) >= 9
        assert TEXT_PIXELS * scale_in(TreePicture(model, room=(1110, 410)), (1110, 410)) >= 9


def test_leaves_differ_by_rate_and_rows_although_all_predict_the_same():
    sizes, cases = [2000, 200, 100], [20, 20, 30]
    outcome = np.concatenate([np.arange(size) < found for size, found in zip(sizes, cases, strict=True)])
    frame = pd.DataFrame({"x": np.repeat([0, 1, 2], sizes), "y": np.where(outcome, "yes", "no")})
    picture = TreePicture(grow(frame, "y").model)
    leaves = picture.tree.leaves.tolist()
    assert {card_words(picture.model, leaf).prediction for leaf in leaves} == {"no"}
    warmth = [picture.fill(leaf, LIGHT).red() - picture.fill(leaf, LIGHT).blue() for leaf in leaves]
    assert warmth[0] < 0 < warmth[1] < warmth[2] - 40
    lengths = np.array([picture.bar(leaf).width() for leaf in leaves])
    assert lengths / lengths[0] == pytest.approx([1, 0.1, 0.05])


def test_a_card_takes_extra_lines(customers):
    model = grow(customers, "churn", max_leaves=3).model
    picture = TreePicture(model, wording=lambda node: replace(card_words(model, node), notes=("p < 0.001",)))
    assert picture.card(1).lines[-1].text == "p < 0.001"
    assert picture.box(1).height() > TreePicture(model).box(1).height()


def test_a_picture_has_its_title_its_data_its_score_and_its_cut_off(customers, tmp_path):
    path = tmp_path / "tree.svg"
    model = treegui.train(customers, "churn", algorithm="cart", cutoff=0.2)
    model.export(path, title="Who <b>leaves</b> & why")
    title, caption, *rest = svg_texts(path)
    assert title == "Who <b>leaves</b> & why"
    assert caption.startswith("Trained on 450 rows.") and "150 held-out rows" in caption
    assert "Predicts yes from a chance of 20%." in rest

    treegui.train(customers, "churn", max_leaves=2, **FULL).save(tmp_path / "model.json")
    treegui.load(tmp_path / "model.json").export(path)
    assert svg_texts(path)[:2] == ["What predicts churn", "Trained on 600 rows."]


def test_a_short_japanese_name_is_not_broken_but_a_long_one_wraps():
    assert [line.text for line in wrapped([Phrase("is not ライトプラン", bold=True)], 70)][-1].endswith("ライトプラン")
    lines = wrapped([Phrase("とても長い名前" * 6)], 140)
    assert len(lines) > 1 and max(line.width for line in lines) <= 140
