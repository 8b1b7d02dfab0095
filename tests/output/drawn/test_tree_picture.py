from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtGui import QColor

import treegui
from tests.output.drawn.support import staircase
from tests.output.support import svg_texts
from tests.support import FULL, analyse, grow
from treegui.model.words.card_words import card_words
from treegui.output.pictures.rows import SCROLLED_SCALE
from treegui.output.pictures.text import TEXT_PIXELS, Phrase, wrapped
from treegui.output.pictures.theme import LIGHT
from treegui.output.pictures.tree_picture import TreePicture
from treegui.present.nodes.card_notes import card_wording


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
def test_cards_hold_their_whole_condition_and_never_overlap(customers, options, sideways):
    frame = customers.rename(
        columns={"calls": "number_of_customer_service_calls", "plan": "契約している料金プランの種類"}
    )
    picture = TreePicture(grow(frame, "churn", **options).model, sideways, room=(900, 400))
    tree = picture.tree
    for drawn in picture.drawings():
        shown = unspaced(line.text for text in filter(None, [drawn.text, drawn.figure]) for line in text.lines)
        assert unspaced([card_words(picture.model, drawn.node).condition]) in shown or "isanyother" in shown
        assert f"of{tree['rows'][drawn.node]:,}" in shown
        card = drawn.card
        for line, baseline in drawn.text.baselines():
            assert drawn.text.left + line.width * drawn.text.scale <= card.left + card.width
            assert card.top < baseline < card.top + card.height
    boxes = [picture.box(node) for node in range(len(tree))]
    assert not any(first.intersects(second) for first, second in combinations(boxes, 2))


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("churn", {"max_leaves": 1}),
        ("plan", {"max_leaves": 12}),
        ("value", {"max_leaves": 70}),
        ("value", {}),
        (["churn", "value"], {"max_leaves": 8}),
        ("value", {"algorithm": "boosting", "max_depth": 3}),
    ],
    ids=str,
)
def test_any_drawing_lies_within_its_size_and_no_cards_overlap(customers, target, options):
    model = grow(customers, target, **options).model.member(0)
    for sideways, room in product((True, False), [(300, 200), (974, 560)]):
        picture = TreePicture(model, sideways, room=room)
        for box in (box for drawn in picture.drawings() for box in (drawn.card, *drawn.marks)):
            assert 0 <= box.left <= box.left + box.width <= picture.size.width()
            assert 0 <= box.top <= box.top + box.height <= picture.size.height()
        starts = np.array([(drawn.card.left, drawn.card.top) for drawn in picture.drawings()])
        ends = starts + np.array([(drawn.card.width, drawn.card.height) for drawn in picture.drawings()])
        overlaps = ((starts[:, None] < ends) & (starts < ends[:, None])).all(axis=2)
        assert overlaps.sum() == len(starts)


def test_leaves_stand_in_line():
    picture = TreePicture(grow(staircase(16), "Sale_Price", task="regression").model)
    assert np.ptp([picture.box(leaf).right() for leaf in picture.tree.leaves]) == pytest.approx(0)


@pytest.mark.parametrize("max_leaves", [16, 300])
def test_the_higher_branch_is_drawn_first_and_read_first(customers, max_leaves):
    picture = TreePicture(grow(customers, "value", max_leaves=max_leaves).model)
    tree, tops, order = picture.tree, picture.corners[:, 1], picture.reading_order
    for node in np.flatnonzero(~tree.is_leaf):
        upper, lower = sorted(tree.children(node), key=tops.item)
        assert tree.mean[upper, 0] >= tree.mean[lower, 0]
    assert (np.diff(tops[order[tree.is_leaf[order]]]) > 0).all()


def test_any_other_stands_only_after_the_list_that_it_refers_to():
    town = np.repeat(["Ayr", "Bath", "Cork", "Derby"], [10, 20, 40, 50])

    def cards(sign, root=0):
        model = grow(pd.DataFrame({"town": town, "y": sign * np.where(town < "C", 1.5, 0.5)}), "y", task="regression")
        picture = TreePicture(model.model, root=root)
        return [picture.card(node).lines[0].text for node in picture.reading_order if node and picture.shows(node)]

    assert [text.split(maxsplit=1)[1] for text in cards(1)] == ["town is Bath or Ayr", "town is any other"]
    assert not any("any other" in text for text in [*cards(-1), *cards(1, root=1), *cards(1, root=2)])


def test_sixteen_leaves_are_legible_on_a_small_screen(customers):
    for model in (
        grow(staircase(16), "Sale_Price", task="regression").model,
        grow(customers, "churn", max_leaves=16, max_depth=6).model,
    ):
        assert TEXT_PIXELS * scale_in(TreePicture(model, room=(978, 540)), (978, 540)) >= 11


