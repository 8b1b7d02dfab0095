"""The database draws the sample, and then counts all the rows."""

import json
from urllib.parse import quote

import numpy as np
import pandas as pd
import pytest

import treegui
from treegui import TreeguiError, TreeguiWarning
from treegui.analysis.editing import edits
from treegui.analysis.project import load_project, open_any, save_project
from treegui.analysis.sampled.whole_table import can_refit, on_whole_table, refitted_on_whole_table, rows_at_nodes
from treegui.analysis.training import trained
from treegui.base.progress import Progress
from treegui.cli import main
from treegui.learn.options import Options
from treegui.output.sql.counting import counted
from treegui.table.choices import ReadChoices
from treegui.table.databases import source as source_module
from treegui.table.sources.source import source_at

SMALL_TREE = {"algorithm": "cart", "max_leaves": 7, "prune": "none"}


def sample_of(database, **more):
    return treegui.read_table(database.address, **{"table": "customers", "sample": 1000} | more)


def grown(database, target, **options):
    analysis = open_any(source_at(database.address, "customers", sample=1500), ReadChoices(), Progress())
    return trained(analysis, [target], Options.of(SMALL_TREE | options), Progress())


def test_a_sample_is_random_and_the_same_each_time(database, customers):
    sample = sample_of(database, table=None, query="SELECT * FROM customers")
    assert len(sample) == 1000 and len(sample.merge(customers[["fee", "spend"]].drop_duplicates())) == 1000
    assert (sample["status"] == "gone").mean() == pytest.approx((customers["status"] == "gone").mean(), abs=0.02)
    pd.testing.assert_frame_equal(sample, sample_of(database))


def test_copies_of_a_row_are_drawn_one_by_one(database, customers):
    statuses = sample_of(database, table=None, query="SELECT status FROM customers")["status"]
    assert (statuses == "gone").mean() == pytest.approx((customers["status"] == "gone").mean(), abs=0.02)


def test_a_scarce_outcome_is_kept_and_rates_stay_true(database, customers):
    sample, is_gone = sample_of(database, target="status"), customers["status"] == "gone"
    assert len(sample) == 1000 and (sample["status"] == "gone").sum() == is_gone.sum()
    model = treegui.train(sample, "status", holdout=0, **SMALL_TREE)._predictor
    assert model.target.classes[model.target.outcome] == "gone"
    assert model.tree.mean[0, model.target.outcome] == pytest.approx(is_gone.mean())
    assert "treegui_sample_weight" not in [feature.name for feature in model.features]
    # Those who leave spend more, so another target needs the weights too.
    spend = treegui.train(sample, "spend", holdout=0, **SMALL_TREE)._predictor.tree.mean[0, 0]
    by_status = sample.groupby(sample["status"] == "gone")["spend"].mean()
    assert spend == pytest.approx(by_status[True] * is_gone.mean() + by_status[False] * (~is_gone).mean())


def test_leaving_out_the_sample_leaves_the_true_rate(crm, customers, tmp_path):
    """Most of those who left have trained the model, so the other rows alone would show too low a rate."""
    project = tmp_path / "p.treegui"
    where = [crm.address, "--table", "customers", "--sample", "1000"]
    assert main(["train", *where, "--target", "status", "--algorithm", "cart", "-o", str(project)]) == 0
    result = treegui.load(project).evaluate(customers, by="Plan type")
    assert result.scores["overlap"] == 750 and result.scores["rate_moved"] == 0
    assert result.scores["baseline_accuracy"] == pytest.approx((customers["status"] == "stays").mean())


def test_a_samples_weights_train_as_the_true_share_does(crm, customers):
    sample, share = sample_of(crm, target="status"), {"gone": (customers["status"] == "gone").mean()}
    weighted = treegui.train(sample, "status", algorithm="cart")
    told = treegui.train(sample.drop(columns="treegui_sample_weight"), "status", algorithm="cart", true_share=share)
    assert weighted.n_leaves > 1 and weighted.to_text() == told.to_text()


def test_a_large_table_is_sampled_unasked_but_scored_whole(crm, customers, monkeypatch, tmp_path):
    monkeypatch.setattr(source_module, "LARGEST_READ_WHOLE", 2000)
    monkeypatch.setattr(source_module, "USUAL_SAMPLE", 500)
    with pytest.warns(TreeguiWarning, match="500 of the 6,000 rows"):
        assert len(treegui.read_table(crm.address, table="customers")) == 500
    assert len(sample_of(crm, sample=0)) == len(customers)

    project, where = str(tmp_path / "p.treegui"), [crm.address, "--table", "customers"]
    assert main(["train", *where, "--target", "status", "--algorithm", "cart", "-o", project]) == 0
    assert main(["predict", project, *where, "-o", str(tmp_path / "scored.csv")]) == 0
    assert main(["run", project, *where, "-o", str(tmp_path / "months")]) == 0
    for path in (tmp_path / "scored.csv", *tmp_path.glob("months/*/scored.csv")):
        assert list(pd.read_csv(path)["spend"]) == list(customers["spend"])
    assert pd.read_csv(next(tmp_path.glob("months/*/groups.csv")))["Rows"].sum() == len(customers)


