"""The record: where the model came from, and how it was made. It closes the document, and heads exported code."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from datetime import date
from enum import Enum
from typing import Any

from treegui.analysis.analysis import Analysis
from treegui.analysis.combining.replaying import steps_to_replay
from treegui.analysis.sampled.whole_table import on_whole_table
from treegui.base.version import __version__
from treegui.base.words import count, fold, listing, set_apart
from treegui.learn.options import SPECS
from treegui.learn.prepare.inputs import LeftOut
from treegui.model.features import other_tables
from treegui.present import summaries
from treegui.present.blocks import Column, Holds, Section, Table
from treegui.present.decisions import payoff_sentences
from treegui.present.headline import caution_texts
from treegui.present.kinds import model_wording
from treegui.present.sections.context import Context, section
from treegui.present.summaries import sample_line, whole_table_line
from treegui.present.targets import wording_of
from treegui.table.combining.combined import base_and_steps
from treegui.table.databases.source import Database

_MOST_LISTED = 20  # Names in one list. More would fill the page, and are counted.
_LONGEST_ROW = 600  # Characters. More sentences go on in the next row, which can start a page.
_TOLD_ELSEWHERE = ("algorithm", "columns", "ignore", "derive", "payoffs", "currency")
_LEFT_OUT = {
    LeftOut.WEIGHTS: "Used only as row weights: {columns}.",
    LeftOut.COMPARED: "Used only for the comparison: {columns}.",
    LeftOut.GROUPS: "Used only to pick the test rows: {columns}.",
    LeftOut.PERIOD: "Left out for only telling the periods apart: {columns}.",
    LeftOut.SOURCE: "Left out for only naming each row's file or sheet: {columns}.",
    LeftOut.NOT_CHOSEN: "Left out by choice: {columns}.",
    LeftOut.IDENTIFIER: "Left out as identifiers: {columns}.",
    LeftOut.FREE_TEXT: "Left out as free text: {columns}.",
    LeftOut.FROM_TARGET: "Left out as made from the target: {columns}.",
    LeftOut.IN_TARGET: "Left out as part of the target: {columns}.",
}


class Entry(Enum):
    """The lines of the record, in order, by their headings."""

    DATA = "Data"
    ROWS = "Rows"
    LEFT_OUT = "Columns left out"
    FORMULAS = "Formulas"
    METHOD = "Method"
    SETTINGS = "Settings"
    HAND_EDITS = "Hand edits"
    CAUTIONS = "Cautions"
    MADE = "Made"


def record_of(analysis: Analysis) -> dict[Entry, list[str]]:
    """The sentences of each line that has any. A model without its rows may remember some from its training."""
    written = {
        Entry.DATA: [*_data(analysis), *_database(analysis)],
        Entry.ROWS: [summaries.table_account(analysis)],
        Entry.LEFT_OUT: [*_left_out(analysis)],
        Entry.FORMULAS: [*_formulas(analysis), *_added_columns(analysis)],
        Entry.METHOD: [*_method(analysis), wording_of(analysis.model.target).method_note()],
        Entry.SETTINGS: [] if analysis.remembered_record.get(Entry.SETTINGS.name) else [*_settings(analysis)],
        Entry.HAND_EDITS: [*_hand_edits(analysis)],
        Entry.CAUTIONS: caution_texts(analysis) or (["None was raised."] if analysis.rows.are_own else []),
        Entry.MADE: [f"On {today()}, with treegui {__version__}."],
    }
    lines = {entry: [*analysis.remembered_record.get(entry.name, ()), *filter(None, written[entry])] for entry in Entry}
    return {entry: sentences for entry, sentences in lines.items() if sentences}


def for_the_record(context: Context) -> Iterator[Section]:
    headings, texts = list[str](), list[str]()
    for entry, sentences in record_of(context.analysis).items():
        for place, sentence in enumerate(sentences):
            if place and len(texts[-1]) + len(sentence) < _LONGEST_ROW:
                texts[-1] += f" {sentence}"
            else:
                headings.append("" if place else entry.value)
                texts.append(sentence)
    table = Table("For the record", [Column.of("entry", "", headings), Column.of("text", "", texts, holds=Holds.PROSE)])
    yield section("record", table.title, "Where the model came from, and how it was made", table)


def today() -> str:
    return date.today().isoformat()


def _data(analysis: Analysis) -> Iterator[str]:
    training = analysis.rows.training
    for table in dict.fromkeys(filter(None, [training.table if training else None, analysis.table])):
        size = f"{count(len(table.frame), 'row')} and {count(table.frame.shape[1], 'column')}"
        name = f"{table.name}, sheet {table.found.sheet}" if len(table.sheets) > 1 else table.name
        is_trained_on = training is not None and table is training.table
        yield f"{name}: {size}." if is_trained_on else f"Applied to {name}: {size}."


def _database(analysis: Analysis) -> Iterator[str]:
    """No server or query is named."""
    if analysis.table is None or not isinstance(source := base_and_steps(analysis.table.source)[0], Database):
        return
    yield f"The rows were read from a database ({source.address.system.label})."
    yield sample_line(analysis.table)
    if on_whole_table(analysis):
        yield whole_table_line(analysis)


def _left_out(analysis: Analysis) -> Iterator[str]:
    """Away from its own rows, only the user's choices are known."""
    if not analysis.rows.are_own:
        if ignored := list(analysis.options.ignore):
            yield _LEFT_OUT[LeftOut.NOT_CHOSEN].format(columns=_listed(ignored))
        return
    by_reason = defaultdict(list)
    for name, why in analysis.required_setup.left_out.items():
        if why is not LeftOut.TARGET:
            by_reason[why].append(name)
    for why, names in by_reason.items():
        yield _LEFT_OUT[why].format(columns=_listed(names))
    if not by_reason:
        yield "None."


