"""The option `first_splits`: the top levels of a tree, written out, such as "age=25, 35, 50"."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from treegui.base.errors import TreeguiError, not_found
from treegui.base.words import find_name
from treegui.learn.problem import Problem
from treegui.model.deciding.payoffs import class_text
from treegui.model.features import Feature
from treegui.model.kernels import UNSEEN
from treegui.model.routing import route
from treegui.model.tree import Mark, Split, Tree
from treegui.model.typed import Extent, typed_cuts
from treegui.table.categories import label_text

_NAME_OR_END = re.compile(r'\s*"((?:[^"]|"")*)"|([^;,]+)|(;)')  # A category, quoted or bare, or the end of a branch.


def checked_first_splits(value: Any) -> tuple[str, ...]:
    """As texts, whether they were given so or as a dict of lists."""
    if isinstance(value, Mapping):
        return tuple(f"{column}={_written(branches)}" for column, branches in value.items())
    texts = [value] if isinstance(value, str) else value
    if not isinstance(texts, list | tuple) or not all(isinstance(text, str) and "=" in text for text in texts):
        raise TreeguiError(f'Cannot understand {value!r}. Write first_splits like "age=25, 35, 50".')
    return tuple(texts)


def _written(branches: Any) -> str:
    if isinstance(branches, str):
        return branches
    return "; ".join(", ".join(map(_quoted, _as_list(branch))) for branch in _as_list(branches))


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _quoted(value: Any) -> str:
    text = class_text(value)
    return '"{}"'.format(text.replace('"', '""')) if re.search('[;,"]', text) else text


def first_tree(texts: Sequence[str], problem: Problem) -> Tree:
    """A level for each text, under every branch of the level above whose rows it parts."""
    tree = Tree.of([None])
    for text in texts:
        split = _split(text, problem)
        leaves = route(tree, problem.columns, problem.rows).leaves
        stumps = {leaf: _stump(split, problem.part(leaves == leaf)) for leaf in np.unique(leaves).tolist()}
        if not any(stumps.values()):
            raise TreeguiError(f"The first split {text!r} sends every row down the same branch.")
        tree = tree.grafted({leaf: stump for leaf, stump in stumps.items() if stump})
    return tree


def _stump(split: Split, rows: Problem) -> Tree | None:
    """Blanks have a branch of their own where there are some. Otherwise they take the largest."""
    leaves = route(Tree.stump(split), rows.columns, rows.rows).leaves
    sizes = np.bincount(leaves - 1, rows.sizes, split.n_children)
    if np.count_nonzero(sizes) < 2:
        return None
    if not sizes[split.blank_branch]:
        split = replace(split, blank_branch=int(sizes.argmax()))
    return Tree.stump(split).having(marks=[Mark.EDITED, *[0] * split.n_children])


def _split(text: str, problem: Problem) -> Split:
    """Its last branch is that of the blanks."""
    names = [feature.name for feature in problem.features]
    name = max((name for name in names if text.startswith(f"{name}=")), key=len, default=text.partition("=")[0])
    place = names.index(find_name(name.strip(), names, "column in use"))
    feature, branches = problem.features[place], text[len(name) + 1 :]
    values = problem.columns[place][problem.rows]
    if feature.kind != "category":
        cuts = tuple(typed_cuts(feature, branches, Extent.of(values)))
        return Split(place, cuts, blank_branch=len(cuts) + 1)
    present = np.unique(values[values >= 0]).tolist()
    groups = _groups(feature, branches) or [[code] for code in present]
    branch_of = {code: branch for branch, group in enumerate(groups) for code in group}
    if len(branch_of) < sum(map(len, groups)):
        raise TreeguiError(f"The first split {text!r} names a category twice.")
    branch_of = dict.fromkeys(present, len(groups)) | branch_of
    last = max(branch_of.values(), default=0)
    return Split(place, blank_branch=last + 1, other_branch=last).with_branches(branch_of)


def _groups(feature: Feature, text: str) -> list[list[float]]:
    """Semicolons part the branches, and commas the categories of one."""
    groups: list[list[float]] = [[]]
    for quoted, bare, end in _NAME_OR_END.findall(text):
        if end:
            groups.append([])
        elif name := quoted.replace('""', '"') or bare.strip():
            if (code := feature.code_of(name)) == UNSEEN:
                raise not_found(f"category of {feature.name!r}", name, map(label_text, feature.levels))
            groups[-1].append(code)
    return [group for group in groups if group]
