"""Which results a model takes when there are too many for it."""

import numpy as np

from asktell.engine.arrays import Array, Indices
from asktell.engine.space.space import Space

MAX_RESULTS = 2_000


def informative(space: Space, x: Array, merit: Array | None) -> Indices:
    """A quarter are the best, a quarter the nearest to the very best, the rest spread over all."""
    if len(x) <= MAX_RESULTS:
        return np.arange(len(x))
    priority = _priorities(len(x))
    if merit is not None:
        u, share = space.axes.to_unit(x), MAX_RESULTS // 4
        distances = space.features.squared_distances(u, u[merit.argmax(), None])[:, 0]
        priority[np.argpartition(-merit, share)[:share]] = -1
        priority[np.argpartition(distances, share)[:share]] = -1
    return np.sort(np.argpartition(priority, MAX_RESULTS)[:MAX_RESULTS])


def spread(size: int, count: int) -> Indices:
    """Up to `count` of so many rows, in order."""
    return np.sort(np.argsort(_priorities(size))[:count])


def _priorities(size: int) -> Array:
    """By the golden ratio, the lowest spread evenly and change little as results are added.

    Unlike a stride, they do not fall in step with a design that cycles through its levels.
    """
    return np.asarray(np.arange(size) * 0.6180339887498949 % 1)
