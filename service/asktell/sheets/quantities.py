"""Reads columns as numbers, and settles what the commas and points in them mean."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import filterfalse

from asktell.definition.errors import quoted
from asktell.definition.parameters import MAX_MAGNITUDE
from asktell.sheets.cells import Cell, as_text, rows_called
from asktell.sheets.headers import same_unit
from asktell.sheets.numbers import LIKE_THOUSANDS, Mark, Written, last_digit, written
from asktell.sheets.tables import Column, Table

_PLAIN: dict[Mark, re.Pattern[str]] = {
    "point": re.compile(r"[-+0-9.eE\n]*"),
    "comma": re.compile(r"[-+0-9,eE\n]*"),
}


@dataclass
class Numbers:
    """A column's cells, each as a number or None."""

    values: list[float | None]
    #: Each number in Python's notation with the digits that were written, unless it is a float.
    notations: Sequence[Cell]
    #: What is wrong with each cell that seems to be a number but cannot be used.
    faults: dict[int, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def slack(self, i: int) -> float:
        """How far another number may be from this one, and still print as it."""
        value = self.values[i] or 0.0
        return last_digit(as_text(self.notations[i])) / 2 + 1e-14 * abs(value)


class NumberReader:
    """For the `columns` of a table that hold numbers. A `mark` overrules what their cells say."""

    def __init__(self, table: Table, columns: Sequence[Column], mark: Mark | None) -> None:
        self._table = table
        self._given = mark
        # Those who group thousands with points separate cells with semicolons.
        self._presumed: Mark | None = None if table.grid.delimiter == ";" else "point"
        marks = {mark} if mark else _marks_in(columns) or _marks_in(table.columns)
        #: The file's decimal mark, if anything settles it.
        self.mark = marks.pop() if len(marks) == 1 else None

    def read(self, column: Column, unit: str = "", *, fractions: bool = False) -> Numbers:
        """Cells may repeat the `unit`. With `fractions`, 85% is 0.85."""
        if numbers := self._read_plain(column):
            return numbers
        parsed = {cell: written(cell) for cell in set(column.cells) if isinstance(cell, str)}
        marks = {mark for number in parsed.values() if (mark := _mark_shown(number))}
        mark = self._given or (None if len(marks) > 1 else marks.pop() if marks else self.mark)
        notations: list[Cell] = []
        numbers = Numbers([], notations)
        grouped, percentages = [], []
        for i, cell in enumerate(column.cells):
            notation = cell
            if isinstance(cell, str) and (number := parsed[cell]):
                try:
                    notation = self._notation(cell, number, mark)
                    notation = _in_unit(notation, number.unit, unit or column.unit, fractions)
                except ValueError as error:
                    notation, numbers.faults[i] = "", f"{quoted(cell)} {error}"
                if number.is_ambiguous and notation and "." not in str(notation):
                    grouped.append(i)
                if number.unit == "%" and not (unit or column.unit):
                    percentages.append(i)
            elif isinstance(cell, str):
                notation = ""
            value = None if notation == "" else float(notation)
            if value is not None and not abs(value) <= MAX_MAGNITUDE:
                value, numbers.faults[i] = None, f"a value must lie within ±{MAX_MAGNITUDE:g}"
            notations.append(notation)
            numbers.values.append(value)
        for places in (grouped, percentages):
            if places := [i for i in places if i not in numbers.faults]:
                rows = rows_called([self._table.row_numbers[i] for i in places])
                example = f"{quoted(column.cells[places[0]])} is read as {notations[places[0]]}"
                numbers.warnings.append(f"In {column}, {example} ({rows}).")
        return numbers

    def _read_plain(self, column: Column) -> Numbers | None:
        """The usual column, at once: nothing but blanks and bare numbers under a settled mark."""
        cells = column.cells
        texts = [cell for cell in cells if isinstance(cell, str)]
        joined = "\n".join(texts)
        mark: Mark | None = "point"
        if "." in joined or "," in joined:
            mark = self._given or _first_mark(texts) or self.mark or self._presumed
        if mark is None or not _PLAIN[mark].fullmatch(joined):
            return None
        if mark == "comma":
            cells = [c.replace(",", ".") if isinstance(c, str) else c for c in cells]
        try:
            values = [None if cell == "" else float(cell) for cell in cells]
        except ValueError:
            return None
        largest = max(map(abs, filter(None, values)), default=0)
        return Numbers(values, cells) if largest <= MAX_MAGNITUDE else None

    def _notation(self, cell: str, number: Written, mark: Mark | None) -> str:
        readings = number.readings
        if self._given and self._given not in readings:
            raise ValueError(f"is not a number with decimal={self._given}")
        if not number.is_ambiguous:
            return next(iter(readings.values()))
        if mark is None and "," not in cell:
            mark = self._presumed
        if mark is None:
            raise ValueError(
                f"could be {readings['point']} or {readings['comma']}, and nothing else in the "
                "file settles it. Set decimal=point or decimal=comma"
            )
        return readings[mark]


def _mark_shown(number: Written | None) -> Mark | None:
    return next(iter(number.readings)) if number and len(number.readings) == 1 else None


def _marks_in(columns: Iterable[Column]) -> set[Mark]:
    return {mark for column in columns if (mark := _first_mark(column.cells))}


def _first_mark(cells: Iterable[Cell]) -> Mark | None:
    marked = (c for c in cells if isinstance(c, str) and ("." in c or "," in c))
    telling = map(written, filterfalse(LIKE_THOUSANDS.fullmatch, marked))
    shown = (_mark_shown(n) for n in telling if n and n.unit in ("", "%"))
    return next(filter(None, shown), None)


def _in_unit(notation: str, written_unit: str, unit: str, fractions: bool) -> str:
    if not written_unit or same_unit(written_unit, unit):
        return notation
    if written_unit == "%" and fractions and "%" not in unit:
        return str(Decimal(notation).scaleb(-2))
    if written_unit == "%" and (not unit or "%" in unit):
        return notation
    raise ValueError(f"is not a number in {quoted(unit)}" if unit else "is not a plain number")
