"""The kinds of parameter, and how each reads a value that was told."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from asktell.definition.base import (
    AS_WHOLE,
    Identifier,
    Label,
    Number,
    Positive,
    Strict,
    Whole,
    choice,
    json_object,
    number,
    one_of,
    text,
)
from asktell.definition.errors import Invalid, pointer_to, quoted, unknown

Value = int | float | str
_Scale = Literal["linear", "log"]

MAX_MAGNITUDE = 1e100
MAX_LEVELS = 10**15
MAX_VALUES = 10_000
MAX_DESCRIPTORS = 2_000
# Instruments echo a number with as few as six significant digits.
_ECHO_ERROR = 5e-6


def _is_echo(value: float, original: float, spacing: float) -> bool:
    error = abs(value - original)
    return error <= min(_ECHO_ERROR * abs(original), 1e-3 * spacing) + 1e-12 * spacing


def _refuse_repeats(values: Sequence[Hashable]) -> None:
    value, times = Counter(values).most_common(1)[0]
    if times > 1:
        raise Invalid("/values", f"{quoted(value)} is listed twice")


class _Named(Strict):
    name: Identifier
    label: Label = ""
    unit: Label = ""


class _Numeric(_Named):
    scale: Annotated[_Scale, one_of("scale", _Scale)] = "linear"

    @property
    def bounds(self) -> tuple[float, float]:
        raise NotImplementedError

    def nearest(self, value: float) -> float:
        """The closest value that an ask could propose, exactly as it would be typed."""
        raise NotImplementedError

    @property
    def _spacing(self) -> float:
        raise NotImplementedError

    def read(self, value: Any) -> Value:
        """A told number, without the rounding that an instrument's echo adds to it."""
        told = number(value)
        nearest = self.nearest(told)
        return nearest if _is_echo(told, nearest, self._spacing) else told

    def complaint(self, value: Value) -> str:
        """Why a value that has been read is not in the space, or "" if it is."""
        low, high = self.bounds
        subject = f"{self.name} = {quoted(value)}"
        if isinstance(value, str):
            return f"{subject} is not a number"
        if self.scale == "log" and value <= 0:
            return f"{subject} cannot be placed on a log scale"
        if not low <= value <= high:
            return f"{subject} is outside the bounds {low:.15g} to {high:.15g}"
        if (nearest := self.nearest(value)) != value:
            return f"{subject} is off the grid; the nearest value is {nearest:.15g}"
        return ""

    def _check_bounds(self, pointer: str) -> None:
        low, high = self.bounds
        if low > high:
            raise Invalid(pointer, f"low ({low:.15g}) is above high ({high:.15g})")
        if self.scale == "log" and low <= 0:
            raise Invalid(pointer, f"A log scale needs values above 0, not {low:.15g}")
        if max(-low, high) > MAX_MAGNITUDE:
            raise Invalid(pointer, f"Values must lie within ±{MAX_MAGNITUDE:g}")


class _Range(_Numeric):
    low: float
    high: float
    step: float | None

    @property
    def bounds(self) -> tuple[float, float]:
        return self.low, self.high

    @cached_property
    def last_level(self) -> int:
        """The largest k for which low + k·step is within the bounds."""
        if self.step is None:
            return 0
        span = Decimal(repr(self.high)) - Decimal(repr(self.low))
        # A step such as 1/6 is a hair too long in floating point, and must still reach `high`.
        return math.floor(span / Decimal(repr(self.step)) + Decimal("1e-9"))

    def nearest(self, value: float) -> float:
        value = min(max(value, self.low), self.high)
        if self.step is None:
            return value
        level = min(round((value - self.low) / self.step), self.last_level)
        return min(float(Decimal(repr(self.low)) + level * Decimal(repr(self.step))), self.high)

    @property
    def _spacing(self) -> float:
        span = self.low if self.scale == "log" else self.high - self.low
        return self.step or span or abs(self.low)

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        self._check_bounds("/low")
        if self.step and max(-self.low, self.high) / self.step > MAX_LEVELS:
            raise Invalid("/step", "The step is too fine for numbers of this size")
        if self.step and self.low < self.high and self.last_level == 0:
            raise Invalid("/step", "The step is longer than the range from low to high")
        return self


class Real(_Range):
    """Any number from low to high or, with a step, those on the grid low + k·step."""

    type: Literal["real"]
    low: Number
    high: Number
    step: Positive | None = None


class Integer(_Range):
    """A whole number from low to high."""

    type: Literal["integer"]
    low: Whole
    high: Whole
    step: Annotated[int, Field(ge=1), AS_WHOLE] = 1

    def nearest(self, value: float) -> int:
        return int(super().nearest(value))

    def read(self, value: Any) -> Value:
        told = float(super().read(value))
        return int(told) if told.is_integer() and abs(told) <= MAX_LEVELS else told


