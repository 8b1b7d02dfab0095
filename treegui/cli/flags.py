"""The command line's grammar. It imports nothing slow, so that `--help` and `--version` answer at once."""

import argparse
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, NoReturn

from treegui import __version__
from treegui.output.options import EXPORT_SPECS, ExportOptions
from treegui.output.registry import EXPORT_ENDINGS, EXPORTS, REPORT_ENDINGS
from treegui.table.choices import DATE_ORDERS, DECIMAL_MARKS, KINDS, SEPARATORS
from treegui.table.databases.address import is_address, without_passwords
from treegui.table.databases.systems import LARGEST_READ_WHOLE, USUAL_SAMPLE


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {without_passwords(message)}\nSee `{self.prog} --help`.\n")


def parser(arguments: Sequence[str] | None = None) -> argparse.ArgumentParser:
    """Some commands' flags are slow to import, so only those of the commands named in `arguments` are added."""
    top = _Parser(
        "treegui",
        usage="treegui [FILE]\n       treegui COMMAND ...",
        description="Decision trees that you can read. With no command, opens the window on a table, model or project.",
    )
    top.add_argument("--version", action="version", version=f"treegui {__version__}")
    commands = top.add_subparsers(dest="command", metavar="COMMAND", required=True, prog="treegui")

    for name, (about, add_flags, _) in COMMANDS.items():
        command = commands.add_parser(name, help=about, description=f"{about[0].upper()}{about[1:]}.")
        if arguments is None or name in arguments:
            add_flags(command)
    return top


def _path(text: str) -> Path:
    """Messages name a path by its last part, which in an address could be part of the password."""
    if is_address(text):
        raise argparse.ArgumentTypeError("A database's address can only stand for FILE.")
    return Path(text)


def _add_model(command: argparse.ArgumentParser, metavar: str = "MODEL") -> None:
    command.add_argument("model", type=_path, metavar=metavar, help="a model's JSON, or a project")


def _add_output(command: argparse.ArgumentParser, metavar: str, about: str, required: bool = False) -> None:
    command.add_argument("-o", "--output", type=_path, required=required, metavar=metavar, help=about)


def _add_repeatable(command: argparse._ActionsContainer, flag: str, metavar: str, about: str) -> None:
    command.add_argument(flag, action="append", default=[], metavar=metavar, help=about)


def _add_inspect(inspect: argparse.ArgumentParser) -> None:
    _add_file(inspect)
    inspect.add_argument("--json", action="store_true", help="print JSON")


class _InOrder(argparse.Action):
    """Gathers flags in `steps`, in the order given, since each belongs to the --look-up or --summarise before it."""

    def __call__(self, _: object, given: argparse.Namespace, words: object, flag: str | None = None) -> None:
        given.steps = [*(given.steps or []), (self.dest, words)]


def _add_combine(combine: argparse.ArgumentParser) -> None:
    _add_file(combine)
    about = ".csv, .xlsx or .parquet; or .treegui, for a project that keeps the steps"
    _add_output(combine, "OUT", about, required=True)
    combine.set_defaults(steps=None)
    steps = combine.add_argument_group("other tables (each flag belongs to the --look-up or --summarise before it)")
    add = partial(steps.add_argument, action=_InOrder, default=argparse.SUPPRESS)
    add("--look-up", nargs="+", metavar="FILE", help="add the columns of the row that matches in this table")
    add("--summarise", nargs="+", metavar="FILE", help="add the count, sums and the like of the rows that match here")
    add("--on", nargs="+", metavar="COLUMN", help="the key, or OURS=THEIRS; else it is found from the values")
    add("--from-sheet", nargs=1, metavar="S", help="the other table's sheet")
    add("--columns", nargs="+", metavar="COLUMN", help="the other table's columns to use")
    add("--dated", nargs=1, metavar="COLUMN", help="the details' dates")
    add("--before", nargs=1, metavar="COLUMN|DATE", help="count only the details before each row's date, or this one")
    add("--undated", nargs=0, help="count all the details, whatever their dates")


