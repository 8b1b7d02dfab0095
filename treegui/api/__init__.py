"""The public names."""

from treegui.api.model import Model, load
from treegui.api.tables import look_up, read_table, summarise
from treegui.api.training import suggest_columns, train

__all__ = ["Model", "load", "look_up", "read_table", "suggest_columns", "summarise", "train"]
