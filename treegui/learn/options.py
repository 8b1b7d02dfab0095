"""Every option, declared once. The panel, the flags, the checks and the reference page all come from here."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from treegui.base.errors import TreeguiError, not_found
from treegui.base.words import listing
from treegui.learn.derived.choices import Merge
from treegui.learn.learners.catalogue import ALL_LEARNERS, COMPARING, LEARNERS, Learner
from treegui.learn.option_specs import Affects, Spec, checked_value
from treegui.model.targets import TASK_LABELS
from treegui.table.filters import Filter

_OF_CLASSES = Affects.PROBLEM | Affects.TARGET | Affects.CLASSES | Affects.TASK


def _option(default: Any, label: str, type: Any, unset: str, help: str, **more: Any) -> Any:
    return field(default=default, metadata={"spec": Spec(label, type, unset, help, **more)})


@dataclass(frozen=True)
class Options:
    algorithm: str = _option(
        "guided", "Method", "choice", "guided",
        "How the model is built. A guided tree is small and accurate. A scorecard adds up points.",
        panel="main", choices={name: learner.label for name, learner in LEARNERS.items()},
    )  # fmt: skip
    task: str | None = _option(
        None, "Predict as", "choice", "from the target",
        "Whether the target holds classes or amounts.",
        choices=TASK_LABELS,
        affects=Affects.PROBLEM | Affects.TARGET,
    )  # fmt: skip
    outcome: str | None = _option(
        None, "Outcome of interest", "text", "a rare class; else yes, true or the highest; else the rarest",
        "The class that you want to find. Rates and chances refer to it.",
        affects=_OF_CLASSES, panel=None,
    )  # fmt: skip
    cutoff: float | None = _option(
        None, "Cut-off", "number", "the likeliest class",
        "Predict the outcome when its chance is at least this.",
        high=1, affects=_OF_CLASSES | Affects.DECISION, panel=None,
    )  # fmt: skip
    payoffs: Mapping[str, Mapping[str, float | str]] | None = _option(
        None, "Payoffs", "payoffs", "none",
        "What a row earns for each predicted and actual class: a number, or a formula such as '0.1 * [Amount]'. A "
        "missing pair earns 0.",
        affects=_OF_CLASSES | Affects.DECISION, panel=None,
    )  # fmt: skip
    currency: str | None = _option(
        None, "Currency", "text", "none",
        "The sign to show with payoffs and costs, such as £. In the window, type it with an amount.",
        affects=Affects.PROBLEM | Affects.TARGET | Affects.DECISION, panel=None,
    )  # fmt: skip
    budget: float | None = _option(
        None, "Budget", "number", "none",
        "The share of rows that you can act on. The best rows are chosen.",
        high=1, affects=_OF_CLASSES | Affects.DECISION, panel=None,
    )  # fmt: skip
    act_on: str | None = _option(
        None, "Class to act on", "text", "the only class with payoffs or an action; else the outcome",
        "The predicted class that you approve, mail or call. The budget limits it.",
        affects=_OF_CLASSES | Affects.DECISION, panel=None,
    )  # fmt: skip
    actions: Mapping[str, tuple[str, ...]] | None = _option(
        None, "Actions", "actions", "none",
        "A name for what you do with each predicted class, such as Approve.",
        affects=_OF_CLASSES | Affects.DECISION, panel=None,
    )  # fmt: skip
    action_ranges: tuple[tuple[float, float, str], ...] = _option(
        (), "Actions set by hand", "ranges", "none",
        "An action for a range of chances, such as '0.1:0.2=Refer'. It overrides the other rules.",
        affects=_OF_CLASSES | Affects.DECISION, panel=None,
    )  # fmt: skip
    compare: str | None = _option(
        None, "Compare", "column", "none",
        "The column that holds two groups or two periods. The tree predicts their difference.",
        affects=Affects.PROBLEM, panel=None,
    )  # fmt: skip
    baseline: str | None = _option(
        None, "Baseline", "value", "from the column",
        "The control group, or the earlier period, such as 2024-Q1.",
        needs="compare", affects=Affects.PROBLEM, panel=None,
    )  # fmt: skip
    versus: str | None = _option(
        None, "Versus", "value", "the other value, or the latest period",
        "The treated group, or the later period. Other rows are left out.",
        needs="compare", affects=Affects.PROBLEM, panel=None,
    )  # fmt: skip
    compare_as: str | None = _option(
        None, "Compare as", "choice", "periods for dates and years",
        "Whether to find the effect of an offer, or to explain a change.",
        choices={"experiment": "An experiment", "periods": "Two periods"},
        needs="compare", affects=Affects.PROBLEM, panel=None,
    )  # fmt: skip
    cost: float | None = _option(
        None, "Cost of an offer", "number", "0",
        "In an experiment, the cost of treating one row.",
        needs="compare", high=math.inf, affects=Affects.PROBLEM | Affects.TARGET | Affects.DECISION, panel=None,
    )  # fmt: skip
    worth: float | None = _option(
        None, "Worth of a result", "number", "1",
        "In an experiment, the value of one more result. Make it negative if you want fewer.",
        low=-math.inf, high=math.inf,
        needs="compare", affects=Affects.PROBLEM | Affects.TARGET | Affects.DECISION, panel=None,
    )  # fmt: skip
    columns: tuple[str, ...] | None = _option(
        None, "Columns", "columns", "all but identifiers and free text",
        "The columns that the tree may use.",
        affects=Affects.PROBLEM, panel=None,
    )  # fmt: skip
    ignore: tuple[str, ...] = _option(
        (), "Ignore", "columns", "none",
        "Columns that the tree must not use.",
        affects=Affects.PROBLEM, panel=None,
    )  # fmt: skip
    words: tuple[str, ...] = _option(
        (), "Words", "columns", "none",
        "Columns of free text whose words the tree may ask about.",
        affects=Affects.PROBLEM, panel=None,
    )  # fmt: skip
    where: tuple[Filter, ...] = _option(
        (), "Filter", "filters", "all rows",
        "Use only the rows that meet conditions such as 'year >= 2024'.",
        affects=Affects.PROBLEM, panel=None,
    )  # fmt: skip
    derive: Mapping[str, str] | None = _option(
        None, "Formula columns", "formulas", "none",
        "New columns, each with a name and a formula such as '[Debt] / [Income]'.",
        affects=Affects.PROBLEM, panel=None,
    )  # fmt: skip
    merge: Mapping[str, Merge] | None = _option(
        None, "Merged categories", "merges", "none",
        "Categories of a column to join under a new name.",
        affects=Affects.PROBLEM, panel=None,
    )  # fmt: skip
    labels: Mapping[str, str] | None = _option(
        None, "Readable names", "labels", "the file's",
        "Names to show for columns in pictures and rules.",
        affects=Affects.PROBLEM, panel=None,
    )  # fmt: skip
    max_leaves: int | None = _option(
        None, "Most groups", "count", "16 for guided, else no limit",
        "The largest number of groups. Fewer are easier to read; more can predict better.",
        low=1, affects=Affects.GROWTH, panel="main",
    )  # fmt: skip
    max_splits: int | None = _option(
        None, "Most lines", "count", "15",
        "The largest number of lines in a scorecard.",
        high=200, panel="main",
    )  # fmt: skip
    classic: bool = _option(
        False, "Classic scorecard", "flag", "off",
        "Use only bands of single columns, with no slopes. It predicts less well.",
        panel="main",
    )  # fmt: skip
    points_scale: tuple[float, float, float] | None = _option(
        None, "Scale of points", "scale", "even odds at 0",
        "'600, 50, 20' gives 600 points at odds of 50 to 1 against the outcome, and 20 more when those odds double.",
        affects=Affects.TARGET | Affects.TASK,
    )  # fmt: skip
    max_depth: int | None = _option(
        None, "Most levels", "count", "3 for chaid, else no limit",
        "The largest number of questions about one row.",
        affects=Affects.GROWTH, panel="main",
    )  # fmt: skip
    min_leaf: int | None = _option(
        None, "Smallest group", "count", "the method's",
        "The fewest rows in a group. Raise it to avoid rules about a few rows.",
        low=1, affects=Affects.GROWTH, panel="main",
    )  # fmt: skip
    first_splits: tuple[str, ...] = _option(
        (), "First splits", "splits", "none",
        "Fixed splits for the top levels, such as 'age=25, 35, 50' or 'plan=basic; plus, max'.",
        affects=Affects.TARGET, panel=None,
    )  # fmt: skip
    balance: bool = _option(
        False, "Balance classes", "flag", "off",
        "Make all classes equally important. The rates shown do not change.",
        affects=Affects.PROBLEM | Affects.TASK, panel="main",
    )  # fmt: skip
    holdout: float | None = _option(
        None, "Share of test rows", "number", "0.25 from 200 rows up, else 0",
        "The share of rows that is kept out of training, to test the tree.",
        high=0.9, affects=Affects.PROBLEM | Affects.TEST_ROWS,
    )  # fmt: skip
    holdout_by: str | None = _option(
        None, "Pick test rows by", "column", "at random",
        "Keep rows with the same value, such as one customer's, together. With a date, test on the latest rows.",
        affects=Affects.PROBLEM | Affects.TEST_ROWS,
    )  # fmt: skip
    weights: str | None = _option(
        None, "Row weights", "column", "the file's, or none",
        "A column that says how much each row counts.",
        affects=Affects.PROBLEM,
    )  # fmt: skip
    weights_as: str | None = _option(
        None, "Weights are", "choice", "from the column",
        "A count means that many rows. Survey weights give only proportions.",
        choices={"counts": "Counts of rows", "survey": "Survey weights"},
        needs="weights", affects=Affects.PROBLEM,
    )  # fmt: skip
    true_share: Mapping[str, float] | None = _option(
        None, "True share", "shares", "the table's",
        "A class's real share, such as 'yes=0.015', if the table holds more or less of it on purpose.",
        affects=_OF_CLASSES,
    )  # fmt: skip
    monotonic: Mapping[str, int] | None = _option(
        None, "Directions", "directions", "none",
        "Columns whose higher values may only raise, or only lower, the predicted amount or the outcome's chance.",
        affects=Affects.PROBLEM | Affects.TARGET | Affects.TASK, panel=None,
    )  # fmt: skip
    criterion: str | None = _option(
        None, "Split measure", "choice", "the method's",
        "How splits are compared.",
        choices={"gini": "Gini", "entropy": "Entropy", "gain-ratio": "Gain ratio", "squared-error": "Squared error"},
        affects=Affects.TASK,
    )  # fmt: skip
    prune: str | None = _option(
        None, "Pruning", "choice", "the method's",
        "How weak branches are removed.",
        choices={"none": "None", "contribution": "By contribution", "cost-complexity": "Cost-complexity",
                 "error-based": "Error-based"},
    )  # fmt: skip
    strength: float | None = _option(
        None, "Pruning strength", "number", "the pruning method's",
        "A higher value prunes more. For error-based pruning, a lower value prunes more.",
        high=math.inf,
    )  # fmt: skip
    round_thresholds: bool = _option(
        False, "Round thresholds", "flag", "off, but on for guided",
        "Move each cut to a round number that fits almost as well.",
        panel=None,
    )  # fmt: skip
    min_split: int | None = _option(
        None, "Smallest to split", "count", "100 for chaid, else 2",
        "A group with fewer rows is not split.",
        low=2, affects=Affects.GROWTH,
    )  # fmt: skip
    significance: float | None = _option(
        None, "Significance level", "number", "0.05",
        "The largest p-value that allows a split. A lower value gives a smaller tree.",
        high=1,
    )  # fmt: skip
    min_gain: float | None = _option(
        None, "Smallest gain", "number", "0",
        "A split must lower the impurity by at least this much.",
        high=math.inf, affects=Affects.GROWTH,
    )  # fmt: skip
    max_features: int | None = _option(
        None, "Columns per split", "count", "the method's",
        "Try only this many random columns at each split.",
        low=1, affects=Affects.GROWTH,
    )  # fmt: skip
    trees: int | None = _option(
        None, "Trees", "count", "200; up to 500 in boosting",
        "The number of trees. More are slower and a little better.",
        low=1, high=10_000,
    )  # fmt: skip
    rotate: bool = _option(
        False, "Rotate numbers", "flag", "off",
        "Split on combinations of the numeric columns (principal components). The rules are harder to read.",
    )  # fmt: skip
    plain_dates: bool = _option(
        False, "Plain dates", "flag", "off",
        "Do not use a date's month or weekday.",
        affects=Affects.PROBLEM,
    )  # fmt: skip
    seed: int = _option(
        0, "Seed", "count", "0",
        "Fixes the random choices. Try another to see how much is chance.",
        high=2**32 - 1, affects=Affects.PROBLEM | Affects.TEST_ROWS,
    )  # fmt: skip
    threads: int | None = _option(
        None, "Threads", "count", "all cores",
        "How many processor cores to use. The tree stays the same.",
        low=1, high=1024, affects=Affects.PROBLEM,
    )  # fmt: skip

    def __post_init__(self) -> None:
        for name, spec in SPECS.items():
            given = getattr(self, name)
            value = DEFAULTS[name] if given is None else checked_value(name, spec, given)
            object.__setattr__(self, name, value)
            if value != DEFAULTS[name] and (name, value) != ("prune", "none"):
                self._require_meaning(name)
        if self.strength is not None and self.pruning == "none":
            raise TreeguiError("strength has no meaning without pruning. Choose a method with prune.")
        if self.strength is not None and self.pruning == "error-based" and not 0 < self.strength <= 0.5:
            raise TreeguiError("For error-based pruning, strength is a confidence above 0 and at most 0.5.")
        if self.monotonic and self.rotate:
            raise TreeguiError("monotonic cannot be combined with rotate, which blends the columns.")

    def _require_meaning(self, name: str) -> None:
        if self._lacks_what_is_needed(name):
            raise TreeguiError(f"{name} has no meaning without {SPECS[name].needs}. Name the column for that too.")
        if self.compare is not None and (name == "algorithm" or not takes(COMPARING.name, name)):
            raise TreeguiError(f"{name} does not apply to a comparison, which has a method of its own.")
        if self.compare is None and not takes(self.algorithm, name):
            takers = [algorithm for algorithm in LEARNERS if takes(algorithm, name)]
            raise TreeguiError(f"{name} does not apply to {self.algorithm}, only to {listing(takers)}.")

    def _lacks_what_is_needed(self, name: str) -> bool:
        needed = SPECS[name].needs
        return needed is not None and getattr(self, needed) is None

    @classmethod
    def of(cls, given: Mapping[str, object]) -> "Options":
        for name in given:
            if name not in SPECS:
                raise not_found("option", name, SPECS)
        return cls(**given)  # type: ignore[arg-type]

    def changed(self, **changes: Any) -> "Options":
        """With these changes, and without the options that they leave meaningless."""
        values = {name: getattr(self, name) for name in SPECS}
        algorithm = changes.get("algorithm", self.algorithm)
        method = algorithm if changes.get("compare", self.compare) is None else COMPARING.name
        stale = [name for name in SPECS if method in ALL_LEARNERS and not takes(method, name)]
        differing = [name for name, value in changes.items() if value != values.get(name)]
        stale += [name for name, spec in SPECS.items() if spec.needs in differing]
        if "compare" in differing:
            stale += ["algorithm", *affecting(Affects.DECISION)]
        if "algorithm" in changes or "prune" in changes:
            stale.append("strength")
        if "task" in changes:
            stale += affecting(Affects.TASK)
        return Options(**values | {name: DEFAULTS[name] for name in stale} | changes)

    def applies(self, name: str) -> bool:
        """Whether an option has any meaning beside the others."""
        if name == "strength" and self.pruning == "none":
            return False
        return not self._lacks_what_is_needed(name) and takes(self.learner.name, name)

    def without(self, column: str) -> "Options":
        """With a column left out, and with it any direction that it had."""
        directions = {name: way for name, way in (self.monotonic or {}).items() if name != column}
        return replace(self, ignore=(*self.ignore, column), monotonic=directions)

    @property
    def learner(self) -> Learner:
        return LEARNERS[self.algorithm] if self.compare is None else COMPARING

    def in_effect(self, name: str) -> Any:
        """An option's value, or else the learner's default for it."""
        value = getattr(self, name)
        return self.learner.defaults.get(name) if value is None else value

    @property
    def pruning(self) -> str:
        return self.in_effect("prune") or "none"

    @property
    def by_entropy(self) -> bool:
        return self.in_effect("criterion") in ("entropy", "gain-ratio")

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults, in a form that JSON holds and `of` takes."""
        given = {name: value for name in SPECS if (value := getattr(self, name)) != DEFAULTS[name]}
        if self.where:
            given["where"] = [(condition.column, condition.test, condition.values) for condition in self.where]
        return given


