"""New columns: typed as a formula, made by pointing, or chosen from those that cross-validation supports."""

from enum import StrEnum
from functools import partial

from PySide6.QtWidgets import QDialogButtonBox, QSpinBox, QWidget

from treegui.analysis.analysis import Analysis
from treegui.analysis.columns.previews import DAYS_BETWEEN, DIFFERENCE, RATIO, Preview, bands_formula, preview
from treegui.analysis.columns.suggestions import NOTHING_FOUND, Suggestion, suggestions
from treegui.base.jobs import Jobs
from treegui.base.words import count, fold, unused_name
from treegui.formula.functions import FUNCTIONS
from treegui.formula.syntax import FormulaError, bracketed
from treegui.gui.dialogs.dialog import PreviewDialog
from treegui.gui.widgets.basic import STRETCH, column, form, holding, label, row
from treegui.gui.widgets.fields import Choice, TickList, text_field
from treegui.gui.widgets.formula_edit import FormulaEdit
from treegui.gui.widgets.tables import Content, Table, frame_content
from treegui.learn.prepare.columns import columns_of

_USUAL_BANDS, _MOST_BANDS = 4, 20
_UNNAMED = "New column"
_FOUND = (
    "Each of these made a small tree better in cross-validation, without any test row. "
    "Tick those that mean something in your work."
)


class Way(StrEnum):
    """How the formula is arrived at."""

    TYPED = "A formula"
    RATIO = "A ratio"
    DIFFERENCE = "A difference"
    BANDS = "Bands"


_JOINERS = {Way.RATIO: "divided by", Way.DIFFERENCE: "minus", Way.BANDS: "in"}


