"""How well a model does on rows that it has not seen."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from weakref import WeakKeyDictionary

import numpy as np

from treegui.analysis.analysis import Analysis, Optimism, scores_of
from treegui.analysis.binding import judged_on
from treegui.analysis.rereading import read_like
from treegui.base.arrays import Array, Floats, Integers
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.base.words import fold
from treegui.learn.fit import FEWEST_ROWS_TO_VALIDATE
from treegui.learn.importance import importance
from treegui.learn.learners.catalogue import LEARNERS
from treegui.learn.learners.registry import learn
from treegui.learn.options import Options, at_defaults
from treegui.learn.prepare.holdout import USUAL_HOLDOUT
from treegui.learn.prepare.rows import Omitted, Setup
from treegui.learn.prepare.setup import set_up
from treegui.learn.prepare.suitability import Unsuited, check_suited
from treegui.learn.problem import Problem
from treegui.metrics.folds import hold_out_latest
from treegui.metrics.scores import Scores
from treegui.model.predictor import Predictor
from treegui.model.routing import Columns
from treegui.model.targets import Target
from treegui.table.choices import ReadChoices
from treegui.table.sources.source import SourceLike

SMALL_TABLE = 200  # Below this, a quarter of the rows is too few to test on, and too many to spare.
FOLDS = 5  # The usual balance between the bias of smaller training sets and the time taken.


class Basis(Enum):
    """The rows that scores come from."""

    HELD_OUT = auto()
    LATEST = auto()
    CROSS_VALIDATION = auto()
    TRAINING = auto()
    OTHER_TABLE = auto()


@dataclass(frozen=True, eq=False)
class Tested:
    basis: Basis
    targets: tuple[Target, ...]
    scores: list[Scores]  # For each target.
    n_rows: int
    leaves: float  # The mean over the folds, where there are folds.
    rows: Integers | None = None  # Which were tested, if they are the open table's.
    optimism: Optimism | None = None
    table_name: str = ""
    date_name: str = ""  # By which the rows are the latest.
    overlap: int | None = 0  # See `overlap_of`.
    omitted: Omitted = field(default_factory=Omitted)  # The other rows that another file had and that were not scored.
    reading_notes: tuple[str, ...] = ()  # From reading that file and matching its columns.


# The last test of each basis that trains afresh. Pruning and editing a tree change nothing that these rest on.
_RETRAINED: WeakKeyDictionary[Setup, dict[Basis, tuple[object, Tested]]] = WeakKeyDictionary()


def _remembered(analysis: Analysis, basis: Basis, key: object, test: Callable[[], Tested]) -> Tested:
    known = _RETRAINED.setdefault(analysis.required_setup, {})
    if basis not in known or known[basis][0] != key:
        known[basis] = (key, test())
    return replace(known[basis][1], targets=analysis.model.targets)


def on_training(analysis: Analysis) -> Tested:
    problem, model, scores = analysis.problem, analysis.model, analysis.training_scores
    tested = Tested(Basis.TRAINING, model.targets, scores, problem.n_rows, model.n_leaves, problem.rows)
    return replace(tested, overlap=overlap_of(analysis))


def on_held_out(analysis: Analysis) -> Tested:
    held, model = analysis.required_setup.held, analysis.model
    tested = Tested(Basis.HELD_OUT, model.targets, analysis.held_scores, held.n_rows, model.n_leaves, held.rows)
    if analysis.rows.are_other:
        return replace(tested, basis=Basis.OTHER_TABLE, table_name=analysis.opened.label, overlap=overlap_of(analysis))
    return replace(tested, optimism=analysis.optimistic)


def overlap_of(analysis: Analysis) -> int | None:
    """How many rows of another table trained the model. None if it does not know its training rows."""
    if not analysis.rows.are_other:
        return 0
    return None if analysis.rows.training is None else analysis.required_setup.problem.n_rows


def can_validate(analysis: Analysis) -> bool:
    is_testable = analysis.rows.are_own and not analysis.model.target.why_no_tests
    return is_testable and analysis.problem.n_rows >= FEWEST_ROWS_TO_VALIDATE


def is_small(analysis: Analysis) -> bool:
    """Whether the table is cross-validated without being asked."""
    is_grouped_by_user = analysis.required_setup.grouped_by is not None and analysis.options.holdout_by is not None
    if not can_validate(analysis) or analysis.required_setup.whole.n_rows >= SMALL_TABLE or is_grouped_by_user:
        return False
    return len(analysis.problem.folds(FOLDS, analysis.options.seed)) > 1


def cross_validated(analysis: Analysis, progress: Progress, options: Options | None = None) -> Tested:
    """The whole procedure, from the choice of columns on, in each fold of the training rows. Not hand edits."""
    if options is not None:
        return _in_folds(analysis, options, progress)
    key = replace(analysis.options, labels=None, actions=None), analysis.trained.is_grown_for_payoffs
    return _remembered(analysis, Basis.CROSS_VALIDATION, key, lambda: _in_folds(analysis, analysis.options, progress))


def _in_folds(analysis: Analysis, options: Options, progress: Progress) -> Tested:
    problem = analysis.problem.in_own_order()
    folds = problem.folds(FOLDS, analysis.options.seed)  # The same for all that are compared.
    if not can_validate(analysis) or len(folds) < 2:
        raise TreeguiError(f"Cross-validation needs at least {FEWEST_ROWS_TO_VALIDATE} training rows, in two groups.")
    trials, held = [], analysis.required_setup.held
    for done, part in enumerate(folds):
        progress.report(f"Cross-validating {options.learner.label}", done / len(folds))
        tested = problem.portion(part.tested)
        trials.append(_retrained(analysis, options, tested, held.times_used + tested.times_used, progress.silent()))
    places = np.concatenate([np.flatnonzero(fold.tested) for fold in folds])
    shares = np.concatenate([fold.tested[fold.tested > 0] for fold in folds])
    tested = problem.part(places).portion(shares)
    decisions = [np.concatenate(by_fold) for by_fold in zip(*(trial.decisions for trial in trials), strict=True)]
    scores = scores_of(tested, problem, np.concatenate([trial.values for trial in trials]), decisions=decisions)
    leaves = float(np.mean([trial.leaves for trial in trials]))
    return Tested(Basis.CROSS_VALIDATION, analysis.model.targets, scores, problem.n_rows, leaves, tested.rows)


@dataclass(frozen=True, eq=False)
class _Trial:
    """A model's predictions for the tested rows, in the analysis's own order of classes."""

    values: Floats
    decisions: list[Array]
    leaves: int


def _retrained(analysis: Analysis, options: Options, tested: Problem, hidden: Integers, progress: Progress) -> _Trial:
    """Train without the `hidden` rows, which include the tested ones."""
    problem = set_up(analysis.opened, analysis.targets, options, progress, hidden).problem
    if options is analysis.options and not analysis.trained.is_grown_for_payoffs:
        options = replace(options, payoffs=None)  # The problem's payoffs still decide, but do not shape the tree.
    model = learn(problem, options, progress).pruned()
    return _trial(model, problem.columns, tested, progress)


def _trial(model: Predictor, columns: Columns, tested: Problem, progress: Progress) -> _Trial:
    found = model.results(columns, tested.rows, progress)
    parts = zip(model.targets, tested.targets, model.outputs, found.decisions, strict=True)
    by_target = [learnt.restated(target, found.values[:, part], decided) for learnt, target, part, decided in parts]
    values, decisions = zip(*by_target, strict=True)
    return _Trial(np.hstack(values), list(decisions), model.n_leaves)


def date_split_on(analysis: Analysis) -> int | None:
    """The place of the date that the model relies on most, unless its held-out rows are the latest already.

    Test rows drawn at random give such a model too high a score: they lie among its own dates, and new rows will not.
    A date that most rows lack cannot say which are the latest.
    """
    model, by = analysis.model, analysis.options.holdout_by
    dates = [place for place in model.used_features.tolist() if model.features[place].kind == "date"]
    is_by_date = by is not None and any(fold(model.features[place].name) == fold(by) for place in dates)
    if not dates or not can_validate(analysis) or (is_by_date and analysis.rows.tested):
        return None
    whole = analysis.required_setup.whole
    dates = [place for place in dates if whole.sample.mean(np.isnan(whole.columns[place][whole.rows])) < 0.5]
    return max(dates, key=importance(model).__getitem__, default=None)


def on_latest(analysis: Analysis, date: int, progress: Progress) -> Tested:
    """The whole procedure on the earlier rows, tested on the latest by the feature `date`. Not hand edits."""
    options = replace(analysis.options, first_splits=(), labels=None)
    return _remembered(analysis, Basis.LATEST, (date, options), lambda: _on_latest(analysis, date, options, progress))


def _on_latest(analysis: Analysis, date: int, options: Options, progress: Progress) -> Tested:
    whole = analysis.required_setup.whole
    progress.report("Testing on the latest rows")
    is_latest = hold_out_latest(whole.columns[date][whole.rows], whole.sizes, USUAL_HOLDOUT)
    if not is_latest.any():
        raise TreeguiError(f"There are no latest rows, as {whole.features[date].name!r} has only one value.")
    earlier, latest = whole.part(~is_latest), whole.part(is_latest)
    trial = _retrained(analysis, options, latest, latest.times_used, progress.silent())
    scores = scores_of(latest, earlier, trial.values, decisions=trial.decisions)
    tested = Tested(Basis.LATEST, whole.targets, scores, latest.n_rows, trial.leaves, latest.rows)
    return replace(tested, date_name=whole.features[date].name)


def trained_and_held_out(analysis: Analysis, progress: Progress, options: Options) -> Tested:
    """A model with other options, trained and tested on the same rows as this one."""
    held = analysis.required_setup.held
    return _on_held_out(analysis, _retrained(analysis, options, held, held.times_used, progress), held)


def model_on(tested: Problem, analysis: Analysis, model: Predictor, columns: Columns, progress: Progress) -> Tested:
    """Any model on some of the held-out rows, given the table's columns as it encodes them."""
    return _on_held_out(analysis, _trial(model, columns, tested, progress), tested)


