"""The scorecard: lines whose points add up. `learner.py` finds them, and `fitting.py` gives them their points."""
