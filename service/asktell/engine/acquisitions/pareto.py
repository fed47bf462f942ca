"""Acquisitions for several goals."""

import moocore
import numpy as np

from asktell.engine.acquisitions.score import Score
from asktell.engine.acquisitions.situation import Situation, Standing
from asktell.engine.arrays import Array, Indices
from asktell.engine.goals import Compromise, Goal
from asktell.engine.probe import Probe

MAX_HYPERVOLUME_GOALS = 3
# A longer front is thinned to this many points.
_MAX_FRONT = 100
# Volumes are measured from below the front by a share of its extent, and by a share of the
# results' spread, so that a front of one point has room to grow.
_MARGIN, _PADDING = 0.1, 0.5


def nondominated(values: Array) -> Indices:
    """The rows that no other row beats in every column. Of equal rows, all are kept."""
    if values.shape[1] == 1:
        return np.flatnonzero(values[:, 0] == values.max(initial=-np.inf))
    return np.flatnonzero(moocore.is_nondominated(values, maximise=True, keep_weakly=True))


def spread_out(values: Array, count: int) -> Indices:
    """Up to `count` rows: the best in the first column, then always the most remote."""
    chosen = [int(values[:, 0].argmax())]
    gaps = np.full(len(values), np.inf)
    while len(chosen) < count:
        gaps = np.minimum(gaps, np.square(values - values[chosen[-1]]).sum(axis=1))
        if gaps.max() == 0:
            break
        chosen.append(int(gaps.argmax()))
    return np.array(chosen)


def compromise(goals: list[Goal], situation: Situation) -> Goal:
    """One trade-off, drawn at random: each pick aims at another part of the front.

    The weights are the inverse of a random direction, as in the hypervolume scalarisation of
    Golovin and Zhang (2020). Even weights on many goals would nearly always aim at the middle.
    """
    front, reference = front_of(goals, situation.believed)
    ideal = front.max(axis=0)
    weights = 1 / np.maximum(np.abs(situation.rng.standard_normal(len(goals))), 1e-3)
    return Compromise(goals, ideal, weights / weights.mean() / (ideal - reference))


def hypervolume_gain(goals: list[Goal], standing: Standing) -> Score:
    """The expected growth of the volume that the front dominates, exact for independent goals.

    What the front leaves undominated is cut into boxes. A point's expected share of a box is the
    product, over the goals, of its expected gain above the box's floor less that above its roof.
    """
    front, reference = front_of(goals, standing)
    levels = np.vstack([reference, np.sort(front, axis=0)]).T
    floors, roofs = _boxes(front.argsort(axis=0).argsort(axis=0) + 1)

    def rank(probe: Probe) -> Array:
        volume: Array | float = 1.0
        for goal, level, floor, roof in zip(goals, levels, floors, roofs, strict=True):
            gains = np.exp(np.maximum(goal.log_gain(probe, level), -200))
            gains = np.vstack([gains, np.zeros(gains.shape[1])])
            volume = volume * np.maximum(gains[floor] - gains[roof], 0)
        return np.asarray(np.log(np.sum(volume, axis=0) + 1e-300))

    whole = float(np.prod(front.max(axis=0) - reference))
    scale = float(np.prod([goal.scale for goal in goals]))
    return Score(rank, logarithmic=True, scale=scale, convergence=lambda v: v / scale / whole)


def front_of(goals: list[Goal], standing: Standing) -> tuple[Array, Array]:
    """The front, and a point somewhat below it from which volumes are measured."""
    values = np.column_stack([standing.values(goal) for goal in goals])
    front = values[nondominated(values)]
    if len(front) > _MAX_FRONT:
        front = front[spread_out(front, _MAX_FRONT)]
    return front, front.min(axis=0) - _MARGIN * np.ptp(front, axis=0) - _PADDING


def _boxes(ranks: Indices) -> tuple[Indices, Indices]:
    """Floors and roofs, (goals, boxes), as ranks: 0 is the reference, and size + 1 is infinity."""
    size, goals = ranks.shape
    # How high the front stands, in the last goal, over each cell of the other goals' grid.
    height = np.zeros((size + 1,) * (goals - 1), dtype=np.intp)
    height[tuple(ranks[:, :-1].T - 1)] = ranks[:, -1]
    for axis in range(goals - 1):
        height = np.flip(np.maximum.accumulate(np.flip(height, axis), axis), axis)
    if goals == 2:
        cells = np.arange(size + 1)
        return np.array([cells, height]), np.array([cells + 1, np.full(size + 1, size + 1)])
    # Merge equal heights along each row, then equal runs across rows: at most 2·size + 1 remain.
    rows, starts = np.nonzero(np.diff(height, axis=1, prepend=-1))
    ends = np.append(starts[1:], 0)
    runs = np.array([starts, np.where(ends == 0, size + 1, ends), height[rows, starts]])
    keys = np.ravel_multi_index(tuple(runs), (size + 2,) * 3)
    _, first, lengths = np.unique(keys, return_index=True, return_counts=True)
    start, end, top = runs[:, first]
    roofs = [rows[first] + lengths, end, np.full(len(first), size + 1)]
    return np.array([rows[first], start, top]), np.array(roofs)
