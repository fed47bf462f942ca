"""Writes a table as an xlsx file."""

import io
from collections.abc import Iterable, Sequence

from xlsxwriter import Workbook

from asktell.sheets.cells import Row

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def write_workbook(headers: Sequence[str], columns: Iterable[Row], title: str) -> bytes:
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet(title)
        sheet.freeze_panes(1, 0)
        bold = book.add_format({"bold": True})
        for j, (header, column) in enumerate(zip(headers, columns, strict=True)):
            sheet.write_string(0, j, header, bold)
            for i, cell in enumerate(column, 1):
                if not isinstance(cell, str):
                    sheet.write_number(i, j, cell)
                elif cell:
                    sheet.write_string(i, j, cell)
    return file.getvalue()
