"""Axes: where a value lies along one, and which values get a tick."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from asktell.engine.arrays import Array

# Differences of numbers up to this size stay finite.
_LARGEST = 1e300
_TICKS = 6


@dataclass(frozen=True)
class Scale:
    title: str
    #: The ends, as powers of ten on a log scale.
    low: float
    high: float
    log: bool = False
    #: For categories, which lie at 0, 1, 2 and so on.
    names: Sequence[str] = ()
    whole: bool = False
    most_ticks: int = _TICKS

    @classmethod
    def around(
        cls,
        title: str,
        values: ArrayLike,
        *,
        log: bool = False,
        whole: bool = False,
        margin: float = 0.05,
    ) -> Self:
        spots = _spots(values, log)
        spots = spots[np.isfinite(spots)]
        low, high = (float(spots.min()), float(spots.max())) if spots.size else (0.0, 1.0)
        size = max(abs(low), abs(high))
        if high - low > max(1e-12 * size, 1 / _LARGEST):
            room = margin * (high - low)
        else:
            room = 0.1 * size if size > 1 / _LARGEST else 1
        return cls(title, low - room, high + room, log, whole=whole)

    @classmethod
    def of_names(cls, title: str, names: Sequence[str]) -> Self:
        return cls(title, -0.5, len(names) - 0.5, names=names)

    def share(self, values: ArrayLike) -> Array:
        """0 at the low end and 1 at the high one."""
        with np.errstate(over="ignore"):
            return (_spots(values, self.log) - self.low) / (self.high - self.low)

    def ticks(self) -> list[tuple[float, str]]:
        if self.names:
            return list(enumerate(self.names))
        if not self.log:
            values = _even_ticks(self.low, self.high, self.whole, self.most_ticks)
        else:
            ends = np.power(10.0, np.clip([self.low, self.high], -300, 300)).tolist()
            narrow = self.high - self.low < 1
            values = _even_ticks(ends[0], ends[1], self.whole) if narrow else _log_ticks(*ends)
        return [(value, _tick_label(value)) for value in values]


def _spots(values: ArrayLike, log: bool) -> Array:
    numbers = np.asarray(values, dtype=float).clip(-_LARGEST, _LARGEST)
    with np.errstate(all="ignore"):
        return np.log10(numbers) if log else numbers


def _even_ticks(low: float, high: float, whole: bool, most: int = _TICKS) -> list[float]:
    least = max((high - low) / most, 1 if whole else 1 / _LARGEST)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= least)
    first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
    return [k * step for k in range(first, last + 1)]


def _log_ticks(low: float, high: float) -> list[float]:
    decades = range(math.floor(math.log10(low)), math.floor(math.log10(high) + 1e-9) + 1)
    factors = (1, 2, 5) if len(decades) <= 3 else (1,)
    spaced = decades[:: math.ceil(len(decades) / _TICKS)]
    values = (factor * 10.0**decade for decade in spaced for factor in factors)
    return [value for value in values if low * 0.999 <= value <= high * 1.001]


def _tick_label(value: float) -> str:
    plain = f"{value:.13g}"
    if len(plain) <= 6:
        return plain
    short = np.format_float_scientific(value, precision=12, unique=False, trim="-", exp_digits=1)
    return min(plain, short.replace("e+", "e"), key=len)
