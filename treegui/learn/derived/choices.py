"""The options `derive`, `merge` and `labels`, each in its one stored form."""

from collections.abc import Iterable, Mapping
from typing import Any

from treegui.base.errors import TreeguiError
from treegui.base.words import fold
from treegui.table.categories import label_text, plain_label

Merge = Mapping[str, tuple[str, ...]]  # Each new category, and the old ones that it takes in.


def checked_formulas(value: Any) -> dict[str, str] | None:
    formulas = _texts_by_name(value, """derive must be like {"name": "[Debt] / [Income]"}""")
    if len(set(map(fold, formulas))) < len(formulas) or "" in map(fold, formulas):
        raise TreeguiError("Each formula needs a name of its own.")
    return {name.strip(): text for name, text in formulas.items()} or None


def checked_labels(value: Any) -> dict[str, str] | None:
    labels = _texts_by_name(value, """labels must be like {"column": "Readable name"}""")
    return {name: label.strip() for name, label in labels.items() if fold(label)} or None


def _texts_by_name(value: Any, usage: str) -> dict[str, str]:
    if not isinstance(value, Mapping) or not all(isinstance(text, str) for text in value.values()):
        raise TreeguiError(f"{usage}, not {value!r}.")
    return {str(name): text for name, text in value.items()}


def checked_merges(value: Any) -> dict[str, Merge] | None:
    if not isinstance(value, Mapping) or not all(isinstance(merge, Mapping) for merge in value.values()):
        raise TreeguiError(f"""merge must be like {{"column": {{"new": ["old", "older"]}}}}, not {value!r}.""")
    return {str(column): _checked_merge(str(column), merge) for column, merge in value.items() if merge} or None


def _checked_merge(column: str, given: Mapping[Any, Any]) -> Merge:
    """A category means one thing, so merging rows that are already merged changes nothing."""
    merge = {_text(new).strip(): _texts(old) for new, old in given.items()}
    meanings: dict[str, str] = {}
    for new, olds in merge.items():
        if not all(map(fold, (new, *olds))):
            raise TreeguiError(f"A blank in {column!r} is no category, so it cannot be merged.")
        for name in (new, *olds):
            if (other := meanings.setdefault(fold(name), new)) != new:
                raise TreeguiError(
                    f"In {column!r}, {name!r} would stand for both {other!r} and {new!r}. Choose another name."
                )
    return merge


def _texts(given: Any) -> tuple[str, ...]:
    return tuple(map(_text, given if isinstance(given, Iterable) and not isinstance(given, str) else [given]))


def _text(value: Any) -> str:
    return "" if value is None else label_text(plain_label(value))


def becomes(merge: Merge) -> dict[str, str]:
    """The new name of each category that a merge speaks of, by its folded name."""
    return {fold(old): new for new, olds in merge.items() for old in (new, *olds)}
