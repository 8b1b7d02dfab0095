"""Reading a project of any version."""

import io
import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from treegui.analysis.analysis import Analysis, Kept, Optimism, TargetChoices
from treegui.analysis.binding import judged_on, on_training_rows
from treegui.analysis.columns.column_totals import ColumnTotal
from treegui.analysis.routine import Month, RememberedExport
from treegui.analysis.rows import Rows, Training
from treegui.analysis.sampled.counts import Counts
from treegui.analysis.stored import trees
from treegui.analysis.stored.archive import Archive
from treegui.analysis.stored.earlier_versions import upgraded
from treegui.analysis.stored.writing import DOCUMENT, FORMAT, VERSION
from treegui.base.arrays import Integers
from treegui.base.errors import TreeguiError
from treegui.base.files import Stamp
from treegui.base.progress import Progress
from treegui.learn.fit import Curve, Fit
from treegui.learn.options import Options
from treegui.model.stored.json_form import check_format, from_document
from treegui.model.stored.values import Json
from treegui.model.tree import Tree
from treegui.table.blanked import with_known_codes_blank
from treegui.table.choices import ReadChoices
from treegui.table.read import Table
from treegui.table.sources.saved_cells import unpack_cells
from treegui.table.sources.stored import source_in


def read_project(archive: Archive, folder: Path, progress: Progress) -> Analysis:
    document = json.loads(archive.read(DOCUMENT))
    check_format(document, archive.name, FORMAT, VERSION)
    document = upgraded(document, archive)
    analysis = _Reader(archive, folder, document).analysis()
    if analysis.fit is None or analysis.table is None:
        return analysis
    try:
        if document["shows_training_rows"]:
            return on_training_rows(analysis, progress)
        return judged_on(analysis, analysis.table, progress)
    except TreeguiError as error:
        raise TreeguiError(f"Cannot open {archive.name}. {error}") from None


class _Reader:
    def __init__(self, archive: Archive, folder: Path, document: Json) -> None:
        self.archive, self.folder, self.document = archive, folder, document
        # Tables that shared their rows or their cells share them again, which is how they are known to be one.
        self._frame = cache(lambda name: with_known_codes_blank(pd.read_parquet(io.BytesIO(archive.parquet(name)))))
        self._cells = cache(lambda name: unpack_cells(archive.parquet(name)))
        self._array = cache(archive.array)
        self._trees: dict[str, tuple[Tree, ...]] = {}
        self.tables = [self._table(about) for about in document["tables"]]

    def analysis(self) -> Analysis:
        """The caller must still give the model its rows."""
        document, earlier = self.document, self.document["earlier_targets"]
        table, other_table = (
            None if at is None else self.tables[at] for at in (document["table"], document["other_table"])
        )
        analysis = Analysis(
            table=table,
            targets=tuple(document["targets"]),
            options=Options.of(document["options"]),
            other_table=other_table,
            totals=tuple(ColumnTotal(str(total["column"]), bool(total["is_average"])) for total in document["totals"]),
            by=tuple(map(str, document.get("by", ()))),
            kept=tuple(self._kept(about, str(about["name"])) for about in document["kept"]),
            earlier_targets={
                name: TargetChoices(dict(choices["options"]), str(choices["title"]))
                for name, choices in earlier.items()
            },
            counts=Counts.from_document(document["counts"], table) if table and "counts" in document else None,
            title=str(document["title"]),
            exports=tuple(map(RememberedExport.from_document, document.get("exports", ()))),
            months=tuple(map(Month.from_document, document.get("months", ()))),
        )
        if "model" not in document:
            return analysis
        current = self._kept(document, name="")
        fit = current.fit
        if (label := fit.grown.target.decision.acted_on) is not None:  # Older options did not name this class.
            analysis = replace(analysis, options=replace(analysis.options, act_on=fit.grown.target.class_names[label]))
        return replace(analysis, fit=fit, rows=Rows(current.training), optimistic=current.optimistic)

    def _table(self, about: Json) -> Table:
        return Table(
            frame=self._frame(about["rows"]),
            name=about["name"],
            source=source_in(self.folder, about["source"]) if about["source"] else None,
            choices=ReadChoices(**about["choices"]),
            found=ReadChoices(**about["found"]),
            sheets=tuple(about["sheets"]),
            notes=tuple(about["notes"]),
            stamp=Stamp(*about["stamp"]) if about.get("stamp") else None,
            cells=self._cells(about["cells"]) if about["cells"] else None,
        )

    def _kept(self, about: Json, name: str) -> Kept:
        """The model on show has the same entries as one that is kept."""
        optimistic = Optimism[about["optimistic"]] if about["optimistic"] else None
        return Kept(name, Options.of(about["options"]), self._fit(about), self._training(about["training"]), optimistic)

    def _fit(self, about: Json) -> Fit:
        if (member := about["trees"]) is None:
            model = from_document(about["model"])
        else:
            if member not in self._trees:
                self._trees[member] = trees.unpack(self.archive.arrays(member), about["names"], about["categories"])
            model = from_document(about["model"], self._trees[member])
            trees.check_sound(model)
        curve = about["curve"] and _curve(about["curve"])
        fit = Fit(model, float(about["level"]), curve, is_grown_for_payoffs=bool(about.get("grown_for_payoffs")))
        upgraded = model.upgraded(fit.collapsed)
        return fit if upgraded is model else Fit(upgraded, level=0.0)

    def _training(self, about: Json | None) -> Training | None:
        if about is None:
            return None
        table = self.tables[about["table"]]
        held = self._times(about["held"], len(table.frame))
        # Where it was not stored, any row that was not held out may have trained the model.
        trained = self._times(about["trained"], len(held)) if about["trained"] else (held == 0).astype(np.uint8)
        earlier = tuple(filter(None, map(self._training, about["earlier"])))
        return Training(table, trained, held, about["weights_as"], earlier)

    def _times(self, member: str, n_rows: int) -> Integers:
        if member.endswith(".json"):
            return np.isin(np.arange(n_rows), json.loads(self.archive.read(member))).astype(np.uint8)
        return self._array(member, n_rows)


def _curve(stored: Json) -> Curve:
    return Curve(**{name: np.array(values) for name, values in stored.items() if name != "best"}, best=stored["best"])
