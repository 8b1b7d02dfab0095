"""Every option of an export, declared once. Each export's record names those that it takes."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from treegui.base.errors import TreeguiError, not_found
from treegui.output.sql.dialects import DIALECTS, STANDARD

SLIDE = (1920, 1080)  # Pixels.


@dataclass(frozen=True)
class OptionSpec:
    """How the command line offers an option. One with no `metavar` is a switch."""

    help: str
    metavar: str | None = None
    parse: Callable[[str], object] = str


def _option(default: object, spec: OptionSpec) -> Any:
    return field(default=default, metadata={"spec": spec})


@dataclass(frozen=True, kw_only=True)
class ExportOptions:
    table: str = _option("data", OptionSpec("the table that the SQL reads", "NAME"))
    dialect: str = _option(STANDARD.name, OptionSpec(", ".join(dialect.name for dialect in DIALECTS), "D"))
    prefix: str = _option("", OptionSpec("put before the name of each column the SQL adds", "TEXT"))
    size: tuple[int, int] | str | None = _option(None, OptionSpec("a picture's pixels, or `slide`", "WIDTHxHEIGHT"))
    sideways: bool | None = _option(None, OptionSpec("draw the tree left to right, as is usual, or top down"))
    title: str = _option("", OptionSpec("the title of a picture or a slide", "TEXT"))
    member: int = _option(1, OptionSpec("which tree of an ensemble to draw", "N", parse=int))

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "ExportOptions":
        for name in given:
            if name not in EXPORT_SPECS:
                raise not_found("export option", name, EXPORT_SPECS)
        return cls(**given)

    @property
    def pixels(self) -> tuple[int, int] | None:
        """The `size`, which is a width and a height, text such as 1600x900, or `slide`."""
        if self.size is None:
            return None
        text = "x".join(map(str, self.size)) if isinstance(self.size, tuple | list) else str(self.size)
        if match := re.fullmatch(r"([1-9]\d{0,8})[x×]([1-9]\d{0,8})", text):
            return int(match[1]), int(match[2])
        if text != "slide":
            raise TreeguiError(
                f"{self.size!r} is no size. Give a width and a height in pixels, such as 1600x900, or slide."
            )
        return SLIDE


EXPORT_SPECS: dict[str, OptionSpec] = {option.name: option.metadata["spec"] for option in fields(ExportOptions)}
