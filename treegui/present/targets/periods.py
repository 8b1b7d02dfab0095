"""The words for two periods: the sentence that leads, and the waterfall that divides the change."""

from dataclasses import dataclass

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Floats, Mask
from treegui.base.words import count, percent, shortened
from treegui.metrics.sides import DifferenceScores
from treegui.model.predictor import Predictor
from treegui.model.targets import Periods
from treegui.present.blocks import ABOVE, BELOW, MUTED, Axis, Chart, Column, Holds, bars
from treegui.present.targets.differences import DifferenceWording, capitalised, rule_in_words, short_rule
from treegui.present.targets.wording import Verdict
from treegui.results.periods import Change, change_of, main_rate_change
from treegui.results.segments import Segments
from treegui.results.sides import segment_sides, sign_of

_MOST_BARS, _MOST_NAMED, _LONGEST_NAME = 8, 4, 110  # So that the waterfall and its story fit one slide.
_NEARLY_ALL = 0.8  # One shift that gives so much of the mix part is named as all of it.

_ROSE_AGAINST_PARTS = (
    "The whole moved against its parts (Simpson's paradox): "
    "the {figure} rose in all rows together, but fell in {groups}."
)
_FELL_AGAINST_PARTS = (
    "The whole moved against its parts (Simpson's paradox): "
    "the {figure} fell in all rows together, but rose in {groups}."
)
_NEW = "Rows where {rule} are new, and are {share} of all. Their {figure} is {level}, against {overall} in all rows."
_GONE = (
    "Rows where {rule} are gone, and were {share} of all. Their {figure} was {level}, against {overall} in all rows."
)


