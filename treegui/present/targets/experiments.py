"""The words for an experiment: where the effect differs, whom to treat, and who is harmed."""

import math
from dataclasses import dataclass

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Array
from treegui.base.words import count, listing, percent
from treegui.metrics.scores import Estimate
from treegui.metrics.sides import DifferenceScores
from treegui.model.predictor import Predictor
from treegui.model.targets import Experiment
from treegui.model.targets.experiment import NEAR_ENOUGH
from treegui.present.blocks import ABOVE, BELOW, Axis, Chart, Column, Finding, Findings, bars
from treegui.present.spelling import MOST_LISTED, group_name, joined, listed_groups, rows_text, with_interval
from treegui.present.targets.differences import DifferenceWording, capitalised, rule_in_words
from treegui.present.targets.key_groups import (
    MOST_CHARTED,
    MOST_HIGH,
    MOST_LOW,
    conditions_of,
    dots_of_test_rows,
    greatest,
    overall_line,
)
from treegui.present.targets.wording import Measure, Verdict, with_bounds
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

_Z = 1.96  # Standard errors on each side of a 95% interval.

# For a rise and for a fall. Where the two groups were not alike, no cause is claimed.
_CAUSES = ("“{versus}” raises {subject} by {size}", "“{versus}” lowers {subject} by {size}")
_GOES_WITH = ("{subject} is {size} higher with “{versus}”", "{subject} is {size} lower with “{versus}”")


