"""The menu in which the user sets the decision for some groups by hand."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtWidgets import QApplication, QMenu

from treegui.analysis import deciding
from treegui.analysis.analysis import Analysis
from treegui.analysis.session import Branches, Session
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.base.words import shortened
from treegui.gui.dialogs import prompts
from treegui.gui.dialogs.actions import OtherActionDialog
from treegui.gui.widgets.basic import add_tick
from treegui.model.deciding.nodes import UNSET, decisions_in_force
from treegui.model.targets import Target
from treegui.model.words.wording import with_action

_LONGEST_NAME = 60
_Decide = Callable[[Analysis, int | None], Analysis]


def offer_decisions(menu: QMenu, session: Session, nodes: Sequence[Branches]) -> None:
    """For some nodes of a single tree."""
    tree = session.analysis.model.tree
    current = {int(decisions_in_force(tree)[tree.follow(branches)]) for branches in nodes}
    _offer(menu, session, current, lambda analysis, choice: deciding.with_decision_for_all(analysis, nodes, choice))


def offer_band_decisions(menu: QMenu, session: Session, ranges: Sequence[tuple[float, float]]) -> None:
    """For some bands of another model, by the chances of the outcome that they span."""
    rule = session.analysis.model.target.decision
    current = set(rule.overruled(np.full(len(ranges), UNSET), np.mean(ranges, axis=1)).tolist())
    _offer(menu, session, current, lambda analysis, choice: deciding.with_decision_for_ranges(analysis, ranges, choice))


def _offer(menu: QMenu, session: Session, current: set[int], decide: _Decide) -> None:
    target = session.analysis.model.target
    if len(set(names := target.action_names)) < len(names):  # Classes share an action.
        names[: target.width] = map(with_action, target.class_names, names)
    for choice, name in [(UNSET, "Let the Model Decide"), *enumerate(names)]:
        chosen = partial(_choose, session, target, decide, None if choice == UNSET else choice)
        add_tick(menu, shortened(name, _LONGEST_NAME), chosen, current == {choice})
        if choice == UNSET:
            menu.addSeparator()
    menu.addSeparator()
    menu.addAction("Another Action…", partial(_ask_for_another, session, target, decide))


def _choose(session: Session, target: Target, decide: _Decide, choice: int | None) -> None:
    name = "Let the model decide" if choice is None else "Set a decision"
    _reshape(session, target, name, lambda now: decide(now, choice))


def _ask_for_another(session: Session, target: Target, decide: _Decide) -> None:
    if prompts.accepted(dialog := OtherActionDialog(QApplication.activeWindow(), target)):
        name, place = dialog.name.text(), dialog.counts_as.currentIndex()
        _reshape(session, target, "Set a decision", lambda now: decide(*deciding.with_other_action(now, name, place)))


def _reshape(session: Session, target: Target, name: str, change: Callable[[Analysis], Analysis]) -> None:
    """A choice is a place among the target's actions, and another model may arrive while the menu is open."""

    def work(now: Analysis, _: Progress) -> Analysis:
        if (now.model.target.name, now.model.target.action_names) != (target.name, target.action_names):
            raise TreeguiError("The model changed while you chose. Choose the decision again.")
        return change(now)

    session.reshape(name, work)
