"""Mistakes that a user can mend, in words that say how."""

import difflib
from collections.abc import Iterable


class TreeguiError(Exception):
    """A user's mistake, or input that treegui cannot use. The message names the cause."""


class TreeguiWarning(UserWarning):
    """The work was done, but some of the input was doubtful. The message says which."""


def not_found(what: str, name: object, known: Iterable[object]) -> TreeguiError:
    """The error for a name that is not among the known ones, with the likeliest fix."""
    names = [str(choice) for choice in known]
    if close := difflib.get_close_matches(str(name), names, n=1):
        return TreeguiError(f"There is no {what} named {name!r}. Did you mean {close[0]!r}?")
    listed = ", ".join(repr(choice) for choice in names[:12]) + (", …" if len(names) > 12 else "")
    return TreeguiError(f"There is no {what} named {name!r}. Choose from: {listed}.")


class NoRows(TreeguiError):
    """A file or sheet is empty, or has only a header. Among several months, that is no fault."""
