"""Looking up and summarising, against the same work in pandas."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import treegui
from benchmarks.measuring import Line, costs, in_turns

_ROWS, _DETAILS = 1_000_000, 5_000_000


def tables(text_keys: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
    random = np.random.default_rng(0)
    keys = pd.Series(random.permutation(_ROWS))
    keys = "C" + keys.astype(str) if text_keys else keys

    def days(size: int, first: int) -> pd.DatetimeIndex:
        return pd.Timestamp("2025-01-01") + pd.to_timedelta(random.integers(first, 365, size), "D")

    customers = pd.DataFrame({"customer": keys, "as of": days(_ROWS, 200), "age": random.integers(18, 80, _ROWS)})
    orders = pd.DataFrame(
        {
            "customer": keys.take(random.integers(0, _ROWS, _DETAILS)).array,
            "day": days(_DETAILS, 0),
            "amount": random.gamma(3, 20, _DETAILS).round(2),
            "product": pd.Categorical.from_codes(random.integers(0, 8, _DETAILS), list("abcdefgh")),
        }
    )
    return customers, orders


def summarised_by_pandas(customers: pd.DataFrame, orders: pd.DataFrame) -> pd.DataFrame:
    earlier = orders.merge(customers[["customer", "as of"]], on="customer")
    earlier = earlier[earlier.day < earlier["as of"]]
    figures = earlier.groupby("customer", sort=False).agg(
        count=("amount", "size"),
        last=("day", "max"),
        distinct=("product", "nunique"),
        **{name: ("amount", name) for name in ("sum", "mean", "min", "max")},
    )
    result = customers.merge(figures, on="customer", how="left")
    return result.assign(days=(result["as of"] - result["last"]).dt.days)


def summarising() -> Iterator[Line]:
    """pandas is spared the commonest product, which it has no quick way to find."""
    for text_keys in (False, True):
        customers, orders = tables(text_keys)
        ours, theirs = in_turns(
            lambda: treegui.summarise(customers, orders, on="customer", before="as of"),  # noqa: B023
            lambda: summarised_by_pandas(customers, orders),  # noqa: B023
            turns=2,
        )
        keys = "text" if text_keys else "numbers"
        yield costs(f"summarising 5,000,000 details for 1,000,000 rows, by {keys}", ours, "pandas", theirs, 2)


def looking_up() -> Iterator[Line]:
    for text_keys in (False, True):
        customers, orders = tables(text_keys)
        ours, theirs = in_turns(
            lambda: treegui.look_up(orders, customers, on="customer"),  # noqa: B023
            lambda: orders.merge(customers, on="customer", how="left"),  # noqa: B023
            turns=2,
        )
        keys = "text" if text_keys else "numbers"
        yield costs(f"looking up 5,000,000 rows among 1,000,000, by {keys}", ours, "pandas", theirs, 2)


ALL = [summarising, looking_up]
