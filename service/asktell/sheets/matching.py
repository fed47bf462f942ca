"""Decides which column holds which of an experiment's quantities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from asktell.definition.errors import Invalid, pointer_to, quoted, unknown
from asktell.sheets.cells import Row, as_text, letter, some
from asktell.sheets.files import Sought
from asktell.sheets.headers import key, same_unit, split_unit, with_unit
from asktell.sheets.tables import Column, Table

Role = Literal["parameter", "outcome", "std", "id", "status", "note", "client", "ignored"]

# How well a header fits a field. The closest wins, so that Yield beats Yield (predicted).
MAPPED, EXACT, LOOSE, WITHOUT_SUFFIX = range(4)


@dataclass(frozen=True)
class Field:
    """Something that a column may hold."""

    role: Role
    name: str
    unit: str = ""
    #: Labels and other spellings.
    aliases: tuple[str, ...] = ()

    @property
    def header(self) -> str:
        return with_unit(self.name, self.unit)


class Matcher:
    """`mapping` leads from a header or a column's letter to a field's name, or to "" for none."""

    def __init__(self, fields: Sequence[Field], mapping: Mapping[str, str]) -> None:
        self._mapping = {source.strip(): target for source, target in mapping.items()}
        self._exact = {text: field for field in fields for text in (field.header, field.name)}
        self._loose: dict[str, list[Field]] = {}
        for field in fields:
            for spelling in {key(text) for text in (field.name, *field.aliases)} - {""}:
                self._loose.setdefault(spelling, []).append(field)
        self._suffixed = {
            key(text + field.unit): field
            for field in fields
            for text in (field.name, *field.aliases)
            if key(text) and key(field.unit)
        }
        self._mapped_keys = {key(source) for source in mapping} - {""}
        for source, target in self._mapping.items():
            if target and target not in self._exact:
                names = [field.name for field in fields]
                raise Invalid(pointer_to("columns", source), unknown("name", target, names))

    @property
    def sought(self) -> Sought:
        return Sought(self._rate, self._is_known)

    def _rate(self, row: Row) -> int:
        return sum(self._is_known(as_text(cell).strip()) for cell in set(row))

    def _is_known(self, header: str) -> bool:
        return bool(header and (key(header) in self._mapped_keys or self._fields_for(header)[1]))

    def _fields_for(self, header: str) -> tuple[int, list[Field]]:
        if header in self._exact:
            return EXACT, [self._exact[header]]
        name = split_unit(header)[0]
        if key(header) in self._loose:
            return LOOSE, self._loose[key(header)]
        if name in self._exact:
            return WITHOUT_SUFFIX, [self._exact[name]]
        if key(header) in self._suffixed:
            return WITHOUT_SUFFIX, [self._suffixed[key(header)]]
        return WITHOUT_SUFFIX, self._loose.get(key(name), [])

    def mapped(self, table: Table) -> dict[int, str]:
        """The mapping, by each column's index."""
        return {
            column_named(source, table.columns, "columns").index: target
            for source, target in self._mapping.items()
        }

    def match(self, table: Table) -> dict[Field, Column]:
        mapped = self.mapped(table)
        claims: dict[Field, list[tuple[int, Column]]] = {}
        for column in table.columns:
            closeness, fields = self._fields_for(column.header)
            if column.index in mapped:
                target = mapped[column.index]
                closeness, fields = MAPPED, [self._exact[target]] if target else []
            if len(fields) > 1:
                fields = [f for f in fields if same_unit(f.unit, column.unit)] or fields
            if len(fields) > 1:
                names = " or ".join(quoted(field.name) for field in fields)
                raise Invalid("/columns", f"The {column} could be {names}. Say which in 'columns'")
            for field in fields:
                claims.setdefault(field, []).append((closeness, column))
        matched = {field: _closest(field, rivals) for field, rivals in claims.items()}
        for field, column in matched.items():
            # A mapping that spells out the unit vouches for it.
            if field.header not in (mapped.get(column.index), column.header):
                _check_unit(field, column)
        return matched


def column_named(source: str, columns: list[Column], option: str) -> Column:
    """The column that the user means by a header or a letter, in the given `option`."""
    for found in (
        [column for column in columns if column.header == source],
        [column for column in columns if letter(column.index) == source],
        [column for column in columns if key(column.header) == key(source)],
        [column for column in columns if key(split_unit(column.header)[0]) == key(source)],
    ):
        if len(found) == 1:
            return found[0]
        if found:
            detail = f"{quoted(source)} could be {some(found)}. Name the column by its letter"
            raise Invalid(pointer_to(option), detail)
    headers = [column.header for column in columns]
    raise Invalid(pointer_to(option), unknown("column", source, headers))


def _closest(field: Field, rivals: list[tuple[int, Column]]) -> Column:
    # Case alone is no reason to prefer one of two columns.
    ranked = [(LOOSE if closeness == EXACT else closeness, column) for closeness, column in rivals]
    best = min(closeness for closeness, _ in ranked)
    columns = [column for closeness, column in ranked if closeness == best]
    if len(columns) > 1 and field.unit:
        columns = [column for column in columns if same_unit(column.unit, field.unit)] or columns
    if len(columns) > 1 and field.role != "note":
        detail = (
            f"{quoted(field.name)} could be in {' or '.join(map(str, columns[:4]))}. "
            f'Say which, as in columns={{"{letter(columns[0].index)}": "{field.name}"}}'
        )
        raise Invalid("/columns", detail)
    return columns[0]


def _check_unit(field: Field, column: Column) -> None:
    if not (field.unit and column.unit) or column.header in field.aliases:
        return
    # A header such as Mol% is all unit.
    if same_unit(column.header, field.unit, caseless=True):
        return
    caseless = column.header.isupper() or column.header.islower()
    if not same_unit(column.unit, field.unit, caseless=caseless and column.unit in column.header):
        detail = (
            f"The {column} is in {quoted(column.unit)}, but {field.name} is in "
            f"{quoted(field.unit)}. Convert the column. If these are the same unit, "
            f"map the column to {quoted(field.header)} in 'columns'"
        )
        raise Invalid(pointer_to("columns", letter(column.index)), detail)
