"""What a node's card says. A card has more lines than a rule and less width, so its words come in short phrases."""

from dataclasses import dataclass, replace

import numpy as np

from treegui.base.arrays import Integers
from treegui.base.words import count, shortened
from treegui.model.features import Feature
from treegui.model.predictor import Predictor
from treegui.model.targets.classes import class_name
from treegui.model.tree import Tree
from treegui.model.words.conditions import Condition, branch_condition, threshold_text, verb
from treegui.model.words.wording import expects_otherwise, prediction_text

_FEW_ROWS = 20  # With fewer, a rate near a half is not known to within 20 points.
_LONGEST_NAME = 100  # Characters. Anything longer is a paragraph that was read as a name.
_LIST_LENGTH = 64  # Characters of category names, after which the rest are counted.
_FEW_MORE = 2  # So few names are no longer than the words that would count them.
_ROUNDING = 1e-9  # A figure this much smaller than the others is the error of adding floats.
_RECIPE_PARTS = 2  # Terms of a blend of columns. More would not fit on one line of a card.


@dataclass(frozen=True, kw_only=True)
class CardWords:
    """`dataclasses.replace` makes a card say more, or something else."""

    column: str = ""  # What the branch into the node tests. Empty at the root.
    verb: str = ""
    test: tuple[str, ...]  # Phrases, between which a line may break.
    as_remainder: tuple[str, ...] = ()  # A shorter test, if there is one, for a card that is read after its sibling.
    recipe: str = ""  # What a blend of columns is made of.
    figure: str = ""  # The rate or the average that its rows show.
    label: str = ""  # The class that a rate is of.
    rows: str = ""
    expected: str = ""  # What the model expects of a leaf, where that is clearly not its figure.
    details: tuple[str, ...] = ()  # Further figures, each on a line of its own.
    notes: tuple[str, ...] = ()
    test_value: float | None = None  # The rate or the average in its test rows.

    @property
    def condition(self) -> str:
        return " ".join(filter(None, [self.column, self.verb, *self.test]))

    @property
    def text(self) -> str:
        figure = f"{self.figure} {self.label}".strip()
        return ", ".join(filter(None, [self.condition, figure, self.rows, self.expected, *self.details, *self.notes]))


def card_words(model: Predictor, node: int) -> CardWords:
    tree, target = model.tree, model.target
    words = _branch_words(model, tree, node) if node else CardWords(test=("All rows",))
    rows, output = int(tree["rows"][node]), int(shown_outputs(model, np.array([node]))[0])
    notes = [shortened(f"“{tree.names[node]}”", _LONGEST_NAME)] if node in tree.names else []
    if tree.is_leaf[node] and model.target.has_actions:
        notes.append(shortened(model.node_actions[node], _LONGEST_NAME))
    elif tree.is_leaf[node] and not _prediction_is_plain(model, node, output):
        notes.append(shortened(f"predicts {prediction_text(model, model.node_decisions, node)}", _LONGEST_NAME))
    if not rows:
        return replace(words, rows=count(rows, "row"), notes=tuple(notes))
    if tree.is_leaf[node] and expects_otherwise(model, node, output):
        words = replace(words, expected=f"expect {figure_text(model, tree.value[node, output])}")
    return replace(
        words,
        figure=target.node_text(tree, node, figure_text(model, tree.mean[node, output])),
        label=shortened(class_name(target, output), _LONGEST_NAME) if target.classes else "",
        rows=f"of {rows:,}" if target.classes else count(rows, "row"),
        details=tuple(target.node_notes(tree, node)),
        notes=tuple(notes),
    )


def has_few_rows(tree: Tree, node: int) -> bool:
    """Too few to trust its figure. In a tiny table every group is small, so there the limit is a tenth of the rows."""
    return bool(tree["rows"][node] < few_rows(tree))


def few_rows(tree: Tree) -> float:
    return float(min(_FEW_ROWS, tree["rows"][0] / 10))


def _branch_words(model: Predictor, tree: Tree, node: int) -> CardWords:
    feature, condition = branch_condition(tree, node, model.features)
    if answer := condition.answer(feature):
        column, term = (shortened(name, _LONGEST_NAME) for name in (feature.subject, answer[1]))
        return CardWords(column=column, verb=answer[0], test=(term,))
    test, own_verb = _test(feature, condition), verb(feature)
    has_verb = test[0] == own_verb
    # A formula has a name that the user chose, and its recipe would crowd every card that tests it.
    recipe = "" if feature.is_column else feature.recipe(_RECIPE_PARTS)
    return CardWords(
        column=shortened(feature.subject, _LONGEST_NAME),
        verb=own_verb if has_verb else "",
        test=tuple(test[1:] if has_verb else test),
        as_remainder=_as_remainder(feature, condition) if tree["n_children"][tree.parent[node]] == 2 else (),
        recipe=shortened(recipe, _LONGEST_NAME),
    )


# Figures


