"""The words for a target that has classes."""

import math
from collections.abc import Sequence

import numpy as np

from treegui.base.arrays import Array, Floats
from treegui.base.words import amount, count, percent, shortened
from treegui.metrics.scores import ClassScores, Estimate
from treegui.model.targets import Target
from treegui.model.words.wording import class_name, decision_note
from treegui.present.blocks import Axis, Chart, Column, Holds, KeyFigure, Mark, Series, Table, class_colours
from treegui.present.decisions import choosing
from treegui.present.targets.wording import (
    MOST_BARS,
    THIS_MODEL,
    Measure,
    Phrases,
    Verdict,
    Wording,
    against_chart,
    decimal_text,
    earnings,
    estimates_column,
    rows_and_share,
    share_text,
    with_bounds,
    with_interval,
)

CHANCES = "Quality of chances"  # The Brier skill.
_SCARCE = 0.3  # Below this share of rows, never predicting an outcome is so often right that accuracy says little.
_NO_BETTER = 0.01  # A lead in accuracy of under one point is no news to a reader.
_TOP_SHARES = (0.01, 0.05, 0.1, 0.2)  # Round shares of the rows that someone might act on.
_LONGEST_CLASS = 24  # Characters in a heading, so that one long name does not crowd out the other columns.
_FINE_INTERVAL = 0.1  # Below this rate, whole percents are too coarse for an interval.