def _on_held_out(analysis: Analysis, trial: _Trial, tested: Problem) -> Tested:
    scores = scores_of(tested, analysis.problem, trial.values, decisions=trial.decisions)
    return replace(on_held_out(analysis), scores=scores, leaves=trial.leaves, n_rows=tested.n_rows, rows=tested.rows)


def rival_options(analysis: Analysis) -> list[Options]:
    """For each method that is compared and can predict these targets, the slowest last."""
    rivals = []
    for learner in sorted(LEARNERS.values(), key=lambda learner: learner.is_slow):
        if learner.is_rival and analysis.options.learner.name in LEARNERS:
            with suppress(Unsuited):
                check_suited(analysis.model.targets, options := at_defaults(analysis.options, learner.name))
                rivals.append(options)
    return rivals


def on_file(analysis: Analysis, source: SourceLike, choices: ReadChoices, progress: Progress) -> Tested:
    """Its rows are filtered and weighted as the open table's are."""
    return on_other_table(judged_on(analysis, read_like(analysis, source, choices, progress), progress))


def on_other_table(judged: Analysis) -> Tested:
    """For a model that has been moved to another table. If all its rows trained the model, the score is of training."""
    if not judged.rows.have_outcome:
        raise TreeguiError(
            f"{judged.opened.name} has no outcome to score the model by. "
            "File ▸ Switch to Another Table compares each group's share of its rows."
        )
    setup, tested = judged.required_setup, on_held_out(judged) if judged.rows.tested else on_training(judged)
    notes = (*setup.notes, *judged.opened.notes)
    return replace(tested, rows=None, omitted=setup.omitted, reading_notes=notes)


