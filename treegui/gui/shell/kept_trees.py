"""Keeping the tree under a name, going back to one, and taking up another method."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from treegui.analysis import kept_models
from treegui.analysis.analysis import Analysis
from treegui.analysis.session import Session, Step
from treegui.analysis.training import adopted
from treegui.base.progress import Progress
from treegui.base.words import shortened
from treegui.gui.dialogs import prompts
from treegui.gui.widgets.basic import add_tick
from treegui.learn.options import Options

_LONGEST_NAME = 60


def keep(parent: QWidget, session: Session) -> None:
    def ask(analysis: Analysis) -> None:
        usual = f"{analysis.options.learner.label}, {analysis.model.size_text}"
        question = "A name to find it by, on the Quality page:"
        if (typed := prompts.line_of_text(parent, "Keep this tree", question, usual)) is not None:
            name = kept_models.free_name(analysis, typed or usual)
            session.change(f"Keep “{name}”", lambda analysis, _: kept_models.kept_as(analysis, name))

    session.when_settled(ask)


def go_back(session: Session, name: str) -> None:
    def work(analysis: Analysis, progress: Progress) -> Analysis:
        return kept_models.gone_back(analysis, name, progress)

    session.do(Step(f"Go back to “{name}”", work, "Preparing", rebuilds=True, picks_rows=True))


def forget(session: Session, name: str) -> None:
    session.change(f"Forget “{name}”", lambda analysis, _: kept_models.forgotten(analysis, name))


def adopt(session: Session, method: Options) -> None:
    def work(analysis: Analysis, progress: Progress) -> Analysis:
        return adopted(analysis, method.algorithm, progress)

    session.do(Step(f"Use {method.learner.label}", work, "Training", rebuilds=True))


def offer_kept(session: Session, menu: QMenu) -> None:
    for kept in session.analysis.kept:
        is_in_use = kept_models.is_in_use(kept, session.analysis)
        add_tick(menu, shortened(kept.name, _LONGEST_NAME), partial(go_back, session, kept.name), is_in_use)
    menu.addSeparator()
    menu.addAction("Keep This Tree…", partial(keep, menu.parentWidget() or menu, session))
