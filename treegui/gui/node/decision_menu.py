"""The menu in which the user has the last word on some leaves."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QMenu

from treegui.analysis import deciding
from treegui.analysis.session import Branches, Session
from treegui.base.words import shortened
from treegui.gui.dialogs import prompts
from treegui.gui.dialogs.actions import OtherActionDialog
from treegui.gui.widgets.basic import unmnemonic
from treegui.model.deciding.nodes import UNSET, decisions_in_force
from treegui.model.words.wording import with_action

_LONGEST_NAME = 60


def offer_decisions(menu: QMenu, session: Session, nodes: Sequence[Branches]) -> None:
    tree, target = session.analysis.model.tree, session.analysis.model.target
    in_force, names = decisions_in_force(tree), target.action_names
    current = {int(in_force[tree.follow(branches)]) for branches in nodes}
    if len(set(names)) < len(names):  # Classes share an action.
        names[: target.width] = map(with_action, target.class_names, names)
    menu.clear()
    for choice, name in [(UNSET, "Let the Model Decide"), *enumerate(names)]:
        decide = partial(_decide, session, nodes, None if choice == UNSET else choice)
        action = menu.addAction(unmnemonic(shortened(name, _LONGEST_NAME)), decide)
        action.setCheckable(True)
        action.setChecked(current == {choice})
        if choice == UNSET:
            menu.addSeparator()
    menu.addSeparator()
    menu.addAction("Another Action…", partial(_ask_for_another, menu, session, nodes))


def _decide(session: Session, nodes: Sequence[Branches], choice: int | None) -> None:
    name = "Let the model decide" if choice is None else "Set a decision"
    session.reshape(name, lambda analysis, _: deciding.with_decision_for_all(analysis, nodes, choice))


def _ask_for_another(menu: QMenu, session: Session, nodes: Sequence[Branches]) -> None:
    parent = menu.parentWidget()
    while isinstance(parent, QMenu):
        parent = parent.parentWidget()
    if prompts.accepted(dialog := OtherActionDialog(parent, session.analysis.model.target)):
        name, counts_as = dialog.name.text(), dialog.counts_as.currentIndex()
        session.reshape(
            "Set a decision", lambda analysis, _: deciding.with_other_action(analysis, nodes, name, counts_as)
        )
