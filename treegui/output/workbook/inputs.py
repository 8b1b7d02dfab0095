"""A pasted cell, read as the model reads it, in whatever language the spreadsheet runs.

It becomes a number, seconds since 1970, or "" for a blank; for a category, its place. An error value is a blank.
"""

from collections.abc import Mapping
from typing import Any

from treegui.base.words import exact
from treegui.formula.writing import Step
from treegui.model.derived.search import Search
from treegui.model.features import Feature
from treegui.output.readings import SUMMER_TIME, offsets_of, unit_endings
from treegui.output.workbook.cells import ModelSheet
from treegui.table.cells import EXCEL_ERRORS
from treegui.table.respelling import respellings
from treegui.table.units import EXCEL_DAY_OF_1970, PERCENT, SECONDS_IN_A_DAY, is_measure

# A leaf's condition on categories is a string with y or n for each. These are places in it.
BLANK_PLACE, UNSEEN_PLACE, FIRST_LEVEL_PLACE = 1, 2, 3
_SWAPS_IN_A_STEP = 40  # Formulas nest 64 deep.
_TAB_IN_LIBREOFFICE = ("\x01", "\t")  # As its formulas see one in a cell of several lines.
_BEFORE_ANY_DATE = -1e12  # In seconds since 1970.


def read(source: Feature, cell: str, sheet: ModelSheet, step: Step) -> str:
    if source.kind == "category":
        return f"IF(ISERROR({cell}),{BLANK_PLACE},{_category_place(source, cell, sheet, step)})"
    plain = f'IF(ISNUMBER({cell}),{cell},VALUE({cell}&""))'
    if source.kind == "date":
        value = _moment(source, cell, f"ROUND(({plain}-{EXCEL_DAY_OF_1970})*{SECONDS_IN_A_DAY},3)", sheet, step)
    elif source.counts_seconds:  # Excel holds a time as a part of a day.
        value = f"ROUND({plain}*{SECONDS_IN_A_DAY},3)"
    else:
        from_text = _number_in_text(source, cell, sheet, step)
        value = f'IF(ISNUMBER({cell}),{cell},IF(TRIM({cell})="",NA(),IFERROR({from_text},VALUE({cell}&""))))'
    if source.codes:
        number = step(value)
        value = f"IF(ISNUMBER(MATCH({number},{sheet.store(f'{source.name}: missing', source.codes)},0)),NA(),{number})"
    return f'IFERROR({value},"")'


def tidied(name: str, search: Search, cell: str, sheet: ModelSheet, step: Step) -> str:
    """Add the steps that make a cell ready for `search_place`, and give the last one's cell."""
    separator = _text(name, search.separator, sheet)
    text = f'{separator}&LOWER(IFERROR({cell}&"",""))&{separator}'
    for done, (old, new) in enumerate([_TAB_IN_LIBREOFFICE, *search.swaps]):
        text = step(text) if done and not done % _SWAPS_IN_A_STEP else text
        text = f"SUBSTITUTE({text},{_text(name, old, sheet)},{_text(name, new, sheet)})"
    return step(text)


def search_place(source: Feature, search: Search, text: str, sheet: ModelSheet) -> str:
    """The place of a feature that has a search, from its `tidied` text."""
    place = str(UNSEEN_PLACE)
    if needle := search.needle(source.levels):
        place = f"IF(ISNUMBER(FIND({_text(source.name, needle, sheet)},{text})),{FIRST_LEVEL_PLACE},{place})"
    return f'IF(TRIM(SUBSTITUTE({text},{_text(source.name, search.separator, sheet)},""))="",{BLANK_PLACE},{place})'


def _text(name: str, text: str, sheet: ModelSheet) -> str:
    """A line break or a lone space is safer by its code than in a cell."""
    if len(text) > 2 and text.isprintable():
        return sheet.cell(f"{name}: text", text)
    return "&".join(f"_xlfn.UNICHAR({ord(character)})" for character in text) or '""'


def _number_in_text(source: Feature, cell: str, sheet: ModelSheet, step: Step) -> str:
    """By the training file's decimal mark, and not the spreadsheet's."""
    decimal, group = (",", ".") if source.notation == "," else (".", ",")
    if source.unit in (None, PERCENT):
        return f'_xlfn.NUMBERVALUE({cell},"{decimal}","|")'
    text = f'LOWER(TRIM(SUBSTITUTE({cell},_xlfn.UNICHAR(160)," ")))'
    if is_measure(source.unit):  # Only at the end, and only once: the unit m is not in 5 mm.
        text += '&"|"'
        for ending in unit_endings(str(source.unit)):
            text = f'SUBSTITUTE({text},LOWER({sheet.cell(f"{source.name}: unit", ending)})&"|","|")'
    else:
        text = f'SUBSTITUTE({text},LOWER({sheet.cell(f"{source.name}: unit", source.unit)}),"")'
    bare = step(f'SUBSTITUTE(SUBSTITUTE({text},"|","")," ","")')
    after_three = f'MID({bare}&"{decimal}",FIND("{group}",{bare})+4,1)'
    digits = f'IF(IFERROR(OR({after_three}=".",{after_three}=","),FALSE),SUBSTITUTE({bare},"{group}",""),{bare})'
    return f'IF({bare}="",NA(),_xlfn.NUMBERVALUE(SUBSTITUTE({digits},",","."),".","|"))'


