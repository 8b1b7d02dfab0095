"""The earlier home of the sentences on decisions."""

from treegui.model.deciding.payoffs import break_even, cutoff_in_force
from treegui.present.decisions import budget_account, decision_account, hand_account, payoffs_account

__all__ = ["break_even", "budget_account", "cutoff_in_force", "decision_account", "hand_account", "payoffs_account"]