class Discrete(_Numeric):
    """One of a list of numbers, whose order and distances count."""

    type: Literal["discrete"]
    values: list[Number] = Field(min_length=1, max_length=MAX_VALUES)

    @cached_property
    def ordered(self) -> list[float]:
        return sorted(self.values)

    @property
    def bounds(self) -> tuple[float, float]:
        return self.ordered[0], self.ordered[-1]

    def nearest(self, value: float) -> float:
        above = bisect_left(self.ordered, value)
        return min(self.ordered[max(above - 1, 0) : above + 1], key=lambda v: abs(v - value))

    @cached_property
    def _spacing(self) -> float:
        gaps = (b - a for a, b in zip(self.ordered, self.ordered[1:], strict=False))
        return min(gaps, default=abs(self.ordered[0]))

    @model_validator(mode="after")
    def _check_values(self) -> Self:
        _refuse_repeats(self.values)
        self._check_bounds("/values")
        return self


def _category(value: Any) -> str:
    """Categories are text, but MATLAB and spreadsheets send "5" as 5."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{number(value):.15g}"
    return text(value)


def _loosely(category: str) -> str | float:
    try:
        return number(float(category))
    except ValueError:
        return category.strip().casefold()


Category = Annotated[str, Field(min_length=1, max_length=500), BeforeValidator(_category)]
_Descriptors = Annotated[
    list[Number],
    Field(min_length=1, max_length=MAX_DESCRIPTORS),
    BeforeValidator(lambda sent: sent if isinstance(sent, list) else [sent]),
]


class Categorical(_Named):
    """One of a list of names. Retired ones are no longer proposed, but their results count."""

    type: Literal["categorical"]
    values: list[Category] = Field(min_length=1, max_length=MAX_VALUES)
    retired: list[Category] = Field(default=[], max_length=MAX_VALUES)
    descriptors: dict[Category, _Descriptors] = Field(default={})

    @cached_property
    def categories(self) -> list[str]:
        """Every category, those still on offer first."""
        return [*self.values, *self.retired]

    @cached_property
    def positions(self) -> dict[str, int]:
        return {category: i for i, category in enumerate(self.categories)}

    @cached_property
    def _spellings(self) -> dict[str | float, str]:
        times = Counter(map(_loosely, self.positions))
        return {_loosely(c): c for c in self.positions if times[_loosely(c)] == 1}

    def read(self, value: Any) -> Value:
        """The category that a told value unambiguously means, or else the value as told."""
        told = _category(value)
        return told if told in self.positions else self._spellings.get(_loosely(told), told)

    def complaint(self, value: Value) -> str:
        """Why a value that has been read is not in the space, or "" if it is."""
        if value not in self.positions:
            return unknown(self.name, value, self.values)
        if self.positions[str(value)] >= len(self.values):
            return f"{self.name} = {quoted(value)} is retired"
        return ""

    def succeeding(self, old: "Categorical") -> Self:
        """A category that is dropped is no longer proposed, but its results still count."""
        dropped = [c for c in old.positions if self.read(c) not in self.positions]
        widths = {len(numbers) for numbers in self.descriptors.values()}
        kept = {c: old.descriptors[c] for c in dropped if len(old.descriptors.get(c, ())) in widths}
        retired = {"retired": self.retired + dropped, "descriptors": self.descriptors | kept}
        return self.model_copy(update=retired)

    @model_validator(mode="after")
    def _check_categories(self) -> Self:
        # A definition that was read lists a category as retired even as it is brought back.
        offered = set(self.values)
        self.retired = [category for category in self.retired if category not in offered]
        _refuse_repeats(self.categories)
        if not self.descriptors:
            return self
        width = len(next(iter(self.descriptors.values())))
        for category, numbers in self.descriptors.items():
            pointer = pointer_to("descriptors", category)
            if category not in self.positions:
                raise Invalid(pointer, unknown("category", category, self.positions))
            if len(numbers) != width:
                raise Invalid(pointer, f"Expected {width} descriptors, not {len(numbers)}")
        for category in self.values:
            if category not in self.descriptors:
                raise Invalid("/descriptors", f"{quoted(category)} has no descriptors")
        return self


_TYPES = ("real", "integer", "discrete", "categorical")


def _typed(sent: Any) -> Any:
    if isinstance(sent, _Named):
        return sent
    if "type" not in json_object(sent):
        raise Invalid("/type", f"'type' is required: one of {', '.join(_TYPES)}")
    try:
        return {**sent, "type": choice("type", _TYPES)(sent["type"])}
    except ValueError as error:
        raise Invalid("/type", str(error)) from None


Parameter = Annotated[
    Real | Integer | Discrete | Categorical, Field(discriminator="type"), BeforeValidator(_typed)
]