def _add_question(command: argparse.ArgumentParser) -> None:
    from treegui.cli.learning_flags import add_options
    from treegui.learn.options import SPECS

    _add_file(command)
    command.add_argument(
        "--target", required=True, action="extend", nargs="+", metavar="COLUMN", help="what to predict"
    )
    add_options(command, SPECS, "learning")


def _add_train(train: argparse.ArgumentParser) -> None:
    _add_question(train)
    _add_output(train, "MODEL.json", "save the model; or, as a .treegui file, a project")
    train.add_argument("--refit", action="store_true", help="then refit the leaves on all the rows, sampled or not")
    train.add_argument("--cross-validate", action="store_true", help="also score the whole procedure in five folds")
    train.add_argument("--p-values", action="store_true", help="say of each split whether it could be chance")
    train.add_argument("--maths", action="store_true", help="also show the counts, impurity and gains at each node")
    train.add_argument("--drivers", action="store_true", help="also show what each column does, in the tree and alone")
    _add_totals(train)
    _add_by(train)


def _add_predict(predict: argparse.ArgumentParser) -> None:
    _add_model(predict)
    _add_file(predict)
    _add_output(predict, "OUT", ".csv, .xlsx or .parquet; else CSV is printed")
    predict.add_argument("--top", metavar="N", help="only the N best rows, ranked; or a share, like 20%%")
    predict.add_argument("--overwrite", action="store_true", help="let the output replace the file that is scored")
    _add_matching(predict)


def _add_evaluate(evaluate: argparse.ArgumentParser) -> None:
    _add_model(evaluate)
    _add_file(evaluate)
    _add_output(evaluate, "OUT", "save the groups as .csv or .xlsx")
    evaluate.add_argument("--refit", type=_path, metavar="MODEL.json", help="save the model, refitted on these rows")
    evaluate.add_argument("--weights", metavar="COLUMN", help="a column of row weights")
    evaluate.add_argument("--weights-as", choices=("counts", "survey"), help="what the weights are")
    evaluate.add_argument(
        "--against", type=_path, action="append", default=[], metavar="MODEL", help="another model to compare it with"
    )
    _add_totals(evaluate)
    _add_by(evaluate)
    _add_matching(evaluate)


def _add_run(run: argparse.ArgumentParser) -> None:
    _add_model(run, "PROJECT")
    _add_file(run)
    _add_output(run, "FOLDER", "the folder of all the months. Each run makes a dated folder in it", required=True)
    _add_matching(run)


def _add_by(command: argparse.ArgumentParser) -> None:
    _add_repeatable(command, "--by", "COLUMN", "show the decisions and scores for each value of this column")


def _add_totals(command: argparse.ArgumentParser) -> None:
    _add_repeatable(command, "--total", "COLUMN", "show this column's total for each group")
    _add_repeatable(command, "--average", "COLUMN", "show this column's average for each group")


def _add_decide(decide: argparse.ArgumentParser) -> None:
    from treegui.analysis.deciding import RULE_OPTIONS
    from treegui.cli.learning_flags import add_options

    _add_model(decide)
    _add_output(decide, "MODEL.json", "save the model, or the project")
    add_options(decide, RULE_OPTIONS, "deciding")
    add = partial(decide.add_argument, action="extend", nargs="+", default=[])
    add("--leaf", metavar="N=CLASS", help="set a group's class or action; N= clears it")
    add("--without", choices=RULE_OPTIONS, help="remove it")


def _add_matching(command: argparse.ArgumentParser) -> None:
    command.add_argument("--before", metavar="DATE", help="the new date, if a project summarises details before one")
    _add_repeatable(command, "--map", '"MODEL COLUMN=FILE COLUMN"', "a renamed column")
    _add_repeatable(command, "--accept", "COLUMN", "score although it is unlike that in training")


