"""Keeping the model under a name, and going back to it."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from treegui.analysis import binding, deciding
from treegui.analysis.analysis import Analysis, Kept, TargetChoices
from treegui.analysis.rows import Rows, are_same_rows
from treegui.analysis.switching import shown_if_it_can_be
from treegui.analysis.training import target_choices
from treegui.base.errors import TreeguiError, not_found
from treegui.base.progress import Progress
from treegui.base.words import fold, one_line, unused_name
from treegui.learn.fit import Fit
from treegui.learn.options import Options
from treegui.table.read import Table


def kept_as(analysis: Analysis, name: str, other: Analysis | None = None) -> Analysis:
    """With its own model, or that of `other`, among its kept ones. A name that is taken gets a number."""
    other = other or analysis
    if not (name := one_line(name).strip()):
        raise TreeguiError("Give the tree a name.")
    kept = Kept(free_name(analysis, name), other.options, other.trained, other.rows.training, other.optimistic)
    return replace(analysis, kept=(*analysis.kept, kept))


def free_name(analysis: Analysis, wanted: str) -> str:
    return unused_name(wanted, (kept.name for kept in analysis.kept))


def is_in_use(kept: Kept, analysis: Analysis) -> bool:
    return is_same(kept.fit, analysis.fit)


def is_same(first: Fit, fit: Fit | None) -> bool:
    """Whether they are one model, at whatever payoffs and budget."""
    if fit is None or first.level != fit.level or _target_settings(first) != _target_settings(fit):
        return False
    return len(first.grown.trees) == len(fit.grown.trees) and all(
        tree is other
        or (
            tree.names == other.names
            and np.array_equal(tree.nodes, other.nodes)
            and np.array_equal(tree.value, other.value, equal_nan=True)
            and np.array_equal(tree.keys, other.keys)
            and np.array_equal(tree.key_branch, other.key_branch)
        )
        for tree, other in zip(first.grown.trees, fit.grown.trees, strict=True)
    )


def _target_settings(fit: Fit) -> list[tuple[object, ...]]:
    targets = [(target.measured, target.comparison) for target in fit.grown.targets]
    return [(target.name, target.classes, target.outcome, target.decision.cutoff, how) for target, how in targets]


def forgotten(analysis: Analysis, name: str) -> Analysis:
    return replace(analysis, kept=tuple(kept for kept in analysis.kept if kept.name != name))


def gone_back(analysis: Analysis, name: str, progress: Progress) -> Analysis:
    """The tree comes back as it was kept. The table on show stays, and so does what the user has made since."""
    kept = next((kept for kept in analysis.kept if kept.name == name), None)
    if kept is None:
        raise not_found("kept tree", name, [kept.name for kept in analysis.kept])
    choices, training, table = target_choices(analysis), kept.training, analysis.table
    chosen = choices.get(kept.targets[0], TargetChoices({}))
    is_on_show = training is not None and table is not None and are_same_rows(training.table, table)
    if training is not None and table is not None and is_on_show:
        training = replace(training, table=_read_as_for(kept, training.table, table))
    restored = replace(
        analysis,
        targets=kept.targets,
        options=_with_newer_columns(kept, analysis.options),
        fit=kept.fit,
        rows=Rows(training),
        optimistic=kept.optimistic,
        earlier_targets=choices,
        title=chosen.title,
    )
    if training is not None:
        restored = binding.on_training_rows(restored, progress)
    if table is not None and not is_on_show:
        restored = shown_if_it_can_be(restored, table, progress)
    for option in ("payoffs", "currency", "act_on", "actions", "budget"):
        is_same_outcome = option != "budget" or chosen.options.get("outcome") == kept.options.outcome
        if (value := chosen.options.get(option)) and is_same_outcome and restored.options.applies(option):
            with suppress(TreeguiError):  # The kept tree may know other classes.
                restored = deciding.with_rule(restored, **{option: value})
    return restored


def _columns_relied_on(kept: Kept) -> set[str]:
    """By folded name: those that the tree reads or predicts, and those that chose or weighted its rows."""
    model, options = kept.fit.grown, kept.options
    features = [model.features[place] for place in model.used_features]
    features += [target.formula or target.as_feature for target in model.targets]
    names = [step.name for feature in features for step in feature.with_all_inputs]
    return set(map(fold, [*names, *(condition.column for condition in options.where), options.weights or ""]))


def _with_newer_columns(kept: Kept, now: Options) -> Options:
    """Today's formulas, merges and readable names, but for any that would make the kept tree another tree.

    A newer merge of a column that the tree only splits on is harmless, as the tree knows the original categories.
    """
    options, relied_on = kept.options, _columns_relied_on(kept)
    formulas = {**(options.derive or {}), **(now.derive or {})}
    formulas |= {name: text for name, text in (options.derive or {}).items() if fold(name) in relied_on}
    of_rows = {fold(name) for name in (*kept.targets, *(condition.column for condition in options.where))}
    merges = {name: merge for name, merge in (now.merge or {}).items() if fold(name) not in of_rows}
    merges = {name: merge for name, merge in (options.merge or {}).items() if fold(name) in relied_on} | merges
    return replace(options, derive=formulas, merge=merges, labels={**(options.labels or {}), **(now.labels or {})})


def _read_as_for(kept: Kept, then: Table, now: Table) -> Table:
    """The same rows as they are now read, unless a column that the tree relies on was read in another way then."""
    relied_on = _columns_relied_on(kept)
    names = [name for name in then.frame.columns.tolist() if fold(name) in relied_on]
    return now if all(name in now.frame and now.frame[name].equals(then.frame[name]) for name in names) else then
