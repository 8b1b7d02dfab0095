"""What a model has found, for someone who will never see the tree, and what they might do next."""

from dataclasses import dataclass, replace

from treegui.analysis.analysis import Analysis
from treegui.present.kinds import model_wording
from treegui.present.targets import wording_of
from treegui.present.targets.wording import Conclusions
from treegui.results.validation import rival_options


def findings(analysis: Analysis) -> Conclusions:
    found = wording_of(analysis.model.target).conclusions(analysis)
    return replace(found, lists=[*model_wording(analysis.model).first_findings(), *found.lists])


@dataclass(frozen=True)
class NextStep:
    key: str
    title: str
    text: str


def next_steps(analysis: Analysis) -> list[NextStep]:
    steps = [NextStep("decide", *wording_of(analysis.model.target).decide_step)]
    if analysis.rows.are_own and rival_options(analysis):
        steps.append(NextStep("compare", "See whether another method does better", "Each is tested on the same rows"))
    return [
        *steps,
        NextStep("apply", "Apply it to other rows", "Score a file, or check it on next month's"),
        NextStep("slides", "Make slides", "These findings, the tree and its test"),
    ]
