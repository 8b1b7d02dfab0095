"""Refuse a job before it makes the machine swap."""

import psutil

from treegui.base.errors import TreeguiError

_ALWAYS_FITS = 50e6


def require_memory(needed: float, job: str) -> None:
    if needed > _ALWAYS_FITS and needed > (free := psutil.virtual_memory().available):
        raise TreeguiError(
            f"{job} needs about {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB is free. "
            "Close other programs, or use fewer rows or columns."
        )
