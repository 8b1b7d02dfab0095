"""Categories that have an order of their own: bands, answers on a scale, months and weekdays."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

from treegui.base.words import fold
from treegui.table.cells import BLANK_MARKS
from treegui.table.inference.dates import MONTH_NAMES

NON_ANSWER = re.compile(
    r"(i )?(don'?t|do not|can'?t|cannot) (know|say|remember)|(i )?(prefer|rather) not( to)? \w+|not (sure|applicable)"
    r"|not (stated|answered|asked)|no (answer|opinion|response)|unsure|unknown|refused|refusal|declined|missing|n/?a|dk"
)
_OFTEN = r"(twice|(a few|several|\d+((-|–| to | or )\d+|\+)?) times) (a|per)"
# As in "4 - Agree", "Agree (4)", "2. $20,000-$39,999" and "b) 25-34".
_NUMBERING = re.compile(r"^\(?-?\d+ ?[-–.=:)] ?(?=[^\W\d])| ?\(\d\d?\)$|^\(?(-?\d\d?|[a-z]) ?[.=:)] +")
_WORDED_RATING = re.compile(r"\d\d? ?[-–=:( ] ?[^\W\d]")
_FEWEST_STEPS, _MOST_STEPS = 3, 60  # Two categories need no order, and no scale is longer.


def _two_sided(low: str, high: str) -> tuple[str, ...]:
    """The steps of a scale such as that from strongly disagree to strongly agree."""
    strengths = ("(extremely|completely|totally)", "(strongly|very|highly)", "(mostly|moderately)?")
    weak = "(somewhat|slightly|fairly|quite|tend to|a little)"
    middle = f"neutral|undecided|neither|neither ({low}|{high}),? n?or ({low}|{high})"

    def steps(side: str) -> list[str]:
        return [f"{strength} ?({side})|({side}) ?{strength}" for strength in (*strengths, weak)]

    return (*steps(low), middle, *reversed(steps(high)))


# Each scale is its steps from lowest to highest, and each step is a pattern for its spellings.
_ANSWER_SCALES: tuple[Sequence[str], ...] = (
    _two_sided("disagree", "agree"),
    _two_sided("dissatisfied|unsatisfied", "satisfied"),
    _two_sided("unlikely", "likely"),
    _two_sided("unimportant", "important"),
    _two_sided("unhappy", "happy"),
    _two_sided("difficult|hard", "easy"),
    _two_sided("negative", "positive"),
    _two_sided("oppose", "support|favou?r"),
    _two_sided("disapprove", "approve"),
    _two_sided("unfavou?rable", "favou?rable"),
    _two_sided("uncomfortable", "comfortable"),
    (
        "never", "almost never|hardly ever|very rarely", "rarely|seldom", "occasionally|once in a while", "sometimes",
        "about half the time", "often|frequently", "very (often|frequently)", "usually|most of the time",
        "almost always", "always|all the time",
    ),
    (
        "never", "less often|rarely", "yearly|annually|once a year", f"{_OFTEN} year", "quarterly",
        "less than once a month", "monthly|once a month", f"{_OFTEN} month|fortnightly",
        "weekly|once a week", f"{_OFTEN} week", "daily|every day|once a day", f"{_OFTEN} day",
    ),
    (
        "terrible|very (poor|bad)", "poor|bad", "below average", "fair", "average|ok|okay|neutral", "above average",
        "good", "very good", "excellent", "outstanding",
    ),
    ("none", "very low", "low", "medium|mid|med|moderate|normal", "high", "very high", "critical|urgent"),
    (
        r"not at all( \w+)?|not \w+ at all|not (important|likely|useful)", r"not (so|very|too) \w+",
        r"(slightly|a little)( \w+)?", r"somewhat( \w+)?", r"(moderately|fairly)( \w+)?", r"very( \w+)?",
        r"extremely( \w+)?",
    ),
)  # fmt: skip
_CALENDAR_SCALES: tuple[Sequence[str], ...] = (
    tuple(f"({names.replace(' ', '|')})\\.?|{month}[月월]" for month, names in enumerate(MONTH_NAMES, 1)),
    (
        "mon(day)?|montag|lundi|lunes|月曜?日?|월(요일)?", "tue(s|sday)?|dienstag|mardi|martes|火曜?日?|화(요일)?",
        "wed(nesday)?|mittwoch|mercredi|miércoles|水曜?日?|수(요일)?",
        "thu(rs?|rsday)?|donnerstag|jeudi|jueves|木曜?日?|목(요일)?",
        "fri(day)?|freitag|vendredi|viernes|金曜?日?|금(요일)?", "sat(urday)?|samstag|samedi|sábado|土曜?日?|토(요일)?",
        "sun(day)?|sonntag|dimanche|domingo|日曜?日?|일(요일)?",
    ),
)  # fmt: skip
_AMOUNT = re.compile(r"(\d+(?:,\d{3})*(?:\.\d+)?)(k\b|m\b)?")
_FACTORS = {"": 1, "k": 1e3, "m": 1e6}
_BELOW = re.compile(r"[<≤]|\b(under|below|less|fewer|younger|up to)\b|未満|以下|미만|이하")
_ABOVE = re.compile(r"[>≥+]|\b(over|above|more|older|greater|plus|and up)\b|以上|이상")
_RANGE = re.compile(r"[-–—~〜]|, |\b(to|and|bis)\b")
_FILLER = re.compile(r"\b(than|or|and|but|from|between|aged?|old|of)\b")
_PERIODS = {"minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 30, "year": 360}  # 12 months, a year.


def is_non_answer(label: str) -> bool:
    """Such as "Don't know", "-9. Refused", or a mark for a blank."""
    key = _key(label)
    return bool(NON_ANSWER.fullmatch(_NUMBERING.sub("", key))) or (key in BLANK_MARKS and key != "none")


def is_open_band(label: str) -> bool:
    """Such as "90 or older"."""
    key = _NUMBERING.sub("", _key(label))
    return bool(_AMOUNT.search(key) and (_ABOVE.search(key) or _BELOW.search(key)))


def _key(label: str) -> str:
    return fold(label).replace("’", "'").replace("_", " ")


def natural_order(labels: Sequence[str]) -> list[str] | None:
    """The labels from lowest to highest, then those such as "Don't know". None unless all the rest are on one scale."""
    if len(labels) > _MOST_STEPS:
        return None
    answers = {label: _key(label) for label in labels if not is_non_answer(label)}
    if len(answers) < _FEWEST_STEPS:
        return None
    unnumbered = {label: _NUMBERING.sub("", key) for label, key in answers.items()}
    scales = (*_ANSWER_SCALES, *_CALENDAR_SCALES)
    order = _in_bands(answers) or _in_bands(unnumbered) or _on_a_scale(unnumbered, scales) or _in_ratings(answers)
    return order and order + [label for label in labels if label not in answers]


def are_months_or_weekdays(labels: Sequence[str]) -> bool:
    """They have an order, but none is higher than another."""
    keys = {label: _NUMBERING.sub("", _key(label)) for label in labels if not is_non_answer(label)}
    return _on_a_scale(keys, _CALENDAR_SCALES) is not None


def _on_a_scale(keys: dict[str, str], scales: Sequence[Sequence[str]]) -> list[str] | None:
    for steps in scales:
        places = {}
        for label, key in keys.items():
            matching = [place for place, step in enumerate(steps) if re.fullmatch(step, key)]
            if not matching:
                break
            places[label] = matching[0]
        if len(places) == len(keys) and len(set(places.values())) >= _FEWEST_STEPS:
            return sorted(places, key=lambda label: (places[label], _first_number(keys[label])))
    return None


def _first_number(key: str) -> int:
    number = re.search(r"\d+", key)
    return int(number[0]) if number else 0


def _in_ratings(keys: dict[str, str]) -> list[str] | None:
    """Numbers of which only some have words, as from "0 - Not at all likely" by way of 1 to 9."""
    n_bare = sum(key.isdecimal() for key in keys.values())
    n_worded = sum(bool(_WORDED_RATING.match(key)) for key in keys.values())
    if n_bare < 2 or not n_worded or n_bare + n_worded < len(keys):
        return None
    return sorted(keys, key=lambda label: _first_number(keys[label]))


def _in_bands(keys: dict[str, str]) -> list[str] | None:
    """Bands do not overlap, and are in one unit. Scores such as 2-1, and codes such as A-12, are not bands."""
    bands = {label: band for label, key in keys.items() if (band := _band(key))}
    units = {_band_unit(key) for key in keys.values()} - {""}
    if len(bands) < len(keys) or len(units) > 1 or all(low == high for low, high in bands.values()):
        return None
    order = sorted(bands, key=bands.__getitem__)
    are_apart = all(bands[lower][1] <= bands[upper][0] for lower, upper in pairwise(order))
    return order if are_apart else None


def _band(key: str) -> tuple[float, float] | None:
    if key in ("none", "never"):
        return 0, 0
    amounts = _AMOUNT.findall(key)
    if len(amounts) not in (1, 2):
        return None
    periods = [_PERIODS[word] for word in re.findall("|".join(_PERIODS), key)] or [1]
    (first, first_suffix), (last, last_suffix) = amounts[0], amounts[-1]
    low = float(first.replace(",", "")) * _FACTORS[first_suffix] * periods[0]
    high = float(last.replace(",", "")) * _FACTORS[last_suffix] * periods[-1]
    if len(amounts) == 2:
        if not first_suffix and low * _FACTORS[last_suffix] < high:  # 25-50k
            low *= _FACTORS[last_suffix]
        return (low, high) if low < high and _RANGE.search(key) else None
    if key.endswith("-"):  # It runs on to the next band.
        return low, math.nextafter(low, math.inf)
    if _BELOW.search(key):
        return -math.inf if low <= 0 else math.ulp(0), low  # Just above 0, which may be a band of its own.
    return (low, math.inf) if _ABOVE.search(key) else (low, low)


def _band_unit(key: str) -> str:
    """The words that are left of a band without its bounds."""
    for pattern in (_AMOUNT, _BELOW, _ABOVE, _RANGE, _FILLER):
        key = pattern.sub(" ", key)
    words = [word.removesuffix("s") for word in re.findall(r"[^\W\d]+", key)]
    return " ".join(sorted(set(words) - {*_PERIODS, "none", "never"}))
