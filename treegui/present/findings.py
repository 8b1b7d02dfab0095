"""What a model has found, in sentences for someone who will never see the tree."""

import math
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Floats, Mask
from treegui.base.words import amount, count, percent, shortened
from treegui.model.predictor import Predictor
from treegui.model.tree import Tree
from treegui.model.words.conditions import rule_of
from treegui.present.blocks import Finding, Findings
from treegui.present.groups import WEIGHTED, GroupFigures, band_tests, group_figures
from treegui.present.headline import what_matters
from treegui.present.kinds import model_wording
from treegui.present.targets import by_target, wording_of
from treegui.present.targets.story import Story
from treegui.present.targets.wording import earnings
from treegui.results.validation import rival_options

NOT_CAUSES = "These are patterns in the rows, not causes."
_MOST_HIGH, _MOST_LOW, _MOST_OTHERWISE = 3, 2, 5  # Five findings fit on a screen or a slide.
_NOTABLE_GAP = 0.05  # From the overall rate, as a share of the widest gap. A group that is nearer is just ordinary.
_LONGEST_RULE = 500  # Characters, which is a short paragraph.


class _Why(Enum):
    """Why some groups matter."""

    CHOSEN = auto()
    MONEY = auto()
    LARGEST = auto()
    HIGH = auto()
    LOW = auto()


def _key_groups(figures: GroupFigures) -> dict[_Why, list[int]]:
    """The places of the few groups to tell a reader of, by what the model is for."""
    segments, gains, target = figures.segments, figures.segments.gains, figures.segments.target

    def greatest(merit: Floats, among: Mask, most: int = _MOST_OTHERWISE) -> list[int]:
        order = np.argsort(-merit, kind="stable")
        return list(order[among[order]][:most].tolist())

    has_rows = gains.size > 0
    if has_rows.sum() < 2:
        return {}
    is_chosen = has_rows & (segments.decisions == target.acted_on)
    if target.decision.budget is not None and is_chosen.any():
        return {_Why.CHOSEN: greatest(gains.cases if target.acted_on == target.outcome else gains.size, is_chosen)}
    if gains.payoff is not None and gains.payoff.any():
        return {_Why.MONEY: greatest(np.abs(gains.payoff), gains.payoff != 0)}
    if segments.agreement is not None:
        return {_Why.LARGEST: greatest(gains.size, has_rows & figures.is_reliable) or greatest(gains.size, has_rows)}
    if not target.has_one_figure:  # Bands rank the rows by one class, and none was singled out.
        return {}
    gaps = np.where(figures.is_reliable, segments.rates - segments.overall_rate, 0)
    least_gap = _NOTABLE_GAP * np.abs(gaps).max()
    high = greatest(figures.excess, gaps > least_gap, _MOST_HIGH)
    low = greatest(-figures.excess, gaps < -least_gap, _MOST_LOW)
    found = {_Why.HIGH: sorted(high, key=lambda place: -gaps[place]), _Why.LOW: sorted(low, key=gaps.__getitem__)}
    return {why: places for why, places in found.items() if places}


@by_target(Story.findings_title)
def findings_title(analysis: Analysis) -> str:
    figures, wording = group_figures(analysis), wording_of(analysis.model.target)
    if figures is None or not analysis.model.target.has_one_figure:
        return what_matters(analysis)
    rate, high = figures.rate_text(figures.segments.overall_rate), _key_groups(figures).get(_Why.HIGH)
    if not high:
        return wording.fill(wording.phrases.overall, rate=rate, rows=figures.rows)
    highest = figures.rate_text(figures.segments.rates[high[0]])
    return wording.fill(wording.phrases.overall_and_highest, rate=rate, rows=figures.rows, highest=highest)


@by_target(Story.findings_lead)
def findings_lead(analysis: Analysis) -> str:
    """What stands under the title."""
    return NOT_CAUSES


@by_target(Story.findings)
def findings(analysis: Analysis) -> list[Findings]:
    return [*model_wording(analysis.model).first_findings(), *_group_findings(analysis)]


def _conditions(model: Predictor, tree: Tree, node: int) -> list[tuple[str, str]]:
    rule = rule_of(tree, node, model.features)
    tests = [(model.features[place], passing) for place, passing in rule.items()]
    return [(feature.subject, passing.test(feature, marks=True)) for feature, passing in tests]


def _in_words(conditions: list[tuple[str, str]]) -> str:
    *others, last = map(" ".join, conditions)
    return shortened("; ".join([*others, f"and {last}"]) if others else last, _LONGEST_RULE)


