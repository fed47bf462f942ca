"""The directions in which a point can move without leaving the linear constraints."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from asktell.engine.arrays import Array, Indices, Mask, Rng
from asktell.engine.space.axes import Axes
from asktell.engine.space.polytope import Polytope

_MAX_FACES = 32
_MAX_BASES = 24


@dataclass(frozen=True)
class Directions:
    """Each row moves its `lead` parameter by 1; a multiple of `quantum` stays on the grid."""

    vectors: Array
    lead: Indices
    quantum: Array

    @classmethod
    def of(cls, vectors: Array, axes: Axes) -> "Directions":
        # The coarsest parameter leads, as the others can follow it more easily than it them.
        lead = np.where(vectors != 0, np.minimum(axes.levels, 1e18), np.inf).argmin(axis=1)
        vectors = vectors / vectors[np.arange(len(vectors)), lead, None]
        quantum = [_quantum(v, axes.step[j], axes) for v, j in zip(vectors, lead, strict=True)]
        return cls(vectors, lead, np.array(quantum))


def circuits(polytope: Polytope, movable: Mask, span: Array, rng: Rng) -> Array:
    """Sparse vectors that keep every equality; some also slide along an inequality's face."""
    columns = np.flatnonzero(movable)
    a = (polytope.a * span)[:, columns]
    equalities = a[polytope.binding & polytope.equality]
    is_face = ~(polytope.binding & polytope.equality) & (np.count_nonzero(a, axis=1) > 1)
    faces = a[is_face][:_MAX_FACES]
    found = [np.empty((0, len(columns)))]
    for rows in [equalities, *(np.vstack([equalities, face]) for face in faces)]:
        bases = min(2 * len(columns), _MAX_BASES // (1 + len(faces) // 4)) if len(rows) else 1
        found += [_null_basis(rows, rng.permutation(len(columns))) for _ in range(bases)]
    scaled = np.vstack(found)
    if len(scaled):
        first = scaled[np.arange(len(scaled)), (scaled != 0).argmax(axis=1), None]
        scaled = scaled[np.unique((scaled / first).round(9) + 0.0, axis=0, return_index=True)[1]]
    vectors = np.zeros((len(scaled), len(span)))
    vectors[:, columns] = scaled * span[columns]
    return vectors


def _null_basis(rows: Array, order: Indices) -> Array:
    """Gauss-Jordan elimination with pivots in the given order: a vector for each other column."""
    rows = rows / np.maximum(np.abs(rows).max(axis=1, keepdims=True, initial=0), 1e-300)
    pivots: list[int] = []
    for j in order:
        done = len(pivots)
        if done == len(rows):
            break
        row = done + int(np.abs(rows[done:, j]).argmax())
        if abs(rows[row, j]) > 1e-11:
            pivot = rows[row] / rows[row, j]
            rows[row] = rows[done]
            rows -= np.outer(rows[:, j], pivot)
            rows[done] = pivot
            pivots.append(j)
    basis = np.eye(len(order))
    basis[:, pivots] -= rows[: len(pivots)].T
    basis[np.abs(basis) < 1e-13] = 0
    return np.delete(basis, pivots, axis=0)


def _quantum(vector: Array, lead_step: float, axes: Axes) -> float:
    stepped = (vector != 0) & (axes.step > 0)
    ratios = lead_step * vector[stepped] / axes.step[stepped]
    denominators = (Fraction(ratio).limit_denominator(1000).denominator for ratio in ratios)
    return lead_step * min(math.lcm(*denominators), 10**15)
