"""The flags of `train` and `decide` that come from the declared options."""

import argparse
from collections.abc import Iterable
from typing import Any

from treegui.analysis.columns.survey_names import with_file_defaults
from treegui.base.words import find_name
from treegui.cli.values import actions_of, formulas_of, listed, merges_of, pairs, payoffs_of
from treegui.learn.derived.table import prepared, require_sound
from treegui.learn.options import SPECS, Options
from treegui.learn.prepare.suitability import require_named
from treegui.table.categories import categories_of, label_text
from treegui.table.read import Table

_METAVARS = {
    "count": "N",
    "number": "X",
    "text": "CLASS",
    "value": "VALUE",
    "column": "COLUMN",
    "columns": "COLUMN",
    "filters": "CONDITION",
    "directions": "COLUMN=up|down",
    "splits": "COLUMN=CUTS",
    "formulas": "NAME=FORMULA",
    "merges": "COLUMN:NEW=OLD,OLD",
    "labels": "COLUMN=NAME",
    "shares": "CLASS=SHARE",
    "ranges": "LOW:HIGH=ACTION",
    "scale": "NUMBER",
    "payoffs": "PREDICTED:ACTUAL=AMOUNT",
    "actions": "CLASS=NAME",
}
_OWN_FLAGS = {"payoffs": ["--payoff"], "actions": ["--actions", "--action"]}  # The others follow from the names.


def add_options(command: argparse.ArgumentParser, names: Iterable[str], heading: str) -> None:
    group = command.add_argument_group(heading)
    for name in names:
        spec = SPECS[name]
        how: dict[str, Any] = {"metavar": _METAVARS.get(spec.type)}
        if spec.type == "flag":
            how = {"action": "store_true"}
        elif spec.type == "choice":
            how["choices"] = list(spec.choices)
        elif spec.type in ("count", "number"):
            how["type"] = int if spec.type == "count" else float
        elif spec.type in ("columns", "filters", "scale") or "=" in _METAVARS.get(spec.type, ""):
            how |= {"action": "extend", "nargs": "+"}
        about = f"{spec.help} Default: {spec.unset}.".replace("%", "%%")  # argparse fills in its own places.
        group.add_argument(*_OWN_FLAGS.get(name, [f"--{name.replace('_', '-')}"]), dest=name, help=about, **how)


def targets_and_options(given: argparse.Namespace, table: Table) -> tuple[list[str], Options]:
    values = {name: getattr(given, name) for name in SPECS}
    values |= {
        "derive": formulas_of(given.derive or ()),
        "merge": merges_of(given.merge or (), table.frame.columns),
        "labels": pairs(given.labels or (), '"tenure=Years with us"'),
    }
    made = Options(derive=values["derive"], merge=values["merge"])
    require_sound(table, made)
    frame = prepared(table, made).frame
    columns = frame.columns.tolist()
    targets = listed(given.target, columns)
    if given.payoffs or given.actions:
        target = frame[find_name(targets[0], columns)]
        classes = list(map(label_text, categories_of(target).labels))
        values |= {"payoffs": payoffs_of(given.payoffs or (), classes), "actions": actions_of(given.actions or ())}
    for name in ("columns", "ignore", "words", "monotonic"):
        values[name] = values[name] and listed(values[name], columns)
    values["monotonic"] = pairs(values["monotonic"] or (), "income=up")
    stated = {name: value for name, value in values.items() if value is not None}
    if given.weights == "none" and "none" not in columns:
        stated["weights"] = None  # Not even the file's own.
    options = Options.of(with_file_defaults(stated, table.frame, targets))
    require_named(options, table)
    return targets, options
