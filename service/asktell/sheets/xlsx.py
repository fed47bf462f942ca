"""Writes a table as an xlsx file.

XlsxWriter makes the workbook and its header. It takes seconds over a million cells, so the rows
are put into its sheet afterwards.
"""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

from xlsxwriter import Workbook

from asktell.sheets.cells import Row, letter

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

_SHEET = "xl/worksheets/sheet1.xml"
_LEAST_WIDTH = 12
# What XML would lose is written as _xHHHH_, and so is the start of any text that looks like that.
_NEEDS_CODE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def write_workbook(headers: Sequence[str], columns: Iterable[Row], title: str) -> bytes:
    file = io.BytesIO()
    with (
        ZipFile(_without_rows(headers, title)) as empty,
        ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as package,
    ):
        for name in empty.namelist():
            part = empty.read(name)
            package.writestr(name, _with_rows(part, list(columns)) if name == _SHEET else part)
    return file.getvalue()


def _without_rows(headers: Sequence[str], title: str) -> io.BytesIO:
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet(title)
        sheet.freeze_panes(1, 0)
        bold = book.add_format({"bold": True})
        for j, header in enumerate(headers):
            sheet.write_string(0, j, header, bold)
            sheet.set_column(j, j, max(len(header) + 2, _LEAST_WIDTH))
    return file


def _with_rows(sheet: bytes, columns: list[Row]) -> bytes:
    numbers = [str(i + 2) for i in range(len(columns[0]))]
    cells = [_cells(letter(j), numbers, column) for j, column in enumerate(columns)]
    rows = (f'<row r="{n}">{"".join(row)}</row>' for n, *row in zip(numbers, *cells, strict=True))
    extent = f'<dimension ref="A1:{letter(len(columns) - 1)}{len(numbers) + 1}"/>'
    before, end, after = re.sub(b"<dimension [^>]*>", extent.encode(), sheet).partition(
        b"</sheetData>"
    )
    return b"".join([before, *map(str.encode, rows), end, after])


def _cells(name: str, numbers: list[str], column: Row) -> Iterator[str]:
    contents = {text: _text_content(text) for text in set(column) if isinstance(text, str)}
    for number, cell in zip(numbers, column, strict=True):
        if not isinstance(cell, str):
            yield f'<c r="{name}{number}"><v>{cell}</v></c>'
        else:
            yield cell and f'<c r="{name}{number}" t="inlineStr">{contents[cell]}</c>'


def _text_content(text: str) -> str:
    coded = _NEEDS_CODE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    space = ' xml:space="preserve"' * (text != text.strip())
    return f"<is><t{space}>{escape(coded)}</t></is>"
