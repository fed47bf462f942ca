"""What a header says: a name, and perhaps a unit."""

import re
import unicodedata

_SUFFIXES = [
    re.compile(rf"(.+?){suffix}")
    for suffix in (
        r" ?\[(.*)\]",
        r" ?\(((?:[^()]|\([^()]*\))*)\)",
        r" / ?(\S.*)",
        r"(?:,| in) (\S+)",
        r"[ _/]((?:mol|wt|vol)[ .]?%)",
        r"[ _/]?(%|[°º] ?[CFK]|[℃℉])",
    )
]
_SYNONYMS = {
    spelling: spellings.split()[0]
    for spellings in (
        "°c c degc oc celsius degreesc degreescelsius",
        "°f f degf fahrenheit",
        "k °k kelvin",
        "s sec secs second seconds",
        "min mins minute minutes",
        "h hr hrs hour hours",
        "d day days",
        "% percent pct",
        "eq equiv equivs equivalents",
        "M mol/l molar",
        "mM mmol/l",
        "uM umol/l",
    )
    for spelling in spellings.split()
}
_FULL_WIDTH = str.maketrans("（）［］／％", "()[]/%")
_LONGEST = 500


def key(text: str) -> str:
    """Equal for names that differ only in case, accents, spacing or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def split_unit(header: str) -> tuple[str, str]:
    """`Temp (°C)`, `Temp [°C]`, `Temp /°C` and `Temp in °C` are each `Temp` and `°C`."""
    header = " ".join(header.translate(_FULL_WIDTH).split())
    for suffix in _SUFFIXES if len(header) < _LONGEST else ():
        if match := suffix.fullmatch(header):
            return match[1], match[2].strip()
    return header, ""


def with_unit(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit else name


def same_unit(one: str, other: str, *, caseless: bool = False) -> bool:
    """Case counts only where it tells milli from mega or molar."""
    one, other = _standard(one), _standard(other)
    if one.casefold() != other.casefold():
        return False
    return caseless or re.sub("[^mM]", "", one) == re.sub("[^mM]", "", other)


def _standard(unit: str) -> str:
    unit = unicodedata.normalize("NFKC", unit.replace("º", "°").replace("˚", "°"))
    unit = re.sub(r"[\s.^()\[\]]", "", unit).replace("μ", "u").replace("Μ", "U")
    return _SYNONYMS.get(unit.casefold(), unit)
