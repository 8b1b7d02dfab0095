"""Ticked options and words in the window."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QCheckBox

from tests.gui.user import pick_candidate
from tests.random_texts import OPTIONS, as_lists, comments, draw_ticks, with_word
from tests.support import yes_or_no
from treegui.gui.shell.context import PageName


@pytest.fixture
def surveyor(user):
    random = np.random.default_rng(0)
    ticks, has_word = draw_ticks(random, 5, 500), random.random(500) < 0.3
    texts = with_word(random, comments(random, 500), "refund", has_word)
    lists = as_lists(random, OPTIONS[:5], ticks, "; ")
    user.open(pd.DataFrame({"Why": lists, "Comment": texts, "left": yes_or_no(has_word | ticks[:, 1])}))
    user.predict("left")
    return user


def test_words_are_switched_on_by_a_tick_and_off_in_the_menu_with_undo(surveyor):
    ticks = surveyor.space.pages[PageName.DATA].ticks
    without = surveyor.conditions
    assert ticks.states["Why"].summary.extent == "5 ticked options"
    assert ticks.states["Comment"].remark == "left out: free text"
    ticks.tick(["Comment"], True)
    surveyor.wait()
    assert "Comment mentions refund" in surveyor.conditions and ticks.states["Comment"].remark == "words"
    surveyor.menu("Ask About Its Words", within=surveyor.space.settings.columns.menu_for("Comment"))
    assert surveyor.conditions == without and ticks.states["Comment"].remark == "left out: free text"
    surveyor.menu("Undo")
    assert "Comment mentions refund" in surveyor.conditions


def test_an_option_is_a_split_to_pick_and_a_box_in_the_typed_case(surveyor):
    surveyor.menu("Ask About Its Words", within=surveyor.space.settings.columns.menu_for("Comment"))
    surveyor.turn_to(PageName.APPLY)
    case = surveyor.space.pages[PageName.APPLY].case
    box = next(box for box in case.fields["Why"].findChildren(QCheckBox) if box.text() == "Delivery")
    answers = [case.prediction.text()]
    for act in [lambda: surveyor.click(box)] * 2 + [lambda: surveyor.type(case.fields["Comment"], "A REFUND!")]:
        act()
        answers.append(case.prediction.text())
    assert answers == ["no", "yes", "no", "yes"]

    surveyor.turn_to(PageName.TREE)
    surveyor.select(0)
    surveyor.click(pick_candidate(surveyor, "Why includes Staff").apply)
    assert "Why includes Staff" in surveyor.conditions
