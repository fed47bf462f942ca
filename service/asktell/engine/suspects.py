"""Results that the others contradict, and the slip of the hand that would explain them.

A wild value hides itself: it inflates the fitted noise, or a warp is chosen that draws it in. So
errors are taken on a scale that one value cannot bend, and each is compared with the errors that
remain once it is struck out, close by too, as a cliff puts its whole neighbourhood off.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from asktell.engine.arrays import Array, Indices, Mask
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
_PEERS = 6
# A neighbour agrees with a result if they differ by less than this share of its error.
_AGREEMENT = 0.2
# A stray lies beyond the other results by this many times their range.
_STRAY = 2.0
# The search ends when this many of the largest errors have proved innocent.
_ACQUITTALS = 3


@dataclass(frozen=True)
class Suspect:
    #: Its position among the model's results.
    row: int
    expected: float
    #: The value without the slip, if one explains it.
    likely: float | None


class _Errors:
    """Leave-one-out errors, from which results can be struck without fitting again."""

    def __init__(self, model: Model, values: Array, predicted: Array) -> None:
        self._root: Array | None = None
        self._struck: list[Array] = []
        self.kept: Mask = np.ones(len(values), dtype=bool)
        if isinstance(model, GaussianProcess):
            self._root, self._precision = model.posterior.root, model.posterior.precision()
            self._weights = (self._root @ values) @ self._root
        else:
            self._weights, self._precision = values - predicted, np.ones(len(values))

    def error(self, row: int) -> float:
        return float(self._weights[row] / self._precision[row])

    def unlikeness(self, row: int) -> Array:
        """How much each result differs from this one in how well the others pin it down."""
        return np.asarray(np.abs(np.log(self._precision / self._precision[row])))

    def peers(self, row: int, distances: Array) -> Indices:
        """The other results that are nearest to this one, and not struck."""
        order = np.argsort(distances, kind="stable")
        return np.asarray(order[self.kept[order] & (order != row)][:_PEERS])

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


@dataclass(frozen=True)
class _Scale:
    """Straight among the usual results and logarithmic beyond, where real tails are long."""

    centre: float
    width: float

    def of(self, y: Array) -> Array:
        return np.asarray(np.arcsinh((y - self.centre) / self.width))

    def own(self, value: float) -> float:
        return float(self.centre + self.width * np.sinh(value))


def find_suspects(model: Model, z: Array, measured: Array, predicted: Array) -> list[Suspect]:
    """The most glaring first. `predicted` is each result's prediction from the others."""
    low, centre, high = np.quantile(measured, [0.1, 0.5, 0.9], method="nearest")
    if len(measured) < MIN_RESULTS or low == high:
        return []
    scale = _Scale(centre, high - low)
    values = scale.of(measured)
    errors = _Errors(model, values, scale.of(predicted))
    suspects: list[Suspect] = []
    if stray := _stray(measured, scale, errors):
        suspects.append(stray)
        errors.strike(stray.row)
    bar = -stdtrit(len(values) - 2, _FALSE_ALARM / (2 * len(values)))
    acquitted: list[int] = []
    while len(acquitted) < _ACQUITTALS and len(suspects) < min(MAX_SUSPECTS, len(values) // 4):
        sizes = np.where(errors.kept, np.abs(errors.standardised()), -1)
        sizes[acquitted] = -1
        row = int(sizes.argmax())
        neighbours = errors.peers(row, np.square(z - z[row]).sum(axis=1))
        error, surprise = errors.error(row), sizes[row] / _usual_error(errors, row, neighbours)
        expected = values[row] - error
        mended = _mended(measured[row], expected, scale)
        miss = abs(scale.of(np.array(mended)) - expected)
        explained = miss * surprise < abs(error) * min(3, surprise / 4)
        glaring = abs(error) >= _HARMLESS and surprise >= bar * (1 if explained else _UNEXPLAINED)
        # If neighbours agree with it, the model is what is wrong. One alone may share its slip,
        # but a replicate is the very check that the advice asks for.
        witnesses = neighbours[np.abs(values[neighbours] - values[row]) < _AGREEMENT * abs(error)]
        repeated = (z[witnesses] == z[row]).all(axis=1).any()
        if not glaring or repeated or len(witnesses) >= (2 if explained else 1):
            acquitted.append(row)
            continue
        suspects.append(Suspect(row, scale.own(expected), mended if explained else None))
        errors.strike(row)
    return suspects


def _stray(measured: Array, scale: _Scale, errors: _Errors) -> Suspect | None:
    """A value far beyond all the rest, which a slip would put among them.

    It can bend the length scales until it looks unremarkable, so the model has no say here.
    """
    distances = np.abs(measured - scale.centre)
    row, second, _, fourth = np.argsort(-distances)[:4]
    others = np.delete(measured, row)
    low, high = others.min(), others.max()
    # Where the others thin out in a long tail, a longer step is natural.
    tail = distances[second] / distances[fourth] if distances[fourth] else np.inf
    if not max(measured[row] - high, low - measured[row]) > _STRAY * (high - low) * tail**2:
        return None
    guess = float(scale.of(measured[row])) - errors.error(row)
    expected = float(np.clip(scale.own(guess), low, high))
    mended = _mended(measured[row], float(scale.of(np.array(expected))), scale)
    margin = (high - low) / 2
    return Suspect(int(row), expected, mended if low - margin <= mended <= high + margin else None)


def _mended(told: float, expected: float, scale: _Scale) -> float:
    """The value without whichever slip brings it nearest to what was expected."""
    candidates = told * _SLIPS
    return float(f"{candidates[np.abs(scale.of(candidates) - expected).argmin()]:.12g}")


def _usual_error(errors: _Errors, row: int, neighbours: Indices) -> float:
    """The largest of three: among all the others, the nearest, and those as hard to predict.

    Quantiles, so that further typos do not hide this one.
    """
    sizes = np.abs(errors.standardised(without=row))
    usual = np.quantile(sizes[errors.kept & (np.arange(len(sizes)) != row)], 0.8) / 1.28
    for peers in (neighbours, errors.peers(row, errors.unlikeness(row))):
        usual = max(usual, np.quantile(sizes[peers], 2 / 3) / 0.97)
    # For normal errors, those quantiles are 1.28 and 0.97 standard deviations.
    return float(max(usual, 1e-9))