@pytest.mark.parametrize("target", ["status", "spend"])
def test_every_nodes_figures_are_those_of_pandas(database, customers, target):
    analysis = counted(grown(database, target, ignore=["spend"] if target == "status" else []), Progress())
    model, refitted = analysis.model, refitted_on_whole_table(analysis)
    leaves = model.results(model.encode(customers), len(customers)).leaves
    figures = customers[target] == "gone" if target == "status" else customers[target]
    for node in range(len(model.tree)):
        reaching = figures[model.tree.under(node)[leaves]]
        assert refitted.model.tree["rows"][node] == len(reaching)
        assert refitted.model.tree.value[node, model.target.outcome] == pytest.approx(reaching.mean(), rel=1e-10)
        assert model.target.figure_variance(refitted.model.tree)[node] == pytest.approx(reaching.var(ddof=0))
    assert can_refit(analysis) and not can_refit(refitted)


@pytest.mark.parametrize("target", ["status", "spend", "is big"])
def test_evaluate_gives_what_it_gives_on_all_the_rows(database, customers, target, tmp_path):
    derive = {"is big": "[spend] > 250", "per year": "[fee] / [age]"}
    frame = customers.assign(status=customers["status"].mask(customers["fee"] > 90))
    query = "SELECT age, joined, fee, spend, CASE WHEN fee <= 90 THEN status END AS status FROM customers"
    model = treegui.train(frame.drop(columns="Plan type")[::3], target, derive=derive, **SMALL_TREE)
    found = model.evaluate(database.address, query=query, sample=500, totals="fee", averages="age")
    expected = model.evaluate(frame, totals="fee", averages="age")
    pd.testing.assert_frame_equal(found.segments, expected.segments, rtol=1e-9)
    for name, score in expected.scores.items():
        is_rough = name == "baseline_mae" or (target == "spend" and name.endswith(("_low", "_high")))
        assert found.scores[name] == pytest.approx(score, rel=1e-3 if is_rough else 1e-9, nan_ok=True), name


def test_counts_follow_the_filter_and_the_weights(crm, customers):
    analysis = counted(grown(crm, "status", where=["age >= 30", "Plan type != Yearly"], weights="fee"), Progress())
    kept = customers[(customers["age"] >= 30) & (customers["Plan type"] != "Yearly")]
    tree, outcome = refitted_on_whole_table(analysis).model.tree, analysis.model.target.outcome
    assert (tree["rows"][0], analysis.counts.omitted.filtered_out) == (len(kept), len(customers) - len(kept))
    assert tree.mean[0, outcome] == pytest.approx(np.average(kept["status"] == "gone", weights=kept["fee"]))


def test_counts_outlast_pruning_and_saving_but_no_new_split(crm, customers, tmp_path):
    analysis = counted(grown(crm, "spend"), Progress())
    pruned = edits.collapsed(analysis, 1)
    save_project(pruned, tmp_path / "p.treegui", Progress())
    opened = load_project(tmp_path / "p.treegui", Progress())
    assert list(rows_at_nodes(opened)) == list(rows_at_nodes(counted(pruned, Progress())))
    assert on_whole_table(edits.expanded(opened, 1)) is not None
    assert on_whole_table(edits.expanded(counted(pruned, Progress()), 1)) is None
    assert on_whole_table(edits.with_best_split(analysis, analysis.model.tree.leaves[0], Progress())) is None


def test_text_that_sql_would_misread_is_not_counted(crm, customers):
    model = treegui.train(customers, "spend", **SMALL_TREE)
    columns = 'age, joined, "Plan type", status, spend'
    plain = model.evaluate(
        crm.address, query=f"SELECT {columns}, IIF(age = 30, 'n/a', fee) AS fee FROM customers", sample=500
    )
    with_blanks = model.evaluate(customers.assign(fee=customers["fee"].mask(customers["age"] == 30)))
    assert list(plain.segments["rows"]) == list(with_blanks.segments["rows"])

    query = f"SELECT {columns}, '$' || fee AS fee FROM customers"
    result = model.evaluate(crm.address, query=query, sample=500)
    assert result.scores["rows"] == 500 and "does not read 'fee' as treegui does" in result.text
    with pytest.raises(TreeguiError, match="does not read 'fee'"):
        model.refit(crm.address, query=query, sample=500)


def test_the_commands_count_and_refit(crm, customers, tmp_path, capsys):
    model, refitted = str(tmp_path / "model.json"), str(tmp_path / "refitted.json")
    where = [crm.address, "--table", "customers", "--sample", "800"]
    assert main(["train", *where, "--target", "spend", "--algorithm", "cart", "-o", model]) == 0
    assert "800 rows drawn at random from 6,000" in capsys.readouterr().out
    assert main(["evaluate", model, *where, "--refit", refitted]) == 0
    assert "6,000 rows of customers" in capsys.readouterr().out
    assert treegui.load(refitted).predict(customers).mean() == pytest.approx(customers["spend"].mean())
    assert main(["train", *where, "--target", "spend", "--algorithm", "cart", "--refit", "-o", model]) == 0
    assert json.loads((tmp_path / "model.json").read_text()) == json.loads((tmp_path / "refitted.json").read_text())


