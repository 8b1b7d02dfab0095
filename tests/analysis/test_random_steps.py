"""Three rules hold after every step of a random sequence. Each file is a stretch of one list of records, so the test
knows which record every row is, without asking the code.
"""

import os
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.support import with_a_name
from treegui.analysis import deciding, kept_models, switching
from treegui.analysis.binding import judged_on, refitted, reloaded
from treegui.analysis.columns import changes
from treegui.analysis.combining.planning import look_up_step
from treegui.analysis.editing import lines
from treegui.analysis.editing.hand_work import has_hand_work
from treegui.analysis.project import load_project, open_any, save_project
from treegui.analysis.rereading import read_like
from treegui.analysis.steps import Step, carried_out
from treegui.analysis.training import retargeted, trained, trained_on_these_rows
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.learn.options import Options
from treegui.metrics.sample import FEWEST_TO_SHOW
from treegui.model.kinds import Scorecard
from treegui.present.headline import answer
from treegui.results.breakdown import breakdowns, broken_down_by, rows_broken_down
from treegui.results.segments import in_test, rows_of, segments_in, views_of
from treegui.table.choices import ReadChoices
from treegui.table.combining.combined import base_and_steps, with_step, without_step
from treegui.table.read import open_table

GOING = Progress()
PAYOFFS = {"yes": {"yes": 90.0, "no": -30.0}}
# One shared row could not be told from chance, so any two of these share none, or many.
STRETCHES = [(0, 300), (0, 301), (0, 520), (150, 450), (320, 600), (600, 900), (0, 220)]
METHODS = [{"algorithm": "cart"}, {"algorithm": "forest", "trees": 3}, {"algorithm": "scorecard", "max_splits": 3}]


def _records():
    random, size = np.random.default_rng(11), 900
    frame = pd.DataFrame(
        {
            "region": random.choice(["north", "south", "east"], size),
            "plan": random.choice(["basic", "plus", "max", "family"], size),
            "calls": random.poisson(2, size),
        }
    )
    risk = 0.1 + 0.7 * ((frame.plan == "basic") | (frame.calls > 3))
    frame["churn"] = np.where(random.random(size) < risk, "yes", "no")
    return frame


RECORDS = _records()  # So few columns that most rows equal several others.


class Walk:
    def __init__(self, folder):
        self.folder, self.files = folder, {}
        opened = open_any(self.write("first.csv", STRETCHES[0]), ReadChoices(), GOING)
        self.analysis = trained(opened, ["churn"], Options("cart", derive={"load": "[calls] / 10"}), GOING)
        self.seen = self.training_records(self.analysis)
        self.seen_by_kept = {}

    def write(self, name, stretch, blank_every=0):
        rows, path = RECORDS[slice(*stretch)], self.folder / name
        if blank_every:
            rows = rows.assign(churn=rows.churn.where(rows.index % blank_every > 0))
        rows.to_csv(path, index=False)
        self.files[path.name, path.stat().st_mtime_ns] = rows.index.to_numpy()
        return path

    def records(self, table):
        return self.files[table.name, next(own for own in table.stamp if (table.name, own) in self.files)]

    def training_records(self, analysis):
        return set(self.records(analysis.opened)[analysis.problem.rows])

    def take(self, action, choice):
        before = self.analysis
        if (step := action(self, choice)) is None:
            return
        try:
            self.analysis, _ = carried_out(step, before, GOING)
        except TreeguiError as error:
            assert any(why in str(error) for why in ("the outcome", "A number is needed", "compar"))
            return
        self.check_nothing_is_lost(step, before, self.analysis)
        self.note_training(step, before, self.analysis)
        self.check_tests_are_fair(self.analysis)
        self.check_all_rows_are_counted(self.analysis)

    def check_nothing_is_lost(self, step, before, after):
        old, new = (self.records(own.rows.training.table) for own in (before, after))
        if step.name not in ("Reload", "Refit", "Train here", "Go back"):
            assert new is old
        if new is not old:
            kept = next(kept for kept in after.kept if kept_models.is_in_use(kept, before))
            assert any(
                self.records(own.training.table) is old for own in after.kept if kept_models.is_in_use(own, before)
            )
            assert kept.fit.grown.n_leaves == before.trained.grown.n_leaves
        if step.name in ("Switch", "Turn over", "Save and open", "Keep"):
            assert kept_models.is_same(before.fit, after.fit)
        assert {kept.name for kept in before.kept} <= {kept.name for kept in after.kept}
        assert set(before.by) <= set(after.by)
        assert len(breakdowns(after)) == len(after.by) * (rows_broken_down(after).n_rows >= FEWEST_TO_SHOW)
        assert set(before.options.derive) <= set(after.options.derive)
        assert (before.options.labels or {}).items() <= (after.options.labels or {}).items()
        if before.options.payoffs or before.earlier_targets.get("churn", before).options == {"payoffs": PAYOFFS}:
            assert after.options.payoffs == (PAYOFFS if after.targets == ("churn",) else None)
        if before.model.has_leaves and before.grown.names and not (after.model.has_leaves and after.grown.names):
            assert any(kept_models.is_in_use(kept, before) for kept in after.kept)

    def note_training(self, step, before, after):
        """The records that had a part in the model, and whether splits from an earlier training are still in it."""
        self.seen_by_kept = {kept.name: self.seen for kept in after.kept} | self.seen_by_kept
        training = after.rows.training
        latest = set(self.records(training.table)[training.times_trained > 0])
        if step.name == "Go back":
            self.seen = self.seen_by_kept[self.gone_back_to]
        elif step.rebuilds and step.name not in ("Reload", "Refit", "Switch", "Turn over") and not has_hand_work(after):
            self.seen = latest
        else:
            self.seen = self.seen | latest

    def check_tests_are_fair(self, analysis):
        records, tested = self.records(analysis.opened), analysis.rows.tested
        tested = set(records[tested.rows]) if tested else set()
        assert not tested & self.seen
        if analysis.rows.are_other and analysis.rows.have_outcome:
            assert tested == set(records[analysis.problem.rows]) - self.seen

    def check_all_rows_are_counted(self, analysis):
        rows = RECORDS.loc[self.records(analysis.opened)]
        rows = rows[rows.region != "east"] if analysis.options.where else rows
        assert answer(analysis, Progress()).line
        is_on_input = analysis.options.where and analysis.targets != ("region",)
        assert list(map(str, analysis.model.scope)) == (["region != east"] if is_on_input else [])
        if analysis.rows.are_other:
            assert in_test(analysis).counts.rows.sum() == len(rows)
        segmented = segments_in(analysis, views_of(analysis)[0])
        saved = rows_of(analysis, segmented, np.arange(len(segmented)))
        assert saved.plan.tolist() == rows.plan.tolist()


