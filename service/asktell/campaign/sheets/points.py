"""Reads an uploaded table against an experiment's definition."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from asktell.campaign.setups import Setup
from asktell.campaign.sheets.uploads import Layout, TableOptions, layout_of
from asktell.definition.errors import Invalid, quoted
from asktell.definition.parameters import Categorical, Parameter, Value
from asktell.sheets.cells import BadCell, as_text, some
from asktell.sheets.delimited import unescaped
from asktell.sheets.files import read_upload
from asktell.sheets.matching import Field, Matcher
from asktell.sheets.numbers import written
from asktell.sheets.placeholders import is_placeholder
from asktell.sheets.quantities import NumberReader, Numbers
from asktell.sheets.tables import Column

_FRACTION_UNITS = ("fraction", "1", "-")


@dataclass(frozen=True)
class Settings:
    """One parameter's value in each row, or None where the cell has none."""

    column: Column
    values: Sequence[Value | None]
    #: None for a categorical.
    numbers: Numbers | None


class Sheet:
    def __init__(
        self, setup: Setup, fields: Sequence[Field], options: TableOptions, data: bytes
    ) -> None:
        self.setup = setup
        matcher = Matcher(fields, options.columns)
        self._upload = read_upload(data, matcher.sought, options.sheet, options.encoding)
        self.table = self._upload.table
        self.found = matcher.match(self.table)
        self._ignored = {j for j, name in matcher.mapped(self.table).items() if not name}
        self.by_name = {field.name: column for field, column in self.found.items()}
        self.warnings: list[str] = []
        numeric = [
            column
            for field, column in self.found.items()
            if field.role in ("parameter", "outcome", "std")
            and not isinstance(setup.parameters.get(field.name), Categorical)
        ]
        self._reader = NumberReader(self.table, numeric, options.decimal)
        self.settings = {
            name: self._settings(parameter, self.table.merged_down(self.by_name[name]))
            for name, parameter in setup.parameters.items()
            if name in self.by_name
        }

    @property
    def layout(self) -> Layout:
        return layout_of(self._upload, self._reader.mark, self.found)

    @property
    def spare_columns(self) -> list[Column]:
        used = {column.index for column in self.found.values()} | self._ignored
        return [column for column in self.table.columns if column.index not in used]

    def numbers(self, column: Column, unit: str = "", *, fractions: bool = False) -> Numbers:
        numbers = self._reader.read(column, unit, fractions=fractions or unit in _FRACTION_UNITS)
        self.warnings += numbers.warnings
        return numbers

    def missing(self, names: Iterable[str], joiner: str = " and ") -> Invalid:
        spare = [quoted(column.header) for column in self.spare_columns if column.header]
        wanted = joiner.join(map(quoted, names))
        hint = f"If it is one of {some(spare, 30)}, map it with 'columns'" if spare else "Add it"
        row = self.table.header_row
        return Invalid("/columns", f"The header in row {row} has no column for {wanted}. {hint}")

    def complete_columns(self) -> list[Sequence[Value | None]]:
        """Of every parameter. One that has only a single value needs no column."""
        constants = {name: _only_value(p) for name, p in self.setup.parameters.items()}
        if lacking := [n for n in constants if constants[n] is None and n not in self.settings]:
            raise self.missing(lacking)
        count = len(self.table.row_numbers)
        return [
            self.settings[name].values if name in self.settings else [constant] * count
            for name, constant in constants.items()
        ]

    def unread(self, i: int, *, blanks: bool) -> list[BadCell]:
        """What is wrong with a row's parameters. With `blanks`, an empty cell is wrong too."""
        errors = []
        for name, settings in self.settings.items():
            cell = settings.column.cells[i]
            if settings.values[i] is None and (as_text(cell).strip() or blanks):
                cause = (
                    why_not_a_number(settings.column, settings.numbers, i)
                    if as_text(cell).strip() and settings.numbers
                    else f"a value for {quoted(name)} is required"
                )
                errors.append(self.table.error(settings.column, i, cause))
        return errors

    def _settings(self, parameter: Parameter, column: Column) -> Settings:
        if isinstance(parameter, Categorical):
            texts = self.table.texts(column)
            known = {text: _category(parameter, text) for text in set(texts)}
            return Settings(column, [known[text] for text in texts], None)
        low, high = parameter.bounds
        numbers = self.numbers(column, parameter.unit, fractions=not parameter.unit and high <= 1)
        if parameter.name in self.setup.continuous:
            values = [
                value if value is None or low <= value <= high else parameter.read(value)
                for value in numbers.values
            ]
        else:
            read = {v: v if v is None else parameter.read(v) for v in set(numbers.values)}
            values = [read[value] for value in numbers.values]
        return Settings(column, values, numbers)


def why_not_a_number(column: Column, numbers: Numbers, i: int) -> str:
    return numbers.faults.get(i, f"{quoted(column.cells[i])} is not a number")


def _category(parameter: Categorical, text: str) -> Value | None:
    """The known category that a cell means, or else its text."""
    tidy = " ".join(text.replace("\0", "").split())
    spellings = [text, unescaped(text), tidy, unicodedata.normalize("NFKC", tidy)]
    # A spreadsheet may have taken a category such as 0.5 for a number, and written it its own way.
    if (number := written(tidy)) and not number.unit:
        spellings += number.readings.values()
    for spelling in spellings if "\0" not in text else [tidy]:
        if (category := parameter.read(spelling)) in parameter.positions:
            return category
    return None if not tidy or (tidy.startswith("#") and is_placeholder(tidy)) else tidy


def _only_value(parameter: Parameter) -> Value | None:
    if isinstance(parameter, Categorical):
        return parameter.values[0] if len(parameter.categories) == 1 else None
    low, high = parameter.bounds
    return parameter.read(low) if low == high else None
