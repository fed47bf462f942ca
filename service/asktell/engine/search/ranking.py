"""Scoring many points in bounded memory, and finding the best that are still free."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from asktell.engine.acquisitions.score import Score
from asktell.engine.arrays import Array, Indices, Mask
from asktell.engine.beliefs import Beliefs
from asktell.engine.probe import Probe

# Points × known points scored at once: small enough to stay in the processor's cache.
_CHUNK_CELLS = 50_000
_MIN_CHUNK = 256
# A large pool's chunks are shared between threads. Beyond a few, they only wait for each other.
_MIN_SHARED_CHUNKS = 32
_THREADS = min(os.cpu_count() or 1, 3)
# Below every real score, so that a point whose score is undefined is picked only if none is left.
UNDEFINED = -1e308

Free = Callable[[Array], Mask]


@dataclass(frozen=True)
class Pick:
    x: Array
    rank: float


def in_chunks(
    function: Callable[[Probe], Array], beliefs: Beliefs, x: Array, threads: int = 1
) -> Array:
    size = max(_CHUNK_CELLS // (1 + len(beliefs.x)), _MIN_CHUNK)

    def chunk(start: int) -> Array:
        with np.errstate(all="ignore"):
            return function(beliefs.probe(x[start : start + size]))

    starts = range(0, len(x), size)
    if threads == 1 or len(starts) < _MIN_SHARED_CHUNKS:
        return np.concatenate([np.empty(0), *map(chunk, starts)])
    with ThreadPoolExecutor(threads) as executor:
        return np.concatenate(list(executor.map(chunk, starts)))


def ranks_of(score: Score, beliefs: Beliefs, x: Array) -> Array:
    # Only the built-in formulas are sure to give the same in any order, and on any thread.
    ranks = in_chunks(score.rank, beliefs, x, _THREADS if score.search == "gradient" else 1)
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
