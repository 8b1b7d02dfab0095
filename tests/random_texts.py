"""Columns of lists, of names and places, and of comments, drawn at random and typed as people type them."""

from itertools import chain

import numpy as np
import pandas as pd

import treegui
from tests.support import FULL

SEPARATORS = ["; ", ";", ", ", ",", " | ", "|", "\n", "、", " / ", " + "]
OPTIONS = [
    "Price", "Delivery", "App", "Apple Pay", "Staff", "Returns", "Opening hours", "Qualität", "Échanges", "Доставка",
    "価格", "100% cotton", "Kid's menu", "a_b", "[Other]", 'The "look"', "=Sum", "Ads (TV, radio, web)",
    "Fees, charges", "Price, in general",
]  # fmt: skip
PLAIN_WORDS = [
    "order", "parcel", "came", "today", "box", "was", "fine", "nice", "shop", "help", "call", "again", "with", "from",
    "very", "good", "staff", "time", "week", "item", "size", "colour", "refunded", "prefund", "price",
]  # fmt: skip
TELLING_WORDS = ["refund", "don't", "café", "возврат", "λάθος", "iade", "größe", "返金", "キャンセル", "😡"]
_AROUND = [
    "{}",
    "{}!",
    "({})",
    "«{}»",
    "{}…",
    '"{}"',
    "{},",
    "{}'s",
    "x{}",
    "{}s",
    "\t{}\n",
    "{}👍",
    "a-{}",
    "{}\u00a0",
]


def made_up_words(random, size):
    syllables = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
    words = dict.fromkeys("".join(random.choice(syllables, 3)) for _ in range(2 * size))
    return list(words)[:size]


def draw_ticks(random, n_options, size):
    return random.random((size, n_options)) < random.uniform(0.1, 0.5, n_options) * min(1, 8 / n_options)


def as_lists(random, options, ticks, separator, is_tidy=True):
    """Untidy lists are in any order, and have stray spaces and capitals."""

    def typed(option):
        return random.choice([option, option, option, option.upper(), f" {option} ", option.replace(" ", "  ")])

    cells = []
    for row in ticks:
        chosen = [option for option, is_ticked in zip(options, row, strict=True) if is_ticked]
        cells.append(separator.join(chosen if is_tidy else map(typed, random.permutation(chosen).tolist())) or None)
    return cells


def not_lists(random, size):
    """Columns whose cells have parts, each of which keeps to its place."""

    def drawn(stock):
        chances = 1 / np.arange(1, len(stock) + 1) ** random.uniform(0, 1.2)
        return random.choice(len(stock), size, p=chances / chances.sum())

    def stock(least, most):
        return np.array([word.title() for word in made_up_words(random, int(random.integers(least, most)))])

    def sometimes(texts, share):
        return np.where(random.random(size) < share, texts, "")

    given, family, cities, states, sizes = stock(3, 60), stock(3, 200), stock(4, 150), stock(2, 30), stock(2, 5)
    first, last, city = given[drawn(given)], family[drawn(family)], drawn(cities)
    state = random.integers(len(states), size=len(cities))[city]
    place, country = cities[city] + ", " + states[state], sizes[state % len(sizes)]
    return {
        "names": last + ", " + first,
        "names with more": last + sometimes(", " + first, 0.9) + sometimes(", Jr", 0.15),
        "names from one stock": given[drawn(given)] + ", " + first,
        "full names": first + " " + sometimes(given[drawn(given)] + " ", 0.3) + last,
        "places": place,
        "places, some shorter": cities[city] + sometimes(", " + states[state], 0.7),
        "places, some longer": place + sometimes(", " + country, 0.5),
        "places, with and without the city": sometimes(cities[city] + ", ", 0.7) + states[state] + ", " + country,
        "paths": country + " / " + states[state] + sometimes(" / " + cities[city], 0.6),
        "variants": sizes[drawn(sizes)] + "; " + states[drawn(states)] + "; " + first,
        "scores": np.array([f"{home}/{away}" for home, away in random.integers(0, 6, (size, 2))]),
        "comments": np.array(comments(random, size)),
    }


def comments(random, size, stock=PLAIN_WORDS):
    return [" ".join(random.choice(stock, random.integers(4, 12))).capitalize() + "." for _ in range(size)]


def with_word(random, texts, word, has_word):
    return [
        f"{text[:-1]} {word} {random.choice(PLAIN_WORDS)}." if has else text
        for text, has in zip(texts, has_word, strict=True)
    ]


def random_text_model(seed, algorithm="cart"):
    """A model on a list, on words and on CONTAINS, and new rows that press on how each is matched."""
    random, size = np.random.default_rng(seed), 400
    separator = random.choice(SEPARATORS)
    options = [*OPTIONS[:3], *random.choice(OPTIONS[3:], 4, replace=False).tolist()]
    words = random.choice(TELLING_WORDS, 3, replace=False).tolist()
    ticks, uses = draw_ticks(random, len(options), size), random.random((size, len(words))) < 0.3
    texts = comments(random, size)
    for word, has_word in zip(words, uses.T, strict=True):
        texts = with_word(random, texts, word, has_word)
    plans = ["Basic", "Plus  Ünï", "plus max", "50%_off", None]
    frame = pd.DataFrame(
        {"Why": as_lists(random, options, ticks, separator), "Note": texts, "Plan": random.choice(plans, size)}
    )
    frame.loc[random.random(size) < 0.1, "Note"] = None
    amount = 3 * uses.sum(axis=1) + ticks @ random.uniform(1, 2, len(options)) + 3 * frame.Plan.isin(plans[1:4:2])
    frame["y"] = amount + 3 * frame.Why.isna()
    is_marked = 'OR(CONTAINS([Plan], "S ü"), CONTAINS([plan], "%_"), AND([Plan] = "Basic", CONTAINS([Note], "ox")))'
    how = FULL | {"max_leaves": 40} if algorithm == "cart" else {"algorithm": algorithm, "holdout": 0}
    model = treegui.train(frame, "y", words=["Note"], ignore=["Plan"], derive={"Marked": is_marked}, **how)

    def pressing():
        spelt = [random.choice([word, word.upper(), word.title(), word.replace("'", "’")]) for word in [*words, "box"]]
        return " ".join(random.choice(_AROUND).format(word) for word in spelt if random.random() < 0.6)

    lists = [
        as_lists(random, [*options, "Appliances"], draw_ticks(random, 8, 20), mark, False)
        for mark in (separator, separator, "|")
    ]
    rows = pd.DataFrame(
        {
            "Why": [*chain(*lists), " ", separator, "App" + separator],
            "Note": [*(pressing() for _ in range(60)), None, "...", "İADE"],
            "Plan": random.choice([*plans, "PLUS ÜNÏ", "50% off", " "], 63),
        }
    )
    return model, rows.astype("str")
