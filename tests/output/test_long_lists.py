"""Of a column with many categories, which may be people's names, an export holds only those that a split names."""

import zipfile

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.output.support import scored_file
from tests.support import analyse, assert_exports_agree
from treegui.analysis.editing import edits
from treegui.api import Model
from treegui.base.progress import Progress
from treegui.model.tree import Split

NAMES = [f"Surname{chr(97 + number % 26)}{chr(97 + number // 26)}" for number in range(80)]
SPLITS = {
    "is blank": Split(0, tuple(map(float, range(80))), (0,) * 80, blank_branch=1, saw_blanks=True),
    "two and the rest": Split(0, (3.0, 7.0), (1, 0), blank_branch=0, other_branch=0, saw_blanks=True),
}


def with_split(split):
    frame = pd.DataFrame({"agent": [*NAMES, *[None] * 20] * 5})
    frame["y"] = np.where(frame["agent"].isna() | (frame["agent"] == sorted(NAMES)[3]), "yes", "no")
    analysis = analyse(frame, "y", algorithm="cart", columns=["agent"], max_depth=0, holdout=0)
    rows = pd.concat([frame[["agent"]].head(100), pd.DataFrame({"agent": ["Newcomer"]})], ignore_index=True)
    return Model(edits.with_split(analysis, 0, split, Progress()).model), rows


def text_of(path):
    if not zipfile.is_zipfile(path):
        return path.read_text(encoding="utf-8").lower()
    with zipfile.ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist())).decode(errors="ignore").lower()


@pytest.mark.parametrize("ending", ["json", "py", "sql", "xlsx", "txt", "dot", "svg", "pptx"])
@pytest.mark.parametrize("split", SPLITS)
def test_no_export_lists_the_others(split, ending, tmp_path):
    with_split(SPLITS[split])[0].export(path := tmp_path / f"model.{ending}")
    text, allowed = text_of(path), set() if split == "is blank" else {sorted(NAMES)[3], sorted(NAMES)[7]}
    assert {name for name in NAMES if name.lower() in text} <= allowed


def test_the_branch_for_any_other_category_is_not_worded_as_a_closed_list(tmp_path):
    model, _ = with_split(SPLITS["two and the rest"])
    model.save(tmp_path / "model.json")
    for text in (model.to_text(), treegui.load(tmp_path / "model.json").to_text()):
        assert f"agent is not {sorted(NAMES)[3]} or blank" in text


@pytest.mark.parametrize("split", SPLITS)
def test_it_predicts_and_flags_as_the_trained_model_does(split, tmp_path, recwarn):
    model, rows = with_split(SPLITS[split])
    assert model.predict(rows).nunique() == 2
    assert_exports_agree(model, rows, tmp_path)
    assert set(scored_file(model, rows, tmp_path)["flag"]) == {""}
    assert not [own for own in recwarn if own.category is treegui.TreeguiWarning]