class ClassWording(Wording[ClassScores]):
    rate_holds, decision_holds = Holds.SHARES, Holds.LABELS
    edge_digits = 4  # A cut-off that ends a band may have endless digits.
    phrases = Phrases(
        cases_heading="Rows of {name}",
        found_heading="Running % of {name}",
        other_rate_heading="{rows} rate",
        rate_before_heading="Rate before",
        rate_now_heading="Rate now",
        groups_chart="Rate of {name} in each group",
        overall="{target} is {name} in {rate} of {rows}",
        overall_and_highest="{target} is {name} in {rate} of {rows}, and in {highest} of one group",
        finding="{rate} are {name} where {conditions}.",
        size="of {number:,}",
        group_size="{group} has {rows}, {share} of all, and {found} of those that are {name}.",
        selection="{cases} {name} ({found} of all) · rate {rate} · lift {lift}",
        drifted_node="The rate of {name} is {before} in training but {now} on {rows} for: {rule}.",
        rates_moved="The rate of {groups} changed by more than chance.",
        decide_step=("Choose whom to act on", "By a budget, or by what each result is worth"),
    )

    def name(self, label: int | None = None) -> str:
        return f"“{self.target.class_names[self.target.outcome if label is None else label]}”"

    def rate_text(self, rate: Estimate) -> str:
        if math.isnan(rate.low):
            return share_text(rate.value)
        decimals = int(rate.high < _FINE_INTERVAL)
        return f"{share_text(rate.value)} ({100 * rate.low:.{decimals}f}–{100 * rate.high:.{decimals}f}%)"

    def verdict(self, scores: ClassScores, rows: str) -> Verdict:
        rule = self.target.decision
        if rule.payoffs:
            return self._in_money(scores, rows)
        if scores.prevalence and (rule.budget is not None or rule.cutoff is not None):
            return self._by_choice(scores, rows)
        if _leads_with_ranking(self.target, scores):
            return self._by_ranking(scores, rows) if rule.takes_likeliest else self._by_choice(scores, rows)
        return self._by_accuracy(scores, rows)

    def _by_accuracy(self, scores: ClassScores, rows: str) -> Verdict:
        right, line = share_text(scores.accuracy.value), "On {rows}, it is {right} right."
        if self.target.has_one_figure and scores.prevalence:
            line = "On {rows}, it is {right} right, and finds {found} of all {name}."
        return Verdict(
            line=self.fill(line, rows=rows, right=right, found=percent(scores.recall(scores.outcome).value)),
            context=f"Always guessing {self.name(scores.guess)} is {share_text(scores.baseline)} right.",
            brief=f"{right} right",
        )

    def _by_ranking(self, scores: ClassScores, rows: str) -> Verdict:
        share = _share_to_quote(scores)
        line = "On {rows}, the {share} that it ranks highest hold {found} of all {name}."
        return self._by_gains(line, share, float(np.interp(share, *scores.gains)), scores, rows)

    def _by_choice(self, scores: ClassScores, rows: str) -> Verdict:
        label = self.target.acted_on
        if not (share := scores.share_given(label)):
            context = f"{share_text(scores.sample.mean(scores.truth == label))} of them really are."
            return Verdict(f"On {rows}, no row is predicted {self.name(label)}.", context, "none chosen")
        line = "On {rows}, the {share} that it chooses hold {found} of all {name}."
        return self._by_gains(line, share, scores.found_by(label), scores, rows)

    def _by_gains(self, line: str, share: float, found: float, scores: ClassScores, rows: str) -> Verdict:
        rate = scores.prevalence * found / share
        return Verdict(
            line=self.fill(line, rows=rows, share=percent(share), found=percent(found)),
            context=f"Their rate is {share_text(rate)}, against {share_text(scores.prevalence)} for all rows.",
            brief=f"{percent(share)} hold {percent(found)}",
        )

    def _in_money(self, scores: ClassScores, rows: str) -> Verdict:
        choice, alike = self.choosing(scores.best_for_all), amount(abs(scores.baseline_payoff))
        context = f"{choice} for every row earns {alike}."
        if scores.baseline_payoff < 0:
            context = f"{choice} for every row loses {alike}."
        if self.target.decision.budget is not None and (share := scores.share_given(self.target.acted_on)):
            found = percent(scores.found_by(self.target.acted_on))
            context += f" The {percent(share)} that it chooses hold {found} of all {self.name()}."
        total, each = amount(abs(scores.payoff.value)), amount(abs(scores.payoff_per_row))
        line = f"On {rows}, it earns {total}, or {each} a row."
        if scores.payoff.value < 0:
            line = f"On {rows}, it loses {total}, or {each} a row."
        return Verdict(line, context, f"{earnings(scores.payoff_per_row)} a row")

    def key_figures(self, scores: ClassScores, note: str) -> tuple[list[KeyFigure], Chart]:
        if _leads_with_ranking(self.target, scores):
            return self._ranking_figures(scores, note)
        figures = [KeyFigure(share_text(scores.accuracy.value), "of its predictions are right")]
        if self.target.has_one_figure and scores.prevalence:
            figures.append(KeyFigure(percent(scores.recall(scores.outcome).value), f"of all {self.name()} are found"))
        else:
            figures.append(KeyFigure(percent(scores.average_recall), "of each class is found, on average"))
        shares = {
            THIS_MODEL: scores.accuracy.value,
            f"Always {self.name(scores.guess)}": scores.baseline,
            "Guessing at random": 1 / self.target.width,
        }
        return figures, against_chart("Right predictions, with the model and without", note, shares, share_text)

    def _ranking_figures(self, scores: ClassScores, note: str) -> tuple[list[KeyFigure], Chart]:
        share = _share_to_quote(scores)
        found = float(np.interp(share, *scores.gains))
        figures = [
            KeyFigure(percent(found), f"of all {self.name()} are in its highest {percent(share)} of rows"),
            KeyFigure(f"{found / share:.1f}×", "as many as in rows that are picked at random"),
        ]
        shares = {f"The highest {percent(share)}": found, f"{percent(share)} at random": share}
        return figures, against_chart(f"Share of all {self.name()} that is found", note, shares, percent)

    def gap_text(self, gap: float) -> str:
        return count(math.ceil(100 * gap) or 1, "point")

    def measures(self, scores: ClassScores, first: ClassScores) -> list[Measure]:
        target, found = self.target, []
        outcome, guess = class_name(target, target.outcome), class_name(target, scores.guess)
        if scores.payoffs:
            alike = f"{choosing(target, first.best_for_all)} for every row"
            found += [
                Measure("Payoff", with_interval(scores.payoff, amount), "What these rows bring, given the decisions"),
                Measure("Payoff for each row", amount(scores.payoff_per_row), "To compare with a file of another size"),
                Measure(alike, amount(scores.payoffs_if_alike[first.best_for_all]), "The payoff to beat"),
            ]
        if (budget := target.decision.budget) is not None:
            meaning = f"The budget is {100 * budget:g}%"
            share = share_text(scores.share_given(target.acted_on))
            found.append(Measure(f"{self.action(target.acted_on)} rate", share, meaning))
        of_decisions = [
            Measure("Accuracy", with_interval(scores.accuracy), "The share of rows that it predicts rightly"),
            Measure(f"Always guessing {guess}", share_text(scores.baseline), "The accuracy without a model"),
        ]
        skill = Measure(CHANCES, decimal_text(scores.skill), "0 is guessing, 1 is perfect (Brier skill)")
        if not target.has_one_figure:
            meaning = "How many of each class it finds, on average. Choose a class for its own recall and AUC"
            return [*found, *of_decisions, Measure("Average recall", share_text(scores.average_recall), meaning), skill]
        recall, precision = scores.recall(target.outcome), scores.precision(target.outcome)
        auc = with_interval(scores.auc, decimal_text)
        of_decisions += [
            Measure(f"Recall of {outcome}", with_interval(recall), "How many of them it finds"),
            Measure(f"Precision of {outcome}", with_interval(precision), "How often it is right when it says so"),
        ]
        of_chances = [Measure(f"AUC for {outcome}", auc, "Ranking: 0.5 is luck, 1 is perfect"), skill]
        if target.is_binary:
            of_chances[1:1] = [
                Measure("Gini", with_interval(scores.gini, decimal_text), "2 × AUC − 1: 0 is luck, 1 is perfect"),
                Measure("KS", decimal_text(scores.ks), "The widest gap between the two classes' running shares"),
            ]
        return found + (
            of_chances + of_decisions if _leads_with_ranking(self.target, first) else of_decisions + of_chances
        )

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

    def confusion_table(self, scores: ClassScores, n_rows: int, note: str, most: int | None) -> Table:
        target, sizes = self.target, scores.confusion * (n_rows / scores.confusion.sum())
        totals = sizes.sum(axis=1)
        labels = np.sort(np.argsort(-totals, kind="stable")[:most])
        names = [shortened(name, _LONGEST_CLASS) for name in target.class_names]
        columns = [Column.of("actual", "Really", [names[label] for label in labels])]
        for label in labels.tolist():
            tints = np.where(labels == label, 1, -1) * sizes[labels, label] / np.where(totals > 0, totals, 1)[labels]
            heading, counts = f"Predicted {names[label]}", sizes[labels, label]
            if target.action_text(label) != target.class_names[label]:
                heading = f"{shortened(target.action_text(label), _LONGEST_CLASS)} ({names[label]})"
            columns.append(
                Column.of(f"predicted_{label}", heading, counts, "{:,.0f}".format, Holds.COUNTS, tints=tints)
            )
        for key, heading, score, meaning in (
            ("recall", "Recall", scores.recall, "How many rows of this class it finds"),
            ("precision", "Precision", scores.precision, "How often it is right when it predicts this class"),
        ):
            columns.append(
                estimates_column(key, heading, list(map(score, labels)), with_interval, Holds.SHARES, meaning)
            )
        notes = [note, decision_note(target)]
        if not np.allclose(sizes, sizes.round()):
            notes.append("The counts are weighted, and scaled to add up to the number of rows.")
        if target.is_binary and scores.prevalence and not scores.share_chosen:
            notes.append(f"No row is predicted “{names[target.outcome]}”, so the gains say more of the model's worth.")
        if len(labels) < target.width:
            notes.append(f"These are the {len(labels)} commonest of {target.width:,} classes.")
        return Table("Right and wrong predictions", columns, " ".join(filter(None, notes)))

    def predictions_summary(self, values: Floats, decisions: Array) -> tuple[str, str, Chart | None]:
        """Few rows may be predicted a scarce outcome though many will have it, so the expected number is given too."""
        target, counts, n_rows = self.target, np.bincount(decisions, minlength=self.target.width), len(decisions)
        label = target.outcome if target.has_outcome else int(counts.argmax())
        labels = sorted(range(target.width), key=lambda other: (other != label, -counts[other]))[:MOST_BARS]
        texts = [rows_and_share(rows, n_rows) for rows in counts.tolist()]
        return (
            f"{self.name(label)} is predicted for {counts[label]:,} of {count(n_rows, 'row')}",
            f"Adding up every row's chance, expect about {values[:, label].sum():,.0f} to be {self.name(label)}. "
            "To get the likeliest, save the list.",
            class_bars("Rows with each prediction", target, labels, counts / n_rows, texts),
        )


