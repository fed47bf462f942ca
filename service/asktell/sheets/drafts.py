"""Drafts an experiment's parameters and outcomes from the columns of a table."""

import math
import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from asktell.definition.experiment import MAX_OUTCOMES, MAX_PARAMETERS, RESERVED_PREFIX
from asktell.definition.outcomes import OBJECTIVE
from asktell.definition.parameters import MAX_LEVELS
from asktell.sheets.cells import as_text, letter
from asktell.sheets.headers import split_unit
from asktell.sheets.matching import Role
from asktell.sheets.numbers import written
from asktell.sheets.placeholders import is_placeholder
from asktell.sheets.quantities import NumberReader
from asktell.sheets.tables import Column, Table

Json = dict[str, Any]

MOST_CATEGORIES = 200
MOST_LEVELS = 6
LOG_SPAN = 1000
# Words in a header that hint at what the column is.
_HIGHER = re.compile(
    r"\b(yield|conversion|selectivity|purity|efficiency|ee|pce|ton|tof|stability|strength"
    r"|activity|titer|titre|productivity|score|response|result|increase)\b"
)
_LOWER = re.compile(r"\b(cost|loss|impurity|impurities|error|defects?|waste|roughness)\b")
_DERIVED = re.compile(r"\b(predicted|expected|std|sd|stdev|objective|priority)\b")
_BOOKKEEPING = re.compile(
    r"(id|index|no|nr|number|entry|(run|exp|experiment|sample|trial)( id| no| number)?|round|batch"
    r"|date|timestamp|operator|well|plate|notes?|comments?|remarks?|status|.*file|unnamed \d+)"
)


@dataclass
class Draft:
    """A column as a parameter and as an outcome, where it can be one, and the likelier role."""

    column: Column
    name: str
    #: The cells that are not blank, nor placeholders for a number.
    entries: list[str]
    parameter: Json | None = None
    outcome: Json | None = None
    role: Role = "ignored"
    reason: str = ""

    @property
    def words(self) -> str:
        return " ".join(re.findall("[a-z0-9]+", self.name.lower()))


def draft_columns(table: Table, reader: NumberReader, outcomes: Collection[int]) -> list[Draft]:
    """`outcomes` are the indices of the columns that are known to be results."""
    names: set[str] = set()
    drafts = [_draft(table, reader, column, names) for column in table.columns]
    for draft in drafts:
        draft.reason = draft.reason or _reason_to_ignore(draft)
    usable = [draft for draft in drafts if not draft.reason]
    measured = [draft for draft in usable if draft.outcome]
    results = (
        [draft for draft in drafts if draft.outcome and draft.column.index in outcomes]
        or [
            d
            for d in measured
            if _HIGHER.search(d.words) or _LOWER.search(d.words) or not d.entries
        ]
        or measured[-1:]
    )[:MAX_OUTCOMES]
    for draft in results:
        draft.role, draft.reason = "outcome", ""
    _choose_parameters([draft for draft in usable if draft.role != "outcome"], results)
    return drafts


def _choose_parameters(drafts: list[Draft], results: list[Draft]) -> None:
    """Conditions come before results, and are known wherever a result is."""
    first = min((draft.column.index for draft in results), default=math.inf)
    if not any(draft.column.index < first for draft in drafts):
        first = math.inf
    rows = {
        i
        for draft in results
        for i, cell in enumerate(draft.column.cells)
        if not is_placeholder(cell)
    }
    chosen = 0
    for draft in drafts:
        if draft.parameter is None:
            draft.reason = "is empty"
        elif draft.column.index > first:
            draft.reason = "comes after a result, so it may be another one"
        elif any(draft.column.cells[i] == "" for i in rows):
            draft.reason = "is blank in rows that have a result"
        elif len(set(draft.entries)) == 1 < len(draft.entries):
            draft.reason = "never changes"
        elif chosen == MAX_PARAMETERS:
            draft.reason = f"would be more than {MAX_PARAMETERS} parameters"
        else:
            draft.role, chosen = "parameter", chosen + 1


def _reason_to_ignore(draft: Draft) -> str:
    if not draft.column.header:
        return "has no header"
    if draft.column.header.startswith(RESERVED_PREFIX) or _BOOKKEEPING.fullmatch(draft.words):
        return "looks like bookkeeping"
    return "looks calculated, not measured" if _DERIVED.search(draft.words) else ""


def _draft(table: Table, reader: NumberReader, column: Column, taken: set[str]) -> Draft:
    label = split_unit(column.header)[0]
    texts = [text.strip() for text in table.texts(table.merged_down(column))]
    name = identifier(label, column.index, taken)
    draft = Draft(column, name, [text for text in texts if not is_placeholder(text)])
    numbers = reader.read(column)
    values = [value for value in numbers.values if value is not None]
    has_percent = any(text.endswith("%") for text in draft.entries)
    unit = column.unit or ("%" if values and has_percent else "")
    named = {"name": name, "label": label[:200] * (label != name), "unit": unit[:200]}
    named = {key: text for key, text in named.items() if text}
    ambiguous = [i for i in numbers.faults if (n := written(texts[i])) and n.is_ambiguous]
    if ambiguous:
        raise table.error(column, ambiguous[0], numbers.faults[ambiguous[0]])
    if 2 * len(values) > len(draft.entries) or not draft.entries:
        goal = "minimize" if _LOWER.search(draft.words) else "maximize"
        draft.outcome = named | {"goal": goal}
        draft.parameter = named | _range(values, column) if values else None
        return draft
    # Among words, TBA is a salt and None an additive.
    draft.entries = list(filter(None, texts))
    categories = list(dict.fromkeys(draft.entries))
    if len(categories) > MOST_CATEGORIES or max(map(len, categories)) > 500:
        draft.reason = "looks like free text"
    else:
        draft.parameter = named | {"type": "categorical", "values": _one_spelling(categories)}
    return draft


def _one_spelling(categories: list[str]) -> list[str]:
    spellings: dict[str, str] = {}
    for category in categories:
        spellings.setdefault(category.casefold(), category)
    return list(spellings.values())


def _range(values: list[float], column: Column) -> Json:
    given = {
        what: float(next(iter(number.readings.values())))
        for what, cell in column.settings.items()
        if (number := written(as_text(cell))) and not number.is_ambiguous
    }
    levels = sorted(set(values))
    low, high = given.get("low", levels[0]), given.get("high", levels[-1])
    step = given.get("step", 0)
    if given and low < high:
        return {"type": "real", "low": low, "high": high} | (
            {"step": step} if 0 < step <= high - low else {}
        )
    low, high = levels[0], levels[-1]
    scale = {"scale": "log"} if low > 0 and high >= LOG_SPAN * low else {}
    if 1 < len(levels) <= MOST_LEVELS and len(values) >= 3 * len(levels):
        return {"type": "discrete", "values": levels, **scale}
    if all(level.is_integer() and abs(level) < MAX_LEVELS for level in levels):
        return {"type": "integer", "low": int(low), "high": int(high), **scale}
    return {"type": "real", "low": low, "high": high, **scale}


def identifier(label: str, index: int, taken: set[str]) -> str:
    """A valid name that is not yet `taken`, and is from now on."""
    plain = unicodedata.normalize("NFKD", label.casefold()).encode("ascii", "ignore").decode()
    name = "_".join(re.findall("[a-z0-9]+", plain))[:50] or f"column_{letter(index).lower()}"
    if name[0].isdigit() or name == OBJECTIVE or name.startswith(RESERVED_PREFIX):
        name = f"x_{name}"
    while name in taken:
        name = f"{name}_{letter(index).lower()}"
    taken.add(name)
    return name
