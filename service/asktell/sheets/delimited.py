"""CSV and its relatives, in and out."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from asktell.definition.errors import Invalid
from asktell.sheets.cells import MAX_CELLS, Grid, Row, check_size
from asktell.sheets.numbers import Mark, printed
from asktell.sheets.text import decoded

# In order of preference: a comma is the likeliest to be part of a cell.
DELIMITERS = "\t;,|"
SAMPLE_ROWS = 200

_DECLARED = re.compile(r'"?sep=([^\w"\r\n])"?[,;\t]*(?:\r\n|\r|\n)')
# A spreadsheet would run these as formulas. Counting apostrophes in makes escaping reversible.
_FORMULA = re.compile(r"'*\s*[=+\-@]")


def read_delimited(data: bytes, encoding: str, fit: Callable[[list[Row]], tuple[int, int]]) -> Grid:
    """`fit` rates the first rows, as each delimiter splits them."""
    advice = "a CSV, TSV or xlsx file. If it is text, name its 'encoding'"
    if (text := decoded(data, encoding)) is None:
        raise Invalid("", f"This is not {advice}")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise Invalid("", f"Line {line} holds a NUL character, so this is not {advice}")
    if declared := _DECLARED.match(text):
        # Excel hides this line, so it does not count as a row.
        text, delimiter = text[declared.end() :], declared[1]
    else:
        start = text[: 2**20]
        delimiter = max(DELIMITERS, key=lambda each: fit(_sample(start, each)))
    rows: list[Row] = []
    width, most_rows = 1, MAX_CELLS
    try:
        for row in _split(text, delimiter, strict=True):
            rows.append(row)
            if len(row) > width or len(rows) > most_rows:
                width = max(width, len(row))
                check_size(len(rows), width)
                most_rows = MAX_CELLS // width
    except csv.Error as error:
        detail = f"Row {len(rows) + 1} has a stray or unclosed quotation mark, or a huge cell"
        raise Invalid(f"/rows/{len(rows) + 1}", f"{detail} ({error})") from None
    return Grid(rows, delimiter=delimiter)


def _split(text: str, delimiter: str, *, strict: bool) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    is_padded = 2 * text.count(f"{delimiter} ") > text.count(delimiter)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=is_padded, strict=strict)


def _sample(text: str, delimiter: str) -> list[Row]:
    rows: list[Row] = []
    with suppress(csv.Error):
        rows.extend(islice(_split(text, delimiter, strict=False), SAMPLE_ROWS))
    return rows


def write_delimited(headers: Sequence[str], columns: Iterable[Row], mark: Mark) -> bytes:
    """As Excel opens it: with a byte-order mark, and semicolons beside decimal commas."""
    file = io.StringIO()
    writer = csv.writer(file, delimiter=";" if mark == "comma" else ",")
    writer.writerow(map(escaped, headers))
    texts = (
        [escaped(cell) if isinstance(cell, str) else printed(cell, mark) for cell in column]
        for column in columns
    )
    writer.writerows(zip(*texts, strict=True))
    return file.getvalue().encode("utf-8-sig")


def escaped(text: str) -> str:
    return f"'{text}" if text and _FORMULA.match(text) else text


def unescaped(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
