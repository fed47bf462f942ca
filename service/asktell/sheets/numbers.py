"""Numbers as people write them: 0,5 and 1,234.5, −3, 1.2×10^-3, 85 % and 80 °C."""

import re
from decimal import Decimal
from typing import Literal, NamedTuple

from asktell.sheets.cells import Cell

Mark = Literal["point", "comma"]

_SPELLINGS = str.maketrans(
    "−–‐‑－＋０１２３４５６７８９．％⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹", "-----+0123456789.%-+0123456789"
)
_INVISIBLE = re.compile("[\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
_NUMBER = re.compile(
    r"'?(?P<sign>[-+]?)\s*(?P<digits>[.,]?[0-9](?:[0-9.,]|[\s'’](?=[0-9]{3}))*)"
    r"(?:(?:[eE]|\s*[x×*·]\s*10\^?)(?P<exponent>[-+]?[0-9]{1,3}))?"
    r"\s*(?P<unit>(?:[^\W\d]|[%°℃℉‰/]).{0,30})?"
)
_SHAPE = r"(?P<whole>\d*|[1-9]\d{0,2}(?:[%s\s'’]\d{3})+)(?:[%s](?P<fraction>\d*))?"
_SHAPES: dict[Mark, re.Pattern[str]] = {
    "point": re.compile(_SHAPE % (",", ".")),
    "comma": re.compile(_SHAPE % (".", ",")),
}
LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_LONGEST = 100


class Written(NamedTuple):
    #: The number in Python's notation under each decimal mark that makes sense of it.
    readings: dict[Mark, str]
    unit: str

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.readings.values())) > 1


def written(text: str) -> Written | None:
    """None if the text is not a number."""
    tidy = _INVISIBLE.sub("", text).strip()
    match = _NUMBER.fullmatch(tidy.translate(_SPELLINGS)) if len(tidy) < _LONGEST else None
    if match is None:
        return None
    exponent = f"e{match['exponent']}" if match["exponent"] else ""
    readings = {}
    for mark, shape in _SHAPES.items():
        if parts := shape.fullmatch(match["digits"]):
            whole = "".join(filter(str.isdigit, parts["whole"]))
            fraction = f".{parts['fraction']}" if parts["fraction"] else ""
            # Nobody groups the thousands of a number that has an exponent.
            if not exponent or whole == parts["whole"]:
                readings[mark] = f"{match['sign']}{whole}{fraction}{exponent}"
    return Written(readings, match["unit"] or "") if readings else None


def is_number(cell: Cell) -> bool:
    if not isinstance(cell, str):
        return True
    number = written(cell)
    return number is not None and number.unit in ("", "%")


def last_digit(notation: str) -> float:
    """The place value of the last digit that is printed."""
    return float(f"1e{Decimal(notation).as_tuple().exponent}")


def printed(number: float, mark: Mark) -> str:
    """The shortest text that reads back as the same number, and as no other."""
    text = repr(number).removesuffix(".0")
    if mark == "point":
        return text
    text = text.replace(".", ",")
    return f"{text}0" if LIKE_THOUSANDS.fullmatch(text) else text
