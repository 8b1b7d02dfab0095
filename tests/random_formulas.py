"""Random formulas and merges over the columns of `random_table`."""

NUMBERS = ["[amount]", "[select]", "[SELECT]", "2", "0.1", "-3", "15%", "YEAR([when])", "MONTH([when])", "DAY([when])",
           "WEEKDAY([when])", "WEEKDAY([when], 2)", "HOUR([when])", "DAYS([when], DATE(2020, 3, 1))",
           "([when] - DATE(1999, 12, 31))"]  # fmt: skip
TESTS = ["[member]", '[colour] = "red"', '[colour] <> "ÉTÉ"', "ISBLANK([colour])", "ISBLANK([when])", '[code] = ""',
         '[when] >= "2020-03-01"', '[O\'Neil "R&D"] = "O\'Neil"']  # fmt: skip
# In each form, N stands for a number and T for a test.
NUMBER_FORMS = ["(N + N)", "(N - N)", "(N * N)", "(N / N)", "(N / 10)", "(-N)", "(N ^ 2)", "(N ^ 0.5)",
                "(N ^ -1)", "abs(N)", "ln(N)", "sqrt(N)", "round(N)", "round(N, 1)", "round(N, -1)",
                "min(N, N)", "max(N, N, N)", "if(T, N, N)", "if(T, N)", "(N ^ 3)",
                "((1 + [select] / 10) ^ [select])", "((T) * N)"]  # fmt: skip
TEST_FORMS = ["N > N", "N <= N", "N = N", "N <> N", "and(T, T)", "or(T, T, T)", "not(T)", "isblank(N)"]
CATEGORY_FORMS = ['if(T, "a\'b", if(T, "=1+1", ""))', "bands(N, -1, 0.3, 5)", "T"]


def filled(form, random, depth):
    def part(leaves, forms):
        return filled(random.choice(forms), random, depth - 1) if random.random() < depth / 2 else random.choice(leaves)

    parts = {"N": (NUMBERS, NUMBER_FORMS), "T": (TESTS, TEST_FORMS)}
    return "".join(part(*parts[letter]) if letter in parts else letter for letter in form)


def random_formula(random, depth=2):
    formula = filled(random.choice(CATEGORY_FORMS if random.random() < 0.3 else NUMBER_FORMS), random, depth)
    return formula if "[" in formula else random_formula(random, depth)


def random_recipes(random):
    """Options that make columns, one of them from another."""
    derive = {f"made {number}": random_formula(random) for number in range(4)}
    derive["twice made"] = "IF(ISBLANK([made 0]), [select] * 0.1, [select] / 3)"
    merges = {"colour": {"cool": ["green", "blue"]}, "code": {"low": ["1", "007"]}}
    merge = {name: merge for name, merge in merges.items() if random.random() < 0.5}
    return {"derive": derive, "merge": merge}
