"""What Python and the commands both do. Each only turns its own arguments into these calls."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from treegui.analysis.analysis import Analysis
from treegui.analysis.binding import judged_on
from treegui.analysis.columns.column_totals import totals_named
from treegui.analysis.combining.replaying import NewFiles
from treegui.analysis.kept_models import kept_as
from treegui.base.progress import Progress
from treegui.learn.derived.table import prepared
from treegui.output.month import Run, latest_source, write_month
from treegui.output.sql.counting import counted_if_possible, refitted_on_all_rows
from treegui.present import summaries
from treegui.present.evaluation import Evaluation, evaluated
from treegui.results.breakdown import broken_down_by
from treegui.table.read import Table


def with_extras(
    analysis: Analysis,
    table: Table | None,
    *,
    totals: Sequence[str] = (),
    averages: Sequence[str] = (),
    by: Sequence[object] = (),
    against: Iterable[tuple[str, Analysis]] = (),
) -> Analysis:
    """With what the user asks to see beside the scores on a table. Columns take the place of a project's own."""
    if table is not None and (totals or averages):
        analysis = replace(analysis, totals=totals_named(prepared(table, analysis.options), totals, averages))
    for name, other in against:
        analysis = kept_as(analysis, name, other)
    return broken_down_by(analysis, table, by)


def training_notes(analysis: Analysis) -> list[str]:
    """Which rows and columns were used, and what rounding cost."""
    setup = analysis.required_setup
    notes = [summaries.rows_account(setup), summaries.columns_account(setup), summaries.rounding_account(analysis)]
    return list(filter(None, notes))


def evaluation_on(analysis: Analysis, table: Table, weights: str | None, weights_as: str | None) -> Evaluation:
    return evaluated(analysis, table, Progress(), count_all=counted_if_possible, weights=weights, weights_as=weights_as)


def refitted_on(analysis: Analysis, table: Table) -> Analysis:
    return refitted_on_all_rows(judged_on(analysis, table, Progress()), Progress())


def run_on(analysis: Analysis, files: NewFiles, folder: Path) -> Run:
    progress = Progress()
    table = replace(files, latest=latest_source(folder)).read(analysis, progress)
    return write_month(judged_on(analysis, table, progress), folder, progress)
