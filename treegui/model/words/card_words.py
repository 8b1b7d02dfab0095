"""What a node's card says. A card has more lines than a rule and less width, so its words come in short phrases."""

from dataclasses import dataclass

from treegui.base.words import count, percent, shortened
from treegui.model.features import Feature
from treegui.model.predictor import Predictor
from treegui.model.words.conditions import Condition, branch_condition, verb
from treegui.model.words.scorecard import points_text, start_text
from treegui.model.words.wording import RARE, class_name, expects_otherwise, prediction_text

_LONGEST_NAME = 100  # Characters. Anything longer is a paragraph that was read as a name.
_LIST_LENGTH = 64  # Characters of category names, after which the rest are counted.
_FEW_MORE = 2  # So few names are no longer than the words that would count them.
_YEARS = (1000, 5000)  # The typical range of a column of years, as a profile rounds it.
_RECIPE_PARTS = 2


@dataclass(frozen=True, kw_only=True)
class CardWords:
    """`dataclasses.replace` makes a card say more, or something else."""

    column: str  # What the branch into the node tests. Empty at the root.
    test: tuple[str, ...]  # Phrases, between which a line may break.
    recipe: str  # What a blend of columns is made of.
    prediction: str  # Empty at an inner node, which decides nothing.
    agreement: str  # The share of its rows that are of the predicted class, where that is the rate to show.
    figure: str  # Otherwise the rate or the average that its rows show.
    rows: str
    notes: tuple[str, ...]  # Short lines of their own, under the figures.

    @property
    def condition(self) -> str:
        return " ".join([self.column, *self.test]).strip()

    @property
    def text(self) -> str:
        return ", ".join(
            filter(None, [self.condition, self.prediction, self.agreement, self.figure, self.rows, *self.notes])
        )


def card_words(model: Predictor, node: int) -> CardWords:
    tree = model.tree
    column, test, recipe = "", ["All rows"], ""
    if node:
        feature, condition = branch_condition(tree, node, model.features)
        column, test, recipe = feature.subject, _test(feature, condition), _recipe(feature)
    is_leaf = bool(tree.is_leaf[node])
    notes = [shortened(f"“{tree.names[node]}”", _LONGEST_NAME)] if node in tree.names else []
    if is_leaf and tree["rows"][node]:
        notes += _expectation(model, node)
    agreement = _agreement(model, node) if is_leaf and tree["rows"][node] else ""
    return CardWords(
        column=shortened(column, _LONGEST_NAME),
        test=tuple(test),
        recipe=shortened(recipe, _LONGEST_NAME),
        prediction=shortened(_headline(model, node), _LONGEST_NAME) if is_leaf else "",
        agreement=agreement,
        figure=_figure(model, node) if tree["rows"][node] and not agreement else "",
        rows=count(int(tree["rows"][node]), "row"),
        notes=tuple(notes),
    )


def point_card_words(model: Predictor, node: int) -> CardWords:
    """For a node of a scorecard's outline."""
    outline, column, recipe = model.outline, "", ""
    rows = count(int(outline["rows"][node]), "row")
    if outline.depth[node] > 1:
        feature, condition = branch_condition(outline, node, model.features)
        column, test, recipe = feature.subject, _test(feature, condition), _recipe(feature)
    else:
        test, rows = [f"Tree {node}" if node else start_text(model)], ""
    return CardWords(
        column=shortened(column, _LONGEST_NAME),
        test=tuple(test),
        recipe=shortened(recipe, _LONGEST_NAME),
        prediction=points_text(model, outline.value[node]) if outline.is_leaf[node] else "",
        agreement="",
        figure="",
        rows=rows,
        notes=(shortened(f"“{outline.names[node]}”", _LONGEST_NAME),) if node in outline.names else (),
    )


def _recipe(feature: Feature) -> str:
    """A formula has a name that the user chose, and would crowd every card that tests it."""
    return "" if feature.is_column else feature.recipe(_RECIPE_PARTS)


# Figures