def _moment(source: Feature, cell: str, plain: str, sheet: ModelSheet, step: Step) -> str:
    """A spreadsheet leaves a time such as 2024-03-01T20:15:00-08:00 as text."""
    day = f"DATE(LEFT({cell},4),MID({cell},6,2),MID({cell},9,2))-{EXCEL_DAY_OF_1970}"
    thousandths = f'IF(MID({cell},20,1)=".",IFERROR(MID({cell},21,3)/1000,0),0)'
    seconds = f'IF(MID({cell},17,1)=":",MID({cell},18,2)+{thousandths},0)'
    clock = f"({day})*{SECONDS_IN_A_DAY}+MID({cell},12,2)*3600+MID({cell},15,2)*60+{seconds}"
    clock = f'IF(MID({cell},5,1)="-",{clock},NA())'
    if source.zone is None:
        return f"IFERROR({plain},{clock})"
    clock, offset, zone = step(clock), step(_offset(cell)), offsets_of(source.zone)
    starts = sheet.store(f"{source.name}: clock changes", [_BEFORE_ANY_DATE, *zone.changes])
    local = f"{clock}-{offset}+LOOKUP({clock}-{offset},{starts},{sheet.store(f'{source.name}: offset', zone.seconds)})"
    if zone.is_fixed:
        local = f"IF(AND({offset}<>0,ABS({offset}-({zone.seconds[0]}))<={SUMMER_TIME}),{clock},{local})"
    return f"IF(ISNUMBER({clock}+{offset}),{local},IFERROR({plain},{clock}))"


def _offset(cell: str) -> str:
    """In seconds, or an error if there is none."""
    tail = f'SUBSTITUTE(MID({cell},17,30),":","")'
    sign = f'FIND("+",SUBSTITUTE({tail},"-","+"))'
    size = f'MID({tail},{sign}+1,2)*3600+("0"&MID({tail},{sign}+3,2))*60'
    return f'IF(OR(RIGHT({cell},1)="Z",RIGHT({cell},3)="UTC"),0,IF(MID({tail},{sign},1)="-",-1,1)*({size}))'


def _category_place(source: Feature, cell: str, sheet: ModelSheet, step: Step) -> str:
    """Numbers and truth values match by value first, since their text differs between languages: 1,5 and WAHR."""
    text = f'TRIM({cell}&"")'

    def looked_up(heading: str, places: Mapping[Any, int], is_match: str) -> str:
        keys = sheet.store(f"{source.name}: {heading}", list(places))
        return f"SUMPRODUCT(MAX({is_match.format(keys)}*{sheet.store(f'{source.name}: place', list(places.values()))}))"

    by_number, by_truth = _places_by_number(source), _places_by_truth(source)
    by_text = dict.fromkeys([*source.spellings.get("", ()), *EXCEL_ERRORS], BLANK_PLACE)
    by_text |= {exact(number): place for number, place in by_number.items()}
    for level in range(len(source.levels)):
        by_text |= dict.fromkeys(source.spelt(level), FIRST_LEVEL_PLACE + level)
    found = looked_up("spelling", by_text, f"EXACT(LOWER(TRIM({{}})),LOWER({text}))")
    if by_number or by_truth:
        numbers = looked_up("number", {**by_truth, **by_number}, f"({{}}={cell})")
        truth = f"IF({cell},{by_truth.get(1.0, 0)},{by_truth.get(0.0, 0)})"
        by_value = step(f"IF(ISLOGICAL({cell}),{truth},IF(ISNUMBER({cell}),{numbers},0))")
        found = f"IF({by_value}>0,{by_value},{found})"
    found = step(found)
    return f'IF({text}="",{BLANK_PLACE},IF({found}=0,{UNSEEN_PLACE},{found}))'


def _places_by_number(source: Feature) -> dict[float, int]:
    codes = {number: source.code_of(number) for number in source.codes_by_number}
    places = {number: FIRST_LEVEL_PLACE + int(code) for number, code in codes.items() if code >= 0}
    return dict.fromkeys(source.codes or (), BLANK_PLACE) | places


def _places_by_truth(source: Feature) -> dict[float, int]:
    """With true as 1 and false as 0, which is how LibreOffice holds them."""
    meanings = respellings([False, True], source.levels)
    codes = {float(truth): source.code_of(meanings.get(truth, truth)) for truth in (False, True)}
    return {truth: FIRST_LEVEL_PLACE + int(code) for truth, code in codes.items() if code >= 0}
