"""Results that the others contradict, and the slip of the hand that would explain them.

A wild value hides itself: it inflates the fitted noise, or a warp is chosen that draws it in. So
errors are taken on a scale that one value cannot bend, and each is compared with the errors that
remain once it is struck out: everywhere, and close by, as a cliff puts its whole neighbourhood off.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from asktell.engine.arrays import Array, Mask
from asktell.engine.models.gp import GaussianProcess
from asktell.engine.models.model import Model

MIN_RESULTS = 8
MAX_SUSPECTS = 20
# A decimal point in the wrong place, a unit's prefix, or a lost sign.
_SLIPS = np.array([0.1, 10, 0.01, 100, 0.001, 1000, -1])
# The chance that normal errors put any result under suspicion.
_FALSE_ALARM = 0.002
# Real errors have heavier tails, so one that no slip explains must be this much larger still.
_UNEXPLAINED = 2.0
# An error below this share of the results' usual range does no harm.
_HARMLESS = 0.25
_NEIGHBOURS = 6
# The search ends when this many of the largest errors have proved innocent.
_ACQUITTALS = 3


@dataclass(frozen=True)
class Suspect:
    #: Its position among the model's results.
    row: int
    expected: float
    #: The error, in standard deviations of the others' errors.
    surprise: float
    #: The value without the slip, if one explains it.
    likely: float | None


class _Errors:
    """Leave-one-out errors, from which results can be struck without fitting again."""

    def __init__(self, model: Model, values: Array, predicted: Array) -> None:
        self._root = model.posterior.root if isinstance(model, GaussianProcess) else None
        self._struck: list[Array] = []
        self.kept: Mask = np.ones(len(values), dtype=bool)
        if self._root is None:
            self._weights, self._precision = values - predicted, np.ones(len(values))
        else:
            self._weights = (self._root @ values) @ self._root
            self._precision = np.einsum("ij,ij->j", self._root, self._root)

    def error(self, row: int) -> float:
        return float(self._weights[row] / self._precision[row])

    def standardised(self, without: int | None = None) -> Array:
        weights, precision = self._weights, self._precision
        if without is not None:
            weights, precision, _ = self._downdated(without)
        return np.where(self.kept, weights / np.sqrt(precision), 0)

    def strike(self, row: int) -> None:
        self._weights, self._precision, column = self._downdated(row)
        self._struck.append(column)
        self.kept[row] = False

    def _downdated(self, row: int) -> tuple[Array, Array, Array]:
        """K⁻¹ without a result is K⁻¹ - c·cᵀ, where c is its column over the root of its pivot."""
        if self._root is None:
            column = (np.arange(len(self.kept)) == row).astype(float)
        else:
            column = self._root[:, row] @ self._root - sum(c * c[row] for c in self._struck)
        pivot = np.sqrt(self._precision[row])
        column = column / pivot
        precision = np.maximum(self._precision - column**2, 1e-9 * self._precision)
        return self._weights - column * self._weights[row] / pivot, precision, column


def find_suspects(model: Model, z: Array, measured: Array, predicted: Array) -> list[Suspect]:
    """The most glaring first. `predicted` is each result's prediction from the others."""
    low, centre, high = np.quantile(measured, [0.1, 0.5, 0.9], method="nearest")
    if len(measured) < MIN_RESULTS or low == high:
        return []

    def scaled(y: Array) -> Array:
        """Straight among the usual results and logarithmic beyond, where real tails are long."""
        return np.asarray(np.arcsinh((y - centre) / (high - low)))

    values = scaled(measured)
    errors = _Errors(model, values, scaled(predicted))
    bar = -stdtrit(len(values) - 2, _FALSE_ALARM / (2 * len(values)))
    suspects: list[Suspect] = []
    acquitted: list[int] = []
    while len(acquitted) < _ACQUITTALS and len(suspects) < min(MAX_SUSPECTS, len(values) // 4):
        sizes = np.abs(errors.standardised())
        sizes[acquitted] = -1
        row = int(np.where(errors.kept, sizes, -1).argmax())
        error, surprise = errors.error(row), sizes[row] / _usual_error(errors, z, row)
        expected = values[row] - error
        misses = np.abs(scaled(measured[row] * _SLIPS) - expected)
        explained = misses.min() * surprise < abs(error) * min(3, surprise / 4)
        if abs(error) < _HARMLESS or surprise < bar * (1 if explained else _UNEXPLAINED):
            acquitted.append(row)
            continue
        likely = float(f"{measured[row] * _SLIPS[misses.argmin()]:.12g}") if explained else None
        own = float(centre + (high - low) * np.sinh(expected))
        suspects.append(Suspect(row, own, float(np.copysign(surprise, error)), likely))
        errors.strike(row)
    return suspects


def _usual_error(errors: _Errors, z: Array, row: int) -> float:
    """Of the other results, without this one. Medians, so that further typos do not hide it."""
    others = np.flatnonzero(errors.kept & (np.arange(len(z)) != row))
    sizes = np.abs(errors.standardised(without=row))[others]
    nearest = np.argsort(np.square(z[others] - z[row]).sum(axis=1))[:_NEIGHBOURS]
    # For normal errors, these quantiles are 1.28 and 0.97 standard deviations.
    return float(
        max(np.quantile(sizes, 0.8) / 1.28, np.quantile(sizes[nearest], 2 / 3) / 0.97, 1e-9)
    )
