"""A column's role comes from its values. Its name only breaks ties."""

import numpy as np
import pandas as pd
import pytest

import treegui
from tests.support import analyse, case, columns_used, noise, yes_or_no
from treegui.base.progress import Progress
from treegui.learn.options import Options
from treegui.learn.prepare.columns import columns_of
from treegui.learn.prepare.identifiers import Role
from treegui.learn.prepare.setup import set_up
from treegui.table.read import Table

RANDOM = np.random.default_rng(0)
REPEATING = RANDOM.integers(10_000, 10_100, 400)
FILTERED = np.flatnonzero(RANDOM.random(2000) < 0.2)


def role_in(frame, name):
    return columns_of(Table(frame))[name].role


def visits(people=200, each=5, seed=0):
    """A coin toss for each person, who has several rows. Also whose each row is."""
    random, who = np.random.default_rng(seed), np.repeat(np.arange(people), each)
    frame = noise(random, len(who)).assign(age=random.integers(20, 70, people)[who])
    return frame.assign(y=yes_or_no(random.random(people) < 0.5)[who]), who


def made_up_names(count):
    return np.array(["".join(RANDOM.choice(list("aeiklmnorst"), 9)).title() for _ in range(count)])


def are_kept_together(analysis, who):
    return not set(who[analysis.setup.held_out]) & set(who[analysis.problem.rows])


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        *(
            (name, REPEATING, Role.REPEATING_IDENTIFIER)
            for name in ("CustomerID", "Policy Number", "custid", "acct_no")
        ),
        ("Customer", [f"Firm {number}" for number in REPEATING], Role.REPEATING_IDENTIFIER),
        *((name, REPEATING, Role.CODE) for name in ("zip", "Zip Code", "postcode", "store_id")),
        *((name, FILTERED, Role.IDENTIFIER) for name in ("Unnamed: 0", "rownames", "X", "Zeile")),
        ("Air Quality Index", RANDOM.permutation(300), Role.ORDINARY),
        ("day", np.arange(1, 61), Role.ORDINARY),
        ("Week number", np.arange(1, 53), Role.ORDINARY),
        ("Number of calls", RANDOM.poisson(20, 400), Role.ORDINARY),
        ("paid", REPEATING, Role.ORDINARY),
    ],
)
def test_a_name_decides_where_the_values_show_nothing(name, values, role):
    assert role_in(pd.DataFrame({name: values}), name) is role


@pytest.mark.parametrize("heading", ["Halter", "Col 7", "titular"])
@pytest.mark.parametrize(("people", "each"), [(30, 4), (200, 5), (120, 30), (8000, 3)])
@pytest.mark.parametrize("labels", [made_up_names, lambda count: 1000 + RANDOM.permutation(40 * count)])
def test_people_are_no_input_whatever_their_column_is_called(heading, people, each, labels):
    frame, who = visits(people, each)
    assert role_in(frame.assign(**{heading: labels(people)[who]}), heading) is Role.REPEATING_IDENTIFIER


@pytest.mark.parametrize("algorithm", ["guided", "cart", "forest"])
def test_people_are_held_out_together_and_reach_no_export(algorithm, tmp_path):
    frame, who = visits()
    names = made_up_names(200)
    analysis = analyse(frame.assign(Halter=names[who]), "y", algorithm=algorithm)
    treegui.Model(analysis.model).save(tmp_path / "model.json")
    assert are_kept_together(analysis, who) and analysis.held_scores[0].accuracy.value < 0.7
    assert not any(name in (tmp_path / "model.json").read_text("utf-8") for name in names)


def test_a_placeholder_among_names_is_no_person():
    frame, who = visits()
    is_unknown = who % 3 == 0
    analysis = analyse(frame.assign(Halter=np.where(is_unknown, "Unknown", made_up_names(200)[who])), "y")
    assert "Halter" in analysis.setup.left_out
    assert 0.15 < is_unknown[analysis.setup.held_out].mean() < 0.5


