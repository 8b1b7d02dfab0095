"""Every language computes the same value in every row, whether or not a tree happens to split near it."""

import math
from contextlib import ExitStack

import numpy as np
import openpyxl
import pytest
import sqlglot
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.utils import get_column_letter

from tests.formula.support import column_for
from tests.output import databases
from tests.output.support import needs, recalculated
from tests.random_formulas import random_formula
from tests.random_models import random_table
from treegui.model.kinds import SingleTree
from treegui.model.targets import NumberTarget
from treegui.model.tree import Split, Tree
from treegui.output.sql.dialects import DIALECTS, find_dialect
from treegui.output.sql.predicates import Predicates
from treegui.output.sql.syntax import Syntax

SERVERS = [pytest.param(name, marks=pytest.mark.servers) for name in ("postgresql", "mariadb", "spark")]


def case(seed):
    """A formula's feature, a table, and the formula's inputs as they are encoded."""
    random = np.random.default_rng(seed)
    frame = random_table(random, 25)
    feature = column_for(random_formula(random, depth=2 + seed % 2), frame).formula
    return feature, frame, [own.encode(frame) for own in feature.inputs]


def query_for(feature, dialect):
    model = SingleTree((feature,), (NumberTarget("y"),), (Tree.stump(Split(0)),), "cart")
    values = Predicates(model, Syntax(dialect)).values
    made = values.of(feature)
    opening, rows = values.steps.added_to("data AS t")
    return f"{opening}SELECT {made} AS made FROM {rows} ORDER BY place"


def assert_same(found, feature, encoded):
    """Beyond about 1e14, whole numbers no longer keep every digit."""
    found = np.array([math.nan if value in (None, "") else float(value) for value in found])
    np.testing.assert_allclose(found, feature.derivation.compute(encoded), rtol=1e-13, err_msg=feature.recipe())


@settings(max_examples=80)
@given(st.integers(0, 2**32 - 1))
def test_python(seed):
    formula, _, encoded = case(seed)
    program = {}
    exec("\n    ".join(["import datetime, math\ndef derive(inputs):", *formula.derivation.to_python()]), program)
    rows = [[None if math.isnan(value) else value for value in row] for row in np.transpose(encoded).tolist()]
    assert_same(map(program["derive"], rows), formula, encoded)


@pytest.mark.parametrize("name", ["sqlite", "duck", *SERVERS])
def test_sql(name):
    with ExitStack() as stack:
        database = stack.enter_context(getattr(databases, name)())
        for seed in range(20 if name == "spark" else 60):
            formula, frame, encoded = case(seed)
            database.load(frame.assign(place=range(len(frame))))
            found = database.run(query_for(formula, find_dialect(database.dialect)))
            assert_same(found["made"], formula, encoded)


@pytest.mark.parametrize("dialect", DIALECTS, ids=lambda dialect: dialect.name)
def test_every_dialect_parses(dialect):
    frame = random_table(np.random.default_rng(0), 25)
    text = "LN([when] - DATE(2000, 1, 1)) + YEAR([when]) * MONTH([when]) / DAY([when]) - WEEKDAY([when])"
    sql = query_for(column_for(text, frame).formula, dialect)
    assert sqlglot.parse_one(sql, dialect.sqlglot_name).find(sqlglot.exp.Ln, sqlglot.exp.Log)


@needs("soffice")
def test_excel(tmp_path):
    book, cases = openpyxl.Workbook(), list(map(case, range(60)))
    for number, (formula, _, encoded) in enumerate(cases):
        sheet = book.create_sheet(str(number))
        for row, values in enumerate(np.transpose(encoded).tolist(), 1):
            cells = ['=""' if math.isnan(value) else value for value in values]

            def step(text, cells=cells, row=row):
                cells.append(f"={text}")
                return f"{get_column_letter(len(cells) + 1)}{row}"

            inputs = [f"{get_column_letter(place + 2)}{row}" for place in range(len(values))]
            result = formula.derivation.to_excel(inputs, step)
            sheet.append([f"={result}", *cells])
    book.save(tmp_path / "formulas.xlsx")
    done = openpyxl.load_workbook(recalculated(tmp_path) / "formulas.xlsx", data_only=True)
    for number, (formula, _, encoded) in enumerate(cases):
        assert_same([cell.value for cell in done[str(number)]["A"]], formula, encoded)
