"""The formulas of the Score sheet.

No formula nests as the tree does, or holds any of the user's text. Each leaf's conditions are a row of the Model
sheet, and one SUMPRODUCT finds the row that all of a case's values meet. No formula names a cell in another row of
data, so rows can be deleted, inserted and sorted.
"""

import math
from collections.abc import Hashable, Sequence

from treegui.base.errors import TreeguiError
from treegui.model.derived.search import Search
from treegui.model.features import Feature
from treegui.model.predictor import Predictor
from treegui.model.tree import Tree
from treegui.model.words.conditions import Condition, Rule, leaf_rules
from treegui.output.workbook.cells import ModelSheet, letter
from treegui.output.workbook.inputs import BLANK_PLACE, FIRST_LEVEL_PLACE, read, search_place, tidied
from treegui.scoring.flags import Flag, Oddity
from treegui.table.units import is_measure

# Stands for the number of the formula's own row.
ROW = "#"
# Stand for the first and last columns of inputs, until it is known how much working comes before them.
_FIRST, _LAST = "<first>", "<last>"
_OWN_INPUTS, _HEADINGS = f"{_FIRST}{ROW}:{_LAST}{ROW}", f"{_FIRST}$1:{_LAST}$1"
_PASTE_COLUMNS = 700  # A pasted table's headings are sought in this many columns. More are slower to search.
_LARGEST_NUMBER, _SMALLEST_NUMBER = 9.99e307, 1e-307  # That a cell can hold.
# In seconds since 1970. Excel takes 1900 for a leap year, so its earlier dates are a day out.
_MARCH_1900 = -2203891200