def test_in_a_tree_too_wide_for_its_room_the_short_branches_keep_their_bars_in_sight():
    steps = np.arange(10)
    frame = pd.DataFrame({"years since the last time that the customer rang us about a bill": steps, "y": 4.0**steps})
    picture = TreePicture(grow(frame, "y", task="regression").model, room=(400, 260))
    leaf = min(picture.tree.leaves.tolist(), key=picture.tree.depth.item)
    bar = picture.node_drawing(leaf, LIGHT).marks[0]
    assert picture.size.width() > 600 and bar.left * SCROLLED_SCALE < 400


def test_leaves_differ_by_shade_and_bar_although_all_predict_the_same():
    sizes, cases = [2000, 200, 100], [20, 20, 30]
    outcome = np.concatenate([np.arange(size) < found for size, found in zip(sizes, cases, strict=True)])
    frame = pd.DataFrame({"x": np.repeat([0, 1, 2], sizes), "y": np.where(outcome, "yes", "no")})
    picture = TreePicture(grow(frame, "y").model)
    leaves = picture.tree.leaves.tolist()
    assert picture.model.node_predictions[0][leaves].tolist() == ["no"] * 3
    drawn = [picture.node_drawing(leaf, LIGHT) for leaf in leaves]
    warmth = [QColor(leaf.card.fill).red() - QColor(leaf.card.fill).blue() for leaf in drawn]
    assert warmth[0] < 0 < warmth[1] < warmth[2] - 40
    lengths = np.array([leaf.marks[0].width for leaf in drawn])
    assert lengths / lengths[2] == pytest.approx([1 / 30, 1 / 3, 1])


def test_a_dot_marks_the_rate_of_the_test_rows_on_the_scale_of_the_bars(customers):
    analysis = analyse(customers, "churn", algorithm="cart", max_leaves=3)
    picture, held = TreePicture(analysis.model, wording=card_wording(analysis)), analysis.required_setup.held_out
    rates = (customers.churn.iloc[held] == "yes").groupby(analysis.leaves[held]).mean()
    for leaf, rate in rates.items():
        bar, dot = picture.node_drawing(leaf, LIGHT).marks
        per_rate = bar.width / picture.tree.mean[leaf, analysis.model.target.outcome]
        assert dot.left + dot.radius - bar.left == pytest.approx(rate * per_rate)


def test_a_leaf_with_few_rows_says_so_and_is_hatched():
    frame = pd.DataFrame({"x": [0] * 300 + [1] * 8, "y": ["no"] * 290 + ["yes"] * 18})
    _, large, small = TreePicture(grow(frame, "y").model).drawings()
    assert small.marks[0].is_hatched and "few rows" in small.figure.lines[0].text
    assert not large.marks[0].is_hatched and "few rows" not in large.figure.lines[0].text


def test_a_card_takes_extra_lines(customers):
    model = grow(customers, "churn", max_leaves=3).model
    picture = TreePicture(model, wording=lambda node: replace(card_words(model, node), notes=("p < 0.001",)))
    assert all(picture.card(node).lines[-1].text.endswith("p < 0.001") for node in picture.nodes)


def test_a_picture_has_its_title_its_data_its_score_and_its_cut_off(customers, tmp_path):
    path = tmp_path / "tree.svg"
    model = treegui.train(customers, "churn", algorithm="cart", cutoff=0.2)
    model.export(path, title="Who <b>leaves</b> & why")
    title, caption, *rest = svg_texts(path)
    assert title == "Who <b>leaves</b> & why"
    assert caption.startswith("Trained on 450 rows.") and "150 test rows" in caption
    assert "Predicts yes from a chance of 20%." in rest

    treegui.train(customers, "churn", max_leaves=2, **FULL).save(tmp_path / "model.json")
    treegui.load(tmp_path / "model.json").export(path)
    assert svg_texts(path)[:2] == ["age tells most about churn", "Trained on 600 rows."]


def test_a_picture_carries_the_caution_with_its_score(customers, tmp_path):
    treegui.train(customers.assign(reason=customers.churn + "!"), "churn").export(tmp_path / "tree.svg")
    assert any(text.startswith("Caution: reason alone gives churn away") for text in svg_texts(tmp_path / "tree.svg"))


def test_a_short_japanese_name_is_not_broken_but_a_long_one_wraps():
    assert [line.text for line in wrapped([Phrase("is not ライトプラン", bold=True)], 70)][-1].endswith("ライトプラン")
    lines = wrapped([Phrase("とても長い名前" * 6)], 140)
    assert len(lines) > 1 and max(line.width for line in lines) <= 140
