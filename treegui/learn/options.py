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
from treegui.table.filters import Filter

_OF_CLASSES = Affects.PROBLEM | Affects.TARGET | Affects.CLASSES | Affects.TASK


def _option(default: Any, label: str, type: Any, unset: str, help: str, **more: Any) -> Any:
    return field(default=default, metadata={"spec": Spec(label, type, unset, help, **more)})


@dataclass(frozen=True)
class Options:
    algorithm: str = _option(
        "guided", "Method", "choice", "guided",
        "How the tree is found. A guided tree is the most accurate that you can still read. "
        "A scorecard adds up a few lines of points, and predicts about as well as a forest of hundreds of trees.",
        panel="main", choices={name: learner.label for name, learner in LEARNERS.items()},
    )  # fmt: skip
    task: str | None = _option(
        None, "Predict as", "choice", "from the target",
        "Whether the target's values are classes to tell apart or amounts to estimate.",
        choices={"classification": "Classes", "regression": "A number"},
        affects=Affects.PROBLEM | Affects.TARGET,
    )  # fmt: skip
    outcome: str | None = _option(
        None, "Outcome of interest", "text", "a scarce class; else yes, true or the highest; else the rarest",
        "The class that you want to find. Rates, lift, the cut-off and directions refer to it.",
        affects=_OF_CLASSES, panel=None,
    )  # fmt: skip
    cutoff: float | None = _option(
        None, "Cut-off", "number", "the likeliest class",
        "Predict the outcome of interest whenever its probability is at least this.",
        high=1, affects=_OF_CLASSES | Affects.DECISION, panel=None,
    )  # fmt: skip
    payoffs: Mapping[str, Mapping[str, float | str]] | None = _option(
        None, "Payoffs", "payoffs", "none",
        "What a row is worth for each predicted and actual class: a number, or a formula such as '0.1 * [Amount]'. It "
        "is 0 where left out. Each prediction is then the one that pays best, scores are in money, and a guided tree "
        "is grown to earn most.",
        affects=_OF_CLASSES | Affects.DECISION, panel=None,
    )  # fmt: skip
    budget: float | None = _option(
        None, "Budget", "number", "none",
        "The share of rows that can be acted on. It goes to the best rows. A tree divides the group that does not fit, "
        "by up to three questions beyond its limits on size.",
        high=1, affects=_OF_CLASSES | Affects.DECISION, panel=None,
    )  # fmt: skip
    act_on: str | None = _option(
        None, "Class to act on", "text", "the only class with payoffs or an action; else the outcome",
        "The predicted class whose rows you approve, mail or call. A budget limits it, and it leads the list.",
        affects=_OF_CLASSES | Affects.DECISION, panel=None,
    )  # fmt: skip
    actions: Mapping[str, tuple[str, ...]] | None = _option(
        None, "Actions", "actions", "none",
        "What is done with each predicted class, such as Approve for good. Scored rows gain an action. Further names "
        "for a class, such as Refer, can be given to single groups, and count as that class.",
        affects=_OF_CLASSES | Affects.DECISION, panel=None,
    )  # fmt: skip
    action_ranges: tuple[tuple[float, float, str], ...] = _option(
        (), "Actions set by hand", "ranges", "none",
        "A class or an action for all the rows whose chance of the outcome lies in a range, such as '0.1:0.2=Refer'. "
        "It outranks the other rules.",
        affects=_OF_CLASSES | Affects.DECISION, panel=None,
    )  # fmt: skip
    compare: str | None = _option(
        None, "Compare", "column", "none",
        "A column whose two values are compared: a control group and a treated one, or two periods. "
        "The tree then predicts the difference in the target.",
        affects=Affects.PROBLEM, panel=None,
    )  # fmt: skip
    baseline: str | None = _option(
        None, "Baseline", "value", "from the column",
        "The control group, or the earlier period. Of a date, it may be 2024, 2024-Q1, 2024-03 or 2024-01 to 2024-06.",
        affects=Affects.PROBLEM, panel=None,
    )  # fmt: skip
    versus: str | None = _option(
        None, "Versus", "value", "the other value, or the latest period",
        "The treated group, or the later period. Rows of any third value are left out.",
        affects=Affects.PROBLEM, panel=None,
    )  # fmt: skip
    compare_as: str | None = _option(
        None, "Compare as", "choice", "periods for a date or a year, else experiment",
        "In an experiment, the tree finds where the effect differs. Between periods, it accounts for the change.",
        choices={"experiment": "An experiment", "periods": "Two periods"},
        affects=Affects.PROBLEM, panel=None,
    )  # fmt: skip
    cost: float | None = _option(
        None, "Cost of an offer", "number", "0",
        "In an experiment, what it costs to treat one row. A group is treated only where its effect pays for that.",
        high=math.inf, affects=Affects.PROBLEM | Affects.TARGET | Affects.DECISION, panel=None,
    )  # fmt: skip
    worth: float | None = _option(
        None, "Worth of a result", "number", "1",
        "In an experiment, what one more case of the outcome is worth, or one more unit of the amount. "
        "It is negative where fewer are wanted.",
        low=-math.inf, high=math.inf, affects=Affects.PROBLEM | Affects.TARGET | Affects.DECISION, panel=None,
    )  # fmt: skip
    columns: tuple[str, ...] | None = _option(
        None, "Columns", "columns", "all but identifiers and free text",
        "The columns that the tree may use, even those that look like identifiers.",
        affects=Affects.PROBLEM, panel=None,
    )  # fmt: skip
    ignore: tuple[str, ...] = _option(
        (), "Ignore", "columns", "none",
        "Columns that the tree must not use.",
        affects=Affects.PROBLEM, panel=None,
    )  # fmt: skip
    words: tuple[str, ...] = _option(
        (), "Words", "columns", "none",
        "Columns of free text whose words the tree may ask about, as in 'Comment mentions refund'.",
        affects=Affects.PROBLEM, panel=None,
    )  # fmt: skip
    where: tuple[Filter, ...] = _option(
        (), "Filter", "filters", "all rows",
        "Conditions that the rows used must meet, such as 'year >= 2024'.",
        affects=Affects.PROBLEM, panel=None,
    )  # fmt: skip
    derive: Mapping[str, str] | None = _option(
        None, "Formula columns", "formulas", "none",
        "New columns, each with a name and a formula such as '[Debt] / [Income]'. The model computes them itself.",
        affects=Affects.PROBLEM, panel=None,
    )  # fmt: skip
    merge: Mapping[str, Merge] | None = _option(
        None, "Merged categories", "merges", "none",
        "For a column, each new category and the old ones that it takes in. The model merges them itself.",
        affects=Affects.PROBLEM, panel=None,
    )  # fmt: skip
    labels: Mapping[str, str] | None = _option(
        None, "Readable names", "labels", "the file's, or the columns' own",
        "What to call a column in pictures and rules. Files, formulas and exported code keep its own name.",
        affects=Affects.PROBLEM, panel=None,
    )  # fmt: skip
    max_leaves: int | None = _option(
        None, "Most groups", "count", "16 for guided, else no limit",
        "The most groups that the tree may end in. Fewer are easier to read; more can predict better.",
        low=1, affects=Affects.GROWTH, panel="main",
    )  # fmt: skip
    max_splits: int | None = _option(
        None, "Most lines", "count", "15",
        "The most lines that a scorecard may have. Each is a step or a slope.",
        high=200,
    )  # fmt: skip
    classic: bool = _option(
        False, "Classic scorecard", "flag", "off",
        "One block of steps for each column, as lenders are used to: no slopes, and no line inside a condition. "
        "Each band holds at least 5% of the rows. It predicts a little less well.",
    )  # fmt: skip
    points_scale: tuple[float, float, float] | None = _option(
        None, "Scale of points", "scale", "even odds at 0, and more points for the outcome",
        "Three numbers, such as '600, 50, 20': 600 points at odds of 50 to 1 against the outcome, and 20 more each "
        "time those odds double. A higher total is then safer.",
        affects=Affects.TARGET | Affects.TASK,
    )  # fmt: skip
    max_depth: int | None = _option(
        None, "Most levels", "count", "3 for chaid, else no limit",
        "The most questions that the tree may ask about any one row.",
        affects=Affects.GROWTH, panel="main",
    )  # fmt: skip
    min_leaf: int | None = _option(
        None, "Smallest group", "count", "the method's own",
        "The fewest rows that a group may rest on. Raise it if the tree makes rules about a few odd rows.",
        low=1, affects=Affects.GROWTH, panel="main",
    )  # fmt: skip
    first_splits: tuple[str, ...] = _option(
        (), "First splits", "splits", "none",
        "The splits that the tree must begin with, a level for each, "
        "such as 'age=25, 35, 50' or 'plan=basic; plus, max'.",
        affects=Affects.TARGET, panel=None,
    )  # fmt: skip
    balance: bool = _option(
        False, "Balance classes", "flag", "off",
        "Treat each class as equally important, so that a rare outcome is not ignored. "
        "The rates shown stay those of the real rows.",
        affects=Affects.PROBLEM | Affects.TASK, panel="main",
    )  # fmt: skip
    holdout: float | None = _option(
        None, "Share of test rows", "number", "0.25 from 200 rows up, else 0",
        "The share of rows that is hidden from training and kept to test the tree fairly. 0 trains on all.",
        high=0.9, affects=Affects.PROBLEM | Affects.TEST_ROWS,
    )  # fmt: skip
    holdout_by: str | None = _option(
        None, "Pick test rows by", "column", "at random",
        "Keep the rows of each group, such as a customer, together. With a date, test on the latest rows.",
        affects=Affects.PROBLEM | Affects.TEST_ROWS,
    )  # fmt: skip
    weights: str | None = _option(
        None, "Row weights", "column", "the file's own, or none",
        "A column that says how much each row counts, such as a survey weight.",
        affects=Affects.PROBLEM,
    )  # fmt: skip
    weights_as: str | None = _option(
        None, "Weights are", "choice", "from the column",
        "With counts, a row stands for that many rows. With survey weights, only their proportions matter.",
        choices={"counts": "Counts of rows", "survey": "Survey weights"},
        affects=Affects.PROBLEM,
    )  # fmt: skip
    true_share: Mapping[str, float] | None = _option(
        None, "True share", "shares", "the table's",
        "A class's share outside the table, such as 'yes=0.015', where the table holds more or fewer of it on purpose. "
        "Chances, money and lift are then the true ones.",
        affects=_OF_CLASSES,
    )  # fmt: skip
    monotonic: Mapping[str, int] | None = _option(
        None, "Directions", "directions", "none",
        "Columns for which a higher value may only raise, or only lower, the prediction. For two classes, that is "
        "the chance of the outcome of interest.",
        affects=Affects.PROBLEM | Affects.TARGET | Affects.TASK, panel=None,
    )  # fmt: skip
    criterion: str | None = _option(
        None, "Split measure", "choice", "the method's own",
        "How a split's worth is measured. Gini and entropy seldom disagree; gain ratio distrusts many branches.",
        choices={"gini": "Gini", "entropy": "Entropy", "gain-ratio": "Gain ratio", "squared-error": "Squared error"},
        affects=Affects.TASK,
    )  # fmt: skip
    prune: str | None = _option(
        None, "Pruning", "choice", "the method's own",
        "How branches that only fit chance are removed. The size slider can always bring them back.",
        choices={"none": "None", "contribution": "By contribution", "cost-complexity": "Cost-complexity",
                 "error-based": "Error-based"},
    )  # fmt: skip
    strength: float | None = _option(
        None, "Pruning strength", "number", "0.1; by validation; 0.25",
        "By contribution or cost-complexity, higher prunes more. Error-based takes a confidence: lower prunes more.",
        high=math.inf,
    )  # fmt: skip
    round_thresholds: bool = _option(
        False, "Round thresholds", "flag", "off; guided always does",
        "Move each threshold to the roundest value that the rows can hardly tell from it.",
        panel=None,
    )  # fmt: skip
    min_split: int | None = _option(
        None, "Smallest to split", "count", "100 for chaid, else 2",
        "A group with fewer rows than this is not split again.",
        low=2, affects=Affects.GROWTH,
    )  # fmt: skip
    significance: float | None = _option(
        None, "Significance level", "number", "0.05",
        "Groups stay apart, and a node is split, only where the p-value is at most this. Lower gives a smaller tree.",
        high=1,
    )  # fmt: skip
    min_gain: float | None = _option(
        None, "Smallest gain", "number", "0",
        "A split must lower its group's impurity by at least this much.",
        high=math.inf, affects=Affects.GROWTH,
    )  # fmt: skip
    max_features: int | None = _option(
        None, "Columns per split", "count", "all; some for ensembles",
        "Consider only this many columns, drawn at random, at each split.",
        low=1, affects=Affects.GROWTH,
    )  # fmt: skip
    trees: int | None = _option(
        None, "Trees", "count", "200 in a forest; up to 500 rounds",
        "The size of a forest, or the most rounds of boosting. More is slower and a little better.",
        low=1, high=10_000,
    )  # fmt: skip
    rotate: bool = _option(
        False, "Rotate numbers", "flag", "off",
        "Split on blends of the numeric columns (principal components). It suits measurements that move together, "
        "but the rules are harder to read.",
    )  # fmt: skip
    plain_dates: bool = _option(
        False, "Plain dates", "flag", "off",
        "Split a date only into earlier and later, and not by its month or weekday.",
        affects=Affects.PROBLEM,
    )  # fmt: skip
    seed: int = _option(
        0, "Seed", "count", "0",
        "Fixes all random choices. Try another to see how much is chance.",
        high=2**32 - 1, affects=Affects.PROBLEM | Affects.TEST_ROWS,
    )  # fmt: skip
    threads: int | None = _option(
        None, "Threads", "count", "all cores",
        "How many processor cores to use. The tree is the same.",
        low=1, high=1024, affects=Affects.PROBLEM,
    )  # fmt: skip

    def __post_init__(self) -> None:
        for name, spec in SPECS.items():
            given = getattr(self, name)
            value = DEFAULTS[name] if given is None else checked_value(name, spec, given)
            object.__setattr__(self, name, value)
            harmless = value == DEFAULTS[name] or (name, value) == ("prune", "none")
            if not harmless and name in COMPARING.options - _OF_METHODS and self.compare is None:
                raise TreeguiError(f"{name} has no meaning without compare. Name the column whose values to compare.")
            is_for_others = name == "algorithm" or not takes(COMPARING.name, name)
            if not harmless and self.compare is not None and is_for_others:
                raise TreeguiError(f"{name} does not apply to a comparison, which has a method of its own.")
            if not harmless and self.compare is None and not takes(self.algorithm, name):
                takers = [algorithm for algorithm in LEARNERS if takes(algorithm, name)]
                raise TreeguiError(f"{name} does not apply to {self.algorithm}, only to {listing(takers)}.")
        if self.strength is not None and self.pruning == "none":
            raise TreeguiError("strength has no meaning without pruning. Choose a method with prune.")
        if self.strength is not None and self.pruning == "error-based" and not 0 < self.strength <= 0.5:
            raise TreeguiError("For error-based pruning, strength is a confidence above 0 and at most 0.5.")
        if self.weights_as is not None and self.weights is None:
            raise TreeguiError("weights_as has no meaning without weights. Name the column that holds them.")
        if self.monotonic and self.rotate:
            raise TreeguiError("monotonic cannot be combined with rotate, which blends the columns.")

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
        if changes.get("compare", self.compare) != self.compare:
            stale += ["algorithm", "baseline", "versus", "compare_as", *affecting(Affects.DECISION)]
        if "algorithm" in changes or "prune" in changes:
            stale.append("strength")
        if "weights" in changes:
            stale.append("weights_as")
        if "task" in changes:
            stale += affecting(Affects.TASK)
        return Options(**values | {name: DEFAULTS[name] for name in stale} | changes)

    def applies(self, name: str) -> bool:
        """Whether an option has any meaning beside the others."""
        if name == "strength" and self.pruning == "none":
            return False
        if name == "weights_as" and self.weights is None:
            return False
        return takes(self.learner.name, name)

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
_OF_METHODS = {name for learner in LEARNERS.values() for name in learner.options}
_LISTED_BY_LEARNERS = _OF_METHODS | COMPARING.options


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
