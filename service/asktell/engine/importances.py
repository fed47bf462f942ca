"""Which parameters matter: Shapley effects of a model's mean over the feasible points.

A parameter's effect is the variance that it explains beyond the parameters before it, averaged
over their orders (Owen, 2014). Unlike Sobol' indices, the effects add up to one where constraints
or a pool tie the parameters together, and no infeasible point is ever predicted.

What a set of parameters explains is taken from a regression on their terms: a few smooth
functions of each, and the products of two terms that matter most.
"""

import numpy as np
from scipy.linalg import solve_triangular

from asktell.engine.arrays import Array, Indices, Rng
from asktell.engine.space.axes import Axes

_MAX_DEGREE = 6
_MAX_LEVELS = 24
_MAX_PRODUCTS = 100
# With fewer points to a term, a regression explains anything with anything.
_POINTS_PER_TERM = 6
_ORDERS = 24
# Terms are collinear in a mixture, where any part follows from the others.
_RIDGE = 1e-8


def shapley_effects(axes: Axes, x: Array, response: Array, rng: Rng) -> Array:
    """Each parameter's share of the response's variance over x. All 0 if it does not vary."""
    effects = np.zeros(x.shape[1])
    if len(x) < 2 or np.ptp(response) < 1e-9:
        return effects
    response = (response - response.mean()) / np.linalg.norm(response - response.mean())
    terms, owners = _terms(axes, x, response)
    gram, moment = _gram(terms), terms.T @ response
    for _ in range(_ORDERS):
        order = rng.permutation(len(effects))
        for turn in (order, order.max() - order):
            # A product joins the regression with the later of its two parameters.
            later = np.where(turn[owners[0]] > turn[owners[1]], *owners)
            joined = np.argsort(turn[later], kind="stable")
            factor = np.linalg.cholesky(gram[np.ix_(joined, joined)])
            gains = solve_triangular(factor, moment[joined], lower=True, check_finite=False) ** 2
            np.add.at(effects, later[joined], gains)
    return effects / (float(effects.sum()) or 1.0)


def _terms(axes: Axes, x: Array, response: Array) -> tuple[Array, Indices]:
    """Columns of unit length, and the two parameters of each: the same twice if it has one."""
    u, room = axes.to_unit(x), len(x) // _POINTS_PER_TERM
    degree = int(np.clip(room // x.shape[1], 1, _MAX_DEGREE))
    blocks = [
        _indicators(column, response) if categorical else _polynomials(column, degree)
        for column, categorical in zip(u.T, axes.categorical, strict=True)
    ]
    owner = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    single = _normalised(np.hstack(blocks))
    residual = response - single @ np.linalg.solve(_gram(single), single.T @ response)
    promise = np.abs(single.T @ (single * residual[:, None]))
    left, right = np.nonzero(owner[:, None] < owner)
    chosen = np.argsort(-promise[left, right])[: min(room, _MAX_PRODUCTS)]
    left, right = left[chosen], right[chosen]
    terms = np.hstack([single, _normalised(single[:, left] * single[:, right])])
    return terms, np.hstack([[owner, owner], [owner[left], owner[right]]])


def _polynomials(u: Array, degree: int) -> Array:
    centred = 2 * (u - u.min()) / (np.ptp(u) or 1) - 1
    return np.polynomial.legendre.legvander(centred, min(degree, len(np.unique(u)) - 1))[:, 1:]


def _indicators(positions: Array, response: Array) -> Array:
    """One for each category or, if they are many, for each band of similar response."""
    _, level, counts = np.unique(positions, return_inverse=True, return_counts=True)
    if len(counts) > _MAX_LEVELS:
        ranks = (np.bincount(level, response) / counts).argsort().argsort()
        level = (ranks * _MAX_LEVELS // len(counts))[level]
    return np.eye(level.max() + 1)[level]


def _normalised(columns: Array) -> Array:
    columns = columns - columns.mean(axis=0)
    lengths = np.linalg.norm(columns, axis=0)
    return np.asarray(columns / np.where(lengths > 1e-12, lengths, np.inf))


def _gram(terms: Array) -> Array:
    return terms.T @ terms + _RIDGE * np.eye(terms.shape[1])
