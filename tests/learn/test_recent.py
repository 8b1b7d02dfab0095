"""A teacher and a screen are reused only for the same rows."""

import numpy as np
import pytest

import treegui
from treegui.learn.teaching import screen, training_sets
from treegui.learn.teaching.recent import Recent


def forget(monkeypatch):
    monkeypatch.setattr(screen, "_recent", Recent())
    monkeypatch.setattr(training_sets, "_recent", Recent())


@pytest.fixture
def teachers(monkeypatch):
    """Those that have been trained."""
    forget(monkeypatch)
    trained, teacher = [], training_sets.Teacher

    def noted(*arguments):
        trained.append(teacher(*arguments))
        return trained[-1]

    monkeypatch.setattr(training_sets, "Teacher", noted)
    return trained


def test_another_size_or_depth_reuses_the_teacher_and_gives_the_same_tree(customers, teachers, monkeypatch):
    treegui.train(customers, "churn")
    for options in ({"max_leaves": 30}, {"min_leaf": 20}, {"max_depth": 2}):
        model = treegui.train(customers, "churn", **options)
    assert len(teachers) == 1
    forget(monkeypatch)
    assert treegui.train(customers, "churn", max_depth=2).to_text() == model.to_text()
    assert len(teachers) == 2


def test_other_rows_weights_or_seeds_get_a_teacher_of_their_own(customers, teachers):
    frame = customers[["age", "plan", "churn"]][:200].assign(weight=np.linspace(0.5, 1.5, 200))
    changed = frame.assign(age=frame.age.mask(frame.index == 0, 77.5))
    runs = [
        (frame, {}),
        (changed, {}),
        (frame, {"seed": 1}),
        (frame, {"balance": True}),
        (frame, {"weights": "weight"}),
    ]
    for rows, options in runs:
        treegui.train(rows, "churn", columns=["age", "plan"], holdout=0, **options)
    assert len(teachers) == len(runs)


def test_only_the_last_few_are_kept():
    recent = Recent()
    for key in range(20):
        recent.get(key, lambda: "first")
        assert recent.get("in use", lambda key=key: key + 1) == 1
    assert (recent.get(19, lambda: "again"), recent.get(0, lambda: "again")) == ("first", "again")
