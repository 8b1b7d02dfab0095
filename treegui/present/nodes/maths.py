"""The maths of a tree, for anyone checking a textbook: counts, impurities, and what each split gains."""

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing.candidates import Candidate, NodeRows
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.base.words import aligned, one_line
from treegui.model.predictor import Predictor
from treegui.model.words.card_words import card_words
from treegui.model.words.group_words import branch_shares, entropy, impurities, maths_figure, node_counts
from treegui.model.words.wording import node_words

_INDENT = "    "


def node_maths(model: Predictor, node: int) -> list[tuple[str, str]]:
    """Names and figures: the node's own, and then those of its split. They need no rows."""
    tree, lines = model.tree, [("Rows", f"{model.tree['rows'][node]:,}")]
    shares, children = branch_shares(tree, node), tree.children(node)
    for target, part in zip(model.targets, model.outputs, strict=True):
        measures = impurities(tree, target, part)
        figures = node_counts(tree, node, target, part)
        figures += [(measure.name, maths_figure(measure.by_node[node], measure.unit)) for measure in measures]
        for measure in measures if children else ():
            gain = measure.by_node[node] - shares @ measure.by_node[children]
            figures.append((f"{measure.name} gain", maths_figure(gain, measure.unit)))
            if measure.unit and (information := float(entropy(shares))):
                figures.append(("Split information", maths_figure(information, measure.unit)))
                figures.append(("Gain ratio", maths_figure(gain / information)))
        lines += [(f"{target.title}: {name}" if len(model.targets) > 1 else name, text) for name, text in figures]
    return lines


def split_in_brief(candidate: Candidate) -> str:
    """The first branch says all that there is to say of two."""
    split = candidate.split
    if split.n_children > 2:
        return f"{candidate.stump.features[split.feature].title}, in {split.n_children:,} branches"
    feature = candidate.stump.features[split.feature]
    return feature.title if feature.is_text_part else node_words(candidate.stump, 1).condition


def candidates_note(rows: NodeRows) -> str:
    unit = "entropy, in bits" if rows.entropy else rows.measure
    note = f"Each column's best split, and its gain in {unit}."
    return note if not rows.analysis.options.balance else f"{note} The classes are weighted to be equally common."


def candidates_maths(rows: NodeRows, candidates: list[Candidate]) -> list[list[str]]:
    """A table, headings first, in the units of the criterion."""
    table = [["Split", "Gain", "Split info", "Ratio"]]
    for candidate in candidates:
        information = float(entropy(branch_shares(candidate.stump.tree, 0)))
        table.append(
            [split_in_brief(candidate), *map(maths_figure, (candidate.gain, information, candidate.gain_ratio))]
        )
    return table if rows.entropy else [line[:2] for line in table]


def maths_text(analysis: Analysis, progress: Progress) -> str:
    """Of every node. Where the training rows are at hand, each split is followed by its rivals."""
    model, tree = analysis.model, analysis.model.tree
    if not model.has_leaves:
        raise TreeguiError("The maths is shown for a single tree, not for a scorecard, a forest or boosting.")
    lines = []
    for done, node in enumerate(tree.reading_order.tolist()):
        progress.report("Working out the maths", done / len(tree))
        figures = [", ".join(f"{name} {text}" for name, text in node_maths(model, node))]
        if analysis.rows.are_own and not tree.is_leaf[node]:
            rows = NodeRows(analysis, node)
            table = candidates_maths(rows, rows.candidates(progress.silent()))
            figures += [candidates_note(rows), *aligned(table).splitlines()]
        indent = _INDENT * int(tree.depth[node])
        lines.append(indent + one_line(card_words(model, node).condition))
        lines += [f"{indent}  {one_line(line)}" for line in figures]
    return "\n".join(lines)
