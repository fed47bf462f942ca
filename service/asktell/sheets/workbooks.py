"""Reads the sheets of an xlsx file."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from asktell.definition.errors import Invalid
from asktell.sheets.cells import Cell, Grid, TooLarge
from asktell.sheets.packages import Package

ZIP = b"PK\x03\x04"
#: How .xls files and encrypted workbooks start.
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
UNCALCULATED = "an uncalculated formula"
MAX_SHEETS = 200


class Workbook:
    def __init__(self, data: bytes) -> None:
        if data.startswith(COMPOUND_FILE):
            detail = "This is an old .xls file, or has a password. Save it as a plain .xlsx or CSV"
            raise Invalid("", detail)
        with _refusing_damage():
            self._package = Package(data)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        if len(sheets) > MAX_SHEETS:
            raise TooLarge(f"A workbook may have {MAX_SHEETS} sheets.")
        self.names = [sheet.name for sheet in sheets]
        self.visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    def grid(self, name: str) -> Grid:
        with _refusing_damage():
            survey = self._package.survey(name)
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=True)
            cells: list[list[Any]] = [
                [cell if type(cell) in (float, str) else _plain(cell) for cell in row]
                for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
            ]
            for i, j in survey.percentages:
                if isinstance(cells[i][j], float):
                    cells[i][j] = f"{Decimal(repr(cells[i][j])).scaleb(2):f} %"
            for i, j in survey.uncalculated:
                if i < len(cells) and j < len(cells[i]):
                    cells[i][j] = UNCALCULATED
            merged = [(a[0], b[0], a[1]) for a, b in sheet.merged_cell_ranges if b[0] > a[0]]
        return Grid(cells, name, merged=merged)


def _plain(cell: object) -> Cell:
    """Dates and truth values become text, so that neither is ever taken for a number."""
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, bool):
        return str(cell).upper()
    return float(cell) if isinstance(cell, int) else str(cell)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (TooLarge, KeyboardInterrupt, SystemExit):
        raise
    # The reader is written in Rust, whose panics are not Exceptions.
    except BaseException as error:
        cause = str(error)[:100].encode(errors="replace").decode()
        detail = f"This is not an xlsx workbook, or it is damaged ({cause}). Save it as xlsx or CSV"
        raise Invalid("", detail) from None
