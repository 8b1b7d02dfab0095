"""A tree for Graphviz."""

from treegui.base.files import write_text
from treegui.base.words import one_line
from treegui.model.predictor import Predictor
from treegui.model.words.card_words import point_card_words
from treegui.model.words.scorecard import scale_sentences
from treegui.model.words.wording import node_words
from treegui.output.request import ExportRequest


def write(request: ExportRequest) -> None:
    write_text(request.path, to_dot(request.member))


def to_dot(model: Predictor) -> str:
    tree = model.outline
    lines = ["digraph tree {", '  node [shape=box, style=rounded, fontname="sans-serif"];']
    for node in tree.reading_order.tolist():
        label = _label(tree.names.get(node, ""), *_words(model, node))
        lines.append(f"  {node} [label={label}];")
        if node > 0:
            lines.append(f"  {tree.parent[node]} -> {node};")
    return "\n".join([*lines, "}\n"])


def _words(model: Predictor, node: int) -> list[str]:
    if model.is_scorecard:
        card = point_card_words(model, node)
        return [card.condition, card.figure, card.rows, *([] if node else scale_sentences(model))]
    words = node_words(model, node)
    return [words.condition, words.prediction, words.figures]


def _label(*lines: str) -> str:
    """Graphviz reads entities and backslash codes even inside quotes."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(one_line(line).translate(escapes) for line in lines if line) + '"'
