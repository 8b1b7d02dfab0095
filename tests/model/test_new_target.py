"""A new kind of target is one class. Nothing else in treegui knows of this one, and yet all of it works."""

import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass, replace

import jsonschema
import numpy as np
import pandas as pd
import pytest

import treegui
from tests.gui.conftest import _styled, user  # noqa: F401
from tests.output.support import by_workbooks, needs
from tests.output.test_document import READERS
from tests.support import assert_exports_agree, by_json, by_python
from treegui import TreeguiError
from treegui.base.files import resource
from treegui.cli import main
from treegui.learn.learners.catalogue import LEARNERS
from treegui.model.features import Feature
from treegui.model.targets import KINDS, TASK_LABELS, NumberTarget
from treegui.output.registry import EXPORTS

STEPS = ["poor", "fair", "good", "very good", "excellent"]


@pytest.fixture(scope="module", autouse=True)
def _with_a_new_kind():
    """The class would be a file in model/targets/. It is defined here so that no other test meets it."""

    @dataclass(frozen=True, kw_only=True)
    class ScaleTarget(NumberTarget):
        """The average step on an ordered scale, counted from 1."""

        task, task_label = "scale", "A step on a scale"

        steps: tuple[str, ...]

        @classmethod
        def from_column(cls, column):
            if not getattr(column.cells.dtype, "ordered", False):
                raise TreeguiError(f"{column.name!r} is not an ordered scale.")
            return cls(column.name, steps=tuple(column.cells.cat.categories))

        @property
        def as_feature(self):
            return Feature(self.name, "category", levels=self.steps, ordered=True, label=self.label)

        def encode(self, frame):
            places = self.as_feature.encode(frame)
            return np.where(places >= 0, places + 1, np.nan)

        @property
        def words(self):
            return replace(super().words, figure_heading="Mean step", card_heading=f"Step of {self.title}")

        def to_document(self):
            return {"details": {"steps": list(self.steps)}}

        @classmethod
        def from_document(cls, document, **fields):
            return cls(steps=tuple(document["details"]["steps"]), **fields)

    yield
    del KINDS["scale"], TASK_LABELS["scale"]


@pytest.fixture(scope="module")
def survey():
    random, size = np.random.default_rng(5), 400
    frame = pd.DataFrame({"wait": random.integers(1, 60, size), "shop": random.choice(["north", "south"], size)})
    step = 2.5 - 2 * (frame["wait"] > 30) + (frame["shop"] == "north") + random.normal(0, 0.6, size)
    return frame.assign(rating=np.take(STEPS, step.round().clip(0, 4).astype(int)))


def steps_in(frame):
    return frame["rating"].map(STEPS.index) + 1


@pytest.fixture(scope="module")
def table(survey, tmp_path_factory):
    path = tmp_path_factory.mktemp("survey") / "survey.csv"
    survey.to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def project(table):
    path = table.with_name("survey.treegui")
    assert main(["train", str(table), "--target", "rating", "--task", "scale", "-o", str(path)]) == 0
    return path


def test_it_takes_only_the_columns_that_it_is_asked_to_and_can(table):
    frame = treegui.read_table(table)
    assert set(treegui.train(frame, "rating", algorithm="cart").predict(frame)) <= set(STEPS)
    with pytest.raises(TreeguiError, match="not an ordered scale"):
        treegui.train(frame, "shop", task="scale")


def test_a_leaf_predicts_its_rows_mean_step(survey, table):
    model = treegui.train(treegui.read_table(table), "rating", task="scale", algorithm="cart", holdout=0)
    predicted = model.predict(survey)
    assert model.n_leaves >= 4
    np.testing.assert_allclose(predicted, steps_in(survey).groupby(predicted).transform("mean"))
    assert model.evaluate(survey).scores["mae"] == pytest.approx((predicted - steps_in(survey)).abs().mean())


@pytest.mark.parametrize("algorithm", [name for name, learner in LEARNERS.items() if learner.predicts_numbers])
def test_every_method_learns_it_and_its_exports_predict_alike(survey, table, algorithm, tmp_path):
    is_ensemble = algorithm in ("forest", "boosting")
    options = {"trees": 20} if is_ensemble else {}
    model = treegui.train(treegui.read_table(table), "rating", task="scale", algorithm=algorithm, **options)
    rows, predicted = survey[["wait", "shop"]], model.predict(survey)
    assert np.corrcoef(predicted, steps_in(survey))[0, 1] > 0.7 and predicted.between(0.5, 5.5).all()
    if is_ensemble:
        np.testing.assert_allclose([run(model, rows, tmp_path) for run in (by_json, by_python)], [predicted] * 2)
    else:
        assert_exports_agree(model, rows, tmp_path)
    stored = json.loads((tmp_path / "model.json").read_text())
    jsonschema.validate(stored, json.loads(resource("model.schema.json").read_text()))
    assert treegui.load(tmp_path / "model.json")._predictor.target == model._predictor.target


def test_a_project_gives_every_export_in_the_kinds_own_words(project, tmp_path):
    for export in EXPORTS:
        path = tmp_path / f"{'report' if export.is_report else 'model'}{export.ending}"
        assert main(["export", str(project), str(path), *["--report"] * export.is_report]) == 0
        assert path.stat().st_size > 100
    assert "Step of rating" in (tmp_path / "model.svg").read_text(encoding="utf-8")
    for ending in (".html", ".pptx"):
        assert "Mean step" in " ".join(READERS[ending](tmp_path / f"model{ending}"))


@needs("soffice")
def test_its_workbook_scores_rows(survey, project, tmp_path):
    model, rows = treegui.load(project), survey[["wait", "shop"]].head(20)
    (found,) = by_workbooks([(model, rows)], tmp_path)
    np.testing.assert_allclose(found.iloc[:, 0], model.predict(rows))


def test_a_database_counts_all_its_rows(survey, project, tmp_path):
    model, path = treegui.load(project), tmp_path / "survey.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        survey.to_sql("answers", connection, index=False)
    predicted = model.refit(path, table="answers", sample=100).predict(survey)
    np.testing.assert_allclose(predicted, steps_in(survey).groupby(predicted).transform("mean"))


def test_the_window_offers_it_shows_it_and_undoes_it(user, survey):  # noqa: F811
    user.open(survey)
    user.predict("rating")
    user.press("More settings")
    user.choose(user.space.settings.options.fields["task"], "A step on a scale")
    assert user.model.target.steps == tuple(STEPS)
    user.select(1)
    user.look_at_everything()
    assert not user.told
    user.menu("Undo")
    assert user.model.target.classes