@dataclass(frozen=True)
class ExperimentWording(DifferenceWording):
    target: Experiment

    decide_step = ("Choose whom to treat", "By what an offer costs, or by a budget")

    @property
    def effect(self) -> str:
        """What a difference may be called."""
        return "difference" if self.target.unlike else "effect"

    # Scores

    def verdict(self, scores: DifferenceScores, rows: str) -> Verdict:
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

    def measures(self, scores: DifferenceScores, first: DifferenceScores) -> list[Measure]:
        best, rest = [Estimate(math.nan)] * 2 if scores.halves is None else scores.halves.estimates
        return [
            *super().measures(scores, first),
            Measure("In the best groups", self.rate_text(best), "Those that it expects to do better than the average"),
            Measure("In the others", self.rate_text(rest), "A good tree sets these two far apart"),
            Measure("Qini area", self.rate_text(scores.qini_area), "What its order gains a row over a random one"),
        ]

    def named_scores(self, scores: DifferenceScores) -> dict[str, float]:
        return super().named_scores(scores) | with_bounds(qini_area=scores.qini_area)

    # Whom to treat

    def named_figures(self, analysis: Analysis, segments: Segments) -> dict[str, Array]:
        named = super().named_figures(analysis, segments)
        if named and self.target.has_actions:
            named["action"] = np.array(analysis.model.node_actions, object)[segments.nodes]
        return named

    def last_columns(self, analysis: Analysis, segments: Segments) -> list[Column]:
        if not (offer := self.target.offer).is_in_money:
            return []
        shares = self.target.treated_shares(analysis.model.tree)[segments.nodes]
        payoffs = shares * segments.gains.size * offer.payoffs(segment_sides(segments).difference)
        return [Column.numbers("payoff", "Payoff", np.where(shares > 0, payoffs, 0), self.target.money_text)]

    def treatments(self, analysis: Analysis) -> tuple[Treatment, Treatment]:
        """By the tree, and of everyone, on the fairest rows."""
        tree = analysis.model.tree
        groups, shares = fairest_sides(analysis)[tree.leaves], self.target.treated_shares(tree)[tree.leaves]
        return treatment(self.target, groups, shares), treatment(self.target, groups, np.ones(len(groups)))

    def advice(self, model: Predictor) -> str:
        """Whom to treat, with no full stop."""
        tree = model.tree
        shares = self.target.treated_shares(tree)
        of_leaves, share = shares[tree.leaves], percent(shares[0])
        whole, parts = np.flatnonzero(of_leaves == 1), np.flatnonzero((of_leaves > 0) & (of_leaves < 1))
        if not of_leaves.any():
            return "Treat nobody, as it pays in no group"
        if len(whole) == tree.n_leaves:
            return "Treat everyone, as it pays in every group"
        if len(parts) == tree.n_leaves:
            return f"Treat any {share} of the rows, drawn at random"
        if len(whole) == 1 and not len(parts):
            return f"Treat the {share} of rows where {rule_in_words(model, tree.leaves[whole[0]])}"
        if not len(parts):
            return f"Treat {listed_groups(whole + 1)}: {share} of the rows"
        drawn, divided = percent(of_leaves[parts[0]]), listed_groups(parts + 1)
        if not len(whole):
            return f"Treat a random {drawn} of {divided}: {share} of the rows"
        return f"Treat {listed_groups(whole + 1)}, and a random {drawn} of {divided}: {share} of the rows"

    def plan_sentences(self, analysis: Analysis) -> list[str]:
        """What the advice earns, and whom the offer harms."""
        offer, (chosen, everyone), rows = self.target.offer, self.treatments(analysis), rows_in_words(analysis)
        if not offer.is_in_money:
            overall = f"Treating rows at random gives {self.rate_text(everyone.effect)}."
            treated = f"On {rows}, the {self.effect} on those treated is {self.rate_text(chosen.effect)}."
            return [treated if chosen.share and analysis.model.n_splits else "", overall, *self.harm(analysis)]
        cost, worth = (
            self.target.money_text(offer.cost or 0),
            self.target.money_text(1 if offer.worth is None else offer.worth),
        )
        prices = f"An offer costs {cost}, and each unit of {self.target.title} is worth {worth}."
        if self.target.are_rates:
            prices = f"An offer costs {cost}, and each further {self.target.plain.words.subject} is worth {worth}."
        payoff, for_all = (with_interval(treated.payoff, self.target.money_text) for treated in (chosen, everyone))
        earns = f"On {rows}, that has a payoff of {payoff}, against {for_all} for treating all and 0 for treating none."
        if not chosen.share or math.isclose(chosen.share, 1):
            earns = f"On {rows}, treating all has a payoff of {for_all}, against 0 for treating none."
        sentences = [earns, prices]
        spent = self.target.treated_shares(analysis.model.tree)[0]
        if offer.budget is not None and 0 < spent < (1 - NEAR_ENOUGH) * offer.budget:
            sentences.append(f"The rest of the budget of {percent(offer.budget)} would not pay.")
        if self.target.unlike:
            sentences.append("The two groups were not alike, so the offer may not be what brings these payoffs.")
        return [*sentences, *self.harm(analysis)]

    def groups_note(self, analysis: Analysis) -> str:
        if not self.target.offer.is_set:
            return ""
        return joined(f"{self.advice(analysis.model)}.", *self.plan_sentences(analysis))

    def _aim(self, analysis: Analysis) -> float:
        """1 if a rise is wanted, and -1 if a fall is. Until a worth says which, it is the way that all rows go."""
        if self.target.offer.worth is not None:
            return self.target.direction
        return sign_of(trained_sides(analysis).estimate(0)) or 1

    def harm(self, analysis: Analysis) -> list[str]:
        """On the groups in which the effect goes against the aim."""
        model, target, aim = analysis.model, self.target, self._aim(analysis)
        if target.unlike:
            claim = "{group} goes the other way: {evidence}."
        elif target.offer.worth is not None:
            claim = "{group} is harmed: {evidence}."
        elif aim > 0:
            claim = "{group} is harmed, if a rise is the aim: {evidence}."
        else:
            claim = "{group} is harmed, if a fall is the aim: {evidence}."
        sentences = []
        for leaf in harmed_leaves(analysis, aim)[:MOST_LISTED] if model.n_splits else ():
            rule, found = rule_in_words(model, leaf), self.rate_text(shown_estimate(fairest_sides(analysis), leaf))
            evidence = f"where {rule}, it is {found}"
            if analysis.rows.tested:
                trained = target.text(model.tree.mean[leaf, 0])
                evidence = f"where {rule}, it is {found} in {analysis.rows.nouns[1]}, and {trained} in training"
            sentences.append(claim.format(group=_leaf_name(model, leaf), evidence=evidence))
        return sentences

    # The story

    def story_lines(self, analysis: Analysis) -> list[str]:
        model, target, lines = analysis.model, self.target, []
        if model.n_splits and not target.is_uneven:
            lines.append(f"A search finds no sure sign that the {self.effect} differs, so these groups may be chance.")
        if target.unlike and (expected := target.text(model.tree.value[0, 0])) != target.text(model.tree.mean[0, 0]):
            lines.append(
                f"Allowing for the columns in which the groups differ, the difference in all rows is {expected}."
            )
        lines += [self.groups_note(analysis)] if target.offer.is_set else self.harm(analysis)
        if analysis.rows.are_own and analysis.rows.tested:
            both = sides_of_all_rows(analysis)
            rows, overall = count(int(both.rows.sum()), "row"), self.rate_text(both.estimate())
            lines.append(f"In all {rows}, training and test together, the {self.effect} is {overall}.")
        return lines

    def what_matters(self, analysis: Analysis) -> str:
        model, tree, target = analysis.model, analysis.model.tree, self.target
        if model.n_splits:
            best = int(tree.leaves[(self._aim(analysis) * tree.value[tree.leaves, 0]).argmax()])
            claim, overall = self._claim(tree.mean[best, 0]), target.signed_text(trained_sides(analysis).difference[0])
            return f"Where {rule_in_words(model, best)}, {claim}, against {overall} in all rows"
        whole = sides_of_all_rows(analysis).estimate()
        if sign_of(whole) and target.is_uneven:
            return f"In all rows together: {self._claim(whole.value)}"
        if sign_of(whole):
            return f"The {self.effect} is the same for all: {self._claim(whole.value)}"
        versus, found = self.sides[1], self.rate_text(whole)
        if target.is_uneven:
            return f"“{versus}” makes no clear difference to {self.subject}, in all rows together: {found}"
        return f"“{versus}” makes no clear difference to {self.subject}, in all rows or in any group: {found}"

    def _claim(self, difference: float) -> str:
        """A whole clause."""
        rise, fall = _GOES_WITH if self.target.unlike else _CAUSES
        size = self.target.size_text(difference)
        return (fall if difference < 0 else rise).format(versus=self.sides[1], subject=self.subject, size=size)

    def analysts_note(self, analysis: Analysis) -> str:
        used = _columns_used(analysis.model) or "any column"
        return f"{self._assumptions(analysis)} Was {used} measured after the offer? If so, leave it out."

    def readers_note(self, analysis: Analysis) -> str:
        used = _columns_used(analysis.model)
        return joined(self._assumptions(analysis), used and f"This assumes that the offer could not change {used}.")

    def _assumptions(self, analysis: Analysis) -> str:
        model, (baseline, versus) = analysis.model, self.sides
        sentences = [f"The control group is “{baseline}”, and “{versus}” is compared with it."]
        if not self.target.unlike:
            sentences.append(
                "The two look alike in the other columns. If they were drawn at random, a difference is a cause."
            )
        if model.n_splits and not analysis.rows.tested:
            sentences.append("The intervals are of the training rows, which chose the groups, so they are optimistic.")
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

    # The groups

    def findings(self, analysis: Analysis) -> list[Findings]:
        tree, words = analysis.model.tree, self.target.words
        gaps, has_rows = tree.value[:, 0] - tree.value[0, 0], tree.is_leaf & (tree["rows"] > 0)
        high, low = greatest(gaps, has_rows & (gaps > 0), MOST_HIGH), greatest(-gaps, has_rows & (gaps < 0), MOST_LOW)
        longest = float(np.abs(tree.mean[[*high, *low], 0]).max(initial=0)) or 1
        return [
            Findings(title, [self._finding(analysis, leaf, colour, longest) for leaf in chosen])
            for title, chosen, colour in ((words.high_groups, high, ABOVE), (words.low_groups, low, BELOW))
            if chosen
        ]

    def _finding(self, analysis: Analysis, leaf: int, colour: str, longest: float) -> Finding:
        """`longest` is the difference that fills the bar."""
        model, tree, target, test_rows = analysis.model, analysis.model.tree, self.target, analysis.rows.nouns[1]
        difference, found, name = float(tree.mean[leaf, 0]), _in_test(analysis, leaf), _leaf_name(model, leaf)
        rows, share = count(int(tree["rows"][leaf]), "row"), percent(tree["weight"][leaf] / tree["weight"][0])
        in_test = "" if math.isnan(found.value) else f"In {test_rows}, it is {self.rate_text(found)}."
        levels = self.levels_sentence(trained_sides(analysis).mean[leaf])
        figure = target.node_text(tree, leaf, target.text(difference))
        return Finding(
            sentence=f"The difference is {figure} where {rule_in_words(model, leaf)}.",
            evidence=joined(f"{name} has {rows}, {share} of all.", levels, in_test),
            name=name,
            node=leaf,
            conditions=conditions_of(model, leaf),
            detail=joined(f"{rows}.", levels, in_test),
            figure=figure,
            size="",
            bar=abs(difference) / longest,
            colour=colour,
            test_text=in_test and f"{target.signed_text(found.value)} in {test_rows}",
            test_bar=float(np.clip(math.copysign(1, difference) * found.value / longest, 0, 1)),
        )

    def groups_chart(self, analysis: Analysis) -> Chart | None:
        """Each group's difference, best first, with that of its test rows."""
        model, tree, target = analysis.model, analysis.model.tree, self.target
        largest = greatest(tree["rows"], tree.is_leaf & trained_sides(analysis).rows.all(axis=1), MOST_CHARTED)
        if len(leaves := sorted(largest, key=lambda leaf: -tree.value[leaf, 0])) < 2:
            return None
        differences, overall, tested = tree.mean[leaves, 0], tree.mean[0, 0], [_in_test(analysis, at) for at in leaves]
        sizes = [f"in {count(rows, 'row')}" for rows in tree["rows"][leaves].tolist()]
        colours, test_values = np.where(differences >= overall, ABOVE, BELOW), [found.value for found in tested]
        series = [
            *bars(differences, colours, list(map(target.text, differences)), sizes),
            overall_line(overall, len(leaves)),
            *dots_of_test_rows(analysis, np.array(test_values), list(map(self.rate_text, tested))),
        ]
        title = f"The {self.effect} in each group"
        names = [f"{_leaf_name(model, leaf)}: {rule_in_words(model, leaf)}" for leaf in leaves]
        note = f"{capitalised(self.subject)}: {self.sides[1]} minus {self.sides[0]}."
        return Chart(title, note, Axis(spell=target.text), Axis(names=names), series, np.array(leaves))


def rows_in_words(analysis: Analysis) -> str:
    """Those of `fairest_sides`."""
    return rows_text(analysis, int(fairest_sides(analysis).rows[0].sum()), is_test=bool(analysis.rows.tested))


def _in_test(analysis: Analysis, leaf: int) -> Estimate:
    tested = tested_sides(analysis)
    return Estimate(math.nan) if tested is None else shown_estimate(tested, leaf)


def _leaf_name(model: Predictor, leaf: int) -> str:
    return group_name(model.tree.leaf_number[leaf], model.tree.names.get(leaf, ""))


def _columns_used(model: Predictor) -> str:
    return listing([source.title for source in model.sources], "or", MOST_LISTED)
