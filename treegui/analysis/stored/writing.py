"""Writing a project. `project.json` names every other member of the zip, and a table is stored once however many
models were trained on it.
"""

import json
import zipfile
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import numpy as np

from treegui.analysis.analysis import Analysis, Kept
from treegui.analysis.rows import Training
from treegui.analysis.sampled.whole_table import on_whole_table
from treegui.analysis.stored import trees
from treegui.analysis.stored.archive import npy_bytes, within_limit
from treegui.base.progress import Progress
from treegui.learn.fit import Fit
from treegui.model.stored.json_form import to_document
from treegui.model.stored.values import Json
from treegui.table.blanked import with_codes_restored
from treegui.table.read import Table
from treegui.table.sources.saved_cells import pack_cells
from treegui.table.sources.stored import stored_in

FORMAT, VERSION = "treegui-project", 3
DOCUMENT = "project.json"


class Writer:
    def __init__(self, analysis: Analysis, archive: zipfile.ZipFile, folder: Path, progress: Progress) -> None:
        self.analysis, self.tables = analysis, analysis.tables
        self.archive, self.folder, self.progress = archive, folder, progress
        self._members: dict[int, str] = {}  # By the identity of what each holds.

    def write(self) -> None:
        analysis = self.analysis
        document: Json = {
            "format": FORMAT,
            "version": VERSION,
            "tables": [self._table(table) for table in self.tables],
            "table": self._place(analysis.table),
            "other_table": self._place(analysis.other_table),
            "shows_training_rows": analysis.rows.are_own,
            "targets": analysis.targets,
            "options": analysis.options.given(),
            "earlier_targets": {name: asdict(choices) for name, choices in analysis.earlier_targets.items()},
            "optimistic": analysis.optimistic and analysis.optimistic.name,
            "title": analysis.title,
            "totals": [asdict(total) for total in analysis.totals],
            "exports": [asdict(export) for export in analysis.exports],
            "months": [month.to_document() for month in analysis.months],
            "by": analysis.by,
            "kept": [self._kept(kept) for kept in analysis.kept],
        }
        if analysis.counts and on_whole_table(analysis):
            document["counts"] = analysis.counts.to_document()
        if analysis.fit:
            document |= self._model(analysis.fit, analysis.rows.training)
        self._add(DOCUMENT, json.dumps(document, ensure_ascii=False).encode())

    def _add(self, name: str, data: bytes) -> None:
        is_packed = not name.endswith(".parquet") and within_limit(data)
        self.archive.writestr(name, data, zipfile.ZIP_DEFLATED if is_packed else zipfile.ZIP_STORED)
        self.progress.check()

    def _member(self, part: object, pattern: str, pack: Callable[[], bytes]) -> str:
        if id(part) not in self._members:
            self._members[id(part)] = pattern.format(len(self._members))
            self._add(self._members[id(part)], pack())
        return self._members[id(part)]

    def _place(self, table: Table | None) -> int | None:
        return None if table is None else self.tables.index(table)

    def _table(self, table: Table) -> Json:
        frame, cells = table.frame, table.cells
        return {
            "rows": self._member(frame, "table-{}.parquet", lambda: with_codes_restored(frame).to_parquet(index=False)),
            "cells": cells and self._member(cells, "cells-{}.parquet", partial(pack_cells, cells)),
            "name": table.name,
            "source": table.source and stored_in(self.folder, table.source),
            "stamp": table.stamp,
            "choices": asdict(table.choices),
            "found": asdict(table.found),
            "sheets": table.sheets,
            "notes": table.notes,
        }

    def _kept(self, kept: Kept) -> Json:
        optimistic = kept.optimistic and kept.optimistic.name
        about = {"name": kept.name, "options": kept.options.given(), "optimistic": optimistic}
        return about | self._model(kept.fit, kept.training)

    def _model(self, fit: Fit, training: Training | None) -> Json:
        grown = fit.grown
        return {
            "model": to_document(replace(grown, trees=()), whole=True),
            "trees": self._member(grown.trees, "trees-{}.npz", partial(trees.pack, grown.trees)),
            "names": [list(tree.names.items()) for tree in grown.trees],
            "categories": [list(tree.categories.items()) for tree in grown.trees],
            "level": fit.level,
            "grown_for_payoffs": fit.is_grown_for_payoffs,
            "curve": fit.curve and {name: np.asarray(values).tolist() for name, values in asdict(fit.curve).items()},
            "training": training and self._training(training),
        }

    def _training(self, training: Training) -> Json:
        trained, held = training.times_trained, training.times_held
        return {
            "table": self._place(training.table),
            "trained": self._member(trained, "trained-{}.npy", partial(npy_bytes, trained)),
            "held": self._member(held, "held-out-{}.npy", partial(npy_bytes, held)),
            "weights_as": training.weights_as,
            "earlier": [self._training(earlier) for earlier in training.earlier],
        }
