"""A model in plain text, as JSON, and for Graphviz."""

from collections.abc import Iterable, Iterator, Mapping
from functools import singledispatch

from treegui.base.files import write_text
from treegui.base.words import count, one_line
from treegui.learn.options import SPECS
from treegui.model.features import Feature
from treegui.model.kinds import Scorecard, SingleTree
from treegui.model.predictor import Predictor
from treegui.model.scope import scope_sentences
from treegui.model.stored.json_form import to_json
from treegui.model.stored.sharing import as_shared
from treegui.model.words.attributes import attributes
from treegui.model.words.conditions import Condition, branch_condition, leaf_rules, rule_text
from treegui.model.words.wording import node_words, title
from treegui.output.request import ExportRequest
from treegui.present.scorecard import card_text, points_card
from treegui.present.summaries import story_account

_DEEPEST_INDENT = 40  # Levels. Deeper nodes show their depth as a number, so that the lines stay short.


def write(request: ExportRequest) -> None:
    model = as_shared(request.model)
    text = "\n".join([tree_text(model), *map(one_line, story_account(request.analysis))])
    write_text(request.path, "\n\n".join([text, *_details(model)]).rstrip() + "\n")


def write_json(request: ExportRequest) -> None:
    write_text(request.path, to_json(request.model))


@singledispatch
def tree_text(model: Predictor, notes: Mapping[int, str] | None = None) -> str:
    """A line for each node, indented under its parent, and one for its note. Of many trees, only the first."""
    method = SPECS["algorithm"].choices.get(model.algorithm, model.algorithm)
    heading = one_line(f"{method} for {title(model)}: {model.size_text}. The first tree:")
    return f"{heading}\n\n{tree_text(model.member(0))}"


@tree_text.register
def _single_tree_text(model: SingleTree, notes: Mapping[int, str] | None = None) -> str:
    tree = model.tree
    lines = [f"{title(model)}: {count(tree.n_leaves, 'leaf', 'leaves')}"]
    for node in tree.reading_order.tolist():
        words, depth = node_words(model, node), int(tree.depth[node])
        indent = "  " * min(depth, _DEEPEST_INDENT)
        if depth > _DEEPEST_INDENT:
            indent += f"[{depth}] "
        name = f" “{tree.names[node]}”" if node in tree.names else ""
        ending = f" → {words.prediction}" if tree.is_leaf[node] else ""
        lines.append(f"{indent}{words.condition}{ending}{name} ({words.figures})")
        if notes and node in notes:
            lines.append(f"{indent}  [{notes[node]}]")
    return "\n".join(map(one_line, lines + _recipes(model)))


def _recipes(model: Predictor) -> list[str]:
    recipes = [f"{feature.title} = {feature.recipe()}" for feature in model.recipes if feature.recipe()]
    return recipes + scope_sentences(model.scope)


@tree_text.register
def _scorecard_text(model: Scorecard, notes: Mapping[int, str] | None = None) -> str:
    lines = [f"{title(model)}: a scorecard of {model.size_text}", *card_text(model), *_recipes(model)]
    return "\n".join(map(one_line, lines))


@singledispatch
def _details(model: Predictor) -> list[str]:
    """What follows the tree in a file."""
    return []


@_details.register
def _(model: SingleTree) -> list[str]:
    branches = [branch_condition(model.tree, node, model.features) for node in model.tree.reading_order[1:].tolist()]
    return [_rules_text(model), _lists_text(branches)]


@_details.register
def _(model: Scorecard) -> list[str]:
    rules = [line.rule for lines in attributes(model).values() for line in lines]
    return [_lists_text((model.features[place], condition) for rule in rules for place, condition in rule.items())]


def _lists_text(conditions: Iterable[tuple[Feature, Condition]]) -> str:
    """In full, each list of categories that these conditions sum up."""
    lists = []
    for feature, condition in conditions:
        if condition.is_summed_up(feature):
            names = [f"  {feature.text(level)}" for level in condition.named_levels(feature)]
            lists.append("\n".join(map(one_line, [f"{condition.text(feature)}:", *names])))
    return "\n\n".join(lists)


def _rules_text(model: Predictor) -> str:
    """Each leaf as a sentence."""
    lines = []
    for leaf, rule in leaf_rules(model.tree, model.features):
        words = node_words(model, leaf)
        when = f"If {rule_text(rule, model.features)}, then" if rule else "For all rows,"
        lines.append(f"{model.tree.leaf_number[leaf]}. {when} {title(model)} is {words.prediction} ({words.figures}).")
    return "\n".join(map(one_line, lines))


def write_dot(request: ExportRequest) -> None:
    write_text(request.path, to_dot(request.member))


def to_dot(model: Predictor) -> str:
    lines = ["digraph tree {", '  node [shape=box, style=rounded, fontname="sans-serif"];']
    for node, parent, words in _boxes(model):
        lines.append(f"  {node} [label={_label(*words)}];")
        if node > 0:
            lines.append(f"  {parent} -> {node};")
    return "\n".join([*lines, "}\n"])


@singledispatch
def _boxes(model: Predictor) -> Iterator[tuple[int, int, list[str]]]:
    """Each one's number, that of its parent, and its lines."""
    tree = model.tree
    for node in tree.reading_order.tolist():
        words = node_words(model, node)
        yield node, tree.parent[node], [tree.names.get(node, ""), words.condition, words.prediction, words.figures]


@_boxes.register
def _(model: Scorecard) -> Iterator[tuple[int, int, list[str]]]:
    """A box for each column, one after another."""
    card = points_card(model)
    for place, block in enumerate(card.blocks):
        lines = [f"{line.condition}: {', '.join(line.figures[-card.n_points_columns :])}" for line in block.lines]
        order = ", ".join(card.figure_headings[-card.n_points_columns :])
        yield place, place - 1, [block.title, *lines] if place else [f"{block.title} ({order})", *lines]
    yield len(card.blocks), len(card.blocks) - 1, list(card.notes)


def _label(*lines: str) -> str:
    """Graphviz reads entities and backslash codes even inside quotes."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(one_line(line).translate(escapes) for line in lines if line) + '"'