def _add_export(export: argparse.ArgumentParser) -> None:
    _add_by(export)
    _add_model(export)
    export.add_argument("output", type=_path, metavar="OUT", help=", ".join(EXPORT_ENDINGS))
    _add_export_options(export)
    export.add_argument("--report", action="store_true", help=f"{', '.join(REPORT_ENDINGS)}: write the whole report")
    export.add_argument("--remember", action="store_true", help="note it in the project, for `run` to make again")


def _add_file(command: argparse.ArgumentParser) -> None:
    from treegui.table.formats.registry import FORMATS

    formats = "; ".join(input_format.label for input_format in FORMATS)
    command.add_argument("files", nargs="+", metavar="FILE", help=f"{formats}; or a database. Several are stacked")
    about = "In place of FILE: a SQLite or DuckDB file, or an address such as postgresql://user@host/database."
    add = command.add_argument_group("reading a database", about).add_argument
    add("--table", metavar="NAME", help="a table or a view")
    add("--query", metavar="SQL", help="one SELECT")
    about = (
        f"draw N rows at random, or 0 for all. Default: {USUAL_SAMPLE:,} of a table with over {LARGEST_READ_WHOLE:,}"
    )
    add("--sample", type=int, metavar="N", help=about)
    reading = command.add_argument_group("reading the file (all detected unless given)")
    add = reading.add_argument
    add("--sheet", metavar="S", help="a workbook's sheet")
    add("--encoding", metavar="E", help="such as utf-8, cp1252 or cp932")
    add("--separator", metavar="C", help=f"a character, or {', '.join(SEPARATORS)}")
    add("--header-row", type=int, metavar="N", help="the row of column names, from 1; 0 for none")
    add("--decimal", choices=DECIMAL_MARKS, metavar="MARK", help="'.' or ',', where a column leaves doubt")
    add("--date-order", choices=DATE_ORDERS, help="where a column leaves doubt")
    add("--all-rows", action="store_true", help="keep rows that look like units, totals or notes")
    _add_repeatable(reading, "--keep-codes", "COLUMN", "keep this column's codes for missing, such as -999, as numbers")
    _add_repeatable(reading, "--kind", "COLUMN=KIND", ", ".join(KINDS))
    _add_repeatable(reading, "--order", "COLUMN=A,B,C", "the order of a column's categories")


def _add_export_options(command: argparse.ArgumentParser) -> None:
    for name, spec in EXPORT_SPECS.items():
        flag, default = f"--{name.replace('_', '-')}", getattr(ExportOptions(), name)
        endings = ", ".join(dict.fromkeys(export.ending for export in EXPORTS if name in export.options))
        about = f"{endings}: {spec.help}"
        if spec.metavar is None:
            command.add_argument(flag, action=argparse.BooleanOptionalAction, default=default, help=about)
            continue
        if default:
            about += f" (default: {default})"
        command.add_argument(flag, type=spec.parse, default=default, metavar=spec.metavar, help=about)


class Command(NamedTuple):
    about: str
    add_flags: Callable[[argparse.ArgumentParser], None]
    module: str  # In this package. It has a function of the command's name, and is imported only to run that.


COMMANDS = {
    "inspect": Command("show how a file is read", _add_inspect, "tables"),
    "combine": Command("stack tables, look up columns in another, or summarise its details", _add_combine, "tables"),
    "train": Command("train a model, and print it with its scores", _add_train, "commands"),
    "suggest": Command("find ratios, differences and the like that improve a tree", _add_question, "commands"),
    "predict": Command("score the rows of a file", _add_predict, "predicting"),
    "evaluate": Command("judge a model on rows whose target is known", _add_evaluate, "commands"),
    "run": Command("do a project's steps and exports again on new files, into a dated folder", _add_run, "commands"),
    "decide": Command("change a model's payoffs, budget or decisions, without training it", _add_decide, "commands"),
    "export": Command("write a model as a picture, text, a workbook or code", _add_export, "commands"),
}
