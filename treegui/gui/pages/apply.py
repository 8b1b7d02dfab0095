"""The Apply page: one typed case, a file to score, and next month's rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from treegui.analysis.analysis import Analysis
from treegui.analysis.combining.replaying import NewFiles
from treegui.analysis.editing.typed import typical_case
from treegui.analysis.session import Selection
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.base.words import shortened
from treegui.gui.combining.actions import ask_for_new_database, ask_for_new_files
from treegui.gui.dialogs.questions import answered
from treegui.gui.pages.parts import GAP, ChartCard, Page, TableCard, Views, column_names, invitation
from treegui.gui.pages.ranked_list import RankedList
from treegui.gui.shell.context import Context, PageName
from treegui.gui.shell.exports import ROW_FORMATS
from treegui.gui.tree.table_bars import TableBar
from treegui.gui.widgets.basic import (
    STRETCH,
    button,
    column,
    form,
    having,
    holding,
    label,
    row,
    scrolling,
    show_text,
    unmnemonic,
)
from treegui.gui.widgets.cards import Card, Columns, PageHeading
from treegui.gui.widgets.chart_view import ChartView
from treegui.gui.widgets.fields import Choice, text_field
from treegui.gui.widgets.panel import Panel, lacking
from treegui.gui.widgets.table_view import TableView
from treegui.model.derived.search import Search
from treegui.model.features import Feature
from treegui.model.predictor import Predictor
from treegui.present.applying import CaseAnswer, LaterRows, Preview, answer, later_rows, preview
from treegui.present.next_month import months_table, saved_each_month
from treegui.scoring.ranking import Top
from treegui.scoring.scored.files import write_scored
from treegui.scoring.scored.scoring import Scored

_LONGEST_NAME, _LEAST_HEIGHT = 32, 200
_MOST_STEPS, _MOST_CHECKS, _MOST_MONTHS = 40, 15, 6  # Lines in sight. More would push the rest off the page.


class ApplyPage(Page):
    purpose = "Here you will get predictions for one case that you type, or for every row of a file."

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.case, self.file, self.later = CaseView(context), FileView(context), LaterRowsView(context)
        names = {self.case: "One case", self.file: "A file to score", self.later: "Next month's rows"}
        self.views = Views("What to apply the model to", names)
        self.heading.say("Apply the model to other rows")
        self.lay_out(self.views, grows=self.views)

    def refresh(self) -> None:
        if not self.is_lacking():
            self.show_content()

    def choose_file(self) -> None:
        self.context.go_to(PageName.APPLY)
        self.views.turn_to(self.file)
        self.file.choose()

    def choose_database(self) -> None:
        self.context.go_to(PageName.APPLY)
        self.views.turn_to(self.file)
        self.file.choose_database()


class CaseView(Panel):
    def __init__(self, context: Context) -> None:
        super().__init__(context.session)
        self.fields: dict[str, QWidget] = {}
        self.texts: dict[str, str] = {}
        self._sources: list[tuple[object, ...]] = []  # What the fields were made for.
        self.form = having(form(), horizontalSpacing=GAP)
        fields = scrolling(holding(self.form))
        fields.setMinimumHeight(_LEAST_HEIGHT)
        about = label("These are the columns that the model asks about. Each starts at a typical value.", "note")
        self.prediction, self.fault, self.conclusion = label(role="figure"), label(role="caution"), label(role="strong")
        self.chances, self.steps = ChartView(), TableView(_MOST_STEPS)
        self.steps.horizontalHeader().hide()
        self.to_tree = button("Show it in the tree", partial(self._find, context), role="link", icon="tree")
        why = column(label("Why", "heading"), self.steps, self.conclusion, row(self.to_tree, STRETCH))
        self.result = holding(column(self.prediction, self.chances, why, spacing=GAP))
        self.card = Card("Prediction", self.fault, self.result, STRETCH)
        self.set_content(column(Columns(Card("Type a case", about, fields, grows=fields), self.card, narrowest=640)))
        self.session.opened.connect(self._forget)

    def _forget(self) -> None:
        self.texts, self._sources = {}, []

    def refresh(self) -> None:
        analysis = self.session.analysis
        reason = lacking(analysis, rows=False)
        if not reason and not analysis.model.sources:
            reason = "This model asks about no column, so it predicts the same for every case."
        if not self.explain(reason):
            self.present(lambda _: typical_case(analysis), partial(self._draw_form, analysis.model.sources))

    def _draw_form(self, sources: list[Feature], typical: dict[str, str]) -> None:
        self.texts = typical | self.texts
        described = [(source.name, source.title, source.kind, source.levels, source.search) for source in sources]
        if described != self._sources:
            self._sources = list(described)
            while self.form.rowCount():
                self.form.removeRow(0)
            self.fields = {source.name: self._field(source) for source in sources}
            for source in sources:
                self.form.addRow(label(shortened(source.title, _LONGEST_NAME), wrap=False), self.fields[source.name])
        self._ask(selects=False)

    def _field(self, feature: Feature) -> QWidget:
        typed = partial(self._typed, feature.name)
        if feature.search and feature.is_list:
            return _option_ticks(feature, feature.search, self.texts[feature.name], typed)
        if feature.kind == "category" and not feature.search:
            choice = Choice(feature.title, typed)
            names = map(feature.text, range(len(feature.levels)))
            choice.offer([*((name, name) for name in names), ("(blank)", "")], self.texts[feature.name])
            return choice
        line = text_field(feature.title, self.texts[feature.name], "blank")
        line.textEdited.connect(typed)
        return line

    def _typed(self, name: str, text: str) -> None:
        self.texts[name] = text
        self._ask(selects=True)

    def _find(self, context: Context) -> None:
        self._ask(selects=True)
        context.go_to(PageName.TREE)

    def _ask(self, selects: bool) -> None:
        analysis, texts = self.session.analysis, dict(self.texts)

        def done(found: CaseAnswer) -> None:
            self._draw_answer(found)
            if selects and len(found.nodes) == 1 and analysis is self.session.analysis:
                self.session.select(Selection(analysis.model.tree.branches_to(found.nodes[0]), sender=self))

        def refuse(error: TreeguiError) -> None:
            show_text(self.fault, str(error))
            self.result.hide()

        if analysis.fit and all(source.name in texts for source in analysis.model.sources):
            jobs = self.session.jobs
            jobs.run(self.card, lambda _: answer(analysis.model, texts), done, failed=jobs.explaining(refuse))

    def _draw_answer(self, found: CaseAnswer) -> None:
        self.fault.hide()
        self.result.show()
        self.card.heading.setText(found.title)
        self.prediction.setText(found.prediction)
        self.chances.show_chart(found.chances)
        self.steps.show_table(found.steps)
        self.steps.setVisible(len(found.steps) > 0)
        self.conclusion.setText(found.conclusion)
        self.to_tree.setVisible(len(found.nodes) == 1)


def _option_ticks(feature: Feature, search: Search, text: str, typed: Callable[[str], None]) -> QWidget:
    """A tick for each option that the model asks about. Those that are ticked make a list."""
    options = [*map(str, feature.levels), "(any other)"]
    boxes = {option: QCheckBox(unmnemonic(shortened(option, 2 * _LONGEST_NAME))) for option in options}

    def listed() -> str:
        return search.separator.join(option for option, box in boxes.items() if box.isChecked())

    for option, box in boxes.items():
        box.setChecked(search.tidy(option) in search.tidy(text))
        box.clicked.connect(lambda: typed(listed()))
    return holding(column(*boxes.values(), spacing=4))


class FileView(Panel):
    """The file is scored again whenever the model changes, so that what is saved is what the model on show says."""

    def __init__(self, context: Context) -> None:
        super().__init__(context.session)
        self.exports = context.exports
        self.source: NewFiles | None = None
        self._scored: tuple[Predictor, Scored] | None = None
        self.invitation = invitation(
            "Get a prediction for every row of a file",
            "It needs the columns that the model asks about. You will see the result before anything is saved.",
            "folder",
            "Choose a file…",
            self.choose,
        )
        self.heading, self.checks = PageHeading(), label()
        save = button("Save the scored rows…", self._save, role="main", icon="download")
        tools = row(save, button("Choose another file…", self.choose), STRETCH)
        self.summary = Card("File", self.heading, self.checks, STRETCH, tools, RankedList(self.session, self._save))
        self.counts, self.rows = ChartCard(context.exports, STRETCH), TableCard(context.exports, TableView())
        self.rows.view.setMinimumHeight(_LEAST_HEIGHT)
        top = Columns(self.summary, self.counts, stretches=(3, 2))
        self.result = holding(column(top, self.rows, grows=self.rows, spacing=GAP))
        self.set_content(column(self.invitation, self.result))
        self.session.opened.connect(partial(self._take, None))

    def choose(self) -> None:
        if files := ask_for_new_files(self, "Score a file", self.session.analysis):
            self.session.when_settled(lambda _: self._take(files))

    def choose_database(self) -> None:
        if new := ask_for_new_database(self, self.session):
            self.session.when_settled(lambda _: self._take(new))

    def _take(self, source: NewFiles | None) -> None:
        self.source, self._scored = source, None
        self.invalidate()

    def refresh(self) -> None:
        if self.explain(lacking(self.session.analysis, rows=False)):
            return
        self.show_content()
        model = self.session.analysis.model
        is_current = self._scored is not None and self._scored[0] is model
        self.invitation.setVisible(self._scored is None)
        self.result.setVisible(self._scored is not None)
        self.result.setEnabled(is_current)
        if self.source is None or is_current:
            return
        analysis, files = self.session.analysis, self.source

        def work(progress: Progress) -> tuple[Scored, Preview]:
            return (scored := files.scored(analysis, progress)), preview(model, scored)

        def done(result: tuple[Scored, Preview]) -> None:
            self._scored = (model, result[0])
            self.refresh()
            self._draw(files.source.name, result[1])

        def failed(error: BaseException) -> None:
            again = answered(self, self.session.jobs, error, files.choices)
            self._take(replace(files, choices=again) if again else None)

        self.session.jobs.run(self, work, done, "Scoring", failed)

    def _draw(self, name: str, shown: Preview) -> None:
        self.summary.heading.setText(name)
        self.heading.say(shown.line, shown.context)
        self.checks.setText("\n".join(shown.checks[:_MOST_CHECKS]))
        self.counts.show_chart(shown.predictions)
        self.rows.show_table(shown.rows)

    def _save(self, top: Top | None = None) -> None:
        def save(analysis: Analysis) -> None:
            if self.source is None:
                return
            files, source = self.source, Path(self.source.source.name)
            first = {ending: name for ending, name in ROW_FORMATS.items() if ending == source.suffix.lower()}
            name = f"{source.stem} list" if top else f"{source.stem} scored"
            path = self.exports.destination(self, "Save the scored rows", name, first | ROW_FORMATS, files.source.paths)
            if path is None:
                return
            known = self._scored[1] if self._scored and self._scored[0] is analysis.model else None

            def work(progress: Progress) -> str:
                scored = known or files.scored(analysis, progress)
                write_scored(listed := scored.top(analysis.model, top) if top else scored, path, progress)
                return " ".join([f"Saved {path}.", *(note for note in listed.notes if note not in scored.notes)])

            self.session.jobs.run(path, work, self.session.say, "Saving", writes=True)

        self.session.when_settled(save)


class LaterRowsView(Panel):
    """While another table is on show, each group as it was in training and as it is now."""

    def __init__(self, context: Context) -> None:
        super().__init__(context.session)
        self.invitation = invitation(
            "See whether the model still holds",
            "Choose a newer table, with or without the outcome. Every page then shows the model on those rows, "
            "and this one compares each group before and now. Undo goes back.",
            "swap",
            "Choose a newer table…",
            context.tables.switch,
        )
        self.heading, self.groups = PageHeading(), TableCard(context.exports, TableView(sortable=True, many=True))
        self.heading.title.setProperty("role", "heading")
        self.groups.view.setMinimumHeight(_LEAST_HEIGHT)
        self.months, self.saves = TableCard(context.exports, TableView(_MOST_MONTHS)), label(role="note")
        save = button("Save this month…", context.exports.save_month, role="main", icon="download")
        tools = row(save, button("Choose another table…", context.tables.switch), self.saves, grows=self.saves)
        self.result = holding(column(self.heading, tools, self.groups, grows=self.groups, spacing=GAP))
        cards = column(self.invitation, self.result, self.months, spacing=GAP)
        self.session.saved.connect(self._say_what_is_saved)
        self.set_content(column(cards, TableBar(self.session), grows=cards))

    def refresh(self) -> None:
        analysis = self.session.analysis
        if self.explain(lacking(analysis, rows=False)):
            return
        self._say_what_is_saved()
        self.months.show_table(months_table(analysis))
        self.invitation.setHidden(analysis.rows.are_other)
        self.result.setVisible(analysis.rows.are_other)
        if analysis.rows.are_other:
            self.present(lambda _: later_rows(analysis), partial(self._draw, analysis))
        else:
            self.show_content()

    def _say_what_is_saved(self) -> None:
        self.saves.setText(saved_each_month(self.session.history.current))

    def _draw(self, analysis: Analysis, later: LaterRows) -> None:
        self.heading.say(later.line, later.context)
        self.groups.view.bold_phrases = column_names(analysis.model)
        self.groups.show_table(later.groups)
