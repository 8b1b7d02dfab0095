"""A tree that is grown for the payoffs. It spends its leaves where the best decision changes, and nowhere else."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from treegui.base.arrays import TINY, Floats
from treegui.learn import fit, pruning
from treegui.learn.deciding.payoff_formulas import are_inputs, node_amounts
from treegui.learn.engine.grower import Response
from treegui.learn.figures import constrained, remeasured, tree_gains
from treegui.learn.learners.guided.student import Student, guided_rules
from treegui.learn.learners.learner import Task
from treegui.learn.significance import for_search
from treegui.learn.teaching.selection import Selection, can_be_judged, leaf_sizes
from treegui.learn.teaching.training_sets import TaughtRows, most_rows_to_teach
from treegui.model.routing import route
from treegui.model.tree import Tree

_TEACHERS_ROWS = 100  # In a node's chances, the teacher's answer counts as so many rows beside the node's own.
_PRICE_OF_A_LEAF = 0.003  # As a share of all that the tree gains over giving every row one decision.
_USUAL_LEAF, _FEWEST_LEAVES = 20, 20  # A leaf needs 20 rows, unless that would allow fewer than 20 leaves.
_WORTH_WITHOUT_A_CHANGE = 1e-6  # Of a split's usual gain, if it changes no decision. It orders the slider's steps.


def payoff_inputs(task: Task) -> list[int]:
    """The features that the payoffs read. They may change a decision though they say nothing of the outcome."""
    rule = task.problem.targets[0].decision
    names = {source.name for formula in rule.formulas for source in formula.feature.sources}
    is_wanted = task.options.payoffs and rule.by_row
    return [place for place, feature in enumerate(task.problem.features) if is_wanted and feature.name in names]


def grown_for_payoffs(usual: fit.Fit, task: Task, chosen: Selection) -> fit.Fit:
    """The `usual` tree stays where no other is expected to earn more."""
    problem, options = task.problem, task.options
    has_teacher = bool(chosen.trusted or payoff_inputs(task)) and can_be_judged(problem) and not problem.counted
    usual = replace(usual, is_grown_for_payoffs=True)
    if not has_teacher or len(problem.targets) > 1 or fit.given_level(options) is not None:
        return usual
    expected = _ExpectedPayoffs(task, chosen)
    tree = expected.with_chances(expected.grown())
    gains = expected.gains(tree)
    price = _PRICE_OF_A_LEAF * gains.sum()
    collapsed = pruning.best_within(tree, gains - price * ~tree.is_leaf, expected.rules.max_leaves)
    trees = tree.pruned(collapsed), usual.pruned().tree
    ours, theirs = (expected.earnings(one) - price * one.n_leaves for one in trees)
    if ours <= theirs or trees[0].n_leaves == 1:
        return usual
    gains = gains / (gains.sum() or 1) + _WORTH_WITHOUT_A_CHANGE * tree_gains(tree, problem, entropy=False)
    tree = tree.having(strength=pruning.passing_through(tree, gains, collapsed))
    grown = fit.at_level(tree, problem, options, 0.0, curve=None)
    grown = grown.with_round_thresholds(problem, expected.rules.min_leaf, pruning.USERS_OWN, task.progress)
    return replace(grown.with_tree(expected.with_chances(grown.grown.tree)), is_grown_for_payoffs=True)


class _ExpectedPayoffs:
    """What the teacher expects each decision to earn, in real rows and then in synthetic ones."""

    def __init__(self, task: Task, chosen: Selection) -> None:
        self.task, self.chosen, self.target = task, chosen, task.problem.targets[0]
        self.sample = sample = chosen.problem.sampled(most_rows_to_teach(chosen.problem))
        self.rows = TaughtRows(for_search(sample), task)
        self.origins = np.concatenate([np.arange(len(sample.rows)), self.rows.begins_as])
        self.weights = sample.sample.weights[self.origins] / sample.sample.weights.mean()

        real = self.rows.real  # Its classes may be weighted, so the teacher's chances go back to the true shares.
        taught = real.loss.as_values(np.vstack([real.mean(np.ones(real.n_rows)), self.rows.teachers_answers]))
        true_shares = np.average(sample.answers, axis=0, weights=sample.sample.weights)
        self.chances = self.target.reweighted(np.maximum(taught, TINY), true_shares)[1:]
        self.expected = self.target.decision.expected_payoffs(self.chances, self._amounts())
        self.charges = self._charges()

        least = max(leaf_sizes(sample, task.options)[1], min(_USUAL_LEAF, sample.n_rows // _FEWEST_LEAVES))
        self.rules = guided_rules(sample, task.options, least)

    def _amounts(self) -> Floats | None:
        """Amounts that are not known when deciding count as their averages."""
        formulas = self.target.decision.formulas
        if not formulas or not are_inputs(formulas, self.task.problem):
            return None
        if not are_inputs(formulas, self.sample):
            return np.column_stack([values[self.sample.rows[self.origins]] for values in self.sample.payoff_columns])
        sources = dict(zip(self.sample.features, self.rows.block, strict=True))
        return np.column_stack([formula.feature.from_sources(sources) for formula in formulas])

    def _charges(self) -> Floats:
        """For each class. Under a budget, acting on a row is charged what the first row left out would have gained."""
        label, budget, charges = self.target.acted_on, self.target.decision.budget, np.zeros(self.target.width)
        if budget is not None and self.task.root is None:
            gains = self.expected[:, label] - np.delete(self.expected, label, axis=1).max(axis=1)
            charges[label] = max(np.quantile(gains, 1 - budget, weights=self.weights, method="inverted_cdf"), 0)
        return charges

    def grown(self) -> Tree:
        """Each row's answer is a softmax of its expected payoffs, which is steepest where the best decision changes."""
        task, expected, chosen = self.task, self.expected - self.charges, self.chosen
        leads = np.diff(np.sort(expected, axis=1)[:, -2:], axis=1)
        usual_lead = float(np.median(leads[leads > 0])) if leads.any() else 1.0
        answers = softmax(2 * expected / usual_lead, axis=1)
        response = Response(answers, weights=self.weights, n_real=len(self.sample.rows))
        student = Student(self.rows.grower(self._directions()), response, self.rules, task.threads)
        task.progress.report("Growing the tree for the payoffs", 0.9)
        kept = None if task.kept is None else chosen.narrowed(task.kept)
        return chosen.widened(student.grown_looking_ahead(kept).tree)

    def _directions(self) -> list[int]:
        """The problem's are for the last class's chance. They turn round if choosing it pays less as that rises."""
        payoffs = np.array(self.target.decision.payoffs)
        way = 1 if payoffs[-1, -1] - payoffs[0, -1] >= payoffs[-1, 0] - payoffs[0, 0] else -1
        return [way * direction for direction in self.sample.directions]

    def with_chances(self, tree: Tree) -> Tree:
        """With the figures of the real rows, and chances between theirs and the teacher's."""
        problem = self.task.problem
        tree = remeasured(tree, problem)[0]
        leaves, weights = route(tree, problem.columns, self.sample.rows).leaves, self.sample.sample.weights
        weight, teachers = Response(self.chances).means(tree, np.arange(len(leaves)), leaves, weights)
        own_share = (tree["rows"] / (tree["rows"] + _TEACHERS_ROWS))[:, None]
        value = np.where(weight[:, None] > 0, own_share * tree.mean + (1 - own_share) * teachers, tree.mean)
        value[0] = tree.mean[0]
        return constrained(replace(tree, value=value), problem.directions)

    def _payoffs(self, tree: Tree, chances: Floats) -> Floats:
        """What each decision would bring at each node, were these the chances of its rows."""
        rule, problem = self.target.decision, self.task.problem
        amounts = node_amounts(tree, problem) if rule.formulas and are_inputs(rule.formulas, problem) else None
        return np.asarray(tree["weight"][:, None] * (rule.expected_payoffs(chances, amounts) - self.charges))

    def earnings(self, tree: Tree) -> float:
        """What the decisions that any tree takes would bring, at the chances that `with_chances` gives."""
        decisions = self._payoffs(tree, tree.value)[tree.leaves].argmax(axis=1)
        return float(self._payoffs(tree, self.with_chances(tree).value)[tree.leaves, decisions].sum())

    def gains(self, tree: Tree) -> Floats:
        """What each split gains by changing decisions, at the tree's chances. The real rows must agree."""
        nodes = np.arange(len(tree))
        expected, observed = (self._payoffs(tree, chances) for chances in (tree.value, tree.mean))
        own = expected.argmax(axis=1)
        promised, shown = (payoffs[nodes, own] - payoffs[nodes, own[tree.parent]] for payoffs in (expected, observed))
        return tree.sum_of_children(np.where(shown > 0, promised, 0))
