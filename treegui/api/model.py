"""The public `Model`, and `load`."""

import inspect
import os
import textwrap
import warnings
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from treegui.analysis import deciding
from treegui.analysis.analysis import Analysis
from treegui.analysis.binding import judged_on
from treegui.analysis.combining.replaying import NewFiles
from treegui.analysis.project import is_project, load_project, without_table
from treegui.analysis.rereading import frame_like, outcome_optional
from treegui.api.operations import evaluation_on, refitted_on, run_on, with_extras
from treegui.api.tables import as_names, sources_at
from treegui.base.arrays import Floats
from treegui.base.errors import TreeguiError, TreeguiWarning, not_found
from treegui.base.files import PathLike, write_text
from treegui.base.progress import Progress
from treegui.model.predictor import Predictor
from treegui.model.stored.json_form import read_model, to_json
from treegui.output.code.text import tree_text
from treegui.output.month import Run
from treegui.output.options import EXPORT_SPECS, ExportOptions
from treegui.output.registry import find_export
from treegui.present.decisions import whole_groups_note
from treegui.present.evaluation import Evaluation
from treegui.present.kinds import model_wording
from treegui.present.nodes.maths import maths_text
from treegui.present.summaries import story_account
from treegui.results.drivers import drivers, drivers_frame
from treegui.scoring.conforming import conform
from treegui.scoring.flags import flag_rows
from treegui.scoring.ranking import Top, ranking
from treegui.scoring.scored.scoring import result_columns, with_ranks
from treegui.table.choices import ReadChoices
from treegui.table.read import Table

_HELP_WIDTH = 116  # help() indents a docstring by four more.


def load(path: PathLike) -> "Model":
    """Open a saved model.

    Args:
        path: A .json file from `Model.save`, or a .treegui project. Only a project's model knows its training rows,
            and leaves them out when it is evaluated.

    Raises:
        TreeguiError: If the file is missing, damaged, or from a newer version.
    """
    if is_project(Path(path)):
        return Model._of_project(load_project(Path(path), Progress()))
    return Model(read_model(Path(path)))