@pytest.mark.parametrize(("people", "distinct"), [(200, 10**6), (3000, 300)])
def test_with_no_identifier_amounts_that_were_recorded_once_show_whose_rows_they_are(people, distinct):
    frame, who = visits(people)
    income, height = RANDOM.integers(distinct, size=(2, people)) + 0.5
    analysis = analyse(frame.assign(income=income[who], height=height[who]), "y")
    assert are_kept_together(analysis, who) and analysis.model.n_splits == 0


@pytest.mark.parametrize("heading", ["distance", "Strecke"])
def test_an_amount_that_describes_each_class_is_no_person(heading):
    random = np.random.default_rng(0)
    route = random.integers(120, size=3000)  # From two depots to each of 60 towns.
    frame = noise(random, 3000).assign(**{heading: random.permutation(3000)[route]}, town=made_up_names(60)[route // 2])
    setup = set_up(Table(frame.assign(hours=frame[heading] / 50 + frame.iloc[:, 0])), ["town"], Options(), Progress())
    assert setup.grouped_by is None and heading not in setup.left_out


@pytest.mark.parametrize("heading", ["Claim Code", "Policy Number", "Tarif"])
@pytest.mark.parametrize("spell", [int, lambda code: f"E{code}"])
def test_a_few_dozen_codes_with_many_rows_are_a_category(heading, spell):
    random = np.random.default_rng(1)
    code = random.integers(100, 130, 1500)
    frame = noise(random, 1500).assign(**{heading: list(map(spell, code))})
    analysis = analyse(frame.assign(y=yes_or_no(random.random(1500) < np.where(code % 3, 0.15, 0.7))), "y")
    assert (columns_used(analysis), analysis.model.n_splits) == ({heading}, 1)


@pytest.mark.parametrize("heading", ["Stufe", "Order No", "Dose code"])
def test_numbers_whose_neighbours_behave_alike_are_amounts(heading):
    random = np.random.default_rng(2)
    number = random.integers(1, 200, 900)
    frame = noise(random, 900).assign(**{heading: number}, y=number / 40 + random.normal(size=900))
    assert f"{heading} < " in treegui.train(frame, "y").to_text()


def test_days_with_a_trend_are_an_amount_and_the_numbers_of_sorted_rows_are_not():
    days = np.arange(1, 301)
    assert role_in(pd.DataFrame({"Tag": days, "y": days / 60 + RANDOM.normal(size=300)}), "Tag") is Role.ORDINARY
    assert role_in(pd.DataFrame({"Lfd": days, "y": np.repeat(list("abc"), 100)}), "Lfd") is Role.IDENTIFIER


def test_a_name_with_hundreds_of_values_is_not_memorised():
    analysis = analyse(case("name_memorised.csv"), "Price")
    assert "Model" not in columns_used(analysis)
    assert analysis.training_scores[0].skill - analysis.held_scores[0].skill < 0.2


@pytest.mark.parametrize(
    ("counts", "outcome"),
    [
        ({"Stayed": 400, "Left": 180, "Don't know": 60}, "Left"),
        ({"Bleibt": 400, "Geht": 180, "k. A.": 6}, "Geht"),
        ({"approved": 400, "declined": 100}, "declined"),
        ({0: 400, 1: 180, 3: 5}, 1),
    ],
)
def test_a_stray_non_answer_is_not_the_outcome(counts, outcome):
    frame = noise(RANDOM, sum(counts.values())).assign(y=np.repeat(list(counts), list(counts.values())))
    target = analyse(frame, "y", algorithm="cart").model.target
    assert target.classes[target.outcome] == outcome


@pytest.mark.parametrize(("people", "each"), [(20, 6), (40, 12), (90, 25), (150, 200)])
@pytest.mark.parametrize("heading", ["Paciente", "Store manager"])
def test_people_with_many_rows_are_no_input_either(people, each, heading):
    frame, who = visits(people, each)
    setup = set_up(Table(frame.assign(**{heading: made_up_names(people)[who]})), ["y"], Options(), Progress())
    assert setup.grouped_by == heading and heading in setup.left_out


@pytest.mark.parametrize(("levels", "size"), [(30, 250), (120, 3000)])
def test_a_category_is_not_left_out_for_predicting_well(levels, size):
    random = np.random.default_rng(0)
    trade = random.integers(levels, size=size)
    frame = noise(random, size).assign(Beruf=made_up_names(levels)[trade])
    frame["y"] = 2.5 * random.normal(size=levels)[trade] + random.normal(size=size)
    assert "Beruf" in columns_used(analyse(frame, "y"))


def test_labels_that_fix_other_columns_may_be_people_however_uneven_their_shares():
    random = np.random.default_rng(0)
    who = random.choice(90, 15_000, p=random.dirichlet(np.full(90, 0.7)))
    frame = pd.DataFrame(random.normal(size=(90, 2))[who], columns=["age", "pay"])
    assert role_in(frame.assign(Arzt=made_up_names(90)[who]), "Arzt") is Role.REPEATING_IDENTIFIER


@pytest.mark.parametrize("count", [6, 30, 72])
@pytest.mark.parametrize(
    ("heading", "spelling", "is_used"),
    [
        *((heading, "{first}", False) for heading in ("Name", "Served by", "Name of agent")),
        *(("Arzt", spelling, False) for spelling in ("{first} {last}", "{last}, {first}", "Dr {last}", "{last}@x.org")),
        *((heading, "E{number}", False) for heading in ("Customer ID", "Agent code")),
        *((heading, "{first}", True) for heading in ("Town", "Name of town", "Occupation of applicant")),
        ("Filiale", "{first} Branch", True),
        ("Product", "{first} {last}", True),
    ],
)
def test_people_are_known_by_heading_or_spelling_however_many_rows_they_have(heading, spelling, is_used, count):
    names = enumerate(zip(made_up_names(count), made_up_names(count), strict=True))
    labels = [spelling.format(number=number, first=first, last=last) for number, (first, last) in names]
    assert (role_in(pd.DataFrame({heading: labels * 80}), heading) is Role.ORDINARY) == is_used


@pytest.mark.parametrize(
    ("heading", "labels", "role"),
    [
        ("Agent", ["Ann Lee", "Bo Ray", "Unassigned"], Role.IDENTIFIER),
        ("Agent ID", [17, 4, 23, 8, 51, 30], Role.IDENTIFIER),
        ("Customer", ["New", "Returning"], Role.ORDINARY),
        ("Payment", ["Credit Card", "Bank Transfer", "Gift Voucher"], Role.ORDINARY),
    ],
)
def test_a_few_people_are_left_out_but_not_held_out_together(heading, labels, role):
    assert role_in(pd.DataFrame({heading: labels * 80}), heading) is role


def test_an_amount_that_happens_never_to_repeat_is_used():
    turnover = np.random.default_rng(0).permutation(3000)[:500] + 100
    frame = pd.DataFrame({"Umsatz": turnover, "y": yes_or_no(turnover + RANDOM.normal(0, 1500, 500) > 1600)})
    assert role_in(frame, "Umsatz") is Role.ORDINARY


@pytest.mark.parametrize(
    ("effects", "is_ordered"),
    [
        (np.linspace(0, 3, 20), True),
        (np.linspace(3, 0, 20), True),
        (np.zeros(20), False),
        (RANDOM.permutation(np.linspace(0, 3, 20)), False),
        (np.where(np.arange(20) == 17, 0, np.linspace(0, 3, 20)), False),
    ],
)
def test_codes_are_ordered_only_if_the_rows_support_it(effects, is_ordered):
    random, grades = np.random.default_rng(0), np.array([f"{letter}{digit}" for letter in "KLMN" for digit in "12345"])
    grade = np.append(random.integers(19, size=2000), 19)
    frame = pd.DataFrame({"Klasse": grades[grade], "y": effects[grade] + random.normal(size=len(grade))})
    frame.loc[2000, "y"] = effects[8]  # By chance, the last grade's only row is like those of a far one.
    model = treegui.train(frame, "y")
    first, last_but_one, last = model.predict(pd.DataFrame({"Klasse": grades[[0, 18, 19]]}))
    assert set_up(Table(frame), ["y"], Options(), Progress()).whole.features[0].ordered == is_ordered
    assert not is_ordered or first != last == last_but_one
