"""How each kind of model is put into words. A kind that has no class here gets that of its base class."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import singledispatch
from typing import Any, Generic, TypeVar

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing.editor import card_of
from treegui.base.progress import Progress
from treegui.base.words import count, percent
from treegui.learn.fit import Fit
from treegui.model.deciding.nodes import is_decided
from treegui.model.deciding.payoffs import action_steps
from treegui.model.kinds import Scorecard, SingleTree
from treegui.model.kinds.ensembles import Ensemble
from treegui.model.predictor import Predictor
from treegui.model.scope import scope_sentences
from treegui.model.tree import Mark
from treegui.model.words.scorecard import number_text, pass_marks, straddle_note
from treegui.present.blocks import Findings, KeyFigure
from treegui.present.quality import verdict
from treegui.present.scorecard import strongest_lines
from treegui.present.spelling import title_names
from treegui.results.policy import has_policy
from treegui.results.validation import Basis, fairest, usual_basis

Kind = TypeVar("Kind", bound=Predictor)
Edits = list[tuple[str, int, tuple[str, str]]]  # A sentence, and the number and the nouns that go in it.

_MOST_GROUPS_CHARTED = 10  # A larger tree's own bars say it better.
_NO_QUESTION = "The model asks no question, and treats all rows alike"


@dataclass(frozen=True)
class ModelWording(Generic[Kind]):
    """What is said unless a kind of model overrides it."""

    model: Kind

    def shape(self) -> str:
        """The title of its drawing."""
        return f"The model has {self.model.size_text}"

    def trained_on(self, analysis: Analysis) -> str:
        training = analysis.rows.training
        n_rows = self.model.banded.tree["rows"][0] if training is None else training.times_trained.sum()
        rows = count(int(n_rows), "row")
        if training is not None and training.table.source is not None:
            rows = f"{rows} of {training.table.label}"
        return f"Trained on {rows}, where {where}." if (where := analysis.scope.text) else f"Trained on {rows}."

    def score_line(self, analysis: Analysis) -> str:
        """For a caption. The rows must have an outcome."""
        return verdict(fairest(analysis, Progress())).line

    def size_figure(self) -> KeyFigure:
        n_columns = len(self.model.sources)
        return KeyFigure(f"{n_columns:,}", "column is used" if n_columns == 1 else "columns are used")

    def first_findings(self) -> list[Findings]:
        """Those that come before the findings on its groups."""
        return []

    def findings_to_hand_on(self, found: Sequence[Findings]) -> Sequence[Findings]:
        """Those that the document does not give in another form."""
        return found

    @property
    def has_groups_to_chart(self) -> bool:
        return True

    def steps(self) -> tuple[str, list[str], list[int]]:
        """For two classes: the score that decides, the cuts on it, and the choice below the first cut and from each."""
        target, (cuts, choices) = self.model.target, action_steps(self.model.target)
        return f"Chance of {target.class_names[target.outcome]}", [percent(cut, 1) for cut in cuts], choices.tolist()

    def main_cuts(self, place: int) -> list[float]:
        """The thresholds on a feature that a reader has seen, and so expects in its chart. The main ones are first."""
        return []

    def note_on_new_rule(self) -> str:
        """For a model whose rule was changed without its training rows."""
        return ""

    def hand_edits(self, fit: Fit) -> Edits:
        """The model is that `fit`, pruned."""
        return []


class EnsembleWording(ModelWording[Ensemble]):
    def shape(self) -> str:
        return f"{count(len(self.model.trees), 'tree')} predict together, and this is one of them"

    def trained_on(self, analysis: Analysis) -> str:
        """Each of its trees saw only some of the rows, so it does not store their number."""
        return super().trained_on(analysis) if analysis.rows.training else " ".join(scope_sentences(self.model.scope))

    def score_line(self, analysis: Analysis) -> str:
        """Its score on its training rows says nothing, and is slow to find."""
        return "" if usual_basis(analysis) is Basis.TRAINING else super().score_line(analysis)


class TreeWording(ModelWording[SingleTree]):
    def shape(self) -> str:
        model = self.model
        if not model.n_splits:
            return _NO_QUESTION
        first, depth = title_names(model.features[model.tree["feature"][0]].title)[0], int(model.tree.depth.max())
        if depth == 1:
            return f"One question, about {first}, sorts the rows into {model.n_leaves:,} groups"
        return f"At most {depth} questions, starting with {first}, sort the rows into {model.n_leaves:,} groups"

    def size_figure(self) -> KeyFigure:
        if not self.model.n_splits:
            return super().size_figure()
        return KeyFigure(f"{self.model.n_leaves:,}", "groups, each with a rule in plain words")

    def findings_to_hand_on(self, found: Sequence[Findings]) -> Sequence[Findings]:
        """A policy's rules are the groups that matter."""
        return [] if has_policy(self.model) else found

    @property
    def has_groups_to_chart(self) -> bool:
        return self.model.n_leaves <= _MOST_GROUPS_CHARTED

    def main_cuts(self, place: int) -> list[float]:
        tree = self.model.tree
        nodes = [node for node in range(len(tree)) if not tree.is_leaf[node] and tree["feature"][node] == place]
        nodes.sort(key=lambda node: -tree["weight"][node])
        return list(dict.fromkeys(cut for node in nodes for cut in tree.split(node).keys))

    def hand_edits(self, fit: Fit) -> Edits:
        tree, is_shown = fit.grown.tree, fit.is_shown
        is_split = is_shown & ~tree.is_leaf & ~fit.collapsed
        marked = [
            ("Set by hand: {}.", is_split & tree.marked(Mark.EDITED), ("split", "splits")),
            ("Locked: {}.", is_split & tree.marked(Mark.LOCKED), ("split", "splits")),
            ("Pruned by hand: {}.", is_shown & tree.marked(Mark.COLLAPSED), ("branch", "branches")),
            ("Held open: {}.", is_split & tree.marked(Mark.EXPANDED), ("branch", "branches")),
            ("Overruled: {}.", is_shown & is_decided(tree), ("decision", "decisions")),
        ]
        return [(sentence, int(is_marked.sum()), nouns) for sentence, is_marked, nouns in marked]


class ScorecardWording(ModelWording[Scorecard]):
    def shape(self) -> str:
        if not self.model.lines:
            return _NO_QUESTION
        return f"A row's score is the sum of its points for {count(len(self.model.sources), 'column')}"

    def first_findings(self) -> list[Findings]:
        return strongest_lines(self.model)

    def findings_to_hand_on(self, found: Sequence[Findings]) -> Sequence[Findings]:
        """Its strongest lines. The chart has its bands."""
        return found[:1]

    def steps(self) -> tuple[str, list[str], list[int]]:
        marks = pass_marks(self.model)
        return "Total points", [number_text(self.model, cut) for cut in marks.cuts], marks.choices

    def note_on_new_rule(self) -> str:
        return straddle_note(self.model)

    def hand_edits(self, fit: Fit) -> Edits:
        lines, nouns = card_of(fit.grown).lines, ("line", "lines")
        return [
            ("Set by hand: {}.", sum(line.is_edited and not line.is_removed for line in lines), nouns),
            ("Removed by hand: {}.", sum(line.is_removed for line in lines), nouns),
        ]


@singledispatch
def model_wording(model: Predictor) -> ModelWording[Any]:
    return ModelWording(model)


model_wording.register(Ensemble, EnsembleWording)
model_wording.register(SingleTree, TreeWording)
model_wording.register(Scorecard, ScorecardWording)
