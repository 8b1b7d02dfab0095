"""The class that is acted on, the names of the actions, and another action for single groups."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from treegui.analysis import deciding
from treegui.analysis.session import Session
from treegui.base.errors import TreeguiError
from treegui.base.words import shortened
from treegui.gui.dialogs import prompts
from treegui.gui.widgets.basic import Choice, OkCancel, column, label, scrolling, show_text
from treegui.learn.prepare.outcome import likely_acted_on
from treegui.model.deciding.actions import actions_by_class, checked_actions, with_other_name
from treegui.model.targets import Target

_LONGEST_NAME = 24
_MOST_FIELDS = 8  # Those of more classes scroll.


def quoted_names(target: Target) -> list[str]:
    return [f"“{shortened(name, _LONGEST_NAME)}”" for name in target.class_names]


class ActionsForm(QWidget):
    changed = Signal()

    def __init__(self, target: Target, with_names: bool | None = None) -> None:
        """Unless it is told, it asks for the names if there are few classes."""
        super().__init__()
        self.target, self.form, names = target, QFormLayout(), quoted_names(target)
        self.form.setContentsMargins(0, 0, 0, 0)
        self.acted_on = Choice("The class that is acted on", lambda _: self._follow_choice())
        self.acted_on.offer([(name, place) for place, name in enumerate(names)], likely_acted_on(target))
        self.form.addRow(label("You approve, mail or call the rows predicted", wrap=False), self.acted_on)
        self.names = [QLineEdit(actions[0]) for actions in target.decision.actions or [("",)] * target.width]
        for name, field in zip(names, self.names, strict=True):
            field.setAccessibleName(question := f"The action for {name} is called")
            field.textChanged.connect(lambda _: self.changed.emit())
            if with_names or (with_names is None and target.width <= _MOST_FIELDS):
                self.form.addRow(label(question, wrap=False), field)
        self.setLayout(self.form)
        self._follow_choice()

    def _follow_choice(self) -> None:
        for place, field in enumerate(self.names):
            is_acted_on = place == self.acted_on.currentIndex()
            field.setPlaceholderText("such as Approve or Mail" if is_acted_on else "such as Decline or Skip")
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


class _CheckedDialog(QDialog):
    def __init__(self, parent: QWidget | None, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(520)
        self.fault, self.buttons = label(role="caution"), OkCancel(self)

    def lay_out(self, about: str, form: QWidget | QFormLayout) -> None:
        self.setLayout(column(label(about), form, self.fault, self.buttons, margin=16, spacing=12))
        self.read()

    def check(self) -> bool:
        raise NotImplementedError

    def read(self) -> None:
        try:
            is_ready, fault = self.check(), ""
        except TreeguiError as error:
            is_ready, fault = False, str(error)
        show_text(self.fault, fault)
        self.buttons.ok.setEnabled(is_ready)


class ActionsDialog(_CheckedDialog):
    def __init__(self, parent: QWidget, target: Target) -> None:
        super().__init__(parent, "What is done with each row?")
        self.form = ActionsForm(target, with_names=True)
        self.form.changed.connect(self.read)
        shown = scrolling(self.form) if target.width > _MOST_FIELDS else self.form
        self.lay_out("The tree, scored rows and every export will use these names.", shown)

    def check(self) -> bool:
        self.form.named_target()
        return True


def ask_for_actions(parent: QWidget, session: Session) -> None:
    if prompts.accepted(dialog := ActionsDialog(parent, session.analysis.model.target)):
        changes = dialog.form.changes()
        session.change("Name the actions", lambda analysis, _: deciding.with_rule(analysis, **changes))


class OtherActionDialog(_CheckedDialog):
    def __init__(self, parent: QWidget | None, target: Target) -> None:
        super().__init__(parent, "Another action")
        self.target, self.name, self.counts_as = target, QLineEdit(placeholderText="such as Refer"), Choice("Counts as")
        self.name.setAccessibleName("Name of the action")
        self.name.textChanged.connect(lambda _: self.read())
        usual = [(name, place) for place, name in enumerate(target.action_names[: target.width])]
        self.counts_as.offer(usual, int(target.acted_on == 0))
        form = QFormLayout()
        form.addRow(label("The action is called", wrap=False), self.name)
        form.addRow(label("In the payoff and the budget, it counts as", wrap=False), self.counts_as)
        self.lay_out("Give the selected groups an action of their own.", form)

    def check(self) -> bool:
        if name := self.name.text().strip():
            actions_by_class(with_other_name(self.target, name, self.counts_as.currentIndex()), self.target)
        return bool(name)
