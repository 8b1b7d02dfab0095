"""The earlier home of the payoff curves."""

from treegui.results.curves import PayoffByShare, PayoffBySize, payoff_by_share, payoff_by_size

__all__ = ["PayoffByShare", "PayoffBySize", "payoff_by_share", "payoff_by_size"]
