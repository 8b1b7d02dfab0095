"""The menu in which the user has the last word on some leaves."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QMenu

from treegui.analysis import deciding
from treegui.analysis.session import Branches, Session
from treegui.base.words import shortened
from treegui.gui.widgets.basic import unmnemonic
from treegui.model.deciding.nodes import UNSET, decisions_in_force

_LONGEST_NAME = 60


def offer_decisions(menu: QMenu, session: Session, nodes: Sequence[Branches]) -> None:
    tree, target = session.analysis.model.tree, session.analysis.model.target
    in_force = decisions_in_force(tree)
    current = {int(in_force[tree.follow(branches)]) for branches in nodes}
    menu.clear()
    for label, name in [(UNSET, "Let the Model Decide"), *enumerate(target.class_names)]:
        decide = partial(_decide, session, nodes, None if label == UNSET else label)
        action = menu.addAction(unmnemonic(shortened(name, _LONGEST_NAME)), decide)
        action.setCheckable(True)
        action.setChecked(current == {label})
        if label == UNSET:
            menu.addSeparator()


def _decide(session: Session, nodes: Sequence[Branches], label: int | None) -> None:
    name = "Let the model decide" if label is None else "Set a decision"
    session.reshape(name, lambda analysis, _: deciding.with_decision_for_all(analysis, nodes, label))
