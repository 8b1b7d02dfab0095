"""A model keeps the filter on its training rows, unless that is on the target or points to individuals."""

import pytest

import treegui
from tests.support import analyse
from treegui.analysis.project import load_project, save_project
from treegui.base.progress import Progress
from treegui.present.headline import caption


@pytest.fixture(scope="module")
def basic(customers):
    return treegui.train(customers, "churn", algorithm="cart", ignore=["plan"], where="plan = basic")


def test_rows_outside_the_filter_are_named_in_predicting_and_evaluating(basic, customers, tmp_path):
    basic.save(tmp_path / "model.json")
    model, n_outside = treegui.load(tmp_path / "model.json"), (customers.plan != "basic").sum()
    with pytest.warns(treegui.TreeguiWarning, match=f"{n_outside} rows: .*plan = basic"):
        model.predict(customers)
    with pytest.warns(treegui.TreeguiWarning, match="no column 'plan'"):
        model.predict(customers.drop(columns="plan"))
    result = model.evaluate(customers)
    assert result.scores["rows"] == 600 and "overlap" not in result.scores
    assert any(note.startswith(f"{n_outside} rows: ") for note in result.notes)


def test_a_project_applies_its_filter_and_says_so(customers, tmp_path):
    analysis = analyse(customers[:400], "churn", algorithm="cart", where="plan = basic")
    save_project(analysis, tmp_path / "work.treegui", Progress())
    assert list(map(str, load_project(tmp_path / "work.treegui", Progress()).model.scope)) == ["plan = basic"]
    result = treegui.load(tmp_path / "work.treegui").evaluate(customers)
    assert f"Left out {(customers.plan != 'basic').sum()} rows that the filter excludes." in result.notes
    assert result.scores["overlap"] == analysis.problem.n_rows
    assert result.scores["rows"] + result.scores["overlap"] == result.segments.rows.sum()
    assert result.segments.rows.sum() == (customers.plan == "basic").sum()


def test_so_does_one_that_is_given_no_outcome(customers, tmp_path):
    analysis = analyse(customers, "churn", algorithm="cart", ignore=["plan"], where="plan = basic")
    save_project(analysis, tmp_path / "work.treegui", Progress())
    model, later = treegui.load(tmp_path / "work.treegui"), customers.drop(columns="churn")
    assert f"Left out {(later.plan != 'basic').sum()} rows" in str(model.evaluate(later))
    assert "plan = basic is not applied" in str(model.evaluate(later.drop(columns="plan")))


@pytest.mark.parametrize(
    ("where", "secret"),
    [("customer_id != C00007", "C00007"), ("mine = no", "C00009"), ("spend != 123.456", "123.456")],
)
def test_a_filter_on_individuals_is_in_no_model_or_caption(customers, tmp_path, where, secret):
    frame = customers.assign(spend=customers.spend.mask(customers.index == 3, 123.456))
    options = {"derive": {"mine": 'IF([customer_id] = "C00009", "yes", "no")'}, "ignore": ["mine"]}
    analysis = analyse(frame, "churn", algorithm="cart", where=[where, "age > 20"], **options)
    treegui.Model(analysis.model).save(tmp_path / "model.json")
    assert list(map(str, analysis.model.scope)) == ["age > 20"] and "age > 20" in caption(analysis)
    assert secret not in (tmp_path / "model.json").read_text() + caption(analysis)


@pytest.mark.parametrize("where", ["value < 300", "twice < 600"])
def test_a_filter_on_the_target_is_in_the_caption_alone(customers, where):
    analysis = analyse(customers, "value", algorithm="cart", where=where, derive={"twice": "2 * [value]"})
    assert analysis.model.scope == () and where in caption(analysis)
