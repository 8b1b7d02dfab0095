"""The formulas, merges, readable names and words that a model holds, as the options that would make them again."""

from dataclasses import replace

from treegui.base.words import fold
from treegui.learn.options import Options
from treegui.model.derived.formula import Formula
from treegui.model.features import Feature
from treegui.model.predictor import Predictor


def _is_word(feature: Feature) -> bool:
    return feature.is_text_part and not feature.column.is_list


def with_recipes_of(model: Predictor, options: Options) -> Options:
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
    words = dict.fromkeys(feature.column.name for feature in model.features if _is_word(feature))
    return replace(options, derive=formulas, merge=merges, labels=labels, words=tuple(words))  # type: ignore[arg-type]
