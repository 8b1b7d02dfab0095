"""How slow work says where it is, and learns that it should stop."""

from collections.abc import Callable

import numpy as np


class Cancelled(Exception):
    """The work was stopped on request."""


class Progress:
    """Passed down through slow work. Compiled loops watch `flag`; Python calls `check` or `report`."""

    def __init__(self, listener: Callable[[str, float], None] | None = None) -> None:
        self.flag = np.zeros(1, np.uint8)
        self._listener = listener

    def cancel(self) -> None:
        self.flag[0] = 1

    def check(self) -> None:
        if self.flag[0]:
            raise Cancelled

    def report(self, stage: str, share: float = -1.0) -> None:
        """Name the current stage, with the share of it that is done where that is known."""
        self.check()
        if self._listener:
            self._listener(stage, share)

    def silent(self) -> "Progress":
        """For an inner step: it stops with this one, but reports nothing."""
        inner = Progress()
        inner.flag = self.flag
        return inner