class FormulaDialog(PreviewDialog):
    """`made` is the name and the formula, while they are sound. With `editing`, that formula is changed."""

    def __init__(self, parent: QWidget, analysis: Analysis, jobs: Jobs, way: Way, editing: str | None = None) -> None:
        super().__init__(parent, jobs, "Change the formula" if editing else "New column")
        self.analysis, self.editing = analysis, editing
        self.made: dict[str, str] = {}
        self.columns = {name: source for name, source in columns_of(analysis.prepared).items() if name != editing}
        self.name, self.formula = text_field("Name", editing or "", _UNNAMED), FormulaEdit(list(self.columns))
        self.name.setEnabled(not editing)
        self.formula.setPlaceholderText("Such as [Debt] / [Income]. Type [ to list the columns.")
        self.table, self.summary = Table("Preview"), label(role="muted")
        typing = column(self.formula, self._inserting(), self.fault)
        fields = form(("Make", self._pointing(way)), ("Name", self.name), ("Formula", typing))
        self.lay_out(fields, self.table, self.summary, grows=self.table, width=680, height=510)
        self.formula.textChanged.connect(self._try)
        self.name.textChanged.connect(lambda _: self._try())
        self.formula.insert((analysis.options.derive or {}).get(editing or "", ""))
        self._try()
        self._choose_way()

    def _pointing(self, way: Way) -> QWidget:
        self.way = Choice("Kind of column", lambda _: self._choose_way())
        self.way.offer([(offered.value, offered) for offered in Way], way)
        self.first = Choice("First column", lambda _: self._choose_first())
        self.second = Choice("Second column", lambda _: self._write())
        self.joiner = label(wrap=False)
        self.n_bands = QSpinBox(minimum=2, maximum=_MOST_BANDS, value=_USUAL_BANDS, suffix=" bands")
        self.n_bands.setAccessibleName("Number of bands")
        self.n_bands.valueChanged.connect(lambda _: self._write())
        for choice in (self.first, self.second):
            choice.setPlaceholderText("Choose a column…")
            choice.setMinimumWidth(170)
        return holding(row(self.way, self.first, self.joiner, self.second, self.n_bands, STRETCH))

    def _inserting(self) -> QWidget:
        self.insert_column = Choice("Insert a column", self._insert, "Insert a column…")
        self.insert_column.offer([(name, bracketed(name)) for name in self.columns])
        self.insert_function = Choice("Insert a function", self._insert, "Insert a function…")
        self.insert_function.offer([(f"{call.usage}: {call.about}", f"{name}(") for name, call in FUNCTIONS.items()])
        return holding(row(self.insert_column, self.insert_function))

    def _insert(self, text: str) -> None:
        for choice in (self.insert_column, self.insert_function):
            choice.setCurrentIndex(-1)
        self.formula.insert(text)

    def _choose_way(self) -> None:
        way = Way(str(self.way.value))
        self.joiner.setText(_JOINERS.get(way, ""))
        self.first.setVisible(way is not Way.TYPED)
        self.second.setVisible(way in (Way.RATIO, Way.DIFFERENCE))
        self.n_bands.setVisible(way is Way.BANDS)
        kinds = ("number", "date") if way is Way.DIFFERENCE else ("number",)
        offered = [name for name, source in self.columns.items() if source.kind in kinds]
        self.first.offer_names(offered, self.first.value)
        self._choose_first()

    def _choose_first(self) -> None:
        first = self.columns.get(str(self.first.value))
        kind = first.kind if first else "number"
        others = [name for name, source in self.columns.items() if source.kind == kind and source is not first]
        self.second.offer_names(others, self.second.value)
        self._write()

    def _write(self) -> None:
        """The formula for what has been pointed at."""
        way, first, second = self.way.value, self.first.value, self.second.value
        if way is Way.TYPED or not isinstance(first, str):
            return
        if way is Way.BANDS:
            chosen, n_bands = self.columns[first], self.n_bands.value()
            self.jobs.run(
                self.formula,
                lambda _: bands_formula(chosen, n_bands),
                lambda formula: self._fill(f"{first} band", formula),
                failed=self.fail,
            )
        elif isinstance(second, str):
            difference = DAYS_BETWEEN if self.columns[first].kind == "date" else DIFFERENCE
            pairing = RATIO if way is Way.RATIO else difference
            self._fill(pairing.name(first, second), pairing.formula(first, second))

    def _fill(self, name: str, formula: str) -> None:
        if not self.editing and not (self.name.isModified() and self.name.text()):
            self.name.setText(name)
        self.formula.clear()
        self.formula.insertPlainText(formula)

    def _try(self) -> None:
        formula, analysis = self.formula.toPlainText(), self.analysis
        name = self.name.text().strip() or unused_name(_UNNAMED, self.columns)
        self.jobs.drop(self)
        self.made = {}
        if not formula.strip():
            self._clear("")
        elif not self.editing and fold(name) in map(fold, (*self.columns, *(analysis.options.derive or ()))):
            self._clear(f"There is already a column named {name!r}.")
        else:
            self.run(lambda _: preview(analysis, name, formula), partial(self._show, {name: formula}))

    def _show(self, made: dict[str, str], found: Preview) -> None:
        self._clear(f"This is {found.tie}, so the tree will not split on it. It can be predicted." if found.tie else "")
        summary, n_rows = found.summary, len(self.analysis.frame)
        blanks = f"{count(summary.blanks, 'blank')} in {count(n_rows, 'row')}"
        self.summary.setText(f"{summary.extent}; {blanks}." if summary.blanks < n_rows else "Every row is blank.")
        self.table.fill(frame_content(found.rows))
        self.made = made
        self.ok.setEnabled(True)

    def fail(self, error: BaseException) -> None:
        self._clear("")
        super().fail(error)
        if isinstance(error, FormulaError):
            self.formula.underline(error.start, error.end)

    def _clear(self, fault: str) -> None:
        self.allow(False, fault)
        self.formula.underline(0, 0)
        self.summary.clear()
        self.table.fill(Content())


class SuggestionsDialog(PreviewDialog):
    def __init__(self, parent: QWidget, analysis: Analysis, jobs: Jobs) -> None:
        super().__init__(parent, jobs, "Suggested columns", "Add the ticked columns")
        self.skill = analysis.model.target.words.skill
        self.about = label("Trying ratios, differences and the like on the training rows…")
        self.found = TickList[Suggestion]("Columns to add", lambda: self.allow(bool(self.chosen)))
        self.found.list.setWordWrap(True)
        self.lay_out(self.about, self.found, self.fault, grows=self.found, width=640, height=300)
        self.found.list.setFocus()
        names = analysis.prepared.frame.columns.tolist()
        self.run(partial(suggestions, analysis.problem, analysis.options, names), self._show, "Trying columns")

    @property
    def chosen(self) -> dict[str, str]:
        return {suggestion.name: suggestion.formula for suggestion in self.found.ticked}

    def _show(self, found: list[Suggestion]) -> None:
        self.about.setText(_FOUND if found else NOTHING_FOUND)
        self.found.offer({suggestion: self._text(suggestion) for suggestion in found})
        if not found:
            self.found.hide()
            self.buttons.setStandardButtons(QDialogButtonBox.StandardButton.Close)
            self.resize(self.width(), self.heightForWidth(self.width()))

    def _text(self, found: Suggestion) -> str:
        change = f"{found.skill_without:.2f} → {found.skill_with:.2f} ({found.gain:+.2f})"
        return f"{found.name} = {found.formula}. {self.skill}: {change}"