@dataclass(frozen=True)
class PeriodsWording(DifferenceWording):
    target: Periods

    decide_step = ("Go through the groups", "Each one's part of the change, and its rows")

    def verdict(self, scores: DifferenceScores, rows: str) -> Verdict:
        target, whole = self.target, scores.whole
        line = f"On {rows}, the change is {self.rate_text(whole.estimate())}. {self.levels_sentence(whole.mean[0])}"
        return Verdict(line, "", target.text(whole.difference[0]))

    def figure_columns(self, analysis: Analysis, segments: Segments, beside: list[Column]) -> list[Column]:
        shares = segment_sides(segments).shares
        moves = [f"{percent(before)} → {percent(after)}" for before, after in shares.tolist()]
        moved = Column("moved", "Move in share", np.diff(shares)[:, 0], moves.__getitem__, Holds.SHARES)
        return [moved, *super().figure_columns(analysis, segments, beside)]

    def last_columns(self, analysis: Analysis, segments: Segments) -> list[Column]:
        (mix, rate), spell, unit = segment_sides(segments).parts, self.target.signed_text, self.target.unit
        return [
            Column.numbers("mix_part", "Mix part", mix, spell, unit=unit, help="From its share of the rows."),
            Column.numbers("rate_part", "Rate part", rate, spell, unit=unit, help="From its own figure."),
        ]

    def groups_note(self, analysis: Analysis) -> str:
        return self._mix_and_rate_sentence(change_of(analysis))

    # The story

    def story_lines(self, analysis: Analysis) -> list[str]:
        change = change_of(analysis)
        return [
            self._mix_and_rate_sentence(change),
            *self._simpsons_paradox(change),
            *self._new_and_gone_groups(analysis.model, change),
        ]

    def readers_note(self, analysis: Analysis) -> str:
        return f"This divides the change from {self.sides[0]} to {self.sides[1]}. It does not show its cause."

    def what_matters(self, analysis: Analysis) -> str:
        change, target = change_of(analysis), self.target
        whole, subject = change.whole.value, capitalised(self.subject)
        if abs(whole) < min(abs(change.mix), abs(change.rate)) / 2 and not sign_of(change.whole):
            mix, rate = map(target.signed_text, (change.mix, change.rate))
            return f"{subject} hardly changed: {mix} from the mix of rows offsets {rate} within the groups"
        (before, after), size = self.sides, target.size_text(whole)
        if not whole:
            return f"{subject} did not change from {before} to {after}"
        doubt = [] if sign_of(change.whole) else ["that could be chance"]
        if not analysis.model.n_splits:
            rose = f"{subject} rose {size} from {before} to {after}"
            return "; ".join([rose if whole > 0 else f"{subject} fell {size} from {before} to {after}", *doubt])
        is_mostly_mix = change.mix / whole >= change.rate / whole
        cause = self._main_mix(analysis, change) if is_mostly_mix else self._main_rate(analysis, change)
        return "; ".join([f"{subject} rose {size}" if whole > 0 else f"{subject} fell {size}", cause, *doubt])

    def _part_text(self, part: float, change: Change) -> str:
        return self.target.signed_text(abs(part)).removeprefix("+") if abs(part) <= abs(change.whole.value) else "all"

    def _main_mix(self, analysis: Analysis, change: Change) -> str:
        node, given = change.main_shift()
        before, after = change.node_shares[node]
        part, rule = self._part_text(change.mix, change), rule_in_words(analysis.model, node)
        if after > before:
            shift = f"more rows where {rule}" if before else f"new rows where {rule}"
        else:
            shift = f"fewer rows where {rule}" if after else f"the loss of the rows where {rule}"
        if given / change.mix >= _NEARLY_ALL:
            return f"{part} of that comes from {shift}"
        return f"{part} of that comes from the mix of rows, above all {shift}"

    def _main_rate(self, analysis: Analysis, change: Change) -> str:
        if (group := main_rate_change(analysis)) is None:
            part = self._part_text(change.rate, change)
            if change.rate < 0:
                return f"{part} of that comes from a fall within the groups"
            return f"{part} of that comes from a rise within the groups"
        part, rule = self._part_text(group.part * change.rate, change), short_rule(analysis.model, group.rule)
        if change.rate < 0:
            return f"{part} of that comes from a fall where {rule}"
        return f"{part} of that comes from a rise where {rule}"

    def _mix_and_rate_sentence(self, change: Change) -> str:
        if len(change.tree) == 1:
            return "The tree is one group, so none of the change is put down to the mix of rows."
        whole = self.target.text(change.whole.value)
        mix, rate = map(self.target.signed_text, (change.mix, change.rate))
        return f"The change is {whole}, of which {mix} comes from the mix of rows and {rate} from within the groups."

    def _simpsons_paradox(self, change: Change) -> list[str]:
        if not change.is_reversed:
            return []
        figure, groups = self.figure_word, f"{len(change.against):,} of {count(len(change.leaves), 'group')}"
        sentence = _ROSE_AGAINST_PARTS if change.whole.value > 0 else _FELL_AGAINST_PARTS
        within = f"Within the groups, the change is {self.target.text(change.rate)}."
        return [f"{sentence.format(figure=figure, groups=groups)} {within}"]

    def _new_and_gone_groups(self, model: Predictor, change: Change) -> list[str]:
        sentences = []
        for leaf, (before, after) in zip(model.tree.leaves.tolist(), change.leaves.shares.tolist(), strict=True):
            if bool(before) == bool(after):
                continue
            of_group, whole = map(self.target.level_text, change.nodes.mean[[leaf, 0], int(bool(after))].tolist())
            places = {"rule": rule_in_words(model, leaf), "share": percent(after or before), "figure": self.figure_word}
            sentences.append((_NEW if after else _GONE).format(level=of_group, overall=whole, **places))
        return sentences[:_MOST_NAMED]

    def groups_chart(self, analysis: Analysis) -> Chart | None:
        """The waterfall: from nothing, through each group's mix part and then its rate part, to the whole change."""
        model, change, target = analysis.model, change_of(analysis), self.target
        if not model.n_splits:
            return None
        (mix, rate), rows = change.leaves.parts, change.leaves.rows
        order = np.argsort(-np.abs(mix) - np.abs(rate), kind="stable")
        named, others = np.split(order, [_MOST_BARS - 1] if len(order) > _MOST_BARS else [len(order)])
        lines: list[tuple[str, float, float, bool]] = []  # Each one's name, start and end, and whether it is a total.

        def add_steps(kind: str, parts: Floats, has_part: Mask, start: float, total: str) -> float:
            steps = [
                (self._bar_name(model, place, kind, rows[place].tolist()), parts[place])
                for place in sorted(named.tolist(), key=lambda place: -parts[place])
                if has_part[place]
            ]
            steps += [(f"{kind}: {count(len(others), 'other group')}", parts[others].sum())] * bool(len(others))
            ends = (start + np.cumsum([0, *(part for _, part in steps)])).tolist()
            lines.extend((name, ends[at], ends[at + 1], False) for at, (name, _) in enumerate(steps))
            lines.append((total, start, ends[-1], True))
            return float(ends[-1])

        middle = add_steps("Mix", mix, np.asarray(rows.any(axis=1)), 0.0, "All the mix parts")
        end = add_steps("Rate", rate, np.asarray(rows.all(axis=1)), middle, "All the rate parts")
        lines.append(("The whole change", 0.0, end, True))
        names, starts, ends, is_total = (np.array(part) for part in zip(*lines, strict=True))
        colours = np.where(is_total, MUTED, np.where(ends >= starts, ABOVE, BELOW))
        key = {ABOVE: "Adds", BELOW: "Takes away", MUTED: "Total"}
        series = bars(ends, colours, list(map(target.signed_text, ends - starts)), key=key, starts=starts)
        note = (
            f"{capitalised(self.subject)} changed by {target.text(end)}. {self.levels_sentence(change.nodes.mean[0])} "
            f"Mix is a change in a group's share of the rows, and rate a change in its own {self.figure_word}. "
            "One group's share grows as others shrink, so read the mix bars together."
        )
        x, y = Axis(spell=target.signed_text), Axis(names=names.tolist())
        return Chart("Where the change came from", note, x, y, series)

    def _bar_name(self, model: Predictor, place: int, kind: str, rows: list[int]) -> str:
        leaf = int(model.tree.leaves[place])
        name = model.tree.names.get(leaf) or rule_in_words(model, leaf)
        kind = kind if all(rows) else "Gone" if rows[0] else "New"
        return shortened(f"{kind}, group {place + 1}: {name}", _LONGEST_NAME)
