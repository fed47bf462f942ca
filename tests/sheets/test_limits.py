"""Small files that would grow too large in memory."""

import io
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from tests.sheets.files import FIRST_SHEET, part, with_part, workbook, writing

TABLE = [["x", "y"], [1, 2]]


def test_a_workbook_that_unpacks_past_the_limit_is_refused(plain):
    file = io.BytesIO(workbook(Data=TABLE))
    with (
        ZipFile(file, "a", ZIP_DEFLATED, compresslevel=1) as package,
        package.open("xl/worksheets/sheet2.xml", "w") as padding,
    ):
        for _ in range(256):
            padding.write(bytes(2**20))
    refusal = plain.refused("import", file.getvalue())
    assert (refusal.status, refusal.code) == (413, "body_too_large")
    assert "may unpack to 256 MB" in refusal.detail


def test_a_part_that_understates_its_size_is_refused(plain):
    file = io.BytesIO(workbook(Data=TABLE))
    with ZipFile(file, "a") as package:
        package.getinfo(FIRST_SHEET).file_size = 100
        package.comment = b"A new comment has the directory written again."
    assert "damaged" in plain.refused("import", file.getvalue()).detail


def test_a_long_text_that_many_cells_share_counts_for_each(plain):
    file = workbook(Data=[*TABLE, *[["a" * 30_000] * 10] * 1000])
    assert plain.refused("import", file).status == 413


def test_a_stray_cell_far_from_the_table_is_refused(plain):
    file = io.BytesIO()
    with writing(file, Data=TABLE) as book:
        book.worksheets()[0].write("ZZ100000", 1)
    refusal = plain.refused("import", file.getvalue())
    assert refusal.status == 413
    assert "row 100,000 and column 702" in refusal.detail


def test_a_sheet_may_not_declare_entities(plain):
    file = workbook(Data=TABLE)
    xml = part(file, FIRST_SHEET).replace(
        b"<worksheet", b'<!DOCTYPE w [<!ENTITY a "1">]><worksheet'
    )
    file = with_part(file, FIRST_SHEET, xml.replace(b"<v>2</v>", b"<v>&a;</v>"))
    assert plain.refused("import", file).status == 422


@pytest.mark.parametrize(("columns", "rows"), [(2001, 1), (2000, 5001)])
def test_a_text_file_may_not_span_too_much(plain, columns, rows):
    assert plain.refused("import", "x,y" + "," * (columns - 2) + "\n" * rows).status == 413
