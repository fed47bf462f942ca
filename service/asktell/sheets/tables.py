"""Finds the table in a sheet: below its titles, and without the rows that are not data."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

from asktell.definition.errors import quoted
from asktell.sheets.cells import BadCell, Cell, Grid, Row, as_text, column_called, filled, letter
from asktell.sheets.delimited import unescaped
from asktell.sheets.headers import key, split_unit
from asktell.sheets.numbers import is_number, written
from asktell.sheets.placeholders import is_placeholder

#: How much a row looks like the header. 0 is not at all.
Rating = Callable[[Row], int]

HEADER_WITHIN_ROWS = 100
_UNIT_WORDS = {"unit", "units"}
_SETTINGS = {
    **dict.fromkeys(("start", "low", "lower", "min", "minimum"), "low"),
    **dict.fromkeys(("stop", "high", "upper", "max", "maximum"), "high"),
    "step": "step",
}
_SUMMARY = re.compile(
    r"(grand|sub)?totals?|sum|summe|mean|average|avg|mittelwert|median|min(imum)?|max(imum)?"
    r"|sd|std|stdev|stddev|count"
)
_UNIT = re.compile(
    r"[(\[].*[)\]]|.*[%°℃/].*|[cmµμunkMG]?([gLlMmsAVWKJN]|Pa|Hz|bar|mol)"
    r"|sec|min|hr?|psi|atm|ppm|rpm|(deg ?)?[CF]|eq\.?|equiv\.?"
)


@dataclass(frozen=True)
class Column:
    index: int
    header: str
    #: From the header, or from a row of units under it.
    unit: str
    cells: Sequence[Cell]
    #: `low`, `high` and `step`, if rows under the header give them.
    settings: dict[str, Cell]

    def __str__(self) -> str:
        return column_called(self.index, self.header)


@dataclass(frozen=True)
class Table:
    grid: Grid
    header_row: int
    columns: list[Column]
    #: The row that a spreadsheet shows for each of a column's cells.
    row_numbers: list[int]
    #: Why each of the other rows is not data.
    left_out: dict[int, str]

    @property
    def warnings(self) -> list[str]:
        return [f"Row {row} {why}, and is skipped." for row, why in self.left_out.items()]

    def error(self, column: Column, i: int, cause: str) -> BadCell:
        return BadCell(self.row_numbers[i], column.index, column.header, cause)

    def texts(self, column: Column) -> list[str]:
        if self.grid.delimiter:
            return [unescaped(str(cell)) for cell in column.cells]
        return list(map(as_text, column.cells))

    def merged_down(self, column: Column) -> Column:
        """With a merged cell's content in each row that it spans."""
        cells = list(column.cells)
        spans = [(first, last) for first, last, j in self.grid.merged if j == column.index]
        places = {number - 1: i for i, number in enumerate(self.row_numbers)} if spans else {}
        reached = -1
        for first, last in sorted(spans):
            if first in places and first > reached:
                reached = min(last, len(self.grid.rows))
                for row in places.keys() & range(first, reached + 1):
                    cells[places[row]] = cells[places[first]]
        return Column(column.index, column.header, column.unit, cells, column.settings)


def find_header(rows: Sequence[Row], rate: Rating) -> tuple[int, int]:
    """The rating and index of the first row that is rated highest."""
    ratings = [rate(row) for row in rows[:HEADER_WITHIN_ROWS]] or [0]
    return max(ratings), ratings.index(max(ratings))


def count_names(row: Row) -> int:
    """Rates a row when no names are known: a header is wide, and free of numbers."""
    cells = filled(row)
    return max(len(set(cells)) - 2 * sum(map(is_number, cells)), 0)


