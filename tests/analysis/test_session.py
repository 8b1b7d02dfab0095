"""Intents take their turns, so none is lost and none acts on a tree that is no longer there."""

import threading

import pytest

from treegui.analysis import history
from treegui.analysis.analysis import Analysis
from treegui.analysis.binding import judged_on
from treegui.analysis.editing import edits
from treegui.analysis.session import Session, Step
from treegui.base.errors import TreeguiError
from treegui.base.jobs import Jobs
from treegui.table.read import Table


class Desk:
    """A session with no window."""

    def __init__(self, frame):
        self.ended, self.said, self.errors = threading.Semaphore(0), [], []
        self.jobs = Jobs(wake=self.ended.release, show_error=self.errors.append)
        self.session = Session(self.jobs, self.said.append)
        self.session.start(Analysis(Table(frame)), None)
        self.set(algorithm="cart")
        self.session.predict(["churn"])
        self.wait()

    def set(self, **changes):
        self.session.change_options("Change", lambda options: options.changed(**changes))

    def wait(self):
        while self.jobs.live:
            assert self.ended.acquire(timeout=120)
            self.jobs.deliver()
        return self.session.analysis


@pytest.fixture
def desk(customers):
    return Desk(customers)


def test_an_output_waits_for_the_tree_that_was_asked_for(desk):
    used = []
    desk.set(max_leaves=2)
    desk.session.when_settled(used.append)
    desk.set(max_leaves=3)
    assert not used and desk.session.options.max_leaves == 3
    assert desk.wait().model.n_leaves == 3
    assert [analysis.model.n_leaves for analysis in used] == [2]


def test_nothing_is_written_if_that_tree_does_not_come(desk):
    used = []
    desk.set(where="age > 500")
    desk.session.when_settled(used.append)
    desk.wait()
    assert not used and isinstance(desk.errors[0], TreeguiError) and "Nothing was written" in desk.said[-1]


def test_a_new_table_and_a_new_option_both_apply(desk, customers):
    later = Table(customers[:300])
    desk.session.do(Step("Switch", lambda analysis, progress: judged_on(analysis, later, progress), rebuilds=True))
    desk.set(max_depth=1)
    analysis = desk.wait()
    assert analysis.table is later and analysis.model.n_leaves == 2


def test_a_burst_of_changes_is_one_step(desk):
    desk.set(max_depth=1)
    desk.set(min_leaf=7)
    assert (desk.wait().options.max_depth, desk.session.options.min_leaf) == (1, 7)
    desk.session.undo()
    assert (desk.session.options.max_depth, desk.session.options.min_leaf) == (None, None)


def test_a_node_is_not_edited_in_a_tree_that_the_user_has_not_seen(desk):
    desk.set(seed=5)
    desk.session.edit("Collapse", (), lambda analysis, node, _: edits.collapsed(analysis, node))
    assert desk.wait().model.n_leaves > 1


def test_steps_share_their_columns(desk):
    before = desk.session.history.current.setup.whole
    desk.set(max_depth=2)
    after = desk.wait().setup.whole
    assert all(old is new for old, new in zip(before.columns + before.truth, after.columns + after.truth, strict=True))


def test_history_has_a_memory_bound_and_keeps_the_last_step(desk, monkeypatch):
    monkeypatch.setattr(history, "MOST_BYTES", 1)
    for depth in (1, 2, 3):
        desk.set(max_depth=depth)
        desk.wait()
    desk.session.undo()
    assert desk.session.options.max_depth == 2 and not desk.session.history.undo_name