def _headline(model: Predictor, leaf: int) -> str:
    """Its class, or its rows' mean amount."""
    shown = [
        decisions if target.classes else model.tree.mean[:, part.start]
        for target, part, decisions in zip(model.targets, model.outputs, model.node_decisions, strict=True)
    ]
    return prediction_text(model, shown if model.tree["rows"][leaf] else model.node_decisions, leaf)


def _expectation(model: Predictor, leaf: int) -> list[str]:
    output = _rated_class(model, leaf) if model.target.classes else 0
    if not expects_otherwise(model, leaf, output):
        return []
    expected = model.tree.value[leaf, output]
    return [f"expect {_rate(model, expected) if model.target.classes else model.target.text(expected)}"]


def _agreement(model: Predictor, leaf: int) -> str:
    """So that a leaf says "bad 78%", and not "bad, 78% bad". A class such as 1 could not stand beside a bare rate."""
    if not model.target.classes or len(model.targets) > 1:
        return ""
    label = _rated_class(model, leaf)
    if label != model.node_decisions[0][leaf] or model.target.class_names[label][-1:].isdigit():
        return ""
    return _rate(model, model.tree.mean[leaf, label])


def _figure(model: Predictor, node: int) -> str:
    tree, target = model.tree, model.target
    if not target.classes:
        return "" if tree.is_leaf[node] else f"avg {target.text(tree.mean[node, 0])}"
    label = _rated_class(model, node)
    return f"{_rate(model, tree.mean[node, label])} {shortened(class_name(target, label), _LONGEST_NAME)}"


def _rated_class(model: Predictor, node: int) -> int:
    """The outcome, if there is one. Otherwise a leaf's prediction, or an inner node's commonest class."""
    if _has_outcome(model):
        return model.target.outcome
    if model.tree.is_leaf[node]:
        return int(model.node_decisions[0][node])
    return int(model.tree.mean[node, model.outputs[0]].argmax())


def _rate(model: Predictor, share: float) -> str:
    is_rare = _has_outcome(model) and model.tree.mean[0, model.target.outcome] <= RARE
    return percent(share, 1 if is_rare else 0)


def _has_outcome(model: Predictor) -> bool:
    return model.target.width == 2 or model.target.focused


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
    if len(phrases) > 1 or is_denial:
        phrases[-1] += ","
    return [*phrases, "or is blank" if is_denial else "or blank"]


def _range(feature: Feature, condition: Condition) -> list[str]:
    """With the signs of the rules, since "≤ 3" would be untrue of a later row that holds a fraction."""
    phrases = [f"{sign} {_amount(feature, cut)}" for sign, cut in condition.bounds]
    return [phrases[0], f"and {phrases[1]}"] if len(phrases) == 2 else phrases


def _amount(feature: Feature, value: float) -> str:
    """Every digit of a threshold, with thousands marks unless it may be a year."""
    text = feature.text(value)
    whole, point, fraction = text.partition(".")
    if not whole.removeprefix("-").isdigit() or abs(value) < _YEARS[0]:
        return text
    typical = feature.profile.typical if feature.profile else None
    may_be_year = value < _YEARS[1] and (typical is None or _YEARS[0] <= typical[0] <= typical[1] <= _YEARS[1])
    return text if may_be_year else f"{int(whole):,}{point}{fraction}"


def _categories(feature: Feature, condition: Condition) -> list[str]:
    """Only the branch that takes unseen categories can truly be put as "not" the others."""
    names, others = _names(feature, condition), _names(feature, condition.rivals or Condition())
    if condition.unseen and not others:
        return []
    if condition.unseen and len(others) < len(names) and _how_many_to_name(others) == len(others):
        # The denial is a phrase of its own, so that no line ends between its words.
        return [verb(feature, is_negative=True), *_listed(others)]
    named = _how_many_to_name(names)
    if named < len(names):
        names = [*names[:named], f"{len(names) - named:,} more"]
    first, *rest = _listed(names)
    return [f"{verb(feature)} {first}", *rest]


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
