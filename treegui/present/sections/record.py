"""The page for the record: where the model came from, and how it was made."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from treegui.analysis.analysis import Analysis
from treegui.base.words import count, figure, listing
from treegui.learn.options import SPECS
from treegui.present import summaries
from treegui.present.blocks import Section, Text
from treegui.present.sections.registry import Context, Entry, Part, record_of, records, section, writes

_MOST_LISTED = 20  # In one setting.


@writes(Part.RECORD)
def for_the_record(context: Context) -> Iterator[Section]:
    yield section("record", "For the record", "Data and settings", *map(Text, record_of(context.analysis).values()))


@records(Entry.DATA)
def _data(analysis: Analysis) -> Iterator[str]:
    if (source := analysis.table) and analysis.rows.have_outcome:
        yield f"{source.name}: {count(len(source.frame), 'row')}, {count(source.frame.shape[1], 'column')}."
        yield summaries.table_account(analysis)
        yield summaries.columns_account(analysis.required_setup)


@records(Entry.SETTINGS)
def _settings(analysis: Analysis) -> Iterator[str]:
    options = analysis.options
    texts = {name: _setting(name, getattr(options, name)) for name in options.given()} | {"where": analysis.scope.text}
    settings = [f"{SPECS[name].label}: {text}." for name, text in texts.items() if text and name != "algorithm"]
    yield f"{options.learner.label}, {analysis.model.size_text}."
    yield from settings
    yield "All other settings are the defaults." if settings else "Default settings."


# For each setting that is a dict: the phrases for one of its entries.
_ENTRIES: dict[str, Callable[[str, Any], list[str]]] = {
    "monotonic": lambda column, way: [f"{column} up" if way > 0 else f"{column} down"],
    "derive": lambda column, formula: [f"{column} = {formula.strip().removeprefix('=')}"],
    "true_share": lambda label, share: [f"{100 * share:g}% {label}"],
    "labels": lambda column, label: [f"{label} for {column}"],
    "payoffs": lambda predicted, amounts: [
        f"{figure(amount)} for predicting {predicted} when it is {actual}" for actual, amount in amounts.items()
    ],
    "merge": lambda column, merge: [
        f"{listing(list(olds), most=_MOST_LISTED)} as {new} in {column}" for new, olds in merge.items()
    ],
}


def _setting(name: str, value: object) -> str:
    if isinstance(value, Mapping):
        phrases = _ENTRIES.get(name, lambda key, part: [f"{key}: {part}"])
        value = [phrase for entry in value.items() for phrase in phrases(*entry)]
    if isinstance(value, list | tuple):
        return listing([str(part) for part in value], most=_MOST_LISTED)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(SPECS[name].choices.get(str(value), value))