def _group_findings(analysis: Analysis) -> list[Findings]:
    if (figures := group_figures(analysis)) is None or not (key_groups := _key_groups(figures)):
        return []
    words = analysis.model.target.words
    titles = {
        _Why.CHOSEN: "The main groups that the budget takes",
        _Why.MONEY: "The groups with most at stake",
        _Why.LARGEST: "The largest groups",
        _Why.HIGH: words.high_groups,
        _Why.LOW: words.low_groups,
    }
    shown = np.concatenate(list(key_groups.values()))
    ends = [0, *figures.segments.rates[shown], *figures.test_rates[shown]]
    least = float(np.nanmin(ends))
    span = (least, least + (float(np.nanmax(ends)) - least or 1))
    return [
        Findings(titles[why], [_finding(analysis, figures, place, span) for place in places])
        for why, places in key_groups.items()
    ]


@by_target(Story.findings_note)
def findings_note(analysis: Analysis) -> str:
    """On the groups that were passed over for being small, and on weights."""
    if (figures := group_figures(analysis)) is None:
        return ""
    rates, high, sentences = figures.segments.rates, _key_groups(figures).get(_Why.HIGH), []
    n_groups = int((~figures.is_reliable & (rates >= rates[high[-1]])).sum()) if high else 0
    if n_groups == 1:
        sentences.append("One more group looks high, but has too few rows to rely on.")
    elif n_groups:
        sentences.append(f"{n_groups:,} more groups look high, but have too few rows to rely on.")
    return " ".join([*sentences, WEIGHTED] if figures.segments.is_weighted else sentences)


def _finding(analysis: Analysis, figures: GroupFigures, place: int, span: tuple[float, float]) -> Finding:
    model, segments, wording = analysis.model, figures.segments, wording_of(analysis.model.target)
    rate, test_rate = segments.rates[place], figures.test_rates[place]
    node = None if segments.nodes is None else int(segments.nodes[place])
    if segments.edges is None:
        tree = model.banded.tree
        conditions = _conditions(model.banded, tree, int(tree.leaves[segments.numbers[place] - 1]))
    else:
        conditions = [(model.target.words.estimate, band_tests(segments.edges, model.target)[place])]
    places = {"rate": figures.rate_text(rate), "conditions": _in_words(conditions)}
    size, payoff = figures.size_text(place), segments.gains.payoff
    return Finding(
        sentence=wording.fill(wording.phrases.finding, segments.labels[place], **places),
        evidence=_evidence(analysis, figures, place),
        name=figures.name(place) if payoff is None else f"{figures.name(place)} · {earnings(payoff[place])}",
        node=node,
        conditions=conditions,
        figure=places["rate"],
        size=size if segments.agreement is None else f"{wording.name(segments.labels[place])}, {size}",
        test_text="" if math.isnan(test_rate) else f"{figures.rate_text(test_rate)} in {analysis.rows.nouns[1]}",
        bar=float(np.interp(rate, span, (0, 1))),
        test_bar=float(np.interp(test_rate, span, (0, 1))),
        colour=figures.colour(place),
    )


def _evidence(analysis: Analysis, figures: GroupFigures, place: int) -> str:
    segments, wording = figures.segments, wording_of(figures.segments.target)
    label, share, rows = segments.labels[place], segments.gains.share[place], count(segments.gains.rows[place], "row")
    overall = segments.overall_rate if segments.agreement is None else analysis.model.tree.mean[0, label]
    found = percent(share * segments.rates[place] / overall if overall else math.nan)
    size = {"group": figures.name(place), "rows": rows, "share": percent(share), "found": found}
    sentences = [wording.fill(wording.phrases.group_size, label, **size)]
    if segments.gains.payoff is not None:
        payoff = amount(segments.gains.payoff[place])
        if segments.decisions is None:
            sentences.append(f"The payoff on those {rows} is {payoff}.")
        else:
            decision = wording.choosing(segments.decisions[place])
            sentences.append(f"{decision} for those {rows} has a payoff of {payoff}.")
    if not math.isnan(figures.test_rates[place]):
        n_tested = int(figures.test_rows[place])
        sentences.append(f"On {count(n_tested, *analysis.rows.nouns)}: {figures.rate_text(figures.test_rates[place])}.")
    return " ".join(sentences)


@dataclass(frozen=True)
class NextStep:
    key: str
    title: str
    text: str


def next_steps(analysis: Analysis) -> list[NextStep]:
    steps = [NextStep("decide", *wording_of(analysis.model.target).phrases.decide_step)]
    if analysis.rows.are_own and rival_options(analysis):
        steps.append(NextStep("compare", "See whether another method does better", "Each is tested on the same rows"))
    return [
        *steps,
        NextStep("apply", "Apply it to other rows", "Score a file, or check it on next month's"),
        NextStep("slides", "Make slides", "These findings, the tree and its test"),
    ]
