"""treegui's models as scikit-learn estimators. This module needs scikit-learn, which the rest does without."""

import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import field, make_dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from treegui.api import Model, train
from treegui.base.arrays import Array, Floats
from treegui.base.errors import TreeguiError, TreeguiWarning
from treegui.base.words import giving_way
from treegui.learn.option_specs import Affects
from treegui.learn.options import DEFAULTS, affecting
from treegui.table.categories import categories_of, label_key, plain_label

_FIXED = ("task", "holdout")  # The class says which task it is, and an estimator trains on every row.


def _with_parameters(without: Collection[str]) -> Any:
    """A base class whose `__init__` takes the options of `train`, since scikit-learn reads that signature."""
    fields = [(name, Any, field(default=default)) for name, default in DEFAULTS.items() if name not in without]
    return make_dataclass("Parameters", fields, eq=False, repr=False, kw_only=True)


_ClassifierParameters: Any = _with_parameters(_FIXED)
_RegressorParameters: Any = _with_parameters({*_FIXED, *affecting(Affects.CLASSES), "balance"})


class _Estimator(BaseEstimator):
    _task: ClassVar[str]
    model_: Model

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train on all the rows.

        Args:
            X: A DataFrame, whose columns are treated as `train` treats them, or an array of numbers, whose columns
                are all used and are named x0, x1 and so on. Either may have blanks.
            y: What to predict.
            sample_weight: A weight for each row, as for the option `weights`.
        """
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        frame, options = self._frame(X, is_training=True), self.get_params()
        if not isinstance(X, pd.DataFrame) and options["columns"] is None:
            options["columns"] = list(frame.columns)
        (target,) = giving_way([str(getattr(y, "name", None) or "y")], frame.columns, "_")
        added = {target: self._answers(column_or_1d(y, warn=True))}
        if sample_weight is not None:
            (options["weights"],) = giving_way(["sample_weight"], frame.columns, "_")
            added[options["weights"]] = column_or_1d(sample_weight, dtype=float)
        check_consistent_length(frame, *added.values())
        # An array's numbers are all meant, and so are those of `y`.
        codes_kept = [target] if isinstance(X, pd.DataFrame) else True
        with _errors_as_value_errors():
            frame = frame.assign(**added)
            self.model_ = train(frame, target, task=self._task, holdout=0, keep_codes=codes_kept, **options)
        return self

    def _answers(self, y: Array) -> Array:
        return check_array(y, ensure_2d=False, dtype=float, input_name="y")

    def _frame(self, X: Any, is_training: bool) -> pd.DataFrame:
        if isinstance(X, pd.DataFrame):
            frame = validate_data(self, X, reset=is_training, skip_check_array=True)
        else:
            frame = pd.DataFrame(validate_data(self, X, reset=is_training, ensure_all_finite="allow-nan"))
        names = getattr(self, "feature_names_in_", [f"x{place}" for place in range(self.n_features_in_)])
        return frame.set_axis(list(names), axis=1)

    def _ask(self, question: Callable[..., Any], X: Any) -> Any:
        """A fold of a search may be unlike the training rows, which is no reason to stop or to warn."""
        check_is_fitted(self)
        frame = self._frame(X, is_training=False)
        with _errors_as_value_errors(), warnings.catch_warnings(action="ignore", category=TreeguiWarning):
            return question(self.model_, frame, accept=frame.columns)


class TreeRegressor(RegressorMixin, _RegressorParameters, _Estimator):
    """Predicts a number. Its parameters are the options of `treegui.train`, such as `algorithm` and `max_leaves`.

    Attributes:
        model_: The trained `treegui.Model`, to print, save or export.
    """

    _task = "regression"

    def predict(self, X: Any) -> Floats:
        return self._ask(Model.predict, X).to_numpy(float, copy=True)


class TreeClassifier(ClassifierMixin, _ClassifierParameters, _Estimator):
    """Predicts a class. Its parameters are the options of `treegui.train`, such as `algorithm` and `payoffs`.

    Attributes:
        classes_: The classes, in the order of the columns of `predict_proba`.
        model_: The trained `treegui.Model`, to print, save or export.
    """

    _task = "classification"

    def _answers(self, y: Array) -> Array:
        check_classification_targets(check_array(y, ensure_2d=False, dtype=None, input_name="y"))
        self.classes_ = np.unique(y)
        if len(categories_of(pd.Series(self.classes_)).labels) < len(self.classes_):
            raise ValueError("Some classes in y are blank, or differ only in letter case or spaces.")
        return y

    def predict(self, X: Any) -> Array:
        predicted = self._ask(Model.predict, X)
        return self.classes_[self._places(predicted)]

    def predict_proba(self, X: Any) -> Floats:
        """A class whose rows all had no weight has a probability of 0."""
        found = self._ask(Model.predict_proba, X)
        probabilities = np.zeros((len(found), len(self.classes_)))
        probabilities[:, self._places(found.columns)] = found
        return probabilities

    def _places(self, labels: pd.Series | pd.Index) -> Array:
        """Among `classes_`, which the model may spell in its own way: 1.0 as 1, or without stray spaces."""
        place_of = {label_key(plain_label(label)): place for place, label in enumerate(self.classes_)}
        codes, distinct = pd.factorize(labels)
        return np.array([place_of[label_key(plain_label(label))] for label in distinct], int)[codes]


@contextmanager
def _errors_as_value_errors() -> Iterator[None]:
    """scikit-learn's callers catch these."""
    try:
        yield
    except TreeguiError as error:
        raise _InputError(str(error)) from None


class _InputError(TreeguiError, ValueError):
    pass
