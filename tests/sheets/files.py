"""Builds the files that the tests send, and reads those that come back."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from python_calamine import CalamineWorkbook
from xlsxwriter import Workbook

Rows = Sequence[Sequence[Any]]

FIRST_SHEET = "xl/worksheets/sheet1.xml"


def delimited(rows: Rows, delimiter: str = ",", encoding: str = "utf-8") -> bytes:
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows(rows)
    return file.getvalue().encode(encoding)


@contextmanager
def writing(file: io.BytesIO, **sheets: Rows) -> Iterator[Workbook]:
    """A workbook with these sheets, to which a test may add formats and formulas."""
    with Workbook(file, {"in_memory": True, "strings_to_formulas": False}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for i, row in enumerate(rows):
                sheet.write_row(i, 0, row)
        yield book


def workbook(**sheets: Rows) -> bytes:
    file = io.BytesIO()
    with writing(file, **sheets):
        pass
    return file.getvalue()


def with_part(data: bytes, name: str, content: bytes) -> bytes:
    """The workbook with one of its parts replaced."""
    file = io.BytesIO()
    with ZipFile(io.BytesIO(data)) as old, ZipFile(file, "w", ZIP_DEFLATED) as new:
        for each in old.namelist():
            new.writestr(each, content if each == name else old.read(each))
    return file.getvalue()


def part(data: bytes, name: str) -> bytes:
    with ZipFile(io.BytesIO(data)) as package:
        return package.read(name)


def rows_of(data: bytes, delimiter: str = ",") -> list[list[Any]]:
    if data.startswith(b"PK"):
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    text = io.StringIO(data.decode("utf-8-sig"), newline="")
    return list(csv.reader(text, delimiter=delimiter))


def records_of(data: bytes, delimiter: str = ",") -> list[dict[str, Any]]:
    header, *rows = rows_of(data, delimiter)
    return [dict(zip(header, row, strict=True)) for row in rows]


def as_rows(records: Sequence[dict[str, Any]]) -> Rows:
    return [list(records[0]), *(list(record.values()) for record in records)]
