"""How probabilities become decisions: the rule, payoffs, the budget, and decisions that were set by hand."""