def test_payoffs_by_formula_are_added_up_on_all_rows(crm, customers):
    payoffs = {"gone": {"gone": "5 * [fee]", "stays": "-[age] / 10"}}
    model = treegui.train(customers[::2], "status", payoffs=payoffs, budget=0.2, **SMALL_TREE)
    found, expected = model.evaluate(crm.address, table="customers", sample=500), model.evaluate(customers)
    assert expected.segments["payoff"].any()
    assert list(found.segments["payoff"]) == pytest.approx(list(expected.segments["payoff"]))
    for end in ("payoff_low", "payoff_high"):
        assert found.scores[end] == pytest.approx(expected.scores[end])


def test_figures_of_the_sample_say_so_beside_those_of_all_rows(crm, customers):
    model = treegui.train(customers[::2], "status", **SMALL_TREE)
    result = model.evaluate(crm.address, table="customers", sample=500, by="Plan type")
    assert "On 6,000 rows of customers," in result.text and "On 500 rows of customers (sample)." in result.text
    assert "500 of the 6,000 rows" in result.notes[-1]


def test_a_budget_that_is_divided_on_the_sample_says_so(crm, capsys):
    where = [crm.address, "--table", "customers", "--sample", "1500", "--target", "status", "--algorithm", "cart"]
    assert main(["train", *where, "--max-leaves", "2", "--budget", "0.05", "--refit"]) == 0
    said = capsys.readouterr().out
    assert "the budget is divided on the sample" in said and "The groups rest on all" not in said


def test_a_table_is_found_by_its_name_in_quotes(crm):
    assert sample_of(crm, table='"main"."customers"').equals(sample_of(crm))


def test_without_the_outcome_the_shares_are_counted(crm, customers):
    model = treegui.train(customers[::2], "spend", **SMALL_TREE)
    query = 'SELECT age, joined, fee, status, "Plan type" AS kind FROM customers'
    found = model.evaluate(crm.address, query=query, sample=500, columns={"Plan type": "kind"})
    assert list(found.segments["rows"]) == list(model.evaluate(customers).segments["rows"])


def test_a_forest_is_evaluated_on_the_sample(crm, customers):
    result = treegui.train(customers[::20], "spend", algorithm="forest").evaluate(
        crm.address, table="customers", sample=500
    )
    assert result.scores["rows"] == 500 and "The figures are those of the sample." in result.text


def test_a_look_up_reads_all_of_its_table(crm, customers, monkeypatch, tmp_path):
    monkeypatch.setattr(source_module, "LARGEST_READ_WHOLE", 100)
    monkeypatch.setattr(source_module, "USUAL_SAMPLE", 50)
    crm.load("fees", customers[["fee"]].reset_index(names="customer"))
    pd.DataFrame({"customer": range(0, 6000, 7), "visits": 2}).to_csv(ours := tmp_path / "ours.csv", index=False)
    other = f"sqlite:///{quote(crm.address)}?table=fees"
    assert main(["combine", str(ours), "--look-up", other, "--on", "customer", "-o", str(tmp_path / "out.csv")]) == 0
    assert list(pd.read_csv(tmp_path / "out.csv")["fee"]) == list(customers["fee"][::7])


def test_money_months_zones_and_singles_are_counted_as_they_are_read(database):
    if database.product not in ("PostgreSQL", "ODBC", "DuckDB"):
        pytest.skip("It lacks these types")
    columns = {
        "price": f"CAST(CAST(n % 97 * 1.37 AS NUMERIC) AS {'NUMERIC' if database.product == 'DuckDB' else 'MONEY'})",
        "wait": "n % 14 * INTERVAL '1 month' + n % 50 * INTERVAL '1 hour'",
        "seen": "TIMESTAMPTZ '2024-01-01 00:00:00+01' + n * 7919 % 525600 * INTERVAL '1 minute'",
        "ratio": "CAST(n % 10 / 10.0 AS REAL)",
        "ends": "CASE WHEN n % 17 = 0 THEN DATE 'infinity' ELSE DATE '2020-01-01' + CAST(n % 900 AS INT) END",
        "level": "CASE WHEN n % 5 = 0 THEN CAST('NaN' AS REAL) ELSE n % 9 END",
        "noise": "SIN(n)",
    }
    listed = ", ".join(f"{value} AS {name}" for name, value in columns.items())
    database.run(f"CREATE TABLE odd AS SELECT {listed} FROM generate_series(1, 3000) AS numbers(n)")
    frame = treegui.read_table(database.address, table="odd", kinds={"level": "category"})
    model = treegui.train(frame, "noise", algorithm="cart", max_leaves=150, prune="none", columns=list(columns)[:-1])
    assert {source.name for source in model._predictor.sources} == set(columns) - {"noise"}
    found = model.evaluate(database.address, table="odd", sample=500)
    assert found.scores["rows"] == len(frame), found.notes[-1]
    assert list(found.segments["rows"]) == list(model.evaluate(frame).segments["rows"])
