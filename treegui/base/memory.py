"""Refuse a job before it makes the machine swap, or passes a cap that is set on the process."""

from contextlib import suppress
from pathlib import Path

import psutil

from treegui.base.errors import TreeguiError

_ALWAYS_FITS = 50e6  # Bytes. For less, it is not worth asking the system.
_CONTAINER_CAP = Path("/sys/fs/cgroup/memory.max")


def require_memory(needed: float, job: str) -> None:
    if needed > _ALWAYS_FITS and needed > (free := _free_memory()):
        raise TreeguiError(
            f"{job} needs about {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB is free. "
            "Close other programs, or use fewer rows or columns."
        )


def _free_memory() -> int:
    process = psutil.Process()
    used, free = process.memory_info(), [psutil.virtual_memory().available]
    if hasattr(process, "rlimit") and (cap := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
        free.append(cap - used.vms)
    with suppress(OSError, ValueError):  # There is no container, or it has no cap.
        free.append(int(_CONTAINER_CAP.read_text()) - used.rss)
    return max(min(free), 0)
