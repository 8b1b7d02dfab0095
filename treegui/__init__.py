"""Decision trees that an analyst can read, reshape and hand on."""

from typing import TYPE_CHECKING, Any

from treegui.base.errors import TreeguiError, TreeguiWarning
from treegui.base.version import __version__ as __version__

if TYPE_CHECKING:
    from treegui.api import Model, load, look_up, read_table, suggest_columns, summarise, train

__all__ = [
    "Model",
    "TreeguiError",
    "TreeguiWarning",
    "load",
    "look_up",
    "read_table",
    "suggest_columns",
    "summarise",
    "train",
]


def __getattr__(name: str) -> Any:
    """pandas and numba load on first use, so that the window can show before they have."""
    if name not in __all__:
        raise AttributeError(f"module 'treegui' has no attribute {name!r}")
    from treegui import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