SPECS: dict[str, Spec] = {option.name: option.metadata["spec"] for option in fields(Options)}
DEFAULTS: dict[str, Any] = {option.name: option.default for option in fields(Options)}
_LISTED_BY_LEARNERS = {name for learner in LEARNERS.values() for name in learner.options}


def affecting(what: Affects) -> list[str]:
    return [name for name, spec in SPECS.items() if spec.affects & what]


def unset(what: Affects) -> dict[str, Any]:
    """The changes that put those options back to their defaults."""
    return {name: DEFAULTS[name] for name in affecting(what)}


def at_defaults(options: Options, algorithm: str) -> Options:
    """The same problem, for another method with its own default settings."""
    method = algorithm if options.compare is None else COMPARING.name
    shared = [name for name in affecting(Affects.PROBLEM) if takes(method, name)]
    return Options(algorithm, **{name: getattr(options, name) for name in shared})


def takes(algorithm: str, option: str) -> bool:
    """An option that no learner lists is for all of them."""
    learner = ALL_LEARNERS[algorithm]
    return option in learner.options or not (option in _LISTED_BY_LEARNERS or option in learner.refuses)


def description(name: str) -> str:
    """An option's help, with its choices and the methods that take it."""
    sentences = [SPECS[name].help]
    if choices := ", ".join(f"`{choice}`" for choice in SPECS[name].choices):
        sentences.append(f"One of {choices}.")
    takers = [algorithm for algorithm in LEARNERS if takes(algorithm, name)]
    others = [algorithm for algorithm in LEARNERS if algorithm not in takers]
    if takers and others:
        sentences.append(
            f"Only for {', '.join(takers)}." if len(takers) < len(others) else f"Not for {', '.join(others)}."
        )
    return " ".join(sentences)
