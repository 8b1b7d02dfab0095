"""Opening a table, a model or a project, and saving a project. The project's format is in `stored/`."""

import io
import zipfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa

from treegui.analysis.analysis import Analysis
from treegui.analysis.columns.survey_names import newly_opened
from treegui.analysis.stored.archive import Archive
from treegui.analysis.stored.earlier_versions import with_outcome_of
from treegui.analysis.stored.reading import read_project
from treegui.analysis.stored.writing import Writer
from treegui.base.files import PathLike, Stamp, reading, replacing, stamp_of
from treegui.base.progress import Progress
from treegui.base.words import fold
from treegui.learn.fit import Fit
from treegui.learn.learners.catalogue import LEARNERS
from treegui.learn.options import DEFAULTS, Options
from treegui.model.deciding.actions import named_actions, named_ranges
from treegui.model.deciding.payoffs import cells_in, named_payoffs
from treegui.model.derived.formula import Formula
from treegui.model.predictor import Predictor
from treegui.model.stored.json_form import read_model, undamaged
from treegui.table.choices import ReadChoices
from treegui.table.read import open_table
from treegui.table.sources.source import SourceLike

PROJECT_ENDING = ".treegui"


@dataclass(frozen=True)
class ProjectFile:
    """Where a project is kept, and how that file stood when it was last read or written here."""

    path: Path
    stamp: Stamp | None

    @classmethod
    def as_it_stands(cls, path: Path) -> "ProjectFile":
        return cls(path.resolve(), stamp_of(path))

    @property
    def has_changed_elsewhere(self) -> bool:
        return stamp_of(self.path) not in (self.stamp, None)


def is_project(source: SourceLike) -> bool:
    return isinstance(source, Path) and source.suffix.lower() == PROJECT_ENDING


def open_any(source: SourceLike, choices: ReadChoices, progress: Progress) -> Analysis:
    """A project, a model or a table."""
    if isinstance(source, Path) and source.suffix.lower() in (PROJECT_ENDING, ".json"):
        return open_model(source, progress)
    return newly_opened(open_table(source, replace(choices, may_sample=True), progress))


def open_model(path: Path, progress: Progress) -> Analysis:
    """A project, or a model's JSON."""
    return load_project(path, progress) if is_project(path) else without_table(read_model(path))


def without_table(model: Predictor) -> Analysis:
    """With the options that would give such a model, as far as it records them."""
    algorithm = model.algorithm if model.algorithm in LEARNERS else DEFAULTS["algorithm"]
    rule = model.target.decision
    options = Options(
        algorithm,
        cutoff=rule.cutoff,
        payoffs=named_payoffs(cells_in(rule), model.target),
        act_on=None if rule.acted_on is None else model.target.class_names[rule.acted_on],
        actions=named_actions(model.target),
        action_ranges=named_ranges(model.target),
        budget=rule.budget,
        currency=model.target.currency,
        balance=bool(rule.class_weights),
        weights=model.weights,
        weights_as=model.weights_as,
    )
    options = _with_recipes_of(model, replace(options, **model.target.comparison, **model.target.rule_options))
    return Analysis(None, tuple(target.name for target in model.targets), with_outcome_of(model, options), Fit(model))


def _with_recipes_of(model: Predictor, options: Options) -> Options:
    """With the options that would make the model's formulas, merges, readable names and words again."""
    targets = [target.formula or target.as_feature for target in model.targets]
    targets += model.target.tests
    formulas, labels = {}, {target.name: target.label or "" for target in model.targets}
    merges: dict[str, dict[str, list[str]]] = {}
    for feature in (inner for outer in (*targets, *model.features) for inner in outer.with_all_inputs):
        if isinstance(feature.derivation, Formula):
            formulas[feature.name] = feature.derivation.text
        if feature.label:
            labels[feature.name] = feature.label
        for new, spellings in feature.spellings.items():
            if new and (olds := [old for old in spellings if fold(old) != fold(new)]):
                merges.setdefault(feature.name, {})[new] = olds
    searched = [feature.column for feature in model.features if feature.is_text_part]
    words = dict.fromkeys(column.name for column in searched if not column.is_list)
    return replace(options, derive=formulas, merge=merges, labels=labels, words=tuple(words))  # type: ignore[arg-type]


def save_project(analysis: Analysis, path: PathLike, progress: Progress) -> None:
    progress.report("Saving")
    with replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        Writer(analysis, archive, draft.parent, progress).write()


def load_project(path: Path, progress: Progress) -> Analysis:
    progress.report("Opening")
    with reading(path):
        data = path.read_bytes()
    with undamaged(path.name, "project"):
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                return read_project(Archive(archive, path.name, len(data)), path.resolve().parent, progress)
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, pa.ArrowException):
            raise ValueError("it is cut short or garbled") from None
