"""Reads the rows of a table as results."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat

from asktell.campaign.limits import MAX_NOTE_LENGTH
from asktell.campaign.setups import Setup
from asktell.campaign.sheets import fields
from asktell.campaign.sheets.points import Sheet, why_not_a_number
from asktell.campaign.sheets.uploads import TableOptions, bad_cells
from asktell.definition.base import MAX_WHOLE
from asktell.definition.errors import quoted
from asktell.definition.outcomes import Outcome
from asktell.sheets.cells import BadCell, as_text, rows_called
from asktell.sheets.headers import key
from asktell.sheets.matching import Field
from asktell.sheets.placeholders import is_placeholder
from asktell.sheets.quantities import Numbers
from asktell.sheets.tables import Column
from asktell.store.observations import Point, Status

_STATUSES: dict[str, Status | None] = {
    **{status.value: status for status in Status},
    **dict.fromkeys(("", "pending", "approximated", "measured", "expired", "done", "ok")),
    "fail": Status.FAILED,
    "canceled": Status.CANCELLED,
}
_CLIENT_LENGTH = 200


@dataclass(slots=True)
class Entry:
    """One row of the table."""

    #: Its place in the columns.
    index: int
    id: int | None
    parameters: Point
    values: dict[str, float]
    std: dict[str, float]
    #: Failed, cancelled or excluded. The others follow from the values.
    status: Status | None
    note: str
    client: str

    @property
    def has_result(self) -> bool:
        return bool(self.values) or self.status is Status.FAILED


class ResultSheet(Sheet):
    def __init__(self, setup: Setup, options: TableOptions, data: bytes) -> None:
        super().__init__(setup, fields.result_fields(setup), options, data)
        self._errors: list[BadCell] = []
        self._count = len(self.table.row_numbers)
        self._statuses = self._read_statuses()
        self.outcomes = self._read_outcomes(std=False)
        self.spreads = self._read_outcomes(std=True)
        if not self.outcomes and fields.STATUS.name not in self.by_name:
            raise self.missing(setup.outcomes, " or ")
        self.entries = self._read_entries()
        if self._errors:
            raise bad_cells(self._errors)

    def _read_entries(self) -> list[Entry]:
        ids = self._read_ids()
        names = list(self.settings)
        columns = [settings.values for settings in self.settings.values()]
        entries = list(
            map(
                Entry,
                range(self._count),
                ids,
                self._maps(names, columns),
                self._maps(list(self.outcomes), [n.values for n in self.outcomes.values()]),
                self._maps(list(self.spreads), [n.values for n in self.spreads.values()]),
                self._statuses,
                self._texts(fields.NOTE, MAX_NOTE_LENGTH),
                self._texts(fields.CLIENT, _CLIENT_LENGTH),
            )
        )
        fresh = [entry for entry in entries if entry.id is None and entry.has_result]
        if len(names) < len(self.setup.parameters) and (fresh or not any(ids)):
            points = list(self._maps(list(self.setup.parameters), self.complete_columns()))
            for entry in fresh:
                entry.parameters = points[entry.index]
        for entry in entries:
            if entry.id is not None and len(entry.parameters) < len(names):
                self._errors += self.unread(entry.index, blanks=False)
        for entry in fresh:
            if len(entry.parameters) < len(self.setup.parameters):
                self._errors += self.unread(entry.index, blanks=True)
        return entries

    def _maps(self, names: list[str], columns: Sequence[Sequence[object]]) -> Iterator[Point]:
        """Each row's cells by name, without those that are None."""
        if not columns:
            return ({} for _ in range(self._count))
        pairs = (zip(names, row, strict=True) for row in zip(*columns, strict=True))
        if any(None in column for column in columns):
            return ({name: value for name, value in row if value is not None} for row in pairs)
        return map(dict, pairs)

    def _read_outcomes(self, *, std: bool) -> dict[str, Numbers]:
        field = fields.std_field if std else fields.outcome_field
        return {
            outcome.name: self._read_outcome(outcome, column, std)
            for outcome in self.setup.definition.outcomes
            if (column := self.by_name.get(field(outcome).name))
        }

    def _read_outcome(self, outcome: Outcome, column: Column, std: bool) -> Numbers:
        numbers = self.numbers(column, outcome.unit)
        absent: dict[str, list[int]] = defaultdict(list)
        for i, value in enumerate(numbers.values):
            if value is None and is_placeholder(cell := as_text(column.cells[i]).strip()):
                absent[cell].append(i)
            elif value is None:
                cause = why_not_a_number(column, numbers, i)
                advice = "" if i in numbers.faults else ". Give a number, or leave the cell blank"
                self._errors.append(self.table.error(column, i, cause + advice))
            elif std and value < 0:
                cause = "a standard deviation cannot be negative"
                self._errors.append(self.table.error(column, i, cause))
        for cell, places in absent.items() if not std else ():
            rows = rows_called([self.table.row_numbers[i] for i in places])
            what = quoted(cell) if cell else "a blank"
            self.warnings.append(f"In {column}, {what} is not a result ({rows}).")
            if status := _STATUSES.get(key(cell)):
                for i in places:
                    self._statuses[i] = self._statuses[i] or status
        return numbers

    def _read_ids(self) -> Sequence[int | None]:
        column = self.by_name.get(fields.ID.name)
        if column is None:
            return [None] * self._count
        ids: list[int | None] = []
        for i, value in enumerate(self.numbers(column).values):
            is_id = value is not None and value.is_integer() and 0 < value < MAX_WHOLE
            ids.append(int(value) if value and is_id else None)
            cell = as_text(column.cells[i]).strip()
            # A spreadsheet that shortens a long id to 1E+07 has lost its digits.
            if cell and (not is_id or "e" in cell.lower()):
                self._errors.append(self.table.error(column, i, f"{quoted(cell)} is not an id"))
        return ids

    def _read_statuses(self) -> list[Status | None]:
        column = self.by_name.get(fields.STATUS.name) or self._own_status_column()
        if column is None:
            return [None] * self._count
        words = {cell: key(as_text(cell)) for cell in set(column.cells)}
        for i, cell in enumerate(column.cells):
            if words[cell] not in _STATUSES:
                cause = (
                    f"{quoted(cell)} is not a status. Use failed or cancelled, or leave it blank"
                )
                self._errors.append(self.table.error(column, i, cause))
        return [_STATUSES.get(words[cell]) for cell in column.cells]

    def _own_status_column(self) -> Column | None:
        """A lab's own "Status" counts if it speaks our language, lest a failed 0 be fitted."""
        for column in self.spare_columns:
            words = (key(as_text(cell)) for cell in set(column.cells))
            if key(column.header) == "status" and all(word in _STATUSES for word in words):
                self.found[fields.STATUS] = self.by_name[fields.STATUS.name] = column
                return column
        return None

    def _texts(self, field: Field, longest: int) -> Iterator[str]:
        column = self.by_name.get(field.name)
        if column is None:
            return repeat("")
        texts = self.table.texts(column)
        for i, text in enumerate(texts):
            if len(text) > longest or "\0" in text:
                cause = f"the text may have {longest:,} characters, none of them NUL"
                self._errors.append(self.table.error(column, i, cause))
        return iter(texts)