def shown_outputs(model: Predictor, nodes: Integers) -> Integers:
    """The column of each node's figures that its card shows.

    That is the number or the outcome, if there is one. Otherwise it is a leaf's prediction or a node's commonest class.
    """
    if model.target.has_one_figure:
        return np.full(len(nodes), model.target.outcome)
    commonest = model.tree.mean[nodes, model.outputs[0]].argmax(axis=1)
    return np.where(model.tree.is_leaf[nodes], model.node_decisions[0][nodes], commonest)


def figure_text(model: Predictor, value: float) -> str:
    """A rate or an average. A rare outcome's rates need a decimal to differ."""
    target = model.target
    if not target.classes:
        # The root of a boosted tree is 0, which only the size of its children shows.
        is_rounding_error = abs(value) < _ROUNDING * np.abs(model.tree.mean[:3, 0]).max()
        return target.text(0.0 if is_rounding_error else value)
    return target.figure_text(value, overall=model.tree.mean[0, target.outcome] if target.has_one_figure else 1.0)


def figure_span(model: Predictor) -> tuple[float, float, float]:
    """The lowest figure, that of all rows, and the highest. Neither tiny leaves nor tiny gaps between rates count."""
    tree, target = model.tree, model.target
    figures = tree.mean[:, target.outcome]
    usual, trusted = float(figures[0]), figures[tree.is_leaf & (tree["rows"] >= few_rows(tree))]
    if target.classes:
        return 0.0, usual, float(trusted.max(initial=min(2 * usual, (1 + usual) / 2)))
    return float(trusted.min(initial=usual)), usual, float(trusted.max(initial=usual))


def _prediction_is_plain(model: Predictor, leaf: int, output: int) -> bool:
    """Whether a reader can tell what a leaf predicts from its figure alone."""
    tree, target = model.tree, model.target
    if len(model.targets) > 1 or not tree["rows"][leaf]:
        return False
    if not target.classes or not target.has_one_figure:
        return True
    decided = model.node_decisions[0][leaf]
    if decided == output:
        return bool(target.decision.takes_likeliest and tree.mean[leaf, output] > 0.5)
    return bool(target.width == 2 and tree.mean[leaf, output] < 0.5)


# Conditions


def _test(feature: Feature, condition: Condition) -> list[str]:
    if condition.levels:
        phrases = _categories(feature, condition)
    elif feature.kind == "number" and not condition.only_blank and condition.only_value(feature) is None:
        phrases = _range(feature, condition)
    else:
        phrases = []
    if not phrases:
        return [condition.test(feature)]
    if not (condition.blank and condition.saw_blanks):
        return phrases
    is_denial = phrases[0] == verb(feature, is_negative=True)
    if len(phrases) > 1 + (phrases[0] == verb(feature)) or is_denial:
        phrases[-1] += ","
    return [*phrases, "or is blank" if is_denial else "or blank"]


def _range(feature: Feature, condition: Condition) -> list[str]:
    """With the signs of the rules, since "≤ 3" would be untrue of a later row that holds a fraction."""
    phrases = [f"{sign} {threshold_text(feature, cut)}" for sign, cut in condition.bounds]
    return [phrases[0], f"and {phrases[1]}"] if len(phrases) == 2 else phrases


def _categories(feature: Feature, condition: Condition) -> list[str]:
    """Only the branch that takes unseen categories can truly be put as "not" the others."""
    names, others = _names(feature, condition), _names(feature, condition.rivals or Condition())
    if condition.unseen and not others:
        return []
    named = _how_many_to_name(names)
    # A denial is harder to read, so it must about halve the list, or be whole where the list would be cut.
    is_better = 2 * len(others) <= len(names) + 1 or named < len(names)
    if condition.unseen and len(others) < len(names) and is_better and _how_many_to_name(others) == len(others):
        # The denial is a phrase of its own, so that no line ends between its words.
        return [verb(feature, is_negative=True), *_listed(others)]
    if named < len(names):
        names = [*names[:named], f"{len(names) - named:,} more"]
    return [verb(feature), *_listed(names)]


def _as_remainder(feature: Feature, condition: Condition) -> tuple[str, ...]:
    """The words "any other" are true only of the branch that takes unseen categories, and they replace only a list."""
    if not (condition.levels and condition.unseen and condition.rivals) or feature.ordered or feature.is_date_part:
        return ()
    names, others = _names(feature, condition), _names(feature, condition.rivals)
    if min(len(names), len(others)) < 2 or _how_many_to_name(others) < len(others):
        return ()
    return ("any other", "or blank") if condition.blank and condition.saw_blanks else ("any other",)


def _names(feature: Feature, condition: Condition) -> list[str]:
    longest = 2 * _LONGEST_NAME if feature.ordered else _LONGEST_NAME  # A range has two names.
    return [shortened(name, longest) for name in condition.names(feature)]


def _how_many_to_name(names: list[str]) -> int:
    length = 0
    for place, name in enumerate(names):
        length += len(name) + len(", ")
        if length > _LIST_LENGTH and place and len(names) - place > _FEW_MORE:
            return place
    return len(names)


def _listed(names: list[str]) -> list[str]:
    """Such as: "a," "b" "or c"."""
    phrases = [f"{name}," for name in names[:-2]] + names[-2:]
    if len(phrases) > 1:
        phrases[-1] = f"or {phrases[-1]}"
    return phrases