def bases_for(analysis: Analysis) -> list[Basis]:
    """The rows that the model can be judged on, fairest first."""
    is_possible = {
        Basis.HELD_OUT: analysis.rows.tested is not None,
        Basis.LATEST: date_split_on(analysis) is not None,
        Basis.CROSS_VALIDATION: can_validate(analysis),
        Basis.TRAINING: analysis.rows.are_own or not analysis.rows.tested,
        Basis.OTHER_TABLE: True,
    }
    return [basis for basis in Basis if is_possible[basis]]


def usual_basis(analysis: Analysis) -> Basis:
    """That of the score which every surface quotes. Cross-validating a large table would be slow."""
    if analysis.rows.tested:
        return Basis.HELD_OUT
    return Basis.CROSS_VALIDATION if is_small(analysis) else Basis.TRAINING


def run_test(analysis: Analysis, basis: Basis, progress: Progress) -> Tested:
    """One of `bases_for`. Another table is tested by `on_file`."""
    if basis is Basis.LATEST and (date := date_split_on(analysis)) is not None:
        return on_latest(analysis, date, progress)
    if basis is Basis.CROSS_VALIDATION:
        return cross_validated(analysis, progress)
    return on_held_out(analysis) if basis is Basis.HELD_OUT else on_training(analysis)


def fairest(analysis: Analysis, progress: Progress) -> Tested:
    return run_test(analysis, usual_basis(analysis), progress)


def tests_of(analysis: Analysis, progress: Progress, cross_validate: bool = False) -> list[Tested]:
    """Every score that is worth stating, with the `fairest` first."""
    is_validated = cross_validate or is_small(analysis)
    left_out = {Basis.OTHER_TABLE} if is_validated else {Basis.OTHER_TABLE, Basis.CROSS_VALIDATION}
    bases = [basis for basis in bases_for(analysis) if basis not in left_out]
    if cross_validate and Basis.CROSS_VALIDATION not in bases:
        bases.append(Basis.CROSS_VALIDATION)  # It will say why it cannot be done.
    return [run_test(analysis, basis, progress) for basis in dict.fromkeys([usual_basis(analysis), *bases])]