def table_in(grid: Grid, start: int, is_known: Callable[[str], bool]) -> Table:
    """The table whose header has the index `start`. `is_known` tells the headers that matter."""
    header = grid.rows[start]
    headers = [unescaped(as_text(cell).strip()) for cell in header]
    body = {
        number: row
        for number, row in enumerate(grid.rows[start + 1 :], start + 2)
        if (row and row[0] != "" and str(row[0]).strip()) or filled(row)
    }
    left_out = {number: "repeats the header" for number, row in body.items() if row == header}
    known = {j for j, text in enumerate(headers) if is_known(text)}
    described = _rows_about_columns(body, known)
    left_out |= {number: f"gives each column's {what}" for what, number in described.items()}
    left_out |= _remarks(body, known, len(filled(header)))
    data = {number: row for number, row in body.items() if number not in left_out}
    if grid.delimiter:
        _refuse_spills(data, len(header), grid.delimiter)

    columns = []
    for j, (text, *cells) in enumerate(zip_longest(headers, *data.values(), fillvalue="")):
        about = {what: body[n][j] for what, n in described.items() if filled(body[n][j : j + 1])}
        unit = as_text(about.pop("unit", "")).strip()
        unit = unit[1:-1] if unit.startswith(("(", "[")) and unit.endswith((")", "]")) else unit
        if text or any(cell != "" for cell in cells):
            is_unit = key(unit) not in _UNIT_WORDS and not is_placeholder(unit)
            unit = split_unit(str(text))[1] or (unit if is_unit else "")
            columns.append(Column(j, str(text), unit, cells, about))
    return Table(grid, start + 1, columns, list(data), dict(sorted(left_out.items())))


def _label(row: Row) -> tuple[int, str]:
    return next((j, as_text(cell).strip()) for j, cell in enumerate(row) if as_text(cell).strip())


def _rows_about_columns(body: dict[int, Row], known: set[int]) -> dict[str, int]:
    """The rows right under the header that give `unit`, `low`, `high` or `step`."""
    found: dict[str, int] = {}
    for number, row in body.items():
        j, label = _label(row)
        if key(label) in _UNIT_WORDS or (not found and _holds_units(row, body.values())):
            what = "unit"
        elif j == 0 and j not in known and key(label) in _SETTINGS:
            what = _SETTINGS[key(label)]
        else:
            break
        if what in found:
            # A label that comes again is a category, as in a column of low and high.
            return {what: n for what, n in found.items() if what == "unit"}
        found[what] = number
    labels = {key(_label(body[n])[1]) for what, n in found.items() if what != "unit"}
    if labels and sum(key(as_text(row[0])) in labels for row in body.values()) > len(labels):
        return {what: n for what, n in found.items() if what == "unit"}
    return found


def _holds_units(row: Row, body: Iterable[Row]) -> bool:
    """It has no number, and what stands above the numbers is mostly units."""
    texts = {j: as_text(cell).strip() for j, cell in enumerate(row) if not is_placeholder(cell)}
    if any(written(text) for text in texts.values() if not text.startswith("1/")):
        return False
    below = list(islice(body, HEADER_WITHIN_ROWS))
    units = [
        bool(_UNIT.fullmatch(text))
        for j, text in texts.items()
        if any(j < len(later) and is_number(later[j]) for later in below)
    ]
    return 2 * sum(units) >= len(units) > 0


def _remarks(body: dict[int, Row], known: set[int], width: int) -> dict[int, str]:
    """Comments anywhere, and the totals and footnotes at the end."""
    found = {
        number: "is a comment"
        for number, row in body.items()
        if str(row[0]).startswith("# ") and not any(map(is_number, row[1:]))
    }
    for number, row in reversed(body.items()):
        j, label = _label(row)
        if _SUMMARY.fullmatch(key(label)) and not _names_a_category(body, number, j, known):
            found[number] = f"is a summary, {quoted(label)}"
        elif width > 1 and len(filled(row)) == 1 and j == 0 and not written(label):
            found[number] = f"is a remark, {quoted(label)}"
        elif number not in found:
            break
    return found


def _names_a_category(body: dict[int, Row], number: int, j: int, known: set[int]) -> bool:
    """`max` in a column of words, in a row that is filled in, may well be one of them."""
    above = [row[j] for n, row in body.items() if n < number and filled(row[j : j + 1])]
    complete = all(filled(body[number][k : k + 1]) for k in known)
    return j in known and complete and not (above and is_number(above[0]))


def _refuse_spills(data: dict[int, Row], width: int, delimiter: str) -> None:
    """An unquoted delimiter shifts the cells after it under the wrong headers."""
    for number, row in data.items():
        if len(row) > width and filled(row[width:]):
            cause = (
                f"the row has {len(row)} cells, but the header ends at column {letter(width - 1)}. "
                f"Put quotation marks around any cell that holds a {delimiter!r}"
            )
            raise BadCell(number, len(row) - 1, "", cause)
