"""The names of what is done with each class, such as Approve, and other actions for single groups, such as Refer.

A *choice* is a place in `Target.action_names`: that of a class, or after those, that of one of the other actions.
"""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from treegui.base.errors import TreeguiError
from treegui.base.words import find_name, fold, one_line
from treegui.model.deciding.payoffs import class_text, place_of_class

if TYPE_CHECKING:
    from treegui.model.targets import Target

NamedActions = Mapping[str, tuple[str, ...]]
NamedRanges = tuple[tuple[float, float, str], ...]  # As `ActionRange`, with the name of a class or an action.


def checked_actions(given: Any) -> NamedActions | None:
    """For each class as text: its action, and then any others that count as that class."""
    if not isinstance(given, Mapping):
        raise TreeguiError(f"actions must be like {{'good': 'Approve', 'bad': 'Decline'}}, not {given!r}.")
    named = {}
    for label, names in given.items():
        names = names if isinstance(names, list | tuple) else [names]
        if not names or not all(isinstance(name, str) and one_line(name).strip() for name in names):
            raise TreeguiError(f"The action for {label!r} must be a name, or a list of names, not {given[label]!r}.")
        named[class_text(label)] = tuple(one_line(name).strip() for name in names)
    return named or None


def actions_by_class(named: NamedActions | None, target: "Target") -> tuple[tuple[str, ...], ...]:
    """As `DecisionRule.actions`. Classes may share an action, but each other action needs a name of its own."""
    if not named:
        return ()
    actions: list[tuple[str, ...]] = [("",)] * target.width
    for label, (usual, *others) in named.items():
        place = place_of_class(label, target)
        actions[place] = ("" if usual == target.class_names[place] else usual, *others)
    taken = {fold(name) for name in (*target.class_names, *(names[0] for names in actions))}
    for name in (name for names in actions for name in names[1:]):
        if fold(name) in taken:
            raise TreeguiError(f"There is already an action or a class named {name!r}.")
        taken.add(fold(name))
    return tuple(actions) if any(map(any, actions)) else ()


def named_actions(target: "Target") -> NamedActions | None:
    pairs = zip(target.class_names, target.decision.actions, strict=False)
    return {label: (names[0] or label, *names[1:]) for label, names in pairs if any(names)} or None


def with_other_name(target: "Target", name: str, counts_as: int) -> NamedActions | None:
    """The target's actions, with one more that counts as a class."""
    named, label = named_actions(target) or {}, target.class_names[counts_as]
    return checked_actions({**named, label: (*named.get(label, (label,)), name)})


def place_of_choice(name: Any, target: "Target") -> int:
    """Given the name of a class or of an action."""
    choices = {action: place for place, action in reversed(list(enumerate(target.action_names)))}
    choices |= {label: place for place, label in enumerate(target.class_names)}
    what = f"class or action of {target.name!r}" if target.decision.actions else f"class of {target.name!r}"
    return choices[find_name(class_text(name), choices, what)]


def checked_ranges(given: Any) -> NamedRanges:
    """From triples, or from text such as "0.1:0.2=Refer"."""
    try:
        entries = [re.split("[:=]", entry, maxsplit=2) if isinstance(entry, str) else entry for entry in given]
        ranges = sorted((float(low), float(high), class_text(name)) for low, high, name in entries)
    except (TypeError, ValueError):
        raise TreeguiError(
            f"action_ranges must be like [(0.1, 0.2, 'Refer')] or '0.1:0.2=Refer', not {given!r}."
        ) from None
    ends = [0, *(end for low, high, _ in ranges for end in (low, high)), 1]
    if not all(first <= second for first, second in pairwise(ends)):
        raise TreeguiError("Each of action_ranges must run upward between 0 and 1, and none may overlap another.")
    return tuple(ranges)


def named_ranges(target: "Target") -> NamedRanges:
    return tuple((low, high, name_of_choice(choice, target)) for low, high, choice in target.decision.ranges)


def name_of_choice(choice: int, target: "Target") -> str:
    """For a class, its own name, which stays when its action is renamed."""
    return target.class_names[choice] if choice < target.width else target.action_names[choice]


def with_range(ranges: NamedRanges, low: float, high: float, name: str | None) -> NamedRanges:
    """With the chances from `low` to `high` given an action, or with None, left to the model."""
    parts = [(start, min(end, low), old) for start, end, old in ranges]
    parts += [(max(start, high), end, old) for start, end, old in ranges]
    joined: list[tuple[float, float, str]] = []
    for start, end, action in sorted([*parts, *([] if name is None else [(low, high, name)])]):
        if start < end and joined and joined[-1][1:] == (start, action):
            joined[-1] = (joined[-1][0], end, action)
        elif start < end:
            joined.append((start, end, action))
    return tuple(joined)
