"""The words for an experiment: where the effect differs, whom to treat, and who is harmed."""

import math
from dataclasses import dataclass, replace

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Array
from treegui.base.words import amount, count, listing, percent
from treegui.metrics.scores import Estimate
from treegui.metrics.sides import DifferenceScores, Sides
from treegui.model.predictor import Predictor
from treegui.model.targets import Experiment
from treegui.model.targets.offer import NEAR_ENOUGH
from treegui.present.blocks import ABOVE, BELOW, INK, MUTED, Axis, Chart, Column, Findings, Holds, Mark, Series
from treegui.present.targets.differences import DifferenceWording, capitalised, group_name, rule_in_words
from treegui.present.targets.wording import Measure, Verdict, with_bounds, with_interval
from treegui.results.segments import Segments
from treegui.results.sides import (
    Treatment,
    fairest_sides,
    harmed_leaves,
    segment_sides,
    shown_estimate,
    sides_of_all_rows,
    sign_of,
    tested_sides,
    trained_sides,
    treatment,
)

_MOST_GROUPS, _MOST_HIGH, _MOST_LOW, _MOST_NAMED = 20, 3, 2, 6
_Z = 1.96


@dataclass(frozen=True)
class ExperimentWording(DifferenceWording):
    target: Experiment

    phrases = replace(
        DifferenceWording.phrases, decide_step=("Choose whom to treat", "By what an offer costs, or by a budget")
    )

    @property
    def effect(self) -> str:
        """What a difference may be called."""
        return "difference" if self.target.unlike else "effect"

    # Scores

    def verdict(self, scores: DifferenceScores, rows: str) -> Verdict:  # type: ignore[override]
        target, whole = self.target, scores.whole
        overall, levels = self.rate_text(whole.estimate()), self.levels_sentence(whole.mean[0])
        if (halves := scores.halves) is None or np.isnan(halves.difference).any():
            line = f"On {rows}, the {self.effect} is {overall}."
            return Verdict(line, levels, target.text(whole.difference[0]))
        share, (best, rest) = percent(halves.weight[0].sum() / halves.weight.sum()), halves.estimates
        context = f"For all of them together it is {overall}. {levels}"
        if target.direction * (best.value - rest.value) <= _Z * math.sqrt(halves.error_variance.sum()):
            context += " These rows alone cannot confirm that the groups differ."
        return Verdict(
            line=f"On {rows}, the {self.effect} is {self.rate_text(best)} for the best {share}, "
            f"and {self.rate_text(rest)} for the others.",
            context=context,
            brief=f"{target.text(best.value)} for the best {share}",
        )

    def measures(self, scores: DifferenceScores, first: DifferenceScores) -> list[Measure]:  # type: ignore[override]
        best, rest = [Estimate(math.nan)] * 2 if scores.halves is None else scores.halves.estimates
        return [
            *super().measures(scores, first),
            Measure("In the best groups", self.rate_text(best), "Those that it expects to do better than the average"),
            Measure("In the others", self.rate_text(rest), "A good tree sets these two far apart"),
            Measure("Qini area", self.rate_text(scores.qini_area), "What its order gains a row over a random one"),
        ]

    def named_scores(self, scores: DifferenceScores) -> dict[str, float]:  # type: ignore[override]
        return super().named_scores(scores) | with_bounds(qini_area=scores.qini_area)

    # Whom to treat

    def named_differences(self, analysis: Analysis, segments: Segments) -> dict[str, Array]:
        named = super().named_differences(analysis, segments)
        if self.target.has_actions:
            named["action"] = np.array(analysis.model.node_actions, object)[segments.nodes]
        return named | {column.key: column.values for column in self._payoffs(analysis, segments)}

    def difference_columns(self, analysis: Analysis, segments: Segments, is_training: bool) -> list[Column]:
        return [*super().difference_columns(analysis, segments, is_training), *self._payoffs(analysis, segments)]

    def _payoffs(self, analysis: Analysis, segments: Segments) -> list[Column]:
        if not (offer := self.target.offer).is_in_money:
            return []
        shares = self.target.treated_shares(analysis.model.tree)[segments.nodes]
        payoffs = shares * segments.gains.size * offer.payoffs(segment_sides(segments).difference)
        return [Column.of("payoff", "Payoff", np.where(shares > 0, payoffs, 0), amount, Holds.NUMBERS)]

    def treatments(self, analysis: Analysis) -> tuple[Treatment, Treatment]:
        """By the tree, and of everyone, on the fairest rows."""
        tree = analysis.model.tree
        groups, shares = fairest_sides(analysis)[tree.leaves], self.target.treated_shares(tree)[tree.leaves]
        return treatment(self.target, groups, shares), treatment(self.target, groups, np.ones(len(groups)))

    def advice(self, model: Predictor) -> str:
        """Whom to treat, with no full stop."""
        tree = model.tree
        shares = self.target.treated_shares(tree)
        whole, parts = (
            tree.leaves[chosen[tree.leaves]].tolist() for chosen in (shares == 1, (shares > 0) & (shares < 1))
        )
        if not whole and not parts:
            return "Treat nobody, as it pays in no group"
        if len(whole) == tree.n_leaves:
            return "Treat everyone, as it pays in every group"
        if len(parts) == tree.n_leaves:
            return f"Treat any {percent(shares[0])} of the rows, drawn at random"
        if len(whole) == 1 and not parts:
            return f"Treat the {percent(shares[0])} of rows where {rule_in_words(model, whole[0])}"
        chosen = [_groups(model, whole)] * bool(whole)
        chosen += [f"a random {percent(shares[parts[0]])} of {_groups(model, parts)}"] if parts else []
        return f"Treat {', and '.join(chosen)}: {percent(shares[0])} of the rows"

    def plan_sentences(self, analysis: Analysis) -> list[str]:
        """What the advice earns."""
        offer, (chosen, everyone), rows = self.target.offer, self.treatments(analysis), rows_in_words(analysis)
        if not offer.is_set:
            return []
        if not offer.is_in_money:
            overall = f"Treating rows at random gives {self.rate_text(everyone.effect)}."
            treated = f"On {rows}, the {self.effect} on those treated is {self.rate_text(chosen.effect)}."
            return [treated, overall] if chosen.share and analysis.model.n_splits else [overall]
        cost, worth = amount(offer.cost or 0), amount(1 if offer.worth is None else offer.worth)
        result = (
            f"each further {self.target.plain.words.subject}"
            if self.target.are_rates
            else f"each unit of {self.target.title}"
        )
        payoff, for_all = (with_interval(treated.payoff, amount) for treated in (chosen, everyone))
        earns = f"On {rows}, that has a payoff of {payoff}, against {for_all} for treating all and 0 for treating none."
        if not chosen.share or math.isclose(chosen.share, 1):
            earns = f"On {rows}, treating all has a payoff of {for_all}, against 0 for treating none."
        sentences = [earns, f"An offer costs {cost}, and {result} is worth {worth}."]
        spent = self.target.treated_shares(analysis.model.tree)[0]
        if offer.budget is not None and 0 < spent < (1 - NEAR_ENOUGH) * offer.budget:
            sentences.append(f"The rest of the budget of {percent(offer.budget)} would not pay.")
        if self.target.unlike:
            sentences.append("The two groups were not alike, so the offer may not be what brings these payoffs.")
        return sentences

    def groups_note(self, analysis: Analysis) -> str:
        if not self.target.offer.is_set:
            return ""
        return " ".join([f"{self.advice(analysis.model)}.", *self.plan_sentences(analysis), *self.harm(analysis)])

    def harm(self, analysis: Analysis) -> list[str]:
        """Until a worth says which way is wanted, a group that goes against the rest is named with that proviso."""
        model, target, tested = analysis.model, self.target, tested_sides(analysis)
        is_aim_known = target.offer.worth is not None
        direction = target.direction if is_aim_known else sign_of(trained_sides(analysis).estimate(0)) or 1
        sentences = []
        for leaf in harmed_leaves(analysis, direction)[:_MOST_NAMED] if model.n_splits else ():
            found = self.rate_text(shown_estimate(fairest_sides(analysis), leaf))
            where = f"where {rule_in_words(model, leaf)}, it is {found}"
            if tested is not None:
                where = f"{where} in {analysis.rows.nouns[1]}, and {target.text(model.tree.mean[leaf, 0])} in training"
            name, aim = group_name(model, leaf), "rise" if direction > 0 else "fall"
            if target.unlike:
                sentences.append(f"{name} goes the other way: {where}.")
            elif is_aim_known:
                sentences.append(f"{name} is harmed: {where}.")
            else:
                sentences.append(f"{name} is harmed, if a {aim} is the aim: {where}.")
        return sentences

    # The story

    def story_lines(self, analysis: Analysis) -> list[str]:
        model, target = analysis.model, self.target
        lines = [self.groups_note(analysis)] if target.offer.is_set else self.harm(analysis)
        if target.unlike and (expected := target.text(model.tree.value[0, 0])) != target.text(model.tree.mean[0, 0]):
            lines.insert(
                0, f"Allowing for the columns in which the groups differ, the difference in all rows is {expected}."
            )
        if model.n_splits and not target.is_uneven:
            lines.insert(
                0, f"A search finds no sure sign that the {self.effect} differs, so these groups may be chance."
            )
        if analysis.rows.are_own and analysis.rows.tested:
            both = sides_of_all_rows(analysis)
            rows, overall = count(int(both.rows.sum()), "row"), self.rate_text(both.estimate())
            lines.append(f"In all {rows}, training and test together, the {self.effect} is {overall}.")
        return lines

    def what_matters(self, analysis: Analysis) -> str:
        model, target, whole = analysis.model, self.target, trained_sides(analysis).estimate(0)
        if not model.n_splits:
            whole = sides_of_all_rows(analysis).estimate()
            same = "In all rows together" if target.is_uneven else f"The {self.effect} is the same for all"
            if not sign_of(whole):
                scope = "in all rows together" if target.is_uneven else "in all rows or in any group"
                return (
                    f"“{self.sides[1]}” makes no clear difference to {self.subject}, {scope}: {self.rate_text(whole)}"
                )
            return f"{same}: {self._does(whole.value)}"
        tree = model.tree
        direction = target.direction if target.offer.worth is not None else sign_of(whole) or 1
        best = int(tree.leaves[(direction * tree.value[tree.leaves, 0]).argmax()])
        does, overall = self._does(tree.mean[best, 0]), target.signed_text(whole.value)
        return f"Where {rule_in_words(model, best)}, {does}, against {overall} in all rows"

    def _does(self, difference: float) -> str:
        versus, size = self.sides[1], self.target.size_text(difference)
        if self.target.unlike:
            return f"{self.subject} is {size} {'lower' if difference < 0 else 'higher'} with “{versus}”"
        return f"“{versus}” {'lowers' if difference < 0 else 'raises'} {self.subject} by {size}"

    def findings_note(self, analysis: Analysis) -> str:
        used = listing([source.title for source in analysis.model.sources], "or", _MOST_NAMED) or "any column"
        return f"{self._grounds(analysis)} Was {used} measured after the offer? If so, leave it out."

    def readers_note(self, analysis: Analysis) -> str:
        used = listing([source.title for source in analysis.model.sources], "or", _MOST_NAMED)
        return self._grounds(analysis) + (f" This assumes that the offer could not change {used}." if used else "")

    def _grounds(self, analysis: Analysis) -> str:
        model, (baseline, versus) = analysis.model, self.sides
        sentences = [f"The control group is “{baseline}”, and “{versus}” is compared with it."]
        if not self.target.unlike:
            sentences.append(
                "The two look alike in the other columns. If they were drawn at random, a difference is a cause."
            )
        if model.n_splits and not analysis.rows.tested:
            sentences.append("The intervals are of the training rows, which chose the groups, so they flatter.")
        return " ".join(sentences)

    def cautions(self, analysis: Analysis) -> list[tuple[str, str | None]]:
        if not (unlike := self.target.unlike):
            return []
        titles = {feature.name: feature.title for feature in analysis.model.features}
        names = listing([titles.get(name, name) for name in unlike])
        text = (
            f"The two groups were not alike: who was “{self.sides[1]}” can be predicted from {names}. So a difference "
            "between them does not show a cause. If a column was measured after the offer, leave it out."
        )
        return [(text, unlike[0])]

    def findings(self, analysis: Analysis) -> list[Findings]:
        tree, words = analysis.model.tree, self.target.words
        gaps = tree.value[:, 0] - tree.value[0, 0]
        leaves = sorted((leaf for leaf in tree.leaves.tolist() if tree["rows"][leaf]), key=lambda leaf: -gaps[leaf])
        high = [leaf for leaf in leaves if gaps[leaf] > 0][:_MOST_HIGH]
        low = [leaf for leaf in reversed(leaves) if gaps[leaf] < 0][:_MOST_LOW]
        longest = float(np.abs(tree.mean[[*high, *low], 0]).max(initial=0))
        return [
            Findings(title, [self.finding(analysis, leaf, colour, longest) for leaf in chosen])
            for title, chosen, colour in ((words.high_groups, high, ABOVE), (words.low_groups, low, BELOW))
            if chosen
        ]

    def groups_chart(self, analysis: Analysis) -> Chart | None:
        """Each group's difference, best first, with that of its test rows."""
        model, target, trained, tested = analysis.model, self.target, trained_sides(analysis), tested_sides(analysis)
        tree, leaves = model.tree, model.tree.leaves[trained.rows[model.tree.leaves].all(axis=1)]
        leaves = leaves[np.argsort(-tree["rows"][leaves], kind="stable")[:_MOST_GROUPS]]
        if len(leaves := leaves[np.argsort(-tree.value[leaves, 0], kind="stable")]) < 2:
            return None
        differences, lines, overall = tree.mean[leaves, 0], np.arange(len(leaves), dtype=float), tree.mean[0, 0]
        series = []
        for colour, shown in ((ABOVE, differences >= overall), (BELOW, differences < overall)):
            sizes = [f"in {count(rows, 'row')}" for rows in tree["rows"][leaves[shown]].tolist()]
            texts = list(map(target.text, differences[shown].tolist()))
            series += [Series(Mark.BARS, differences[shown], lines[shown], colour, "", texts, sizes)] * bool(texts)
        series.append(Series(Mark.DASHED, np.full(2, overall), np.array([-0.5, len(leaves) - 0.5]), MUTED, "All rows"))
        if tested is not None:
            series.append(self._tested_marks(analysis, tested, leaves.tolist()))
        title = f"The {self.effect} in each group"
        names = [f"{group_name(model, leaf)}: {rule_in_words(model, leaf)}" for leaf in leaves.tolist()]
        note = f"{capitalised(self.subject)}: {self.sides[1]} minus {self.sides[0]}."
        return Chart(title, note, Axis(spell=target.text), Axis(names=names), series, leaves)

    def _tested_marks(self, analysis: Analysis, tested: Sides, leaves: list[int]) -> Series:
        found = {line: shown_estimate(tested, leaf) for line, leaf in enumerate(leaves)}
        found = {line: estimate for line, estimate in found.items() if not math.isnan(estimate.value)}
        texts = [f"{self.rate_text(estimate)} in {analysis.rows.nouns[1]}" for estimate in found.values()]
        values = np.array([estimate.value for estimate in found.values()])
        return Series(Mark.MARKER, values, np.array(list(found), float), INK, analysis.rows.heading, texts)


def rows_in_words(analysis: Analysis) -> str:
    """Those of `fairest_sides`."""
    rows = int(fairest_sides(analysis).rows[0].sum())
    return count(rows, *analysis.rows.nouns) if analysis.rows.tested else count(rows, "training row")


def _groups(model: Predictor, leaves: list[int]) -> str:
    numbers = [str(model.tree.leaf_number[leaf]) for leaf in leaves]
    return f"group {numbers[0]}" if len(numbers) == 1 else f"groups {listing(numbers, most=_MOST_NAMED)}"
