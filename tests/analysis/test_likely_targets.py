import numpy as np
import pandas as pd
import pytest

from treegui.analysis.columns.likely_targets import likely_targets
from treegui.base.progress import Progress
from treegui.table.read import Table


def offered(frame):
    return likely_targets(Table(frame), Progress())


def test_an_outcome_s_name_comes_first_and_unfit_columns_are_never_offered(customers):
    frame = customers.assign(same=1, plan=customers.plan.astype("category"), churn=customers.churn.astype("category"))
    targets = offered(frame)
    share = (customers.churn == "no").mean()
    assert (targets[0].name, targets[0].about) == ("churn", f"{share:.0%} no, {1 - share:.0%} yes")
    assert not {"customer_id", "joined", "same"} & {target.name for target in targets}


def test_with_no_telling_name_the_last_column_leads_unless_it_is_mostly_blank():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 3)), columns=["甲", "乙", "丙"])
    assert offered(frame)[0].name == "丙"
    frame.loc[5:, "丙"] = np.nan
    assert offered(frame)[0].name == "甲"


@pytest.mark.parametrize("place", [0, 2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_survey_weights_are_known_by_their_values_whatever_their_name_and_place(seed, place):
    random = np.random.default_rng(seed)
    answers = {name: pd.Categorical(random.choice(list("abc"), 300)) for name in ("Q1", "Q2")}
    frame = pd.DataFrame(answers | {"Weight": random.normal(75, 12, 300).round(1)})  # Of the body.
    weights = random.lognormal(0, 0.6, 300)
    frame.insert(place, "Q9", (weights / weights.mean()).round(3))
    names = [target.name for target in offered(frame)]
    assert names[0] == "Weight" and "Q9" not in names


def test_a_column_for_which_nothing_speaks_does_not_fill_the_list():
    frame = pd.DataFrame(np.random.default_rng(0).lognormal(7, 1, size=(50, 3)), columns=["甲", "乙", "丙"])
    assert [target.name for target in offered(frame)] == ["丙", "甲"]
