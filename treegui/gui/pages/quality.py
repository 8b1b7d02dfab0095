"""The Quality page: a verdict, the scores behind it, other methods, and other sizes of this tree."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.analysis.combining.replaying import NewFiles
from treegui.analysis.session import Selection
from treegui.base.progress import Progress
from treegui.gui.combining.actions import ask_for_new_files
from treegui.gui.dialogs.questions import answered
from treegui.gui.pages.affected import AffectedView
from treegui.gui.pages.comparison import ComparisonView
from treegui.gui.pages.panels import PruningPanel
from treegui.gui.pages.parts import GAP, ChartCard, ChartCards, Page, TableCard, Views, invitation
from treegui.gui.pages.rules import Cutoff
from treegui.gui.shell import kept_trees
from treegui.gui.shell.context import Context, PageName
from treegui.gui.shell.table_actions import refit_step
from treegui.gui.widgets.basic import (
    STRETCH,
    button,
    changing_menu,
    column,
    holding,
    label,
    menu_button,
    row,
    show_text,
    tip,
)
from treegui.gui.widgets.cards import Card, Columns
from treegui.gui.widgets.fields import Choice
from treegui.gui.widgets.table_view import TableView
from treegui.present.blocks import Chart, Table
from treegui.present.charts import groups_chart, score_charts
from treegui.present.headline import caution_lines
from treegui.present.quality import basis_name, confusion_table, scores_table, verdict
from treegui.present.targets.wording import Verdict
from treegui.results import validation
from treegui.results.validation import Basis, Tested
from treegui.table.choices import ReadChoices

_MOST_LINES = 14
_REFIT = (
    "Keep the splits, and let the test rows count in the groups too. Do this last, as none is then left to test it."
)


@dataclass(frozen=True)
class _Judged:
    tested: Tested
    place: int  # The target's.
    verdict: Verdict
    cautions: list[str]
    scores: Table
    confusion: Table | None
    charts: list[Chart]
    groups: Chart | None


class QualityPage(Page):
    purpose = "Here you will see how well the model predicts rows that it has not seen."

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.basis: Basis | None = None  # The user's choice.
        self.file: NewFiles | None = None
        self.judged: _Judged | None = None
        self.rows, self.target = Choice("Rows to judge by", self._choose), Choice("Target", lambda _: self.invalidate())
        self.rows.setToolTip(tip("The rows that the scores come from. Training rows flatter any model."))
        self.rows.setMinimumContentsLength(14)
        refit = button("Refit on all rows", partial(self.session.do, refit_step()), icon="refresh")
        self.refit = Card("Use every row", label(_REFIT, "note"), row(refit, STRETCH))
        self.switch = button(
            "Switch to this file", self._switch, "Every page then shows its rows. Undo goes back.", "link", "swap"
        )
        kept = changing_menu(self, partial(kept_trees.offer_kept, self.session))
        self.kept = menu_button("Kept trees", kept, "Keep this tree, or go back to another", "pin")
        self.give_table = invitation(
            "Test it on rows whose outcome is known",
            "The table needs the columns that the model asks about, and the column that it predicts.",
            "folder",
            "Choose a table…",
            context.tables.switch,
        )
        self.cautions, self.cutoff = label(role="caution"), Cutoff(self.session)
        self.scores = TableCard(context.exports, TableView(_MOST_LINES), STRETCH)
        self.confusion = TableCard(context.exports, TableView(_MOST_LINES), STRETCH, self.cutoff)
        self.confusion.view.setSelectionBehavior(TableView.SelectionBehavior.SelectItems)
        self.confusion.view.picks_on_move = False
        self.confusion.view.picked.connect(self._select_rows)
        self.charts, self.groups = ChartCards(context.exports), ChartCard(context.exports)
        left = holding(column(self.scores, self.confusion, self.groups, STRETCH, spacing=GAP))
        right = holding(column(self.charts, self.refit, STRETCH, spacing=GAP))
        self.cards = Columns(left, right, stretches=(3, 2), narrowest=1100)
        body = column(self.give_table, self.cards)
        self.overview = holding(column(row(self.switch, STRETCH), body, grows=body, spacing=0))
        self.comparison, self.pruning = ComparisonView(context), PruningPanel(self.session, context.exports)
        self.affected = AffectedView(context)
        names = {
            self.overview: "Scores",
            self.affected: "Who is affected",
            self.comparison: "Other methods",
            self.pruning: "Pruning curve",
        }
        self.views = Views("Ways to judge the model", names, self.target, self.rows, self.kept)
        self.lay_out(self.cautions, self.views, grows=self.views)
        self.session.opened.connect(self._start_afresh)

    def _start_afresh(self) -> None:
        self.basis, self.judged = None, None
        self.views.turn_to(self.overview)

    def compare(self) -> None:
        self.views.turn_to(self.comparison)
        self.context.go_to(PageName.QUALITY)

    def _choose(self, basis: Basis) -> None:
        if basis != Basis.OTHER_TABLE:
            self.basis = basis
        elif files := ask_for_new_files(self, "Test on another file", self.session.analysis):
            self.basis, self.file = basis, files
        self.views.turn_to(self.overview)
        self.invalidate()

    def _switch(self) -> None:
        if self.file:
            self.context.tables.switch_to(self.file)
        self.basis, self.file = None, None

    def refresh(self) -> None:
        analysis = self.session.analysis
        if self.is_lacking():
            return
        self.give_table.setHidden(analysis.rows.have_outcome)
        self.cards.setVisible(analysis.rows.have_outcome)
        self.rows.setVisible(analysis.rows.have_outcome)
        if not analysis.rows.have_outcome:
            for part in (self.target, self.switch, self.cautions):
                part.hide()
            self.heading.say("There are no rows to test this model on", analysis.rows.lack)
            self.show_content()
            return
        offered, targets = validation.bases_for(analysis), analysis.model.targets
        basis = self.basis if self.basis and self.basis in offered else validation.usual_basis(analysis)
        self.rows.offer([(basis_name(analysis, other), other) for other in offered], basis)
        place = min(max(self.target.currentIndex(), 0), len(targets) - 1)
        self.target.offer([(target.title, at) for at, target in enumerate(targets)], place)
        self.target.setVisible(len(targets) > 1)
        self.switch.setVisible(basis is Basis.OTHER_TABLE)
        self.refit.setVisible(analysis.can_be_refitted)
        self.overview.setEnabled(basis in (Basis.HELD_OUT, Basis.TRAINING))  # Other tests are slow to follow a change.
        work = partial(_judged, analysis, basis, self.file if basis is Basis.OTHER_TABLE else None, place)
        self.session.jobs.run(self, work, self._draw, "Testing", partial(self._fall_back, analysis, basis))

    def _fall_back(self, analysis: Analysis, basis: Basis, error: BaseException) -> None:
        again = answered(self, self.session.jobs, error, self.file.choices if self.file else ReadChoices())
        if self.file and again:
            self.file = replace(self.file, choices=again)
        else:
            self.file, self.basis = None, Basis.HELD_OUT if analysis.rows.tested else Basis.TRAINING
        if self.file or self.basis != basis:
            self.invalidate()

    def _draw(self, judged: _Judged) -> None:
        self.judged = judged
        self.show_content()
        self.overview.setEnabled(True)
        self.heading.say(judged.verdict.line, judged.verdict.context)
        show_text(self.cautions, "\n".join(judged.cautions))
        self.scores.show_table(judged.scores)
        self.confusion.show_table(judged.confusion)
        self.cutoff.setVisible(judged.place == 0)  # Rules for deciding are about the first target.
        if judged.place == 0:
            self.cutoff.show_rule(self.session.analysis.model.target)
        self.charts.show_charts(judged.charts, judged.cautions)
        self.groups.show_chart(judged.groups, judged.cautions)

    def _select_rows(self, actual: int, column: int) -> None:
        if self.judged is None or (rows := self.judged.tested.rows) is None:
            return
        scores, predicted = self.judged.tested.scores[self.judged.place], column - 1
        names = self.judged.tested.targets[self.judged.place].class_names
        if 0 <= predicted < len(names):
            rows = np.unique(rows[(scores.truth == actual) & (scores.predicted == predicted)])
            self.session.select(Selection(rows=rows, about=f"actually {names[actual]}, predicted {names[predicted]}"))


def _judged(analysis: Analysis, basis: Basis, file: NewFiles | None, place: int, progress: Progress) -> _Judged:
    if new := file and file.replayed(analysis, progress):
        tested = validation.on_file(analysis, new.source, new.choices, progress)
    else:
        tested = validation.run_test(analysis, basis, progress)
    confusion = confusion_table(tested, place)
    if confusion and tested.rows is not None:
        confusion = replace(confusion, note=f"{confusion.note} Click a count to see its rows.")
    return _Judged(
        tested=tested,
        place=place,
        verdict=verdict(tested, place),
        cautions=caution_lines(analysis),
        scores=scores_table([tested], place),
        confusion=confusion,
        charts=score_charts(tested, place),
        groups=None if place or file else groups_chart(analysis),
    )
