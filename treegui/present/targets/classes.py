"""The words that all targets with classes share. `outcome.py` and `no_outcome.py` complete them."""

import math
from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from treegui.base.arrays import Array, Floats
from treegui.base.words import count, percent, shortened
from treegui.metrics.change import Metric
from treegui.metrics.sample import Sample
from treegui.metrics.scores import ClassScores, Estimate
from treegui.model.targets import Target
from treegui.model.targets.classes import class_name
from treegui.model.words.wording import decision_note
from treegui.present.blocks import Axis, Chart, Column, Holds, KeyFigure, Table, against_chart, bars, class_colours
from treegui.present.decisions import choosing, quoted_action, quoted_class
from treegui.present.spelling import (
    METRIC_HEADINGS,
    decimal_text,
    earnings,
    joined,
    rows_and_share,
    share_text,
    with_interval,
)
from treegui.present.targets.key_groups import Phrases
from treegui.present.targets.wording import MOST_BARS, Measure, Verdict, Wording, with_bounds
from treegui.results.comparison import THIS_MODEL

LONGEST_CLASS = 24  # Characters in a heading, so that one long name does not crowd out the other columns.
_FINE_INTERVAL = 0.1  # Below this rate, whole percents are too coarse for an interval.


class ClassWording(Wording[ClassScores]):
    rate_holds, decision_holds = Holds.SHARES, Holds.LABELS
    decide_step = ("Choose whom to act on", "By a budget, or by what each result is worth")
    phrases = Phrases(
        overall="{target} is {name} in {rate} of {rows}",
        overall_and_highest="{target} is {name} in {rate} of {rows}, and in {highest} of one group",
        finding="{rate} are {name} where {conditions}.",
        size="of {number:,}",
        group_size="{group} has {rows}, {share} of all, and {found} of those that are {name}.",
        chart="Rate of {name} in each group",
        band_digits=4,  # A cut-off that ends a band may have endless digits.
    )

    @property
    def outcome(self) -> str:
        return self.target.words.subject

    def rate_text(self, rate: Estimate) -> str:
        if math.isnan(rate.low):
            return share_text(rate.value)
        decimals = int(rate.high < _FINE_INTERVAL)
        return f"{share_text(rate.value)} ({100 * rate.low:.{decimals}f}–{100 * rate.high:.{decimals}f}%)"

    def gap_text(self, gap: float) -> str:
        return count(math.ceil(100 * gap) or 1, "point")

    # The verdict

    def verdict(self, scores: ClassScores, rows: str) -> Verdict:
        rule = self.target.decision
        if rule.payoffs:
            return self._in_money(scores, rows)
        if scores.prevalence and (rule.budget is not None or rule.cutoff is not None):
            return self.verdict_on_choice(scores, rows)
        return self.verdict_without_policy(scores, rows)

    def verdict_without_policy(self, scores: ClassScores, rows: str) -> Verdict:
        right, guess = share_text(scores.accuracy.value), quoted_class(self.target, scores.guess)
        context = f"Always guessing {guess} is {share_text(scores.baseline)} right."
        return Verdict(f"On {rows}, it is {right} right.", context, f"{right} right")

    def verdict_on_choice(self, scores: ClassScores, rows: str) -> Verdict:
        label = self.target.acted_on
        if not (share := scores.share_given(label)):
            line = f"On {rows}, no row is predicted {quoted_class(self.target, label)}."
            context = f"{share_text(scores.sample.mean(scores.truth == label))} of them really are."
            return Verdict(line, context, "none chosen")
        line = "On {rows}, the {share} that it chooses hold {found} of all {outcome}."
        return self.verdict_on_gains(line, share, scores.found_by(label), scores, rows)

    def verdict_on_gains(self, line: str, share: float, found: float, scores: ClassScores, rows: str) -> Verdict:
        rate = scores.prevalence * found / share
        return Verdict(
            line=line.format(rows=rows, share=percent(share), found=percent(found), outcome=self.outcome),
            context=f"Their rate is {share_text(rate)}, against {share_text(scores.prevalence)} for all rows.",
            brief=f"{percent(share)} hold {percent(found)}",
        )

    def _in_money(self, scores: ClassScores, rows: str) -> Verdict:
        money = self.target.money_text
        choice, alike = choosing(self.target, scores.best_for_all), money(abs(scores.baseline_payoff))
        context = f"{choice} for every row earns {alike}."
        if scores.baseline_payoff < 0:
            context = f"{choice} for every row loses {alike}."
        if self.target.decision.budget is not None and (share := scores.share_given(self.target.acted_on)):
            found = percent(scores.found_by(self.target.acted_on))
            context += f" The {percent(share)} that it chooses hold {found} of all {self.outcome}."
        total, each = money(abs(scores.payoff.value)), money(abs(scores.payoff_per_row))
        line = f"On {rows}, it earns {total}, or {each} a row."
        if scores.payoff.value < 0:
            line = f"On {rows}, it loses {total}, or {each} a row."
        return Verdict(line, context, f"{earnings(scores.payoff_per_row, self.target)} a row")

    # Scores

    def key_figures(self, scores: ClassScores, note: str) -> tuple[list[KeyFigure], Chart]:
        figures = [KeyFigure(share_text(scores.accuracy.value), "of its predictions are right"), self.recall(scores)]
        names = [THIS_MODEL, f"Always {quoted_class(self.target, scores.guess)}", "Guessing at random"]
        shares = [scores.accuracy.value, scores.baseline, 1 / self.target.width]
        return figures, against_chart("Right predictions, with the model and without", note, names, shares, share_text)

    def recall(self, scores: ClassScores) -> KeyFigure:
        return KeyFigure(percent(scores.average_recall), "of each class is found, on average")

    def measures(self, scores: ClassScores, first: ClassScores) -> list[Measure]:
        target, money, of_policy = self.target, self.target.money_text, []
        if scores.payoffs:
            alike = f"{choosing(target, first.best_for_all)} for every row"
            of_policy += [
                Measure("Payoff", with_interval(scores.payoff, money), "What these rows bring, given the decisions"),
                Measure("Payoff for each row", money(scores.payoff_per_row), "To compare with a file of another size"),
                Measure(alike, money(scores.payoffs_if_alike[first.best_for_all]), "The payoff to beat"),
            ]
        if (budget := target.decision.budget) is not None:
            action, share = quoted_action(target, target.acted_on), share_text(scores.share_given(target.acted_on))
            of_policy.append(Measure(f"{action} rate", share, f"The budget is {100 * budget:g}%"))
        guess = class_name(target, scores.guess)
        accuracy = [
            Measure("Accuracy", with_interval(scores.accuracy), "The share of rows that it predicts rightly"),
            Measure(f"Always guessing {guess}", share_text(scores.baseline), "The accuracy without a model"),
        ]
        meaning = "0 is guessing, 1 is perfect (Brier skill)"
        skill = Measure(METRIC_HEADINGS[Metric.SKILL], decimal_text(scores.skill), meaning)
        return [*of_policy, *self.with_own_measures(accuracy, skill, scores, first)]

    @abstractmethod
    def with_own_measures(
        self, accuracy: list[Measure], skill: Measure, scores: ClassScores, first: ClassScores
    ) -> list[Measure]:
        """The measures that any classes have, and those of this kind, in order."""

    def named_scores(self, scores: ClassScores) -> dict[str, float]:
        recall, precision = scores.recall(scores.outcome), scores.precision(scores.outcome)
        named = with_bounds(accuracy=scores.accuracy, recall=recall, precision=precision, auc=scores.auc)
        named |= {"baseline_accuracy": scores.baseline, "skill": scores.skill, "share_chosen": scores.share_chosen}
        if self.target.is_binary:
            named |= with_bounds(gini=scores.gini) | {"ks": scores.ks}
        if self.target.decision.budget is not None:
            named["share_chosen"] = scores.share_given(self.target.acted_on)
        if scores.payoffs:
            named |= with_bounds(payoff=scores.payoff)
            named |= {"payoff_per_row": scores.payoff_per_row, "baseline_payoff": scores.baseline_payoff}
        return named

    def plain_scores(self) -> dict[Metric, Holds]:
        return {Metric.ACCURACY: Holds.SHARES}

    def confusion_table(self, scores: ClassScores, n_rows: int, note: str, most: int | None) -> Table:
        target, sizes = self.target, scores.confusion * (n_rows / scores.confusion.sum())
        totals = sizes.sum(axis=1)
        labels = np.sort(np.argsort(-totals, kind="stable")[:most])
        names = [shortened(name, LONGEST_CLASS) for name in target.class_names]
        columns = [Column.of("actual", "Really", [names[label] for label in labels])]
        for label in labels.tolist():
            tints = np.where(labels == label, 1, -1) * sizes[labels, label] / np.where(totals > 0, totals, 1)[labels]
            heading = f"Predicted {names[label]}"
            if target.action_names[label] != target.class_names[label]:
                heading = f"{shortened(target.action_names[label], LONGEST_CLASS)} ({names[label]})"
            columns.append(Column.counts(f"predicted_{label}", heading, sizes[labels, label], tints=tints))
        for key, heading, score, meaning in (
            ("recall", "Recall", scores.recall, "How many rows of this class it finds"),
            ("precision", "Precision", scores.precision, "How often it is right when it predicts this class"),
        ):
            found = list(map(score, labels))
            columns.append(Column.estimates(key, heading, found, with_interval, Holds.SHARES, help=meaning))
        notes = [note, decision_note(target)]
        if not np.allclose(sizes, sizes.round()):
            notes.append("The counts are weighted, and scaled to add up to the number of rows.")
        if len(labels) < target.width:
            notes.append(f"These are the {len(labels)} commonest of {target.width:,} classes.")
        return Table("Right and wrong predictions", columns, joined(*notes))

    # Predictions

    def predictions_summary(self, values: Floats, decisions: Array) -> tuple[str, str, Chart | None]:
        """Few rows may be predicted a scarce class though many will have it, so the expected number is given too."""
        target, counts, n_rows = self.target, np.bincount(decisions, minlength=self.target.width), len(decisions)
        label = self.class_to_report(counts)
        name, texts = quoted_class(target, label), [rows_and_share(rows, n_rows) for rows in counts.tolist()]
        labels = sorted(range(target.width), key=lambda other: (other != label, -counts[other]))
        return (
            f"{name} is predicted for {counts[label]:,} of {count(n_rows, 'row')}",
            f"Adding up every row's chance, expect about {values[:, label].sum():,.0f} to be {name}. "
            "To get the likeliest, save the list.",
            class_chart("Rows with each prediction", target, labels, counts / n_rows, texts),
        )

    def class_to_report(self, counts: Array) -> int:
        """Given how many rows are predicted each."""
        return int(counts.argmax())

    def shift_text(self, old: Array, new: Array, sample: Sample) -> str:
        n_changed, n_rows = round(sample.sizes[old != new].sum()), round(sample.sizes.sum())
        return f"The decision changed for {n_changed:,} of {count(n_rows, 'row')}."

    # Groups

    def totals_headings(self) -> tuple[str, str]:
        return f"Rows of {self.outcome}", f"Running % of {self.outcome}"

    def cases_text(self, cases: str) -> str:
        return f"{cases} {self.outcome}"


def class_chart(title: str, target: Target, labels: list[int], shares: Floats, texts: Sequence[str]) -> Chart | None:
    """A bar for each of the first few `labels`."""
    labels, names, colours = labels[:MOST_BARS], target.class_names, class_colours(target)
    series = bars(shares[labels], [colours[label] for label in labels], [texts[label] for label in labels])
    return Chart(title, "", Axis(span=(0, 1)), Axis(names=[names[at] for at in labels]), series) if labels else None
