"""What is typed after a flag becomes names, pairs and choices."""

import argparse
import csv
import glob
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from treegui.base.errors import TreeguiError
from treegui.base.files import same_file
from treegui.base.words import fold, one_line
from treegui.table.choices import ReadChoices
from treegui.table.databases.address import is_address
from treegui.table.read import Table, open_table
from treegui.table.sources.source import Source, source_at
from treegui.table.sources.stack import one_or_stack


def pairs(texts: Sequence[str], example: str) -> dict[str, str]:
    for text in texts:
        if "=" not in text:
            raise TreeguiError(f"Cannot understand {text!r}. Write it like {example}.")
    return dict(text.rsplit("=", 1) for text in texts)


def payoffs_of(texts: Sequence[str], classes: Iterable[str]) -> dict[str, dict[str, str]]:
    """A class or a formula may itself hold a colon or an equals sign. The reading that names known classes is taken."""
    known, payoffs = set(map(fold, classes)), defaultdict[str, dict[str, str]](dict)
    for text in texts:
        colons, signs = ([at for at, char in enumerate(text) if char == mark] for mark in ":=")
        readings = [(text[:at], text[at + 1 : to], text[to + 1 :]) for at in colons for to in signs if at < to]
        if not readings:
            raise TreeguiError(f"Cannot understand {text!r}. Write it like predicted:actual=-5000.")
        predicted, actual, amount = max(readings, key=lambda reading: sum(fold(name) in known for name in reading[:2]))
        payoffs[predicted][actual] = amount
    return dict(payoffs)


def actions_of(texts: Sequence[str]) -> dict[str, list[str]]:
    """A class that is given again gets another action."""
    actions = defaultdict[str, list[str]](list)
    for text in texts:
        for label, name in pairs([text], "good=Approve").items():
            actions[label].append(name)
    return dict(actions)


def formulas_of(texts: Sequence[str]) -> dict[str, str]:
    formulas = {}
    for text in texts:
        name, equals, formula = text.partition("=")
        if not equals or "[" in name:
            raise TreeguiError(f'Cannot understand {text!r}. Write it like "ratio=[Debt] / [Income]".')
        formulas[name] = formula
    return formulas


def merges_of(texts: Sequence[str], columns: Iterable[str]) -> dict[str, dict[str, list[str]]]:
    """A column's own name may hold a colon. An old category with a comma goes in double quotes."""
    known, merges = set(map(fold, columns)), defaultdict[str, dict[str, list[str]]](dict)
    for text in texts:
        colons = [at for at, char in enumerate(text) if char == ":"]
        at = max(colons, key=lambda at: fold(text[:at]) in known, default=len(text))
        new, equals, olds = text[at + 1 :].partition("=")
        if not equals or not olds.strip():
            raise TreeguiError(f'Cannot understand {text!r}. Write it like "answer:Yes=Y,yep".')
        merges[text[:at]].setdefault(new, []).extend(next(csv.reader([one_line(olds)], skipinitialspace=True)))
    return dict(merges)


def table_of(given: argparse.Namespace) -> Table:
    return open_table(source_of(given), replace(read_choices(given), may_sample=True))


def source_of(given: argparse.Namespace) -> Source:
    """What FILE… names. Several are stacked."""
    return one_or_stack(sources_of(given))


def sources_of(given: argparse.Namespace) -> list[Source]:
    return [source_at(name, given.table, given.query, given.sample) for name in expanded(given.files)]


def expanded(words: Sequence[str]) -> Iterator[str]:
    """On Windows, the shell leaves a pattern such as *.csv to the program."""
    for word in words:
        matches = [] if is_address(word) or Path(word).exists() else sorted(glob.glob(word))
        yield from matches or [word]


def read_choices(given: argparse.Namespace) -> ReadChoices:
    kinds: dict[str, Any] = pairs(given.kind, "zip=category")
    orders = {name: order.split(",") for name, order in pairs(given.order, "size=small,medium,large").items()}
    plain = {choice.name: getattr(given, choice.name) for choice in fields(ReadChoices) if choice.name in given}
    return ReadChoices(**plain, kinds=kinds, orders=orders)


def scoring_choices(given: argparse.Namespace) -> ReadChoices:
    renames = pairs(given.map, '"MODEL COLUMN=FILE COLUMN"')
    return replace(read_choices(given), renames=renames, accepted=given.accept)


def listed(words: Sequence[str], columns: Iterable[str]) -> list[str]:
    """Names are separated by commas, unless the comma is in a column's own name."""
    known = set(map(fold, columns))
    names = []
    for word in words:
        is_a_column = fold(word) in known or fold(word.rpartition("=")[0]) in known
        names += [word] if is_a_column else word.split(",")
    return [name.strip() for name in names]


def refuse_overwriting(inputs: Iterable[Path], output: Path | None, advice: str = "Choose another name.") -> None:
    for path in inputs:
        if output and same_file(path, output):
            raise TreeguiError(f"The output would overwrite the input, {path.name}. {advice}")
