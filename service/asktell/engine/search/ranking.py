"""Scoring many points in bounded memory, and finding the best that are still free."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from asktell.engine.acquisitions.score import Score
from asktell.engine.arrays import Array, Indices, Mask
from asktell.engine.beliefs import Beliefs
from asktell.engine.probe import Probe

# Points × known points scored at once: small enough to stay in the processor's cache.
_CHUNK_CELLS = 50_000
_MIN_CHUNK = 256
# Below every real score, so that a point whose score is undefined is picked only if none is left.
UNDEFINED = -1e308

Free = Callable[[Array], Mask]


@dataclass(frozen=True)
class Pick:
    x: Array
    rank: float


def in_chunks(function: Callable[[Probe], Array], beliefs: Beliefs, x: Array) -> Array:
    size = max(_CHUNK_CELLS // (1 + len(beliefs.x)), _MIN_CHUNK)
    with np.errstate(all="ignore"):
        parts = [function(beliefs.probe(x[i : i + size])) for i in range(0, len(x), size)]
    return np.concatenate([np.empty(0), *parts])


def ranks_of(score: Score, beliefs: Beliefs, x: Array) -> Array:
    ranks = in_chunks(score.rank, beliefs, x)
    return np.where(np.isfinite(ranks), ranks, UNDEFINED)


def highest(ranks: Array, count: int) -> Indices:
    """Best first."""
    if len(ranks) > 8 * count:
        top = np.argpartition(-ranks, count)[:count]
        return top[np.argsort(-ranks[top], kind="stable")]
    return np.argsort(-ranks, kind="stable")[:count]


def highest_free(x: Array, ranks: Array, count: int, free: Free) -> Indices:
    """Looks up only as many points as it must. Those found taken get the rank -inf."""
    width = 2 * count + 4
    while True:
        top = highest(ranks, width)
        top = top[ranks[top] > -np.inf]
        is_free = free(x[top])
        ranks[top[~is_free]] = -np.inf
        if is_free.sum() >= count or len(top) < width:
            return top[is_free][:count]
        width *= 4
