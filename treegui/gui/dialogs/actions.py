"""The class that is acted on, the names of the actions, and another action for single groups."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from treegui.analysis import deciding
from treegui.analysis.session import Session
from treegui.base.words import shortened
from treegui.gui.dialogs import prompts
from treegui.gui.dialogs.dialog import Dialog
from treegui.gui.widgets.basic import form, label, scrolling
from treegui.gui.widgets.fields import Choice, text_field
from treegui.model.deciding.actions import actions_by_class, checked_actions, with_other_name
from treegui.model.targets import Target

_LONGEST_NAME = 24
MOST_FIELDS = 8  # The names of more actions would not fit a small screen.


def quoted_names(target: Target) -> list[str]:
    return [f"“{shortened(name, _LONGEST_NAME)}”" for name in target.class_names]


class ActionsForm(QWidget):
    changed = Signal()

    def __init__(self, target: Target, with_names: bool) -> None:
        super().__init__()
        self.target, names, rule = target, quoted_names(target), target.decision
        # No table says whether its "yes" is a buyer to mail or a debtor to decline, so the user must have said it.
        is_said = rule.acted_on is not None or rule.payoffs or rule.actions or rule.budget is not None
        self.acted_on = Choice("The class that is acted on", lambda _: self._follow_choice(), "Choose…")
        # These have no quotation marks, so that typing a first letter finds one.
        classes = [(shortened(name, _LONGEST_NAME), place) for place, name in enumerate(target.class_names)]
        self.acted_on.offer(classes, target.acted_on if is_said else None)
        self.form = form(("You approve, mail or call the rows predicted", self.acted_on))
        self.names = [QLineEdit(actions[0]) for actions in rule.actions or [("",)] * target.width]
        for name, field in zip(names, self.names, strict=True):
            field.setAccessibleName(question := f"The action for {name} is called")
            field.textChanged.connect(lambda _: self.changed.emit())
            if with_names:
                self.form.addRow(label(question, wrap=False), field)
        self.setLayout(self.form)
        self._follow_choice()

    @property
    def has_side(self) -> bool:
        """Whether the user has said which class is acted on."""
        return self.acted_on.value is not None

    def _follow_choice(self) -> None:
        for place, field in enumerate(self.names):
            is_acted_on = place == self.acted_on.currentIndex()
            example = "such as Approve or Mail" if is_acted_on else "such as Decline or Skip"
            field.setPlaceholderText(example if self.has_side else "")
        self.changed.emit()

    def changes(self) -> dict[str, Any]:
        """To the options. The other actions that groups were given stay."""
        target = self.target
        others = [names[1:] for names in target.decision.actions] or [()] * target.width
        actions = {
            name: (field.text().strip() or name, *more)
            for name, field, more in zip(target.class_names, self.names, others, strict=True)
            if field.text().strip() or more
        }
        return {"act_on": target.class_names[self.acted_on.currentIndex()], "actions": actions}

    def named_target(self) -> Target:
        """Raises if the names clash."""
        actions = actions_by_class(checked_actions(self.changes()["actions"]), self.target)
        return self.target.with_decision(actions=actions, acted_on=self.acted_on.currentIndex())


class ActionsDialog(Dialog):
    def __init__(self, parent: QWidget, target: Target) -> None:
        super().__init__(parent, "What is done with each row?")
        self.form = ActionsForm(target, with_names=True)
        self.form.changed.connect(self._check)
        shown = scrolling(self.form) if target.width > MOST_FIELDS else self.form
        self.lay_out(label("The tree, scored rows and every export will use these names."), shown, self.fault)
        self._check()

    def _check(self) -> None:
        with self.checking():
            if self.form.has_side:
                self.form.named_target()
            self.allow(self.form.has_side)


def ask_for_actions(parent: QWidget, session: Session) -> None:
    if prompts.accepted(dialog := ActionsDialog(parent, session.analysis.model.target)):
        changes = dialog.form.changes()
        session.change("Name the actions", lambda analysis, _: deciding.with_rule(analysis, **changes))


class OtherActionDialog(Dialog):
    def __init__(self, parent: QWidget | None, target: Target) -> None:
        super().__init__(parent, "Another action")
        self.target, self.counts_as = target, Choice("Counts as")
        self.name = text_field("Name of the action", hint="such as Refer")
        self.name.textChanged.connect(lambda _: self._check())
        usual = [(name, place) for place, name in enumerate(target.action_names[: target.width])]
        self.counts_as.offer(usual, int(target.acted_on == 0))
        fields = form(
            ("The action is called", self.name), ("In the payoff and the budget, it counts as", self.counts_as)
        )
        self.lay_out(label("Give the selected groups an action of their own."), fields, self.fault)
        self._check()

    def _check(self) -> None:
        with self.checking():
            if name := self.name.text().strip():
                actions_by_class(with_other_name(self.target, name, self.counts_as.currentIndex()), self.target)
            self.allow(bool(name))