def rebuild(name, work, picks_rows=False):
    return Step(name, work, rebuilds=True, picks_rows=picks_rows)


def with_options(**changed):
    return rebuild("Options", lambda own, going: trained(own, own.targets, own.options.changed(**changed), going))


def switch(walk, choice):
    path = walk.write(f"other {len(walk.files)}.csv", STRETCHES[choice])
    return rebuild("Switch", lambda own, going: judged_on(own, read_like(own, path, ReadChoices(), going), going), True)


def switch_to_partly_known(walk, choice):
    path = walk.write(f"other {len(walk.files)}.csv", STRETCHES[5], blank_every=1 + choice % 3)
    choices = ReadChoices(accepted=["churn"])
    return rebuild("Switch", lambda own, going: judged_on(own, read_like(own, path, choices, going), going), True)


def reload(walk, choice):
    table = walk.analysis.opened
    if walk.records(table).tolist() == list(range(*STRETCHES[choice])) or table.frame.churn.isna().any():
        return None
    path = walk.write(table.name, STRETCHES[choice])
    return rebuild("Reload", lambda own, going: reloaded(own, read_like(own, path, table.choices, going), going), True)


def turn_over(walk, _):
    if switching.hidden_table(walk.analysis) is None:
        return None
    return rebuild("Turn over", switching.with_hidden_table_shown, True)


def refit(walk, _):
    if not walk.analysis.model.is_readable:
        return None
    return rebuild("Refit", lambda own, _: refitted(own), True)


def go_back(walk, choice):
    if not (kept := walk.analysis.kept):
        return None
    walk.gone_back_to = kept[choice % len(kept)].name
    return rebuild("Go back", lambda own, going: kept_models.gone_back(own, walk.gone_back_to, going), True)


def save_and_open(walk, _):
    def work(analysis, going):
        save_project(analysis, walk.folder / "work.treegui", going)
        return load_project(walk.folder / "work.treegui", going)

    return Step("Save and open", work)


def name_a_node(walk, _):
    if not walk.analysis.can_be_pruned or not walk.analysis.model.n_splits:
        return None
    return Step("Name", lambda own, _: with_a_name(own, "Mine"))