class Model:
    """A trained tree, scorecard, forest or boosted ensemble. It comes from `train` or `load`, and never changes.

    Attributes:
        notes: After training, which rows and columns were left out.
        cautions: After training, what might mislead.
    """

    def __init__(self, predictor: Predictor, notes: Sequence[str] = (), cautions: Sequence[str] = ()) -> None:
        self._predictor, self.notes, self.cautions = predictor, list(notes), list(cautions)
        self._story: list[str] = []  # A comparison's, as told with its test rows.
        self._split_notes: Mapping[int, str] = {}

    @classmethod
    def _of_project(cls, project: Analysis) -> "Model":
        """With its project's training rows, filter and kept trees."""
        model = cls(project.model)
        model._analysis = project
        return model

    @cached_property
    def _analysis(self) -> Analysis:
        return without_table(self._predictor)

    def __getstate__(self) -> dict[str, Any]:
        """A caption that is still to be written holds the training rows, which a pickle must not."""
        caption = self._analysis.remembered_caption
        caption = caption() if callable(caption) else caption
        return vars(self) | {"_analysis": replace(self._analysis, remembered_caption=caption)}

    def __repr__(self) -> str:
        targets = ", ".join(target.name for target in self._predictor.targets)
        return f"<treegui.Model: {self._predictor.algorithm} for {targets}, {self.n_leaves:,} leaves>"

    @property
    def n_leaves(self) -> int:
        """The number of leaves, in all its trees together."""
        return self._predictor.n_leaves

    @property
    def n_splits(self) -> int:
        """The number of splits, in all its trees together."""
        return self._predictor.n_splits

    def predict(
        self, frame: pd.DataFrame, *, columns: Mapping[Any, Any] | None = None, accept: str | Iterable[str] = ()
    ) -> pd.Series | pd.DataFrame:
        """Predict a class or a number for each row.

        Args:
            frame: Rows with the columns that the model uses. Other columns are ignored.
            columns: From the model's names for columns to the frame's, where they differ.
            accept: Columns to use although they are unlike those of training, which is otherwise an error.

        Returns:
            A Series with the frame's index, or a DataFrame if there are several targets.

        Warns:
            TreeguiWarning: If single cells are doubtful, such as a category that training never met.
        """
        found = self._predictor.predict(self._encode(frame, columns, accept), len(frame))
        return (found[0] if len(found) == 1 else pd.concat(found, axis=1)).set_axis(frame.index)

    def predict_proba(
        self, frame: pd.DataFrame, *, columns: Mapping[Any, Any] | None = None, accept: str | Iterable[str] = ()
    ) -> pd.DataFrame:
        """Give each class's probability for each row.

        Args:
            frame, columns, accept: As for `predict`.

        Returns:
            A column for each class. With several targets, the columns are pairs of target and class.
        """
        model = self._predictor
        places = {
            (target.name, label): part.start + place
            for target, part in zip(model.targets, model.outputs, strict=True)
            for place, label in enumerate(target.classes)
        }
        if not places:
            raise TreeguiError(f"{model.target.name!r} is a number, so it has no class probabilities. Use predict.")
        values = model.values(self._encode(frame, columns, accept), len(frame))[:, list(places.values())]
        labels = list(model.target.classes) if len(model.targets) == 1 else pd.MultiIndex.from_tuples(places)
        return pd.DataFrame(values, frame.index, labels, copy=False)

    def score(
        self,
        frame: pd.DataFrame,
        *,
        top: int | float | str | None = None,
        columns: Mapping[Any, Any] | None = None,
        accept: str | Iterable[str] = (),
    ) -> pd.DataFrame:
        """Give the columns that `treegui predict` adds: the prediction, any action, the chances and the group.

        Args:
            frame, columns, accept: As for `predict`.
            top: Keep only the best rows, in order and with their `rank`: a count, or a share such as 0.2 or "20%".

        Returns:
            A DataFrame with the frame's index.
        """
        model, length = self._predictor, None if top is None else Top.of(top)
        encoded = self._encode(frame, columns, accept)
        found = model.results(encoded, len(frame))
        table, index = pa.table(result_columns(model, encoded, found)), frame.index
        if length:
            rows = ranking(model, found, length).rows
            table, index = with_ranks(table.take(rows)), index[rows]
        return table.to_pandas().set_axis(index)

    def evaluate(
        self,
        frame: pd.DataFrame | PathLike,
        *,
        table: str | None = None,
        query: str | None = None,
        sample: int | None = None,
        before: str | date | None = None,
        columns: Mapping[Any, Any] | None = None,
        accept: str | Iterable[str] = (),
        weights: str | None = None,
        weights_as: str | None = None,
        totals: str | Iterable[str] = (),
        averages: str | Iterable[str] = (),
        against: Mapping[str, "Model"] | None = None,
        by: Hashable | None = None,
    ) -> Evaluation:
        """Test the model, unchanged, on other rows.

        Args:
            frame: The rows. A project's model leaves out those that trained it. Without the target's column, only the
                shares of the groups are compared with those of training. A path or an address is read as by
                `treegui evaluate`: a project repeats its steps, and a database counts all the rows of a sample.
            table, query, sample: As for `read_table`.
            before: As for `run`.
            columns, accept: As for `predict`.
            weights, weights_as: As for `train`. By default, rows are weighted as in training.
            totals, averages: Columns to add up, or to average, for each group.
            against: Other models by name, which the result's `comparison` sets beside this one.
            by: Any column, used or not. The result's `breakdown` has the decisions and scores for each of its values.

        Returns:
            The `scores`, and the `segments`: the groups, best first, beside their figures from training.
        """
        choices = outcome_optional(self._analysis, _matching(columns, accept))
        rows = self._rows(frame, choices, before, table=table, query=query, sample=sample)
        analysis = with_extras(
            self._analysis,
            rows,
            totals=as_names(totals),
            averages=as_names(averages),
            by=[] if by is None else [by],
            against=_analyses_of(against),
        )
        return evaluation_on(analysis, rows, weights, weights_as)

    def refit(
        self,
        frame: pd.DataFrame | PathLike,
        *,
        table: str | None = None,
        query: str | None = None,
        sample: int | None = None,
        before: str | date | None = None,
        columns: Mapping[Any, Any] | None = None,
    ) -> "Model":
        """Make a copy with the same splits, whose groups rest on all these rows.

        Args:
            frame, table, query, sample, before: The rows, as for `evaluate`. They must have the target.
            columns: As for `predict`.

        Raises:
            TreeguiError: For a forest or boosting, which must be trained again instead.
        """
        rows = self._rows(frame, _matching(columns, ()), before, table=table, query=query, sample=sample)
        return self._like(refitted_on(self._analysis, rows))

    def _rows(
        self, given: pd.DataFrame | PathLike, choices: ReadChoices, before: str | date | None, **database: Any
    ) -> Table:
        if isinstance(given, str | os.PathLike):
            files = NewFiles(sources_at(given, **database), choices, before)
            return files.replayed(self._analysis, Progress()).read_like(self._analysis, Progress())
        return frame_like(self._analysis, given, choices)

    def run(
        self,
        path: PathLike | Sequence[PathLike],
        folder: PathLike,
        *,
        table: str | None = None,
        query: str | None = None,
        before: str | date | None = None,
        columns: Mapping[Any, Any] | None = None,
        accept: str | Iterable[str] = (),
    ) -> Run:
        """Score next month's file, and save the scored rows, the figures and a project's exports in a dated folder.

        Args:
            path: The file, with or without the target's column. In a list, each stands for the project's table whose
                columns it has.
            table, query: As for `read_table`, where the path is a database's.
            before: The new date, if the project summarises the details before one date.
            folder: Where the dated folder is made. Its `months.csv` has each run's figures side by side.
            columns, accept: As for `predict`.

        Returns:
            The dated `folder`, and the figures of all the `months`.
        """
        files = NewFiles(sources_at(path, table, query), _matching(columns, accept), before)
        return run_on(self._analysis, files, Path(folder))

    def drivers(self, frame: pd.DataFrame, *, columns: Mapping[Any, Any] | None = None) -> pd.DataFrame:
        """Rank the columns by what they tell about the target.

        Args:
            frame: Rows with the target, and with the columns to rank.
            columns: As for `predict`.

        Returns:
            For each column, its `importance` to the model, its skill `alone` on these rows, and its `stand_ins`.
            With two classes, also its `information_value`, and the `weight_of_evidence` of each of its bands.
        """
        return drivers_frame(drivers(self._judged_on(frame, _matching(columns, ())), Progress()))

    def _judged_on(self, frame: pd.DataFrame, choices: ReadChoices) -> Analysis:
        return judged_on(self._analysis, frame_like(self._analysis, frame, choices), Progress())

    def decide(self, *, leaves: Mapping[int, Any] | None = None, **options: Any) -> "Model":
        """Make a copy that turns probabilities into classes in another way. Nothing is trained again.

        Args:
            leaves: From the number of a leaf, or a scorecard's band, to its class or action. None frees it.
            **options: `payoffs`, `currency`, `budget`, `cutoff`, `act_on`, `actions` or `action_ranges`, and for an
                experiment `cost` or `worth`, as for `train`. None removes one.

        Warns:
            TreeguiWarning: If whole groups leave part of a budget unspent. Only `train` and a project's model have the
                rows to divide a group by. The copy's `notes` say the same.
        """
        for name in options:
            if name not in deciding.RULE_OPTIONS:
                raise not_found("option of decide", name, deciding.RULE_OPTIONS)
        decided = deciding.decided(self._analysis, options, leaves or {})
        model = self._like(decided)
        if "budget" in options and (note := whole_groups_note(decided)):
            warnings.warn(note, TreeguiWarning, stacklevel=2)
            model.notes.append(note)
        elif not decided.can_train and (note := model_wording(decided.model).note_on_new_rule()):
            model.notes.append(note)
        return model

    def _like(self, changed: Analysis) -> "Model":
        """What was remembered of the old model's scores is no longer true, so it is dropped."""
        if self._analysis.table is not None:
            return Model._of_project(changed)
        return Model(changed.model, self.notes, self.cautions)

    def _encode(
        self, frame: pd.DataFrame, columns: Mapping[Any, Any] | None, accept: str | Iterable[str]
    ) -> dict[int, Floats]:
        model, choices = self._predictor, _matching(columns, accept)
        new = conform(model.sources, frame, renames=choices.renames, accepted=choices.accepted, scope=model.scope)
        encoded = model.encode(new.frame)
        flagged = flag_rows(model, encoded, len(frame), new.flags)
        if notes := [*new.notes, *flagged.summary(), *model.notes_on_renames(choices.renames)]:
            warnings.warn(" ".join(notes), TreeguiWarning, stacklevel=3)
        return encoded

    def to_text(self, *, maths: bool = False) -> str:
        """Write the model out, with a line for each node.

        Args:
            maths: For a single tree, add each node's counts and impurity, and each split's gain.
        """
        story = self._story or story_account(self._analysis)
        text = "\n".join([tree_text(self._predictor, self._split_notes), *story])
        return f"{text}\n\n{maths_text(self._analysis, Progress())}" if maths else text

    def _repr_html_(self) -> str:
        from treegui.output.request import ExportRequest
        from treegui.output.web.page import notebook_html  # It brings Qt, which predicting does without.

        return notebook_html(ExportRequest(self._analysis, Path(), ExportOptions(), Progress()))

    def save(self, path: PathLike) -> None:
        """Write the model as JSON, which `load` opens. The file holds no rows.

        Args:
            path: The file to write, such as "tree.json". One that exists is replaced.
        """
        write_text(path, to_json(self._predictor))

    def export(
        self,
        path: PathLike,
        *,
        report: bool = False,
        tested_on: pd.DataFrame | None = None,
        by: str | Iterable[str] = (),
        against: Mapping[str, "Model"] | None = None,
        **options: Any,
    ) -> None:
        """Write the model as a picture, a document, a workbook or code.

        Args:
            path: The file to write. Its ending names the format, such as .png, .pptx, .xlsx, .html, .sql or .py.
            report: Make a .pdf the whole report, and not only the picture.
            tested_on: Rows to test the model on. A model keeps no rows, so without these, a report, slides or a
                workbook have no scores.
            by, against: As for `evaluate`. They need rows.
            **options: Those below. Each is for some of the formats.

        Options:
        """
        export = find_export(path, report=report)
        analysis = self._analysis if tested_on is None else self._judged_on(tested_on, ReadChoices())
        analysis = with_extras(analysis, analysis.table, by=as_names(by), against=_analyses_of(against))
        export.write(analysis, path, ExportOptions.of(options), Progress())


def list_options(function: Callable[..., Any], helps: Mapping[str, str]) -> None:
    """Add them to its docstring, which ends with their heading. They are declared elsewhere, once."""
    lines = [
        textwrap.fill(f"{name}: {text}", _HELP_WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 8)
        for name, text in helps.items()
    ]
    function.__doc__ = "\n".join([inspect.getdoc(function) or "", *lines])


list_options(Model.export, {name: spec.help for name, spec in EXPORT_SPECS.items()})


def _matching(columns: Mapping[Any, Any] | None, accept: str | Iterable[str]) -> ReadChoices:
    if not isinstance(columns, Mapping | None):
        raise TreeguiError("columns must be a dict, like {'model column': 'frame column'}.")
    renames = {str(name): str(column) for name, column in (columns or {}).items()}
    return ReadChoices(renames=renames, accepted=as_names(accept))


def _analyses_of(models: Mapping[str, Model] | None) -> list[tuple[str, Analysis]]:
    models = models or {}
    if not isinstance(models, Mapping) or not all(isinstance(model, Model) for model in models.values()):
        raise TreeguiError("against must be a dict of models, like {'last year': model}.")
    return [(str(name), model._analysis) for name, model in models.items()]
