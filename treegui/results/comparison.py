"""This model beside kept trees and other methods, all on the same rows."""

import math
from dataclasses import dataclass
from enum import Enum, auto

from treegui.analysis.analysis import Analysis, Kept, Optimism
from treegui.analysis.editing.hand_work import has_hand_work
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.learn.options import Options
from treegui.learn.prepare.holdout import held_as_given
from treegui.learn.problem import Problem
from treegui.metrics.change import difference, score_by
from treegui.metrics.scores import Estimate
from treegui.model.predictor import Predictor
from treegui.model.targets import Target
from treegui.results import validation
from treegui.results.validation import Tested
from treegui.scoring.conforming import UnlikeColumn, conform
from treegui.table.renames import MissingColumns

THIS_MODEL = "This model"


class Caveat(Enum):
    """Why a line is not a fair comparison, or has no scores."""

    SEEN = auto()  # The model may have been trained on the test rows.
    SEEN_SOME = auto()  # It is scored on the test rows that did not train it.
    SEEN_ALL = auto()
    OTHER_RULE = auto()
    SETTINGS_ONLY = auto()
    OTHER_TARGET = auto()
    FAILED = auto()


@dataclass(frozen=True, eq=False)
class Entry:
    """A line of the comparison. It has no scores until it has been `tested`, or if it cannot be."""

    name: str
    kept: Kept | None = None
    method: Options | None = None
    tested: Tested | None = None
    caveat: Caveat | None = None
    error: str = ""  # The message with which it failed.
    this_model: Tested | None = None  # This model, where the entry is tested on only some of the rows.


def this_model(analysis: Analysis, progress: Progress) -> Entry:
    if analysis.rows.tested:
        return Entry(THIS_MODEL, tested=validation.on_held_out(analysis))
    caveat = Caveat.SETTINGS_ONLY if has_hand_work(analysis) else None
    return Entry(THIS_MODEL, tested=validation.cross_validated(analysis, progress), caveat=caveat)


def kept_entry(analysis: Analysis, kept: Kept, progress: Progress) -> Entry:
    """It decides as it did when it was kept, and its decisions are valued at today's payoffs.

    Test rows that trained it are left out, and this model is then scored again on the rest.
    """
    model, held = kept.fit.pruned(), analysis.rows.tested
    if not _predicts_the_same(model, analysis.model):
        return Entry(kept.name, kept, caveat=Caveat.OTHER_TARGET)
    try:
        if held is None:
            tested = validation.cross_validated(analysis, progress, kept.options)
            return Entry(kept.name, kept, tested=tested, caveat=Caveat.SETTINGS_ONLY)
        unseen = _unseen_by(kept, held, analysis)
        if not len(unseen.rows):
            return Entry(kept.name, kept, caveat=Caveat.SEEN_ALL)
        frame = conform(model.sources, analysis.frame, accepted=analysis.opened.choices.accepted).frame
        tested = validation.model_on(unseen, analysis, model, model.encode(frame), progress)
    except (MissingColumns, UnlikeColumn) as error:
        return Entry(kept.name, kept, caveat=Caveat.FAILED, error=error.text)
    except TreeguiError as error:
        return Entry(kept.name, kept, caveat=Caveat.FAILED, error=str(error))
    if kept.optimistic is Optimism.SEEN:
        return Entry(kept.name, kept, tested=tested, caveat=Caveat.SEEN)
    if unseen.n_rows < held.n_rows:
        this_model = validation.model_on(unseen, analysis, analysis.model, held.columns, progress)
        return Entry(kept.name, kept, tested=tested, caveat=Caveat.SEEN_SOME, this_model=this_model)
    is_same_rule = model.target.decision == analysis.model.target.decision
    return Entry(kept.name, kept, tested=tested, caveat=None if is_same_rule else Caveat.OTHER_RULE)


def _unseen_by(kept: Kept, held: Problem, analysis: Analysis) -> Problem:
    if kept.training is None:
        return held
    return held.portion(
        held_as_given(held, kept.training.times_unseen(analysis.opened, held.times_used, analysis.answers))
    )


def _predicts_the_same(other: Predictor, model: Predictor) -> bool:
    """It may know fewer classes, but no others."""
    return len(other.targets) == len(model.targets) and all(
        theirs.name == ours.name
        and theirs.task == ours.task
        and _compared(theirs) == _compared(ours)
        and set(theirs.class_names) <= set(ours.class_names)
        for theirs, ours in zip(other.targets, model.targets, strict=True)
    )


def _compared(target: Target) -> object:
    """For a comparison, its two sides and any class whose rates it compares."""
    measured = target.measured
    return target.comparison and (target.comparison, [measured.class_names[at] for at in measured.outcome_places])


def method_entries(analysis: Analysis) -> list[Entry]:
    """Yet to be tested. The method that gave this very model is left out."""
    if analysis.rows.are_other:
        return []
    return [
        Entry(options.learner.label, method=options)
        for options in validation.rival_options(analysis)
        if options != analysis.options or has_hand_work(analysis)
    ]


def tested_method(analysis: Analysis, method: Options, progress: Progress) -> Entry:
    test = validation.trained_and_held_out if analysis.rows.tested else validation.cross_validated
    return Entry(method.learner.label, method=method, tested=test(analysis, progress, method))


def with_kept(analysis: Analysis, progress: Progress) -> list[Entry]:
    """This model, and then the kept ones."""
    return [this_model(analysis, progress), *(kept_entry(analysis, kept, progress) for kept in analysis.kept)]


@dataclass(frozen=True, eq=False)
class Line:
    """An entry's figures: a score for each metric, and how far that lies above this model's."""

    entry: Entry
    scores: list[float]
    differences: list[Estimate]
    share_chosen: float = math.nan  # Of the rows, that are acted on.


def line_of(entry: Entry, first: Entry, target: Target) -> Line:
    """`first` is this model's entry. A model that has seen the rows gets no difference, as its score is too high."""
    metrics = target.metrics
    differences = [Estimate(math.nan)] * len(metrics)
    if entry.tested is None or first.tested is None:
        return Line(entry, [math.nan] * len(metrics), differences)
    scores = entry.tested.scores[0]
    if entry is not first and entry.caveat is not Caveat.SEEN:
        baseline = (entry.this_model or first.tested).scores[0]
        differences = [difference(metric, scores, baseline) for metric in metrics]
    share = scores.sample.mean(scores.predicted == target.acted_on)
    return Line(entry, [score_by(metric, scores) for metric in metrics], differences, share)