def remove_a_line(walk, _):
    if (
        not walk.analysis.can_be_pruned
        or not isinstance(walk.analysis.model, Scorecard)
        or not walk.analysis.model.lines
    ):
        return None
    return Step("Remove a line", lambda own, _: lines.without_line(own, own.model.lines[-1]))


def set_payoffs(walk, _):
    if walk.analysis.targets != ("churn",) or walk.analysis.options.compare:
        return None
    return Step("Payoffs", lambda own, _: deciding.with_rule(own, payoffs=PAYOFFS))


def set_budget(walk, choice):
    if walk.analysis.targets != ("churn",):
        return None
    return Step("Budget", lambda own, _: deciding.with_rule(own, budget=[0.15, 0.4, None][choice % 3]))


def add_formula(_, choice):
    formulas = {["load", "double"][choice % 2]: f"[calls] * {choice + 2}"}
    return rebuild("Formula", lambda own, going: changes.with_formulas(own, formulas, going))


def merge(_, choice):
    merged = {"Other": ["plus", "max", "basic"][: 2 + choice % 2]}
    return rebuild("Merge", lambda own, going: changes.with_merge(own, "plan", merged, going))


def compare(walk, choice):
    """Or stop comparing. Payoffs are between classes, and would be set aside."""
    analysis = walk.analysis
    if analysis.options.compare:
        return with_options(compare=None)
    if analysis.targets != ("churn",) or analysis.options.payoffs:
        return None
    derive = {**analysis.options.derive, "busy": "[calls] > 1"}
    return with_options(derive=derive, compare="busy", compare_as=("experiment", "periods")[choice % 2])


def change_target(walk, _):
    target = "region" if walk.analysis.targets == ("churn",) else "churn"
    return rebuild("Target", lambda own, going: retargeted(own, [target], own.options, going))


def read_again(_, choice):
    def work(analysis, going):
        for kind in ("number", "category"):
            choices = analysis.opened.choices.with_column_as("plan", kind)
            analysis = replace(analysis, table=switching.rereading.read_again(analysis.opened, choices, going))
        return switching.with_column_as(analysis, "calls", ["category", "number"][choice % 2], ReadChoices(), going)

    return rebuild("Read again", work)


def look_up_or_remove(walk, _):
    """The added column is the same in every row, so that no tree needs it of the other tables."""
    path = walk.folder / "regions.csv"
    path.write_text("region,country\nnorth,Wales\nsouth,Wales\neast,Wales\n")
    os.utime(path, ns=(0, 0))  # So that a table's stamp is still that of its own file.

    def work(analysis, going):
        table, regions = analysis.opened, open_table(path)
        if steps := base_and_steps(table.source)[1]:
            return switching.with_table_as(analysis, without_step(table, steps[0]), going)
        step = look_up_step(table.frame, regions, "region", None, going)
        return switching.with_table_as(analysis, with_step(table, step, regions, going), going)

    return rebuild("Look up", work)


ACTIONS = [  # Each gives a step, or None where the window would not offer it.
    switch,
    switch,
    switch_to_partly_known,
    reload,
    reload,
    turn_over,
    refit,
    go_back,
    go_back,
    save_and_open,
    name_a_node,
    remove_a_line,
    set_payoffs,
    set_budget,
    add_formula,
    merge,
    change_target,
    compare,
    read_again,
    look_up_or_remove,
    lambda *_: rebuild("Train here", trained_on_these_rows, True),
    lambda *_: Step("Keep", lambda own, _: kept_models.kept_as(own, "Mine")),
    lambda *_: Step("Break down", lambda own, _: broken_down_by(own, own.table, ["region"])),
    lambda *_: Step("Label", lambda own, _: changes.with_label(own, "plan", "Tariff")),
    lambda _, choice: with_options(ignore=["region", "load"][: choice % 3]),
    lambda _, choice: with_options(where=["region != east"][: choice % 2]),
    lambda _, choice: with_options(words=["plan"][: choice % 2]),
    lambda _, choice: with_options(seed=choice),
    lambda _, choice: with_options(holdout=choice / 12),
    lambda _, choice: with_options(**METHODS[choice % len(METHODS)]),
]


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return lambda: tmp_path_factory.mktemp("walk")


@settings(max_examples=40, phases=[Phase.generate])  # Shrinking would take minutes.
@given(st.lists(st.tuples(st.sampled_from(ACTIONS), st.integers(0, len(STRETCHES) - 1)), min_size=8, max_size=14))
def test_no_sequence_of_steps_loses_work_tests_on_training_rows_or_drops_rows(folders, steps):
    walk = Walk(folders())
    for action, choice in steps:
        walk.take(action, choice)
