"""Every change to a scorecard's lines refits its points, and is kept."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.support import analyse
from treegui.analysis import binding, deciding
from treegui.analysis.editing import edits, lines
from treegui.analysis.editing.editor import editor_of
from treegui.analysis.editing.hand_work import has_hand_work
from treegui.analysis.project import load_project, save_project, without_table
from treegui.analysis.training import trained
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.model.lines import Line, Slope
from treegui.model.words.attributes import attributes
from treegui.output.code.text import tree_text
from treegui.table.read import Table


@pytest.fixture(scope="module")
def card():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({name: random.integers(0, 10, 800) for name in "abcd"})
    frame["y"] = 8.0 * (frame["a"] >= 5) + 4 * (frame["b"] >= 3) + 2 * (frame["c"] >= 7) + random.normal(0, 0.5, 800)
    return analyse(frame, "y", algorithm="scorecard", max_splits=3)


def assert_fits(analysis, *terms, within):
    """That its totals are those of least squares on these terms."""
    rows = analysis.frame.take(analysis.problem.rows)
    design = np.column_stack([np.ones(len(rows)), *(rows.eval(term) for term in terms)])
    found = analysis.model.values(analysis.problem.columns, analysis.problem.rows)[:, 0]
    np.testing.assert_allclose(found, design @ np.linalg.lstsq(design, rows["y"])[0], atol=within)


def line_on(analysis, column):
    return next((line for line in analysis.model.lines if analysis.model.features[line.feature].name == column), None)


def with_cut(analysis, column, cut, name=""):
    line = line_on(analysis, column)
    return lines.with_line(analysis, line, replace(lines.moved(line, replace(line.splits[-1], keys=(cut,))), name=name))


def test_moving_removing_and_adding_refit_all_the_points(card):
    assert_fits(with_cut(card, "a", 7.0), "a >= 7", "b >= 3", "c >= 7", within=0.5)
    without = lines.without_line(card, line_on(card, "b"))
    assert_fits(without, "a >= 5", "c >= 7", within=0.25)
    assert_fits(lines.with_best_line(without, "b", is_slope=False), "a >= 5", "b >= 3", "c >= 7", within=0.1)
    assert_fits(lines.with_line(without, None, Line((), Slope(1, 0, 9))), "a >= 5", "b", "c >= 7", within=0.35)
    assert without.optimistic and not card.optimistic


def test_a_line_that_says_nothing_new_is_refused(card):
    with pytest.raises(TreeguiError, match="every training row"):
        with_cut(card, "a", 50.0)
    with pytest.raises(TreeguiError, match="already"):
        lines.with_line(card, None, line_on(card, "a"))
    with pytest.raises(TreeguiError, match="no longer"):
        lines.without_line(with_cut(card, "a", 7.0), line_on(card, "a"))


def test_every_line_can_be_removed(card):
    for _ in card.model.lines:
        card = lines.without_line(card, card.model.lines[0])
    assert_fits(card, within=0.1)
    assert "Start" in tree_text(card.model)


def test_hand_work_outlasts_the_slider_retraining_and_a_project(card, tmp_path):
    edited = with_cut(lines.without_line(card, line_on(card, "c")), "b", 6.0, name="Late")
    save_project(edited, tmp_path / "p.treegui", Progress())
    opened = load_project(tmp_path / "p.treegui", Progress())
    assert tree_text(opened.model) == tree_text(edited.model) and has_hand_work(opened)
    for later in (edits.at_level(opened, -1), trained(opened, ["y"], opened.options.changed(max_splits=5), Progress())):
        assert [line.splits[-1].keys for line in later.model.lines if line.name == "Late"] == [(6.0,)]
        assert line_on(card, "c").splits not in [line.splits for line in later.model.lines]


def test_what_was_picked_follows_a_change(card):
    picked = next(line for line in attributes(card.model)[1] if line.passing)
    after = lines.without_line(card, line_on(card, "a"))
    assert editor_of(card).followed_line(picked, card, after).rule == picked.rule
    assert editor_of(card).followed_line(picked, card, lines.without_line(card, line_on(card, "b"))) is None
    assert editor_of(card).followed_line(None, card, with_cut(card, "c", 4.0)).feature == 2


def test_on_another_table_it_stays_as_it_is_until_refitted(card):
    judged = binding.judged_on(card, Table(card.frame.assign(y=card.frame["y"] * 2)), Progress())
    assert tree_text(judged.model) == tree_text(card.model)
    for unfit in (judged, without_table(card.model)):
        with pytest.raises(TreeguiError, match="refitted"):
            lines.without_line(unfit, unfit.model.lines[0])
    assert_fits(binding.refitted(judged), "a >= 5", "b >= 3", "c >= 7", within=0.2)


@pytest.fixture(scope="module")
def loans():
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(2000, 3)), columns=list("abc"))
    is_bad = random.random(2000) < 1 / (1 + np.exp(1 - frame @ [1, 0.7, 0.5]))
    return analyse(frame.assign(y=np.where(is_bad, "bad", "good")), "y", algorithm="scorecard")


def test_another_outcome_turns_the_points_round(loans):
    turned = edits.with_outcome(loans, 1 - loans.model.target.outcome)
    totals = [own.model.totals(loans.problem.columns, loans.problem.rows) for own in (loans, turned)]
    np.testing.assert_allclose(totals[0], -totals[1], atol=len(loans.model.lines))


@pytest.mark.parametrize(
    "rule", [{}, {"cutoff": 0.23}, {"budget": 0.17}, {"payoffs": {"good": {"good": 1, "bad": -5}}}], ids=str
)
def test_no_grade_straddles_the_cutoff(loans, rule):
    retrained = analyse(loans.frame, "y", algorithm="scorecard", **rule)
    for analysis in (deciding.with_rule(loans, **rule), retrained):
        results = analysis.model.results(analysis.problem.columns, analysis.problem.table_size)
        assert (pd.Series(results.decisions[0]).groupby(results.bands).nunique() == 1).all()
        assert len(set(results.decisions[0])) == 2 and 8 <= analysis.model.banded.n_leaves <= 12


def test_a_classic_card_keeps_the_users_steps_but_no_slope(card):
    edited = lines.with_line(with_cut(card, "a", 4), None, Line((), Slope(3, 2, 7)))
    classic = trained(edited, ("y",), edited.options.changed(classic=True), Progress())
    assert not classic.model.sloped_features
    assert [line.splits[-1].keys for line in classic.model.lines if line.is_edited] == [(4,)]
