"""The pages that lay out findings, decisions, scores and predictions. What they say comes from `present`."""
