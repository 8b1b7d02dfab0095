"""The words for classes of which one is the outcome: by the user's choice, or by being one of two."""

from dataclasses import replace

import numpy as np

from treegui.base.arrays import Array
from treegui.base.words import percent, shortened
from treegui.metrics.scores import ClassScores
from treegui.model.targets.classes import class_name
from treegui.present.blocks import Chart, Column, Holds, KeyFigure, Table, against_chart
from treegui.present.spelling import decimal_text, joined, lift_text, share_text, with_interval
from treegui.present.targets.classes import LONGEST_CLASS, ClassWording
from treegui.present.targets.wording import Measure, Verdict
from treegui.results import curves

_SCARCE = 0.3  # Below this share of rows, never predicting an outcome is so often right that accuracy says little.
_NO_BETTER = 0.01  # A lead in accuracy of under one point is no news to a reader.
_TOP_SHARES = (0.01, 0.05, 0.1, 0.2)  # Round shares of the rows that someone might act on.
_SHARES_LISTED = (0.05, 0.1, 0.2, 0.3, 0.5, 0.8)  # Closer together at the top, where the gains curve bends most.


class OutcomeWording(ClassWording):
    def line_heading(self) -> str:
        return shortened(self.target.words.figure_heading, LONGEST_CLASS)

    def class_to_report(self, counts: Array) -> int:
        return self.target.outcome

    def verdict_without_policy(self, scores: ClassScores, rows: str) -> Verdict:
        if not _leads_with_ranking(scores):
            right, found = share_text(scores.accuracy.value), percent(scores.recall(scores.outcome).value)
            verdict = super().verdict_without_policy(scores, rows)
            line = f"On {rows}, it is {right} right, and finds {found} of all {self.outcome}."
            return replace(verdict, line=line) if scores.prevalence else verdict
        if not self.target.decision.takes_likeliest:
            return self.verdict_on_choice(scores, rows)
        line = "On {rows}, the {share} that it ranks highest hold {found} of all {outcome}."
        return self.verdict_on_gains(line, *_gains_to_quote(scores), scores, rows)

    def key_figures(self, scores: ClassScores, note: str) -> tuple[list[KeyFigure], Chart]:
        if not _leads_with_ranking(scores):
            return super().key_figures(scores, note)
        share, found = _gains_to_quote(scores)
        figures = [
            KeyFigure(percent(found), f"of all {self.outcome} are in its highest {percent(share)} of rows"),
            KeyFigure(f"{found / share:.1f}×", "as many as in rows that are picked at random"),
        ]
        names = [f"The highest {percent(share)}", f"{percent(share)} at random"]
        title = f"Share of all {self.outcome} that is found"
        return figures, against_chart(title, note, names, [found, share], percent)

    def recall(self, scores: ClassScores) -> KeyFigure:
        if not scores.prevalence:
            return super().recall(scores)
        return KeyFigure(percent(scores.recall(scores.outcome).value), f"of all {self.outcome} are found")

    def with_own_measures(
        self, accuracy: list[Measure], skill: Measure, scores: ClassScores, first: ClassScores
    ) -> list[Measure]:
        outcome = class_name(self.target, scores.outcome)
        recall, precision = scores.recall(scores.outcome), scores.precision(scores.outcome)
        of_decisions = [
            *accuracy,
            Measure(f"Recall of {outcome}", with_interval(recall), "How many of them it finds"),
            Measure(f"Precision of {outcome}", with_interval(precision), "How often it is right when it says so"),
        ]
        auc = with_interval(scores.auc, decimal_text)
        of_ranking = [Measure(f"AUC for {outcome}", auc, "Ranking: 0.5 is luck, 1 is perfect")]
        if self.target.is_binary:
            of_ranking += [
                Measure("Gini", with_interval(scores.gini, decimal_text), "2 × AUC − 1: 0 is luck, 1 is perfect"),
                Measure("KS", decimal_text(scores.ks), "The widest gap between the two classes' running shares"),
            ]
        if _leads_with_ranking(first):
            return [*of_ranking, skill, *of_decisions]
        return [*of_decisions, *of_ranking, skill]

    def confusion_table(self, scores: ClassScores, n_rows: int, note: str, most: int | None) -> Table:
        if scores.prevalence and not scores.share_chosen:
            note = joined(note, f"No row is predicted {self.outcome}, so the gains say more of the model's worth.")
        return super().confusion_table(scores, n_rows, note, most)

    def ranking(self, scores: ClassScores) -> tuple[str, Table] | None:
        if (curve := curves.gains(scores)) is None:
            return None
        shares, found = np.array(_SHARES_LISTED), np.interp(_SHARES_LISTED, *curve)
        columns = [
            Column.of("share", "Rows taken", shares, lambda share: f"The highest {percent(share)}"),
            Column.of("found", f"Share of all {self.outcome}", found, percent, Holds.SHARES),
            Column.numbers("lift", "Lift", found / shares, lift_text),
        ]
        table = Table("What each share of the rows holds", columns, "Lift is how many times as much as at random.")
        share, held = percent(_TOP_SHARES[-1]), percent(np.interp(_TOP_SHARES[-1], *curve))
        return f"The {share} of rows that it ranks highest hold {held} of all {self.outcome}", table


def _leads_with_ranking(scores: ClassScores) -> bool:
    """Where accuracy says little of the outcome.

    That is one of several classes, or it is scarce, or the model ranks rows but seldom changes the best guess.
    """
    if len(scores.confusion) > 2:
        return 0 < scores.prevalence < 1
    if not 0 < scores.prevalence < 0.5:
        return False
    is_like_guessing = scores.accuracy.value < scores.baseline + _NO_BETTER
    return scores.prevalence < _SCARCE or (is_like_guessing and scores.auc.low > 0.5)


def _gains_to_quote(scores: ClassScores) -> tuple[float, float]:
    """A share of the rows, and the share of the outcome that they hold.

    It is the least round share that has room for every case, moved to the nearest end of a group if one is near. It
    does not depend on which rows have the outcome, or it would be the share at which the model looks best.
    """
    wanted = next((share for share in _TOP_SHARES if share >= scores.prevalence), _TOP_SHARES[-1])
    ends = scores.gains[0]
    near = ends[(ends > wanted / 2) & (ends < 2 * wanted)]
    share = float(near[np.abs(near - wanted).argmin()]) if len(near) else wanted
    return share, float(np.interp(share, *scores.gains))
