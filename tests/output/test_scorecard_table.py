"""A scorecard's one table: a reader can add a case up from it, its figures are true, and its reasons are adverse."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from pptx import Presentation

import treegui
from tests.random_models import random_scorecard
from tests.support import analyse
from treegui.analysis.editing import lines
from treegui.base.progress import Progress
from treegui.model.lines import Branch, Line, Slope
from treegui.model.tree import Split
from treegui.model.words.attributes import attributes
from treegui.output.pictures.scorecard import ScorecardPicture, scorecard_pages
from treegui.present.effects import Bars
from treegui.present.scorecard import line_summary, points_card, points_table
from treegui.scoring.scored.scoring import score_file
from treegui.table.choices import ReadChoices

HOMES = ["owner", "parents", "rent", "other"]


def applicants(size, seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"age": random.integers(18, 75, size), "income": random.integers(10, 300, size) * 1.0})
    frame = frame.assign(home=random.choice(HOMES, size), debts=random.poisson(1.5, size))
    risk = 1 - frame.age.clip(upper=45) / 20 - frame.income / 200 + frame.home.map(HOMES.index) / 2 + frame.debts / 3
    is_bad = random.random(size) < 1 / (1 + np.exp(-risk))
    return frame.assign(income=frame.income.mask(random.random(size) < 0.1), y=np.where(is_bad, "bad", "good"))


@pytest.fixture(scope="module", params=[{}, {"classic": True, "points_scale": (600, 50, 20)}], ids=str)
def card(request):
    """Unless it is classic, it is sure to have a slope with blanks and a line inside another."""
    analysis = analyse(applicants(3000, 0), "y", algorithm="scorecard", outcome="bad", **request.param)
    place = {feature.name: at for at, feature in enumerate(analysis.features)}
    young, indebted = (
        Branch(Split(place[name], (cut,)), side) for name, cut, side in (("age", 31, 0), ("debts", 2, 1))
    )
    for line in () if request.param else (Line((), Slope(place["income"], 33, 177)), Line((young, indebted))):
        analysis = lines.with_line(analysis, None, line)
    return analysis


def meets(rows, column, test):
    """A printed condition, read as a person would."""
    test, takes_blanks = re.subn(",? or blank$", "", test)
    if test in ("is blank", "is not blank"):
        return rows[column].isna() == (test == "is blank")
    if test.startswith("is"):
        passing = rows[column].isin(re.findall(r"\w+", test))
    else:
        passing = rows.eval(" & ".join(f"({column} {part.replace('≥', '>=')})" for part in test.split(" and ")))
    return passing | (rows[column].isna() & bool(takes_blanks))


def by_hand(rows, column, condition, printed):
    points, passing, units = float(printed.split()[0].replace("−", "-")), pd.Series(True, rows.index), 1.0
    for test in condition.split("; "):
        if slope := re.fullmatch(r"from (\S+) to (\S+)", test):
            per = float(printed.split()[-1].replace("unit", "1"))
            (low, high), blank = map(float, slope.groups()), re.search(r"blank counts as ([\d.]+)", condition)
            units = (rows[column].fillna(float(blank[1]) if blank else low).clip(low, high) - low) / per
        elif test.startswith("only where"):
            for outer in re.split(r" and (?=\(?[a-z])", test.removeprefix("only where ")):
                passing &= meets(rows, *outer.strip("()").split(" ", 1))
        elif test != "all rows" and not test.startswith("blank counts"):
            passing &= meets(rows, column, test)
    return passing, np.sign(points) * np.floor(np.round(abs(points) * units, 6) + 0.5) * passing


def test_a_case_adds_up_from_the_printed_table(card):
    rows, blocks = applicants(300, 1), points_card(card.model).blocks
    added = sum(by_hand(rows, block.title, at.condition, at.figures[-1])[1] for block in blocks for at in block.lines)
    np.testing.assert_array_equal(added, card.model.totals(card.model.encode(rows), len(rows))[:, 0])


def test_a_steps_figures_are_those_of_a_pivot_table(card):
    rows = card.frame.take(card.problem.rows)
    for line in points_table(card.model).frame().itertuples(index=False):
        column, condition, n_rows, rate, evidence, *_ = line
        if not condition.startswith(("from", "all rows")):
            part = rows[by_hand(rows, column, condition, "0")[0]]
            shares = part.y.value_counts() / rows.y.value_counts()
            assert (n_rows, rate) == (len(part), pytest.approx((part.y == "bad").mean()))
            assert evidence == pytest.approx(np.log(shares["good"] / shares["bad"]), abs=1e-6)


def test_a_classic_card_gives_each_row_one_band_of_each_column(card):
    for bands in attributes(card.model).values() if card.options.classic else ():
        assert (sum(lines.rows_meeting(card, band) for band in bands) == 1).all()
    assert ("WoE" in points_card(card.model).headings) == bool(card.options.classic)


def scored(model, rows, folder):
    rows.to_csv(folder / "rows.csv", index=False)
    results = score_file(model, folder / "rows.csv", ReadChoices(), Progress()).results
    return pd.DataFrame({name: values.to_pylist() for name, values in results.items()}).filter(regex="^reason_")


def test_reasons_are_the_columns_that_raise_the_risk_most(card, tmp_path):
    model, rows, training = card.model, applicants(200, 2), card.frame.take(card.problem.rows)
    blocks = points_card(model).blocks[1:]

    def by_column(frame):
        points = {
            at.title: sum(by_hand(frame, at.title, it.condition, it.figures[-1])[1] for it in at.lines) for at in blocks
        }
        return pd.DataFrame(points) * (-1 if card.options.points_scale else 1)

    moves = by_column(rows) - by_column(training).mean()
    for (_, own), names in zip(moves.iterrows(), scored(model, rows, tmp_path).to_numpy(), strict=True):
        given = own[[name for name in names if name]]
        assert (given > 0).all() and (np.diff(given) < 1).all() and set(own.index[own > 1]) <= set(given.index)


@cache
def card_for(kind):
    frame = applicants(600, 3)
    three = pd.qcut(frame.age / 20 + frame.debts + (frame.y == "bad"), 3, labels=["good", "fair", "bad"]).astype(str)
    target, options = {
        "scaled": (frame.y, {"points_scale": (600, 50, 20)}),
        "classes": (three, {}),
        "chosen class": (three, {"outcome": "bad"}),
        "amount": (frame.age / 7 + frame.debts, {}),
    }[kind]
    return treegui.train(frame.assign(y=target), "y", algorithm="scorecard", **options)


@pytest.mark.parametrize("kind", ["scaled", "classes", "chosen class", "amount"])
def test_the_sql_gives_the_reasons_of_a_scored_file(database, query, kind, tmp_path):
    model, rows = card_for(kind), applicants(200, 4).drop(columns="y").assign(place=range(200))
    database.load(rows)
    found = database.run(query(model)).sort_values("place").filter(regex="^reason_")
    expected = scored(model._predictor, rows, tmp_path)
    assert found.to_numpy().tolist() == expected.to_numpy().tolist() and expected.iloc[:, -1].nunique() > 1


def is_card(shape):
    return shape.has_table and shape.table.cell(0, 1).text == "Condition"


def test_it_is_one_table_on_one_slide(card, tmp_path):
    treegui.Model(card.model).export(tmp_path / "card.pptx")
    slides = Presentation(tmp_path / "card.pptx").slides
    (shapes,) = [found for slide in slides if (found := list(filter(is_card, slide.shapes)))]
    cells = [[" ".join(cell.text.split()) for cell in row.cells] for at in shapes for row in list(at.table.rows)[1:]]
    assert [row[1:-1] for row in cells] == [[line.condition, *line.figures] for line in points_card(card.model).lines]


@pytest.mark.parametrize("seed", range(6))
def test_all_text_stays_in_its_cell(seed):
    model = random_scorecard(seed)[0]._predictor
    for room in ((880, 390), (500, 120)):
        pages = scorecard_pages(model, room)
        blocks = [placed for page in pages for part in page.parts for placed in part.blocks]
        assert [placed.block.title for placed in blocks] == [block.title for block in points_card(model).blocks]
        rows = [pages[0].parts[0].headings, *(cells for placed in blocks for cells in ([placed.title], *placed.rows))]
        for cell in (cell for cells in rows for cell in cells):
            assert max((line.width for line in cell.lines), default=0) <= cell.box.width()


def test_a_list_of_many_categories_is_printed_whole():
    random, shops = np.random.default_rng(0), [f"shop {first}{last}" for first in "abcdefgh" for last in "stuvwxyz"]
    frame = pd.DataFrame({"shop": random.choice(shops, 4000)})
    frame["y"] = frame.shop.isin(shops[::4]) * 10 + random.normal(size=4000)
    analysis = analyse(frame, "y", algorithm="scorecard", max_splits=1)
    printed = [line for line in points_card(analysis.model).lines if line.attribute and line.attribute.passing]
    assert set(re.findall(r"shop \w+", printed[0].condition)) == set(shops[::4])
    assert printed[0].condition in line_summary(analysis, printed[0].attribute).condition


def test_a_slope_reads_as_points_per_unit_between_two_ends():
    pay = np.random.default_rng(0).integers(100, 900, 400) * 100.0
    frame = pd.DataFrame({"pay": pay, "y": pay.clip(30_000, 60_000) / 200})
    analysis = analyse(frame, "y", algorithm="scorecard", max_splits=0)
    analysis = lines.with_line(analysis, None, Line((), Slope(0, 30_000, 60_000)))
    card = points_card(analysis.model)
    assert card.lines[1].condition == "from 30,000 to 60,000"
    points, per = re.fullmatch(r"\+([\d.]+) per (unit|[\d,]+)", card.lines[1].figures[-1]).groups()
    assert float(points) / float(per.replace(",", "").replace("unit", "1")) == pytest.approx(1 / 200, rel=0.01)
    assert points_table(analysis.model).frame().iloc[1].tolist().count(f"per {per}") == 1
    assert re.search(r"60,000 or more, its line from 30,000 gives [\d,]+ × [\d.]+, or \+1(49|50)", " ".join(card.notes))


def test_the_pass_mark_is_that_of_the_predictions(card):
    rows, model = applicants(500, 5), treegui.Model(card.model)
    below, cut, above = re.search(r"Predicts (\w+) for a total below (\S+) and (\w+) for", model.to_text()).groups()
    is_below = card.model.totals(card.model.encode(rows), len(rows))[:, 0] < float(cut.replace("−", "-"))
    assert model.predict(rows).tolist() == np.where(is_below, below, above).tolist()


def test_categories_have_a_bar_for_each_line(card):
    blocks = {block.title: block for block in points_card(card.model).blocks}
    points = [line.attribute.points[0] for line in blocks["home"].lines]
    lengths = np.array(blocks["home"].effect.lengths)
    np.testing.assert_allclose(lengths / np.abs(lengths).max(), np.divide(points, np.abs(points).max()))
    assert not isinstance(blocks["age"].effect, Bars)


def test_no_line_gives_away_one_row():
    frame = applicants(300, 6).assign(age=[99, *range(20, 70)] + [40] * 249)[["age", "debts", "y"]]
    oldest = Line((Branch(Split(0, (90,)), 1),))
    analysis = lines.with_line(analyse(frame, "y", algorithm="scorecard", max_splits=0, holdout=0), None, oldest)
    (line,) = (line for line in points_card(analysis.model).lines if line.condition == "≥ 90")
    assert line.figures[:3] == ["1", "–", "–"]
    amounts = analyse(frame.assign(y=np.arange(300) ** 1.5), "y", algorithm="scorecard", holdout=0)
    for line in (oldest, Line((), Slope(0, 80, 100))):
        with pytest.raises(treegui.TreeguiError, match="only 1 training row"):
            lines.with_line(amounts, None, line)


def test_each_class_has_the_key_to_its_curves():
    card = points_card(card_for("classes")._predictor)
    for width in (300, 1000):
        headings = ScorecardPicture(card, width).parts[0].headings
        assert sum(bool(phrase.swatch) for cell in headings for line in cell.lines for phrase in line.phrases) == 3
