"""From an uploaded file to its table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from asktell.definition.errors import Invalid, quoted
from asktell.sheets.cells import Grid, Row, filled, some
from asktell.sheets.delimited import read_delimited
from asktell.sheets.tables import Rating, Table, count_names, find_header, table_in
from asktell.sheets.workbooks import COMPOUND_FILE, ZIP, Workbook


@dataclass(frozen=True)
class Sought:
    """How to know the table when one sees it."""

    rate: Rating
    is_known: Callable[[str], bool]
    #: Whether to take the longest of several sheets that fit, or else to refuse.
    may_choose: bool = False


ANY_TABLE = Sought(count_names, bool, may_choose=True)


@dataclass(frozen=True)
class Upload:
    format: Literal["csv", "xlsx"]
    sheets: list[str]
    table: Table


def read_upload(data: bytes, sought: Sought, sheet: str = "", encoding: str = "") -> Upload:
    if not data.strip():
        raise Invalid("", "The body is empty. Send the file itself, as with curl --data-binary")
    if data.startswith(b"--") and b"content-disposition: form-data" in data[:300].lower():
        raise Invalid("", "The body is a form. Send the file itself, as with curl --data-binary")
    if not data.startswith((ZIP, COMPOUND_FILE)):
        grid = read_delimited(data, encoding, lambda rows: _fit(rows, sought.rate))
        return Upload("csv", [], _table(grid, sought))
    book = Workbook(data)
    names = [_sheet_called(sheet, book.names)] if sheet else book.visible
    return Upload("xlsx", book.names, _table(_best_sheet(book, names, sought), sought))


def _fit(rows: Sequence[Row], rate: Rating) -> tuple[int, int]:
    """With the right delimiter there is a header, and the rows are as wide as it."""
    rating, start = find_header(rows, rate)
    return rating, sum(len(row) == len(rows[start]) for row in rows[start:])


def _sheet_called(wanted: str, names: list[str]) -> str:
    for name in names:
        if name.strip().casefold() == wanted.strip().casefold():
            return name
    if wanted in (numbers := [str(n + 1) for n in range(len(names))]):
        return names[numbers.index(wanted)]
    raise Invalid("/sheet", f"No sheet is called {quoted(wanted)}: use {some(map(quoted, names))}")


def _best_sheet(book: Workbook, names: list[str], sought: Sought) -> Grid:
    best, best_merit = Grid([]), (False, 0)
    equals: list[str] = []
    for name in names:
        grid = book.grid(name)
        rating, start = find_header(grid.rows, sought.rate)
        has_data = any(map(filled, grid.rows[start + 1 :]))
        size = rating * len(grid.rows) if sought.may_choose else rating
        merit = (bool(rating) and has_data, size)
        if merit > best_merit or not best.rows:
            best, best_merit, equals = grid, merit, []
        if merit == best_merit:
            equals.append(name)
    if len(equals) > 1 and best_merit[0] and not sought.may_choose:
        detail = f"The sheets {some(map(quoted, equals))} all fit. Choose one with 'sheet'"
        raise Invalid("/sheet", detail)
    return best


def _table(grid: Grid, sought: Sought) -> Table:
    rating, start = find_header(grid.rows, sought.rate)
    if not rating:
        # So that the message about missing columns can list those that there are.
        rating, start = find_header(grid.rows, count_names)
    if not rating:
        raise Invalid("", "The file has no header: a row with the name of each column")
    return table_in(grid, start, sought.is_known)
