"""A scored file goes back as it came, as nearly as the format allows."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from treegui.base.files import PathLike
from treegui.base.progress import Progress
from treegui.scoring.scored.inputs import typed_inputs
from treegui.scoring.scored.scoring import Scored
from treegui.scoring.scored.tables import as_clock, check_ending, in_unit, write_table
from treegui.table.cells import Cells
from treegui.table.inference.numbers import read_numbers
from treegui.table.units import CLOCK_UNITS


def write_scored(scored: Scored, path: PathLike, progress: Progress) -> None:
    """A file that came with semicolons goes back with them, since that is what its owner's Excel opens."""
    ending = check_ending(path)
    if ending == ".xlsx":
        formatted = {name: in_unit(scored.results[name], unit) for name, unit in scored.units.items()}
        scored = replace(scored, results=scored.results | formatted)
    if ending != ".csv":
        inputs = typed_inputs(scored.rows, scored.choices, progress, for_sheet=ending == ".xlsx")
        write_table(scored.beside_results(inputs), path, progress)
    elif scored.rows.separator == ";":
        if not any(map(_shows_decimal_point, scored.rows.sheet.columns.values())):
            scored = replace(scored, results=_with_commas(scored))
        write_table(as_it_came(scored), path, progress, separator=";")
    else:
        write_table(as_it_came(scored), path, progress)


def as_it_came(scored: Scored) -> pa.Table:
    times = {name: as_clock(scored.results[name], unit) for name, unit in scored.units.items() if unit in CLOCK_UNITS}
    scored = replace(scored, results=scored.results | times)
    return scored.beside_results({name: cells.values for name, cells in scored.rows.sheet.columns.items()})


def _shows_decimal_point(cells: Cells) -> bool:
    reading = read_numbers(Cells(cells.sample))
    return reading is not None and reading.notation == "."


def _with_commas(scored: Scored) -> dict[str, pa.Array]:
    results = dict(scored.results)
    for name, values in results.items():
        if pa.types.is_floating(values.type) and scored.units.get(name) not in CLOCK_UNITS:
            results[name] = pc.replace_substring(values.cast(pa.string()), ".", ",")
    return results
