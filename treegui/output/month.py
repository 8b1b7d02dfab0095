"""A month's folder: the scored rows, the figures, and each export that the project remembers."""

import json
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from treegui.analysis.analysis import Analysis
from treegui.analysis.rereading import cells_to_score
from treegui.analysis.routine import Month, in_order
from treegui.analysis.sampled.whole_table import on_whole_table
from treegui.base.errors import TreeguiError
from treegui.base.files import file_name, making_folder, reading, write_text
from treegui.base.progress import Progress
from treegui.base.words import unused_name
from treegui.model.stored.json_form import undamaged
from treegui.output.options import ExportOptions
from treegui.output.registry import find_export
from treegui.output.sql.counting import counted_if_possible
from treegui.present.groups import groups_table
from treegui.present.next_month import change_sentences, months_table
from treegui.present.quality import scores_text
from treegui.results.drift import month_figures
from treegui.results.policy import has_policy
from treegui.results.validation import on_other_table
from treegui.scoring.ranking import Top
from treegui.scoring.scored.files import write_scored
from treegui.scoring.scored.scoring import Scored, score_file
from treegui.scoring.scored.tables import TABLE_OUTPUTS, from_frame, write_table
from treegui.table.combining.combined import Combined, base_and_steps
from treegui.table.sources.source import Source
from treegui.table.sources.stored import source_in, stored_in

_FIGURES, _MONTHS, _SOURCES = "figures.json", "months.csv", "sources.json"


@dataclass(frozen=True, repr=False)
class Run:
    """What `Model.run` made."""

    folder: Path
    months: tuple[Month, ...]  # This one, and those before it.
    text: str  # As it is printed.

    def __repr__(self) -> str:
        return self.text


def write_month(judged: Analysis, parent: Path, progress: Progress) -> Run:
    """For a model on another table. The folder is new, so nothing that the user has edited is overwritten."""
    table, scored, model = Path(file_name(judged.opened.name)), _scored(judged, progress), judged.model
    judged = counted_if_possible(judged, progress)
    whole = on_whole_table(judged) or judged
    figures = month_figures(whole, scored.found.decisions[0])
    month = Month(datetime.now().astimezone(), judged.opened.name, model.target.name, figures)
    judged = replace(judged, months=in_order([*judged.months, *_months_in(parent), month]))
    side_by_side = months_table(judged)
    assert side_by_side is not None
    parts = ["\n".join([*_tables_read(judged), *scored.summary]), *_findings(whole), side_by_side.as_text()]
    folder = parent / unused_name(f"{month.run_at:%Y-%m-%d} {table.stem}", [path.name for path in parent.glob("*")])
    with making_folder(folder) as draft:
        parts += _write_exports(judged, draft, progress)
        ending = table.suffix.lower() if table.suffix.lower() in TABLE_OUTPUTS else TABLE_OUTPUTS[0]
        write_scored(scored, draft / f"scored{ending}", progress)
        if has_policy(model):
            write_scored(scored.top(model, Top()), draft / f"list{ending}", progress)
        write_table(from_frame(groups_table(whole).frame()), draft / "groups.csv", progress)
        write_text(draft / _FIGURES, json.dumps(month.to_document(), indent=2, ensure_ascii=False))
        if isinstance(source := judged.opened.source, Combined):
            write_text(draft / _SOURCES, json.dumps(stored_in(folder, source), indent=2, ensure_ascii=False))
        write_text(draft / "summary.txt", "\n\n".join(parts) + "\n")
        write_table(from_frame(side_by_side.frame()), parent / _MONTHS, progress)
    return Run(folder, judged.months, "\n\n".join([*parts, f"Saved in {folder}."]))


def latest_source(parent: Path) -> Source | None:
    """What the last run in this folder combined, so that the new month is added to the earlier ones."""
    path = max(parent.glob(f"[0-9]*/{_SOURCES}"), key=lambda path: path.stat().st_mtime_ns, default=None)
    if path is None:
        return None
    with reading(path), undamaged(str(path), "list of sources"):
        return source_in(path.parent, json.loads(path.read_bytes()))


def _scored(judged: Analysis, progress: Progress) -> Scored:
    if not judged.rows.are_other:
        raise TreeguiError("These are the training rows. Choose a newer table first.")
    return score_file(judged.model, cells_to_score(judged.opened), judged.opened.choices, progress)


def _tables_read(judged: Analysis) -> list[str]:
    steps = base_and_steps(judged.opened.source)[1]
    return [f"For {step.table}: {step.other.name}." for step in steps if step.other]


def _findings(judged: Analysis) -> list[str]:
    scores = scores_text([on_other_table(judged)]) if judged.rows.tested else judged.rows.lack
    return list(filter(None, [scores, " ".join(change_sentences(judged))]))


def _months_in(parent: Path) -> list[Month]:
    months = []
    for path in parent.glob(f"[0-9]*/{_FIGURES}"):
        with reading(path), undamaged(str(path), "file of figures"):
            months.append(Month.from_document(json.loads(path.read_bytes())))
    return months


def _write_exports(judged: Analysis, folder: Path, progress: Progress) -> list[str]:
    """Returns a note for each that cannot be made, as when the model has since become a forest."""
    notes = []
    for remembered in judged.exports:
        export = find_export(remembered.name, report=remembered.is_report)
        try:
            export.write(judged, folder / remembered.name, ExportOptions.of(remembered.options), progress)
        except TreeguiError as error:
            notes.append(f"{remembered.name} was not made. {error}")
    return notes
