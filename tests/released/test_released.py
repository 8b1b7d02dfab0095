"""Files that a release stored open whole for ever. There is a folder for each version: never write its files anew."""

import io
import json
import zipfile
from pathlib import Path

import jsonschema
import numpy as np
import pandas as pd
import pytest

import treegui
from treegui.analysis.project import load_project, save_project
from treegui.analysis.stored import trees as stored_trees
from treegui.base.files import resource
from treegui.base.progress import Progress
from treegui.cli import main
from treegui.model.stored.json_form import VERSION, to_document

FOLDER = Path(__file__).parent
MODELS, PROJECTS = (sorted(FOLDER.glob(f"*/*.{ending}")) for ending in ("json", "treegui"))
SCHEMA = json.loads(resource("model.schema.json").read_bytes())


def short_name(path):
    return f"{path.parent.name}/{path.name}"


def expected_of(released):
    expected = pd.read_csv(released.parent / "expected.csv", keep_default_na=False)
    names = {heading: heading.partition(":")[2] for heading in expected if heading.startswith(f"{released.name}:")}
    assert names
    return expected[list(names)].rename(columns=names)


def assert_scores_as_released(path, released, folder):
    expected = expected_of(released)
    assert main(["predict", str(path), str(released.parent / "members.csv"), "-o", str(folder / "scored.csv")]) == 0
    scored = pd.read_csv(folder / "scored.csv", keep_default_na=False, nrows=len(expected))
    pd.testing.assert_frame_equal(scored[expected.columns], expected, rtol=1e-12)


@pytest.mark.parametrize("version", ["1", "2"])
def test_every_file_with_expected_results_is_here(version):
    headings = pd.read_csv(FOLDER / version / "expected.csv", nrows=0)
    present = {path.name for path in (*MODELS, *PROJECTS) if path.parent.name == version}
    assert {heading.partition(":")[0] for heading in headings} == present


@pytest.mark.parametrize("path", [*MODELS, *PROJECTS], ids=short_name)
def test_a_released_file_gives_its_results(path, tmp_path):
    assert_scores_as_released(path, path, tmp_path)


@pytest.mark.filterwarnings("ignore::treegui.TreeguiWarning")
@pytest.mark.parametrize("path", MODELS, ids=short_name)
def test_a_released_model_gives_its_results_through_read_table(path):
    expected = expected_of(path).filter(regex="^prediction")
    found = pd.DataFrame(treegui.load(path).predict(treegui.read_table(path.parent / "members.csv")))
    pd.testing.assert_frame_equal(found.head(len(expected)).set_axis(expected.columns, axis=1), expected, rtol=1e-12)


def as_stored_now(column):
    if column["kind"] != "component":
        return column
    inputs = [{"name": term["column"], "kind": "number", "notation": term["notation"]} for term in column["terms"]]
    terms = [{key: term[key] for key in ("centre", "weight", "loading")} for term in column["terms"]]
    derived = {"method": "component", "inputs": inputs, "terms": terms}
    return {"name": column["name"], "kind": "number", "derived": derived}


@pytest.mark.parametrize("path", MODELS, ids=short_name)
def test_a_released_model_loses_nothing_when_saved_again(path, tmp_path):
    treegui.load(path).save(tmp_path / "again.json")
    released, saved = (json.loads(own.read_bytes()) for own in (path, tmp_path / "again.json"))
    jsonschema.validate(released, SCHEMA)
    jsonschema.validate(saved, SCHEMA)
    if "scale" in released:  # A scorecard's trees become lines.
        assert_scores_as_released(tmp_path / "again.json", path, tmp_path)
        assert len(saved["lines"]) == sum("split" in node for tree in released["trees"] for node in tree)
        released |= {key: saved[key] for key in ("base", "lines", "trees")}
    assert saved == released | {"version": VERSION, "columns": list(map(as_stored_now, released["columns"]))}


@pytest.mark.parametrize("path", PROJECTS, ids=short_name)
def test_a_released_project_gives_its_results_when_saved_again(path, tmp_path):
    save_project(load_project(path, Progress()), tmp_path / "again.treegui", Progress())
    assert_scores_as_released(tmp_path / "again.treegui", path, tmp_path)


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_the_project_of_version_1_opens_whole():
    path = FOLDER / "1" / "edited.treegui"
    stored, held_out = (json.loads(members_of(path)[name]) for name in ("project.json", "held-out.json"))
    analysis = load_project(path, Progress())
    pd.testing.assert_frame_equal(analysis.table.frame, treegui.read_table(path.parent / "members.csv"))
    assert analysis.setup.held_out.tolist() == held_out
    assert (analysis.options.cutoff, analysis.options.ignore) == (0.35, ("spend", "weight"))
    assert analysis.fit.level == stored["level"]
    opened, n_stored = to_document(analysis.fit.grown, whole=True), len(stored["model"]["columns"])
    assert opened | {"columns": opened["columns"][:n_stored]} == stored["model"] | {"version": VERSION}
    assert {column["derived"]["method"] for column in opened["columns"][n_stored:]} == {"calendar"}


def assert_lines_hold_all(fit, stored, arrays):
    """Each question of the old trees, on show or not, is now a line."""
    assert len(fit.grown.lines) == np.maximum(arrays["n_children"] - 1, 0).sum() > len(fit.pruned().lines)
    assert {key for line in fit.grown.lines for split in line.splits for key in split.keys} == set(arrays["keys"])
    assert all(name in [line.name for line in fit.grown.lines] for names in stored["names"] for _, name in names)
    assert to_document(fit.grown)["scale"] == stored["model"]["scale"]


def assert_holds_all(opened, stored, members, folder=""):
    """Of the project's own tree, or a kept one."""
    assert json.loads(json.dumps(opened.options.given())).items() >= stored["options"].items()
    assert opened.fit.level == stored["level"]
    assert opened.optimistic == (stored["optimistic"] and stored["optimistic"].replace("held-out", "test"))
    if "scale" in stored["model"]:
        assert_lines_hold_all(opened.fit, stored, np.load(io.BytesIO(members[f"{folder}trees.npz"])))
        return
    trees = opened.fit.grown.trees
    assert [[list(pair) for pair in tree.names.items()] for tree in trees] == stored["names"]
    document = to_document(opened.fit.grown, whole=True)
    assert document | {"trees": []} == stored["model"] | {"version": VERSION}
    arrays = np.load(io.BytesIO(stored_trees.pack(trees)))
    for name, values in np.load(io.BytesIO(members[f"{folder}trees.npz"])).items():
        np.testing.assert_array_equal(arrays[name], values, err_msg=name)


@pytest.mark.parametrize("name", ["edited.treegui", "scorecard.treegui"])
def test_a_project_of_version_2_opens_whole(name):
    members, analysis = members_of(FOLDER / "2" / name), load_project(FOLDER / "2" / name, Progress())
    stored = json.loads(members["project.json"])
    pd.testing.assert_frame_equal(analysis.table.frame, pd.read_parquet(io.BytesIO(members["table.parquet"])))
    assert_holds_all(analysis, stored, members)
    np.testing.assert_array_equal(analysis.setup.held.times_used, np.load(io.BytesIO(members["held-out.npy"])))
    assert [kept.name for kept in analysis.kept] == [kept["name"] for kept in stored["kept"]]
    for place, kept in enumerate(analysis.kept):
        assert_holds_all(kept, stored["kept"][place], members, f"kept/{place}/")
        np.testing.assert_array_equal(
            kept.training.times_held, np.load(io.BytesIO(members[f"kept/{place}/held-out.npy"]))
        )