def class_bars(name: str, target: Target, labels: list[int], shares: Floats, texts: Sequence[str]) -> Chart | None:
    names, colours = target.class_names, class_colours(target)
    bars = [
        Series(Mark.BARS, shares[[label]], np.array([place]), colours[label], texts=[texts[label]])
        for place, label in enumerate(labels)
    ]
    return Chart(name, "", Axis(span=(0, 1)), Axis(names=[names[label] for label in labels]), bars) if bars else None


def _leads_with_ranking(target: Target, scores: ClassScores) -> bool:
    """Where accuracy says little: the outcome is scarce, or the model ranks rows but seldom changes the best guess."""
    if not target.has_one_figure or not 0 < scores.prevalence < 0.5:
        return False
    is_like_guessing = scores.accuracy.value < scores.baseline + _NO_BETTER
    return scores.prevalence < _SCARCE or (is_like_guessing and scores.auc.low > 0.5)


def _share_to_quote(scores: ClassScores) -> float:
    """The least round share that has room for every case, moved to the nearest end of a group if one is near.

    Which rows have the outcome has no say, or the quoted share would be the one that flatters the model.
    """
    wanted = next((share for share in _TOP_SHARES if share >= scores.prevalence), _TOP_SHARES[-1])
    ends = scores.gains[0]
    near = ends[(ends > wanted / 2) & (ends < 2 * wanted)]
    return float(near[np.abs(near - wanted).argmin()]) if len(near) else wanted
