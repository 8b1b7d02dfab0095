"""The main scores, with their intervals."""

from treegui.analysis.analysis import Analysis
from treegui.gui.tabs.pages.tested import Draw, TestedPage
from treegui.gui.widgets.basic import STRETCH, column, holding, label, scrolling, show_text
from treegui.gui.widgets.tables import Content, Table
from treegui.present.cautions import cautions
from treegui.results import measures
from treegui.results.validation import Basis, Tested

_MEANING = 2  # Its place among the columns.


class ScoresPage(TestedPage):
    def __init__(self) -> None:
        super().__init__()
        self.table, self.notes = Table("Scores", stretched=_MEANING), label(role="caution")
        self.table.wrap(_MEANING)
        # The page scrolls, so the table must not.
        self.table.verticalHeader().sectionResized.connect(lambda *_: self._show_every_row())
        self.on = label(role="muted")
        self.setLayout(column(scrolling(holding(column(self.on, self.table, self.notes, STRETCH, margin=6)))))

    def _show_every_row(self) -> None:
        self.table.setFixedHeight(self.table.whole_height())

    def prepare(self, analysis: Analysis, tested: Tested, place: int) -> Draw:
        found = measures.measures(tested.scores[place], analysis.model.targets[place])
        rows = [(measure.name, measure.value, measure.meaning) for measure in found]
        notes = [caution.text for caution in cautions(analysis)]
        if analysis.optimistic and analysis.rows.are_own:
            notes.insert(0, f"The held-out scores may be optimistic: {analysis.optimistic}.")
        sentences = [f"On {measures.rows_tested(tested)}.", *tested.notes]
        if tested.basis is Basis.CROSS_VALIDATION:
            sentences.append("This judges the method with these settings, not your hand edits.")

        def draw() -> None:
            self.on.setText(" ".join(sentences))
            self.table.fill(Content.of(["Measure", "Score (95% interval)", "What it says"], rows))
            self._show_every_row()
            show_text(self.notes, "\n".join(f"⚠ {note}" for note in notes))

        return draw
