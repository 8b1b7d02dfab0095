"""Values that are worked out on first use."""

from functools import cached_property
from typing import Any, TypeVar

Value = TypeVar("Value")


class lazy(cached_property[Value]):
    """Before Python 3.12, `cached_property` has one lock for all instances, so threads on other columns would wait."""

    def __get__(self, instance: Any, owner: type | None = None) -> Value:  # type: ignore[override]
        return instance.__dict__.setdefault(self.attrname, self.func(instance))
