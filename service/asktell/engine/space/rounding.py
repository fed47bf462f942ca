"""Points without needless digits, which still meet the constraints."""

import math

import numpy as np
from scipy.linalg import qr

from asktell.engine.arrays import Array, Mask
from asktell.engine.space.axes import Axes
from asktell.engine.space.polytope import Polytope
from asktell.engine.space.space import Space

# Suggestions are printed to this many digits of their range, far finer than the same point.
_PRINTED_DIGITS = 7
# A number that makes up a sum keeps all digits but those of floating-point error.
_EXACT_DIGITS = 13


def rounded(space: Space, polytope: Polytope, point: Array, columns: Mask) -> Array:
    """Only the given columns change, and none does if the point would become infeasible."""
    columns = columns & space.axes.continuous
    short = _shortened(space.axes, point, columns, _PRINTED_DIGITS)
    if space.feasible(short[None])[0]:
        return short
    short = _shortened(space.axes, _made_up(polytope, point, short), columns, _EXACT_DIGITS)
    return short if space.feasible(short[None])[0] else point


def _shortened(axes: Axes, point: Array, columns: Mask, digits: int) -> Array:
    short = point.copy()
    for j in np.flatnonzero(columns):
        low, high = axes.low[j], axes.high[j]
        value = float(point[j].clip(low, high))
        size = min(value, high - low) if axes.log[j] else high - low
        short[j] = min(max(round(value, digits - math.ceil(math.log10(size))), low), high)
        for bound in (low, high):
            if abs(value - bound) < size * 10.0**-digits:
                short[j] = bound
    return short


def _made_up(polytope: Polytope, point: Array, short: Array) -> Array:
    """As few of the rounded numbers as possible make up the sums that the point met exactly."""
    size = np.abs(polytope.a) @ np.abs(point)
    tight = (np.abs(polytope.b - polytope.a @ point) <= 1e-9 * size) & (size > 0)
    changed = np.flatnonzero(short != point)
    a, b = polytope.a[tight] / size[tight, None], polytope.b[tight] / size[tight]
    if not a[:, changed].any():
        return short
    # The largest terms come first: they are the least likely to be pushed past a bound.
    terms = a[:, changed] * np.abs(point[changed])
    chosen = changed[qr(terms, mode="r", pivoting=True)[1][: np.linalg.matrix_rank(terms)]]
    short = short.copy()
    short[chosen] += np.linalg.lstsq(a[:, chosen], b - a @ short)[0]
    return short
