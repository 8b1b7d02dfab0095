"""The formulas, merges and readable names that a model holds, as the options that would make them again."""

from dataclasses import replace

from treegui.base.words import fold
from treegui.learn.options import Options
from treegui.model.derived.formula import Formula
from treegui.model.predictor import Predictor


def with_recipes_of(model: Predictor, options: Options) -> Options:
    targets = [target.formula or target.as_feature for target in model.targets]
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
    return replace(options, derive=formulas, merge=merges, labels=labels)  # type: ignore[arg-type]