def _listed(names: list[str]) -> str:
    return listing(list(map(set_apart, names)), most=_MOST_LISTED)


def _formulas(analysis: Analysis) -> Iterator[str]:
    """Those that the model uses."""
    yield from (f"{feature.title} = {recipe}." for feature in analysis.model.recipes if (recipe := feature.recipe(8)))


def _added_columns(analysis: Analysis) -> Iterator[str]:
    """A model without its project knows only which table each of its columns came from."""
    if steps := steps_to_replay(analysis):
        yield from (step.description for step in steps)
        return
    tables = other_tables(analysis.model.sources)
    for table in dict.fromkeys(tables.values()):
        yield f"From {table}: {_listed([name for name in tables if tables[name] == table])}."


def _method(analysis: Analysis) -> Iterator[str]:
    model = analysis.model
    targets = listing([set_apart(target.title) for target in model.targets])
    yield f"{analysis.options.learner.label}, {model.size_text}. It predicts {targets}."
    if analysis.trained.is_grown_for_payoffs:
        yield "It was grown for the payoffs."
    if model.sources:
        yield f"It reads {_listed([source.title for source in model.sources])}."


def _settings(analysis: Analysis) -> Iterator[str]:
    options, read = analysis.options, {fold(feature.name) for feature in analysis.model.all_read}
    given = {name: getattr(options, name) for name in options.given() if name not in _TOLD_ELSEWHERE}
    if options.merge:  # That of a column which is not used changes nothing, and may list people.
        read |= set(map(fold, analysis.targets))
        given["merge"] = {column: merge for column, merge in options.merge.items() if fold(column) in read}
    given["where"] = analysis.scope.text
    settings = list(filter(None, (_setting_sentence(name, value) for name, value in given.items())))
    if options.payoffs:
        settings.insert(0, f"{SPECS['payoffs'].label}: {' '.join(payoff_sentences(analysis.model.target))}")
    yield from settings
    if analysis.rows.training is None:
        yield "A model without its project does not keep the settings of its training."
    else:
        yield "All other settings are the defaults." if settings else "All are the defaults."


def _hand_edits(analysis: Analysis) -> Iterator[str]:
    counted = model_wording(analysis.model).hand_edits(analysis.trained)
    found = [sentence.format(count(number, *nouns)) for sentence, number, nouns in counted if number]
    yield from found or ([] if analysis.rows.training is None else ["None."])
    if analysis.optimistic:
        yield f"The test score may be optimistic, as {analysis.optimistic}."


# For each setting that is a dict: the phrases for one of its entries.
_ENTRIES: dict[str, Callable[[str, Any], list[str]]] = {
    "monotonic": lambda column, way: [f"{column} up" if way > 0 else f"{column} down"],
    "true_share": lambda label, share: [f"{100 * share:g}% {label}"],
    "actions": lambda label, names: [f"{listing(names, 'or')} for {label}"],
    "labels": lambda column, label: [f"{label} for {column}"],
    "merge": lambda column, merge: [
        f"{listing(list(olds), most=_MOST_LISTED)} as {new} in {column}" for new, olds in merge.items()
    ],
}


def _setting_sentence(name: str, value: object) -> str:
    return f"{SPECS[name].label}: {text}." if (text := _setting(name, value)) else ""


def _setting(name: str, value: object) -> str:
    if isinstance(value, Mapping):
        phrases = _ENTRIES.get(name, lambda key, part: [f"{_setting(name, part)} for {key}"])
        value = [phrase for entry in value.items() for phrase in phrases(*entry)]
    if isinstance(value, list | tuple):
        return listing([f"{part:g}" if isinstance(part, float) else str(part) for part in value], most=_MOST_LISTED)
    if name in ("budget", "cutoff") and isinstance(value, float):
        return f"{100 * value:g}%"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(SPECS[name].choices.get(str(value), value))
