"""The record: where the model came from, and how it was made. It closes the document, and heads exported code."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from datetime import date
from typing import Any

from treegui.analysis.analysis import Analysis
from treegui.base.version import __version__
from treegui.base.words import count, fold, listing, set_apart
from treegui.learn.options import SPECS
from treegui.learn.prepare.inputs import LeftOut
from treegui.present import summaries
from treegui.present.blocks import Column, Holds, Section, Table
from treegui.present.decisions import payoff_sentences
from treegui.present.headline import caution_lines
from treegui.present.kinds import model_wording
from treegui.present.sections.registry import Context, Entry, Part, record_of, records, section, writes

_MOST_LISTED = 20  # In one list.
_LONGEST_ROW = 600  # Characters. More sentences go on in the next row, which can start a page.
_TOLD_ELSEWHERE = ("algorithm", "columns", "ignore", "derive", "payoffs")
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


@writes(Part.RECORD)
def for_the_record(context: Context) -> Iterator[Section]:
    headings, texts = list[str](), list[str]()
    for entry, sentences in record_of(context.analysis).items():
        for place, sentence in enumerate(sentences):
            if place and len(texts[-1]) + len(sentence) < _LONGEST_ROW:
                texts[-1] += f" {sentence}"
            else:
                headings.append("" if place else entry.value)
                texts.append(sentence)
    topic, columns = (
        "For the record",
        [Column.of("entry", "", headings), Column.of("text", "", texts, holds=Holds.PROSE)],
    )
    yield section("record", topic, "Where the model came from, and how it was made", Table(topic, columns))


def today() -> str:
    return date.today().isoformat()


@records(Entry.DATA)
def _data(analysis: Analysis) -> Iterator[str]:
    training = analysis.rows.training
    for table in dict.fromkeys(filter(None, [training.table if training else None, analysis.table])):
        size = f"{count(len(table.frame), 'row')} and {count(table.frame.shape[1], 'column')}"
        name = f"{table.name}, sheet {table.found.sheet}" if len(table.sheets) > 1 else table.name
        is_trained_on = training is not None and table is training.table
        yield f"{name}: {size}." if is_trained_on else f"Applied to {name}: {size}."


@records(Entry.ROWS)
def _rows(analysis: Analysis) -> Iterator[str]:
    yield summaries.table_account(analysis)


@records(Entry.LEFT_OUT)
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


@records(Entry.FORMULAS)
def _formulas(analysis: Analysis) -> Iterator[str]:
    """Those that the model uses."""
    yield from (f"{feature.title} = {recipe}." for feature in analysis.model.recipes if (recipe := feature.recipe(8)))


@records(Entry.METHOD)
def _method(analysis: Analysis) -> Iterator[str]:
    model = analysis.model
    targets = listing([set_apart(target.title) for target in model.targets])
    yield f"{analysis.options.learner.label}, {model.size_text}. It predicts {targets}."
    if analysis.trained.is_grown_for_payoffs:
        yield "It was grown for the payoffs."
    if model.sources:
        yield f"It reads {_listed([source.title for source in model.sources])}."


@records(Entry.SETTINGS)
def _settings(analysis: Analysis) -> Iterator[str]:
    options, read = analysis.options, {fold(feature.name) for feature in analysis.model.all_read}
    given = {name: getattr(options, name) for name in options.given() if name not in _TOLD_ELSEWHERE}
    if options.merge:  # That of a column which is not used changes nothing, and may list people.
        read |= set(map(fold, analysis.targets))
        given["merge"] = {column: merge for column, merge in options.merge.items() if fold(column) in read}
    given["where"] = analysis.scope.text
    settings = list(filter(None, (setting_sentence(name, value) for name, value in given.items())))
    if options.payoffs:
        settings.insert(0, f"{SPECS['payoffs'].label}: {' '.join(payoff_sentences(analysis.model.target))}")
    yield from settings
    if analysis.rows.training is None:
        yield "A model without its project does not keep the settings of its training."
    else:
        yield "All other settings are the defaults." if settings else "All are the defaults."


@records(Entry.HAND_EDITS)
def _hand_edits(analysis: Analysis) -> Iterator[str]:
    counted = model_wording(analysis.model).hand_edits(analysis.trained)
    found = [sentence.format(count(number, *nouns)) for sentence, number, nouns in counted if number]
    yield from found or ([] if analysis.rows.training is None else ["None."])
    if analysis.optimistic:
        yield f"The test score may be optimistic, as {analysis.optimistic}."


@records(Entry.CAUTIONS)
def _cautions(analysis: Analysis) -> Iterator[str]:
    yield from [line.partition(": ")[2] for line in caution_lines(analysis)] or (
        ["None was raised."] if analysis.rows.are_own else []
    )


@records(Entry.MADE)
def _made(analysis: Analysis) -> Iterator[str]:
    yield f"On {today()}, with treegui {__version__}."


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


def setting_sentence(name: str, value: object) -> str:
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