class Formulas:
    """One row of the Score sheet: the `results`, then the hidden `working`, after which the inputs begin.

    The working begins with the features, each once. What follows is up to the kind of model, which calls `finish`.
    """

    def __init__(self, model: Predictor, model_sheet: ModelSheet, *, n_results: int) -> None:
        names = [column.name for column in (*model.sources, *model.all_read) if column.derivation is None]
        self.input_names = list(dict.fromkeys(names))
        self.working: list[str] = []
        self.results: dict[str, str] = {}
        self._model, self._features, self._model_sheet = model, model.features, model_sheet
        self._measures = [source for source in model.sources if is_measure(source.unit)]
        self._first_working = n_results + bool(model.scope or self._measures)  # With the flag.
        self._in_use = self._work(self._is_in_use())
        self._places = {name: model_sheet.place_of(name) for name in self.input_names}
        self._cells: dict[Hashable, str] = {}
        self._tidied: dict[tuple[str, Search], str] = {}
        for feature in model.all_read:
            self._cells[feature.reading] = self.step(
                self._derived(feature) if feature.derivation else self._read(feature)
            )

    def finish(self) -> None:
        if self._model.scope or self._measures:
            self.show("flag", self._flag())
        first_input = len(self.results) + len(self.working)
        first, last = letter(first_input), letter(first_input + max(_PASTE_COLUMNS, len(self.input_names)))

        def placed(formula: str) -> str:
            return formula.replace(_FIRST, first).replace(_LAST, last)

        self.working = list(map(placed, self.working))
        self._model_sheet.seek_in(f"Score!{placed(_HEADINGS)}")

    def leaf_of(self, tree: Tree) -> str:
        """Add a step that finds the number of the row's leaf, and give its cell."""
        return self.rule_met([rule for _, rule in leaf_rules(tree, self._features)])

    def rule_met(self, rules: Sequence[Rule]) -> str:
        """Add a step that finds the number of the one rule that the row meets, or else 0, and give its cell."""
        factors = [self._model_sheet.store("leaf", range(1, len(rules) + 1))]
        for place in sorted({place for rule in rules for place in rule}):
            feature, conditions = self._features[place], [rule.get(place, Condition()) for rule in rules]
            meets = self._in_categories if feature.kind == "category" else self._in_range
            factors.append(meets(feature, self._cells[feature.reading], conditions))
        return self.step(f"SUMPRODUCT({'*'.join(factors)})")

    def cell_of(self, feature: Feature) -> str:
        return self._cells[feature.reading]

    def step(self, formula: str) -> str:
        return self._work(f'IF({self._in_use},{formula},"")')

    def looked_up(self, heading: str, values: Sequence[object], number: str) -> str:
        """A formula for the first of the values, the second and so on."""
        return f"INDEX({self._model_sheet.store(heading, values)},{number})"

    def show(self, name: str, formula: str) -> None:
        self.results[name] = f'IF({self._in_use},IFERROR({formula},"A column is missing"),"")'

    def _work(self, formula: str) -> str:
        """Add a hidden column, and give its cell."""
        cell = f"{letter(self._first_working + len(self.working))}{ROW}"
        self.working.append(formula)
        return cell

    def _derived(self, feature: Feature) -> str:
        """In the form that `read` gives."""
        assert feature.derivation is not None
        inputs = []
        for source in feature.inputs:
            cell = self._cells[source.reading]
            inputs.append(
                f'IF({cell}={BLANK_PLACE},"",{cell}-{FIRST_LEVEL_PLACE})' if source.kind == "category" else cell
            )
        value = feature.derivation.to_excel(inputs, self.step)
        if feature.kind != "category":
            return value
        code = self.step(value)
        return f'IF({code}="",{BLANK_PLACE},{code}+{FIRST_LEVEL_PLACE})'

    def _flag(self) -> str:
        """As in a scored file, the most serious oddity shows."""
        tests = {str(limit): self._cells[limit.test.reading] for limit in self._model.scope}
        checks = [(f"no column for the training filter: {name}", f"ISERROR({cell})") for name, cell in tests.items()]
        for source in self._measures:
            cell = self._pasted(source)
            is_unread = (
                f'AND({self._cells[source.reading]}="",ISTEXT({cell}),ISNUMBER(FIND(LEFT({cell}&" ",1),"0123456789")))'
            )
            checks.append((str(Flag(Oddity.UNREADABLE, source.name)), is_unread))
        checks += [(str(Flag(Oddity.OUT_OF_SCOPE, name)), f"{cell}=0") for name, cell in tests.items()]
        most_serious = ",".join(f"IFERROR(({test})*{number},0)" for number, (_, test) in enumerate(checks, start=1))
        texts = self._model_sheet.store("flag", ["", *(flag for flag, _ in checks)])
        return f'INDEX({texts},1+{self.step(f"MAX({most_serious})")})&""'

    def _is_in_use(self) -> str:
        """An empty row counts only between filled ones, since a sort may put all the spare rows first."""
        inputs = f"{_FIRST}:{_LAST}"
        filled_so_far = f"COUNTA(INDEX({inputs},1,1):INDEX({inputs},ROW(),COLUMNS({inputs})))"
        is_between = f"AND({filled_so_far}>COUNTA({_HEADINGS}),{filled_so_far}<COUNTA({inputs}))"
        return f"IF(COUNTA({_OWN_INPUTS})>0,TRUE,{is_between})"

    def _pasted(self, source: Feature) -> str:
        return f"INDEX({_OWN_INPUTS},1,{self._places[source.name]})"

    def _read(self, source: Feature) -> str:
        cell, sheet, search = self._pasted(source), self._model_sheet, source.search
        if search and (source.name, search) not in self._tidied:
            self._tidied[source.name, search] = tidied(source.name, search, cell, sheet, self.step)
        if search:
            value = search_place(source, search, self._tidied[source.name, search], sheet)
        else:
            value = read(source, cell, sheet, self.step)
        # Tested outside, so that a missing column stays an error and is not taken for a blank.
        return f"IF({self._places[source.name]}>0,{value})"

    def _in_categories(self, feature: Feature, cell: str, conditions: list[Condition]) -> str:
        """For each leaf, whether the cell meets its condition."""
        strings = []
        for condition in conditions:
            levels = [condition.levels is None or level in condition.levels for level in range(len(feature.levels))]
            strings.append("".join("y" if passes else "n" for passes in [condition.blank, condition.unseen, *levels]))
        stored = self._model_sheet.store(f"{feature.name}: passes", strings)
        return f'(MID({stored},{cell},1)="y")'

    def _in_range(self, feature: Feature, cell: str, conditions: list[Condition]) -> str:
        """For each leaf, 1 if the cell meets its condition."""
        store = self._model_sheet.store
        low = store(f"{feature.name}: from", [_bound(feature, condition.low) for condition in conditions])
        high = store(f"{feature.name}: below", [_bound(feature, condition.high) for condition in conditions])
        blank = store(f"{feature.name}: blank", [int(condition.blank) for condition in conditions])
        return f'(({cell}<>"")*(N({cell})>={low})*(N({cell})<{high})+({cell}="")*{blank})'


def _bound(feature: Feature, edge: float) -> float:
    if math.isinf(edge):
        return math.copysign(_LARGEST_NUMBER, edge)
    if feature.kind == "date" and (edge <= _MARCH_1900 or round(edge, 3) != edge):
        why = "Excel's dates begin in March 1900 and end at milliseconds"
    elif float(f"{edge:.15g}") != edge:
        why = "Excel keeps only 15 digits"
    elif edge and not _SMALLEST_NUMBER < abs(edge) < _LARGEST_NUMBER:
        why = "Excel holds no number so large or so small"
    else:
        return edge
    raise TreeguiError(f"The tree splits {feature.name!r} at {feature.text(edge)}, and {why}. Export SQL or Python.")
