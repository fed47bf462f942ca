"""What every upload shares: its options, and the account of how it was read."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

from charset_normalizer.utils import iana_name
from pydantic import AfterValidator, BeforeValidator, Field
from typing_extensions import TypedDict

from asktell.campaign.errors import Refusal, invalid_request
from asktell.campaign.idempotency import Claim
from asktell.campaign.pairs import read_pairs
from asktell.campaign.requests import Write
from asktell.campaign.service import Call
from asktell.definition.base import Label, Strict, Text, choice, text
from asktell.definition.errors import MAX_ERRORS, quoted
from asktell.sheets import matching
from asktell.sheets.cells import BadCell, letter
from asktell.sheets.files import Upload
from asktell.sheets.numbers import Mark
from asktell.sheets.tables import Column

_MARK = choice("decimal mark", ("point", "comma"))
_SYMBOLS = {".": "point", "dot": "point", ",": "comma"}
# A header may hold colons, and a column that is ignored has no name.
_HEADER_AND_NAME = re.compile("(.*):(.*)", re.DOTALL)


def _encoding(name: str) -> str:
    try:
        return iana_name(name.replace("windows-", "cp").lower())
    except ValueError:
        raise ValueError(f"Unknown encoding {quoted(name)}. Try cp1251 or shift_jis") from None


def _mapping(sent: str) -> dict[str, str]:
    pairs = read_pairs(sent, _HEADER_AND_NAME, {"Temp": "temperature", "Y": "yield"})
    return {header: text(name).strip() for header, name in pairs.items()}


DecimalMark = Annotated[Mark, BeforeValidator(lambda sent: _MARK(_SYMBOLS.get(sent, sent)))]


class FileOptions(Strict):
    sheet: Label = Field(default="", description="A sheet's name, or its position from 1.")
    decimal: DecimalMark | None = Field(default=None, description="Settles what `1,234` means.")
    encoding: Annotated[Label, AfterValidator(_encoding)] = Field(
        default="", description="Of a text file that is neither Unicode nor Windows-1252."
    )


class TableOptions(FileOptions, Write):
    columns: Annotated[dict[Text, Text], BeforeValidator(_mapping, json_schema_input_type=str)] = (
        Field(
            default={},
            description='From a header or letter to a name, or to "" to ignore the column: '
            '`Temp:temperature,G:yield`, or `{"Temp": "temperature"}`.',
        )
    )
    dry_run: bool = Field(default=False, description="Show how the file is read; store nothing.")

    def claim(self, call: Call, action: str, name: str, data: bytes) -> Claim | None:
        if self.dry_run or not (self.request_id or call.request_id):
            return None
        request = self.model_dump() | {"file": hashlib.sha256(data).hexdigest()}
        return call.claim(action, name, request, self.request_id)


class ColumnReading(TypedDict):
    column: str
    header: str
    unit: str
    role: matching.Role
    name: str


class Source(TypedDict):
    format: Literal["csv", "xlsx"]
    sheet: str
    sheets: list[str]
    header_row: int
    decimal: Mark


class Layout(Source):
    columns: list[ColumnReading]


def source_of(upload: Upload, mark: Mark | None) -> Source:
    return Source(
        format=upload.format,
        sheet=upload.table.grid.name,
        sheets=upload.sheets,
        header_row=upload.table.header_row,
        decimal=mark or "point",
    )


def column_reading(column: Column, role: matching.Role, name: str) -> ColumnReading:
    return ColumnReading(
        column=letter(column.index), header=column.header, unit=column.unit, role=role, name=name
    )


def layout_of(upload: Upload, mark: Mark | None, found: Mapping[matching.Field, Column]) -> Layout:
    uses = {column.index: (field.role, field.name) for field, column in found.items()}
    columns = [
        column_reading(column, *uses.get(column.index, ("ignored", "")))
        for column in upload.table.columns
    ]
    return Layout(**source_of(upload, mark), columns=columns)


def bad_cells(errors: Sequence[BadCell]) -> Refusal:
    """Many at once, so that they can be put right in one sitting."""
    first = sorted(errors, key=lambda error: error.row)[:MAX_ERRORS]
    refusal = invalid_request([{"pointer": e.pointer, "detail": e.detail} for e in first])
    more = f" (and {len(errors) - 1:,} more)" if len(errors) > 1 else ""
    return Refusal(refusal.code, first[0].detail + more, refusal.errors)
