import pytest

import treegui
from tests.support import example
from treegui.output.options import EXPORT_SPECS
from treegui.output.registry import EXPORTS


@pytest.fixture(scope="module")
def model():
    return treegui.train(example("tennis"), example("tennis").columns[-1], algorithm="id3")


@pytest.mark.parametrize("export", EXPORTS, ids=lambda export: export.label)
def test_every_export_writes_a_model_that_has_no_table(export, model, tmp_path):
    path = tmp_path / f"tree{export.ending.upper()}"
    model.export(path, report=export.is_report)
    assert path.stat().st_size > 100


def test_the_options_declared_are_those_that_exports_take():
    assert {name for export in EXPORTS for name in export.options} == set(EXPORT_SPECS)


def test_an_unknown_option_is_named(model, tmp_path):
    with pytest.raises(treegui.TreeguiError, match="dialekt"):
        model.export(tmp_path / "tree.sql", dialekt="mysql")
