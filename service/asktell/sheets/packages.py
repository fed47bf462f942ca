"""Looks inside an xlsx file for what the reader would choke on, or not pass on.

The reader allocates the whole rectangle between a sheet's corners, and a copy of a shared text for
each cell that uses it. It also knows nothing of formats, so that 85% reaches us as 0.85.
"""

import io
import re
from dataclasses import dataclass, field
from posixpath import basename
from xml.etree.ElementTree import Element, fromstring
from xml.parsers.expat import ParserCreate
from zipfile import ZipFile

from xlsxwriter.utility import xl_cell_to_rowcol

from asktell.sheets.cells import MAX_CELLS, MAX_UNPACKED_BYTES, TooLarge, check_size

Position = tuple[int, int]

_BUILT_IN_PERCENT_FORMATS = {"9", "10"}
# A quoted or escaped % is only printed; a bare one also multiplies by 100.
_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]')
_TEXT_ENDS = re.compile(rb"</(?:\w+:)?si>")
# A cell as spreadsheets write it, in columns A to Z of the first 199,999 rows, is harmless.
_UNUSUAL_CELL = re.compile(rb'<c(?! r="[A-Z]1?\d{1,5}"(?: [st]="\w+")*/?>)[\s/>]')
_CELL = re.compile(
    rb'<c r="\w+"(?: s="(?P<style>\w+)"| t="\w+")*>[^<]*+(?:<(?!/?c[ >])[^<]*+)*+</c>'
)


@dataclass
class Survey:
    """What a sheet's cells show that their values do not."""

    percentages: list[Position] = field(default_factory=list)
    #: Formulas that were saved by a program which does not calculate them.
    uncalculated: list[Position] = field(default_factory=list)


class Package:
    def __init__(self, data: bytes) -> None:
        self._zip = ZipFile(io.BytesIO(data))
        if sum(part.file_size for part in self._zip.infolist()) > MAX_UNPACKED_BYTES:
            raise _unpacks_too_far()
        self._names = {
            basename(name.replace("\\", "/")).lower(): name for name in self._zip.namelist()
        }
        if len(set(self._zip.namelist())) < len(self._zip.infolist()):
            raise ValueError("two parts have the same name")
        workbook = fromstring(self._read("workbook.xml"))
        links = fromstring(self._read("workbook.xml.rels"))
        targets = {link.get("Id"): basename(link.get("Target", "")).lower() for link in links}
        self._parts = {
            sheet.get("name"): targets[link]
            for sheet in workbook.iterfind(".//{*}sheet")
            for key, link in sheet.items()
            if key.endswith("}id") and link
        }
        self._stale = workbook.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
        self._percent_styles = _percent_styles(fromstring(self._read("styles.xml") or b"<none/>"))
        self._text_sizes = list(map(len, _TEXT_ENDS.split(self._read("sharedstrings.xml"))))

    def _read(self, name: str) -> bytes:
        """No more than the part's stated size is unpacked; if that is a lie, its checksum fails."""
        if name not in self._names:
            return b""
        with self._zip.open(self._names[name]) as part:
            return part.read(self._zip.getinfo(self._names[name]).file_size + 1)

    def survey(self, sheet: str) -> Survey:
        xml = self._read(self._parts[sheet])
        is_harmless = (
            b"<sheetData>" in xml
            and not any(tag in xml for tag in (b":c ", b":c>", b"<!DOCTYPE"))
            and max(self._text_sizes) * xml.count(b't="s"') <= MAX_UNPACKED_BYTES
            and not _UNUSUAL_CELL.search(xml)
        )
        if is_harmless:
            xml = _formulas_and_percentages(xml, self._percent_styles)
        return _Walk(self._percent_styles, self._text_sizes, self._stale).through(xml)


def _formulas_and_percentages(xml: bytes, percent_styles: set[str]) -> bytes:
    """A sheet of these cells alone, as a walk through a million others takes seconds."""
    styles = set(re.findall(rb' s="(\d+)"', xml)) & set(map(str.encode, percent_styles))
    cells = [
        match[0]
        for match in (_CELL.finditer(xml) if styles or b"<f" in xml else ())
        if match["style"] in styles or b"<f" in match[0]
    ]
    return b"<sheetData>%b</sheetData>" % b"".join(cells)


def _percent_styles(styles: Element) -> set[str]:
    formats = _BUILT_IN_PERCENT_FORMATS | {
        each.get("numFmtId", "")
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
        if "%" in _LITERALS.sub("", each.get("formatCode", ""))
    }
    cell_styles = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(i) for i, style in cell_styles if style.get("numFmtId") in formats}


def _unpacks_too_far() -> TooLarge:
    return TooLarge(f"A workbook may unpack to {MAX_UNPACKED_BYTES // 2**20} MB. Split it up.")


class _Walk:
    """Visits every cell, and stops as soon as the sheet proves too large."""

    def __init__(self, percent_styles: set[str], text_sizes: list[int], stale: bool) -> None:
        self._percent_styles, self._text_sizes, self._stale = percent_styles, text_sizes, stale
        self._survey = Survey()
        self._row = self._column = -1
        self._height = self._width = self._text_size = self._cells = 0
        self._cell: dict[str, str] = {}
        self._value = ""
        self._has_formula = self._has_content = False
        self._columns: dict[str, int] = {}

    def through(self, xml: bytes) -> Survey:
        parser = ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.CharacterDataHandler = self._read_text
        parser.StartDoctypeDeclHandler = self._refuse_entities
        parser.Parse(xml, True)
        self._end_cell()
        return self._survey

    def _refuse_entities(self, *_declaration: object) -> None:
        raise ValueError("a sheet declares a document type")

    def _read_text(self, text: str) -> None:
        self._value = self._value or text.strip()

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "c":
            self._end_cell()
            self._cell = attributes
            self._move_to(attributes.get("r", ""))
        elif tag in ("v", "is"):
            self._has_content, self._value = True, ""
        elif tag == "f":
            self._has_formula = True
        elif tag == "row":
            self._end_cell()
            self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
        elif tag == "extLst":
            self._end_cell()
            self._cell = {"t": "str"}

    def _move_to(self, reference: str) -> None:
        self._cells += 1
        if self._cells > MAX_CELLS:
            raise _unpacks_too_far()
        if not reference:
            self._column += 1
            return
        letters = reference.rstrip("0123456789")
        if letters not in self._columns:
            if not re.fullmatch("[A-Za-z]{1,3}", letters):
                raise ValueError("a cell has no valid address")
            self._columns[letters] = xl_cell_to_rowcol(f"{letters.upper()}1")[1]
        self._row, self._column = int(reference[len(letters) :]) - 1, self._columns[letters]

    def _end_cell(self) -> None:
        kind, value = self._cell.get("t", "n"), self._value if self._has_content else ""
        if self._has_content and (self._row >= self._height or self._column >= self._width):
            self._height = max(self._height, self._row + 1)
            self._width = max(self._width, self._column + 1)
            check_size(self._height, self._width)
        if kind == "s" and value:
            self._text_size += self._text_sizes[int(value)]
            if self._text_size > MAX_UNPACKED_BYTES:
                raise _unpacks_too_far()
        elif kind == "n" and self._has_formula and (not value or (self._stale and value == "0")):
            self._survey.uncalculated.append((self._row, self._column))
        elif kind == "n" and value and self._cell.get("s", "0") in self._percent_styles:
            self._survey.percentages.append((self._row, self._column))
        self._has_content = self._has_formula = False
