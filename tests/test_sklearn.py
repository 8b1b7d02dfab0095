"""The estimators, by scikit-learn's own checks and as its users use them."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import treegui
from treegui.base.files import resource
from treegui.sklearn import TreeClassifier, TreeRegressor


@parametrize_with_checks([TreeClassifier(), TreeRegressor()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.fixture(scope="module")
def penguins():
    return pd.read_csv(resource("samples") / "penguins.csv")


def test_a_frame_with_words_and_blanks_gives_the_tree_of_all_its_rows(penguins):
    inputs = penguins.drop(columns="species")
    fitted, model = TreeClassifier().fit(inputs, penguins.species), treegui.train(penguins, "species", holdout=0)
    assert fitted.model_.to_text() == model.to_text()
    assert fitted.predict(inputs).tolist() == model.predict(penguins).tolist()
    np.testing.assert_array_equal(fitted.predict_proba(inputs), model.predict_proba(penguins)[fitted.classes_])


def test_probabilities_follow_scikit_learns_order_of_classes():
    x = np.repeat([0.0, 1, 2], 30)[:, None]
    y = np.repeat(["item 10", "item 2", "Item 3"], 30)
    fitted = TreeClassifier().fit(x, y)
    assert fitted.predict(x).tolist() == fitted.classes_[fitted.predict_proba(x).argmax(axis=1)].tolist() == y.tolist()


def test_every_number_of_an_array_is_taken_as_it_stands():
    x = np.column_stack([np.arange(300), np.where(np.arange(300) % 3, np.arange(300) % 7, -999)])
    y = np.where(x[:, 1] < 0, -999, x[:, 0] >= 150)
    np.testing.assert_allclose(TreeRegressor(algorithm="cart", prune="none").fit(x, y).predict(x), y)


def test_pipelines_and_searches(penguins):
    known = penguins.dropna().sample(frac=1, random_state=0)
    pipeline = make_pipeline(StandardScaler(), TreeRegressor())
    search = GridSearchCV(pipeline, {"treeregressor__max_leaves": [1, 6]}, cv=3, error_score="raise")
    search.fit(known[["bill_length_mm", "flipper_length_mm"]], known.body_mass_g)
    assert search.best_params_ == {"treeregressor__max_leaves": 6} and search.best_score_ > 0.6
    scores = cross_val_score(TreeClassifier(algorithm="forest", trees=10), known.drop(columns="sex"), known.sex, cv=3)
    assert scores.mean() > 0.6


def test_a_mistake_is_both_kinds_of_error(penguins):
    with pytest.raises(ValueError, match="max_leaves") as caught:
        TreeClassifier(max_leaves=0).fit(penguins[["island"]], penguins.species)
    assert isinstance(caught.value, treegui.TreeguiError)


def test_the_rest_does_without_scikit_learn():
    program = "import sys, treegui.api, treegui.cli.commands; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
