"""Scoring a file that differs from the training table."""

import pandas as pd
import pytest

import treegui
from treegui.analysis.editing import edits


def test_a_renamed_column_is_suggested_and_scored(analyst, customers):
    customers.rename(columns={"age": "Age in years"}).to_csv(analyst.folder / "new.csv", index=False)
    offered = []
    analyst.files += ["new.csv", "out.csv"]
    analyst.fills.append(lambda dialog: offered.append(dialog.renames))
    analyst.menu("Score a File")
    analyst.press("Save the scored rows…")
    assert offered == [{"age": "Age in years"}]
    scored = pd.read_csv(analyst.folder / "out.csv")
    assert scored.prediction.tolist() == treegui.Model(analyst.model).predict(customers).tolist()


@pytest.mark.parametrize("answer", [None, "Go on regardless"])
def test_a_column_on_another_scale_is_scored_only_if_the_user_insists(analyst, customers, answer):
    customers.assign(age=customers.age * 365).to_csv(analyst.folder / "new.csv", index=False)
    analyst.files += ["new.csv", "out.csv"]
    analyst.answers.append(answer)
    analyst.menu("Score a File")
    assert any("'age' seems to be on another scale" in text for text in analyst.told)
    assert analyst.space.apply.file.result.isVisible() == bool(answer)


def test_the_preview_of_amounts_counts_round_ranges(analyst, customers):
    analyst.predict("age")
    analyst.session.reshape("Grow", lambda analysis, _: edits.with_leaves(analysis, 8))
    analyst.files.append("table.csv")
    analyst.menu("Score a File")
    chart, predictions = analyst.space.apply.file.counts.view.chart, treegui.Model(analyst.model).predict(customers)
    ranges = [list(map(float, name.split(" to "))) for name in chart.y.names]
    assert len(ranges) > 1
    assert chart.series[0].x.tolist() == [predictions.between(*ends, inclusive="left").sum() for ends in ranges]


def test_the_preview_counts_each_prediction_and_follows_the_model(analyst, customers):
    customers.to_csv(analyst.folder / "new.csv", index=False)
    analyst.files += ["new.csv", "out.csv"]
    analyst.menu("Score a File")
    view, predictions = analyst.space.apply.file, treegui.Model(analyst.model).predict(customers)
    assert view.heading.title.text() == f"“yes” is predicted for {(predictions == 'yes').sum()} of 600 rows"
    assert analyst.column(view.rows.view, "prediction") == predictions[:100].tolist()
    assert not (analyst.folder / "out.csv").exists()

    analyst.session.reshape("Prune", lambda analysis, _: edits.with_leaves(analysis, 1))
    analyst.wait()
    assert view.heading.title.text() == "“yes” is predicted for 0 of 600 rows"
    analyst.press("Save the scored rows…")
    assert set(pd.read_csv(analyst.folder / "out.csv").prediction) == {"no"}
