"""What a column's name suggests. It decides a column's role only where the values could mean two things."""

import re
from enum import Enum, auto


class Hint(Enum):
    PERSON = auto()  # Customer, Patient ID, Full name
    KEY = auto()  # Order ID, uuid
    NUMBER = auto()  # Policy number
    CODE = auto()  # Claim code
    THING = auto()  # Zip, Store ID, Product
    ROW_NUMBER = auto()
    MEASURE = auto()  # Age, Week number
    NONE = auto()


def _any_of(words: str) -> str:
    return "(" + "|".join(words.split()) + ")"


_PEOPLE = _any_of(
    "customer cust client patient subject user member respondent participant employee student person household "
    "passenger applicant borrower donor visitor buyer kunden? 顧客 会員 고객 회원"
)
_STAFF = _any_of("staff agent adviser advisor rep representative colleague manager owner assignee mitarbeiter 担当者")
_PLACES = _any_of("store shop branch region district county state sku")
_THINGS = _any_of(
    "city country area zone site office location territory product item article category type class group "
    "department dept brand model plan channel status"
)
_MEASURES = _any_of(
    "age ages day days week month quarter year years hour hours minute minutes second seconds time period duration "
    "tenure index score scores rank rating level grade points value amount price cost income salary spend sales "
    "balance count quantity qty units total size length width height weight depth distance area speed temperature "
    "temp dose percent pct rate visit visits floor trial step round education"
)
_KEY = _any_of("id uid uuid guid key ref reference")
_NUMBER = _any_of("number num no nr nbr nummer # 番号 번호")
_ENDING = f" ?({_KEY}|{_NUMBER}|code)$"

# The first that is found in a name's words decides. They are in lower case, and parted by single spaces.
_PATTERNS = [
    (Hint.PERSON, rf"\b{_PEOPLE}{_ENDING}|^{_PEOPLE}( name)?$|^((full|first|last|sur) ?)?name$|^id$"),
    (Hint.THING, r"\b((zip|post|postal) ?code|zip|plz|cep|fips|code postal)$|郵便番号|우편번호"),
    (Hint.THING, rf"\b({_PLACES}|{_THINGS}){_ENDING}|^{_PLACES}$"),
    (Hint.KEY, rf"\b{_KEY}$|^id "),
    (Hint.CODE, r"\bcode$"),
]
_NUMBERED = (Hint.NUMBER, rf"( {_NUMBER}|番号|번호|nummer)$")
_PATTERNS_FOR_WORDS = [
    *_PATTERNS,
    (Hint.PERSON, rf"\b{_PEOPLE}( name)?$"),
    (Hint.THING, rf"\b({_PLACES}|{_THINGS})( name)?$"),
    _NUMBERED,
]
_PATTERNS_FOR_NUMBERS = [
    *_PATTERNS,
    (Hint.ROW_NUMBER, r"^(row ?)?(index|idx|row|rownames?|no|nr|#|seq|line|obs)$|^unnamed \d+$|^(column|v)? ?1?$"),
    (Hint.MEASURE, rf"\b{_MEASURES}\b|^[a-z] ?\d*$"),
    _NUMBERED,
]


def _words_of(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?=#)", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))


def speaks_of_people(name: str) -> bool:
    """Such as "Staff", "Served by" or "Who helped you?". It is a wider test than that for `Hint.PERSON`."""
    people = f"({_PEOPLE}|{_STAFF})s?"
    return bool(re.search(rf"\b{people}( names?)?$|^names?$| by$|^who |^which {people} ", _words_of(name)))


def is_headed_as_people(name: str) -> bool:
    """Whether labels under it would be people, as under "Agent ID" or "Name of agent", but not "Type of agent"."""
    words = " ".join(reversed(_words_of(name).split(" of ")))
    return hint_in(words, holds_numbers=False) is Hint.PERSON or speaks_of_people(re.sub(_ENDING, "", words))


def hint_in(name: str, holds_numbers: bool) -> Hint:
    if name == "X":  # What R calls its row names.
        return Hint.ROW_NUMBER
    words = _words_of(name)
    patterns = _PATTERNS_FOR_NUMBERS if holds_numbers else _PATTERNS_FOR_WORDS
    return next((hint for hint, pattern in patterns if re.search(pattern, words)), Hint.NONE)
