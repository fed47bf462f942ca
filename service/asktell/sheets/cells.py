"""Cells as a file holds them, and the errors that point at one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from xlsxwriter.utility import xl_col_to_name

from asktell.definition.errors import Invalid, pointer_to, quoted

#: A workbook's number, or else text. An empty cell is "".
Cell = float | str
Row = Sequence[Cell]

MAX_CELLS = 10_000_000
MAX_COLUMNS = 2_000
MAX_UNPACKED_BYTES = 256 * 2**20


class TooLarge(Exception):
    """A file that would take too much memory to read."""


class BadCell(Invalid):
    """`row` is the number that a spreadsheet shows, and `column` counts from 0."""

    def __init__(self, row: int, column: int, header: str, cause: str) -> None:
        super().__init__(
            pointer_to("rows", row, letter(column)),
            f"Row {row}, {column_called(column, header)}: {cause}",
        )
        self.row = row


@dataclass(frozen=True)
class Grid:
    """A sheet from A1 on. Rows may differ in length."""

    rows: Sequence[Row]
    #: Empty for a text file.
    name: str = ""
    #: Empty for a workbook.
    delimiter: str = ""
    #: The first row, last row and column of each run of cells that is merged downwards.
    merged: Sequence[tuple[int, int, int]] = field(default=())


def letter(column: int) -> str:
    return str(xl_col_to_name(column))


def column_called(column: int, header: str) -> str:
    return f"column {letter(column)}" + (f" ({quoted(header)})" if header else "")


def as_text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else f"{cell:.15g}"


def filled(row: Row) -> list[Cell]:
    return [cell for cell in row if not isinstance(cell, str) or cell.strip()]


def some(items: Iterable[object], most: int = 8) -> str:
    """A list for a message."""
    listed = list(items)
    more = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(map(str, listed[:most])) + more


def rows_called(numbers: Sequence[int]) -> str:
    return f"row{'s' * (len(numbers) > 1)} {some(numbers)}"


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise TooLarge(
            f"The sheet reaches row {rows:,} and column {columns:,}. It may span {MAX_CELLS:,} "
            f"cells and {MAX_COLUMNS:,} columns: delete any stray cells far from the table."
        )
