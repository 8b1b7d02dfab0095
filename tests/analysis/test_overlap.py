"""Finding an old table's records in a new one, where the truth is known from how the new one was made."""

import numpy as np
import pandas as pd
import pytest

from treegui.analysis.overlap import NEW, same_records
from treegui.table.read import Table

SHAPES = {
    "few": ["region", "plan", "y"],
    "fewest": ["flag", "y"],
    "some": ["age", "region", "plan", "y"],
    "more": ["age", "calls", "region", "plan", "y"],
    "many": ["age", "calls", "spend", "days", "region", "plan", "y"],
}


def drawn(random, size, shape):
    frame = pd.DataFrame(
        {
            "age": random.integers(18, 80, size),
            "calls": random.poisson(3, size),
            "spend": random.gamma(3, 20, size).round(2),
            "days": random.integers(0, 3000, size),
            "flag": random.random(size) < 0.3,
            "region": random.choice(["north", "south", "east", "west"], size),
            "plan": random.choice(["basic", "plus", "max"], size, p=[0.7, 0.2, 0.1]),
        }
    )
    risk = 0.1 + 0.5 * (frame.plan == "basic") * (frame.region == "north") + 0.2 * frame.flag
    return frame.assign(y=np.where(random.random(size) < risk, "yes", "no"))[SHAPES[shape]]


def found(old, new):
    return same_records(*(Table(frame.reset_index(drop=True)) for frame in (old, new)), ["y"])


def numbered(frame):
    return frame.assign(row=np.arange(len(frame)))


def in_order(frame):
    return frame.sort_values(list(frame.columns))


def with_echoes(frame):
    """With columns that follow from the others, and so make rows look more distinct than they are."""
    return pd.concat([frame, frame.add_suffix(" again"), frame.add_suffix(" once more")], axis=1)


@pytest.fixture(params=SHAPES)
def shape(request):
    return request.param


@pytest.mark.parametrize("arranged", [lambda frame: frame, in_order, numbered, with_echoes])
def test_fresh_rows_are_new_however_many_equal_an_old_one(shape, arranged):
    for seed, (n_old, n_new) in enumerate([(60, 60), (300, 40), (1000, 1000), (400, 3000), (3000, 500)]):
        random = np.random.default_rng(seed)
        old, new = (arranged(drawn(random, size, shape)) for size in (n_old, n_new))
        assert (found(old, new) == NEW).all(), seed


@pytest.mark.parametrize("arranged", [lambda frame: frame, numbered])
def test_rows_that_stand_in_their_old_order_are_found_exactly(shape, arranged):
    rows = drawn(np.random.default_rng(1), 1500, shape)
    old = rows[500:1200]
    for new in (old, rows[500:1201], rows[500:], rows[:1200], rows, rows[900:], rows[600:800]):
        expected = np.where(new.index.isin(old.index), new.index - 500, NEW)
        assert found(arranged(old), arranged(new)).tolist() == expected.tolist()


@pytest.mark.parametrize("shape", ["few", "some", "more", "many"])
def test_an_extract_that_was_sorted_anew_holds_each_old_row_once(shape):
    rows = drawn(np.random.default_rng(2), 1100, shape)
    for new in (rows[:1000].sample(frac=1, random_state=0), in_order(rows)):
        match = found(rows[:1000], new)
        assert sorted(match[match != NEW]) == list(range(1000))
        assert (rows.to_numpy()[match[match != NEW]] == new.to_numpy()[match != NEW]).all()


@pytest.mark.parametrize("shape", ["some", "more", "many"])
def test_a_shuffled_extract_is_known_though_some_rows_were_deleted_or_corrected(shape):
    rows = drawn(np.random.default_rng(7), 6000, shape)
    new = rows[10:].copy()
    new.loc[10:29, "y"] = new.y.map({"yes": "no", "no": "yes"})
    match = found(rows[:5000], new.sample(frac=1, random_state=0))
    assert 4970 <= (match != NEW).sum() <= 5000


@pytest.mark.parametrize("shape", ["fewest", "few", "some"])
@pytest.mark.parametrize("size", [500, 20_000])
def test_the_same_customers_shuffled_and_with_new_outcomes_are_new_rows(shape, size):
    old, later = (drawn(np.random.default_rng(seed), size, shape) for seed in (8, 9))
    assert (found(old, old.assign(y=later.y).sample(frac=1, random_state=0)) == NEW).all()


def test_a_few_old_rows_are_found_among_many_new_ones():
    rows = drawn(np.random.default_rng(3), 1500, "many")
    new = pd.concat([rows[1000:], rows.loc[[3, 700, 700]]]).sample(frac=1, random_state=0)
    assert found(rows[:1000], new).tolist() == np.where(new.index < 1000, new.index, NEW).tolist()


def test_mended_rows_are_the_same_records(shape):
    old = drawn(np.random.default_rng(4), 800, shape)
    new = old.copy()
    new.loc[[0, 200, 401], "y"] = new.y.map({"yes": "no", "no": "yes"})
    match = found(old, new.drop(index=600))
    assert match[:500].tolist() == list(range(500)) and NEW not in match


def test_another_spelling_precision_or_date_of_extract_hides_nothing():
    old = drawn(np.random.default_rng(5), 300, "many").assign(extract="January")
    new = old.assign(extract="February", plan=old.plan.str.upper(), spend=old.spend.astype("float32"), added=1)
    new = new.assign(calls=old.calls.astype("category"), days=old.days + 31).sample(frac=1, random_state=0)
    assert found(old, new).tolist() == new.index.tolist()


def test_the_same_customers_in_another_month_are_new_rows():
    random = np.random.default_rng(6)
    old, later = (numbered(drawn(random, 1000, "many")) for _ in range(2))
    assert (found(old, old.assign(calls=later.calls, spend=later.spend, y=later.y)) == NEW).all()
    assert (found(old, old.assign(y=later.y)) == NEW).all()
