"""What the models promise: how much is left to gain, and whether a bound is in the way."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from asktell.engine.acquisitions.chances import log_chance
from asktell.engine.acquisitions.pareto import nondominated, spread_out
from asktell.engine.acquisitions.score import Score
from asktell.engine.acquisitions.situation import Situation
from asktell.engine.arrays import Array
from asktell.engine.goals import Goal
from asktell.engine.models.model import Z95
from asktell.engine.probe import Probe
from asktell.engine.search.ranged import Effort, RangedSearch
from asktell.engine.search.ranking import highest, in_chunks
from asktell.engine.space.space import PointSet

_EFFORT = Effort(cloud=160, starts=4, steps=10, rounds=3, brood=48)
# Of a longer list, only this many points are judged with their uncertainty, which is costly.
_MAX_JUDGED = 512
_MAX_SCREENED = 4_096
_MAX_FRONT = 200
# A point counts if its chance to succeed and to meet the limits is at least this.
_PLAUSIBLE = np.log(0.25)
_RULED_OUT = 1e7
# A bound presses if a step in, of this share of the range, loses this share of the goal's span.
_STEP_IN, _LOSS = 0.1, 0.01
_AT = 1e-3


@dataclass(frozen=True)
class Pressure:
    goal: int
    parameter: int
    upper: bool
    bound: float


class Prospects:
    """A goal's span runs from the median point of the space to the best that is known."""

    def __init__(self, situation: Situation, sample: Array) -> None:
        self._situation, self._beliefs = situation, situation.beliefs
        self._goals, self._region = self._beliefs.goals, situation.region
        self._chance = log_chance(situation)
        known = np.column_stack([g.own(situation.believed.values(g)) for g in self._goals])
        front = known[nondominated(known)]
        self._front = front[spread_out(front, _MAX_FRONT)]
        typical = np.array([_median(self._expected(g, sample[:_MAX_JUDGED])) for g in self._goals])
        # A front can reach from the best of one goal to far below its median.
        spans = front.max(axis=0) - np.minimum(typical, front.min(axis=0))
        self.spans: Array = np.where(spans > 0, spans, [goal.scale for goal in self._goals])
        self._listed = None if self._region.listed is None else self._shortlist()

    def headroom(self) -> float | None:
        """How far a new point may beat all known ones, in spans, at the top of its interval.

        With several goals it is how far it may stand out from the front. None if none is left.
        """

        def lead(probe: Probe) -> Array:
            moments = [(goal, *goal.moments(probe)) for goal in self._goals]
            hopes = np.column_stack([goal.own(mean + Z95 * std) for goal, mean, std in moments])
            return np.asarray(((hopes[:, None] - self._front) / self.spans).max(axis=2).min(axis=1))

        if self._listed is not None and not len(self._listed):
            return None
        return max(self._highest(lead, self._listed)[1], 0.0)

    def pressures(self) -> list[Pressure]:
        """With several goals, only bounds that hold all their peaks: trade-offs end at others."""
        axes, pool = self._beliefs.space.axes, self._region.listed
        peaks = [peak for goal in self._goals if (peak := self._peak(goal)) is not None]
        if len(peaks) < len(self._goals):
            return []
        ends = np.array([axes.low, axes.high] if pool is None else [pool.min(0), pool.max(0)])
        low, high = axes.to_unit(ends)
        places = (axes.to_unit(np.vstack(peaks)) - low) / (high - low)
        # With two levels, every point is at a bound.
        movable = ~axes.categorical & (axes.levels > 2) & (low < high)
        found = []
        for upper in (False, True):
            for j in np.flatnonzero(movable & np.all(abs(places - upper) < _AT, axis=0)).tolist():
                step = _STEP_IN * (high[j] - low[j]) * (-1 if upper else 1)
                pairs = zip(self._goals, peaks, strict=True)
                losses = np.array([self._loss(*pair, j, step) for pair in pairs]) / self.spans
                if losses.max() > _LOSS:
                    bound = float(ends[int(upper), j])
                    found.append(Pressure(int(losses.argmax()), j, upper, bound))
        return found

    def _peak(self, goal: Goal) -> Array | None:
        listed = self._listed
        if listed is not None:
            known = self._situation.believed
            listed = np.vstack([listed, known.x[highest(known.values(goal), 8)]])
            if self._chance is None:
                listed = listed[highest(np.nan_to_num(self._expected(goal, listed)), 8)]
        x, value = self._highest(lambda probe: goal.moments(probe)[0], listed)
        return x if value > -_RULED_OUT / 2 else None

    def _loss(self, goal: Goal, peak: Array, j: int, step: float) -> float:
        """What it costs to move one parameter in, with others following if a rule needs it."""
        space = self._beliefs.space
        start = space.axes.to_unit(peak)
        inside = space.axes.from_unit(start + step * (np.arange(peak.shape[1]) == j))
        if self._region.listed is None and not space.feasible(inside)[0]:
            reach = np.full(peak.shape[1], 2 * abs(step))
            near = self._region.neighbours(peak.repeat(256, axis=0), reach, self._situation.rng)
            inside = near[(space.axes.to_unit(near)[:, j] - start[0, j]) / step >= 0.5]
        values = self._expected(goal, np.vstack([peak, inside]))
        return float(values[0] - values[1:].max()) if len(inside) else 0.0

    def _highest(
        self, value: Callable[[Probe], Array], listed: Array | None
    ) -> tuple[Array, float]:
        def rank(probe: Probe) -> Array:
            if self._chance is None:
                return value(probe)
            odds = self._chance(probe)
            return np.where(odds >= _PLAUSIBLE, value(probe), odds - _RULED_OUT)

        if listed is not None:
            ranks = np.nan_to_num(in_chunks(rank, self._beliefs, listed), nan=-_RULED_OUT)
            return listed[ranks.argmax(), None], float(ranks.max())
        search = RangedSearch(lambda x: np.ones(len(x), dtype=bool), _EFFORT)
        score = Score(rank, search="gradient" if self._chance is None else "global")
        pick = search.best(score, self._situation)
        return (pick.x[None], float(pick.rank)) if pick else (self._beliefs.x[:1], -_RULED_OUT)

    def _shortlist(self) -> Array:
        """The listed points that have no result: all, or the most promising and a random share."""
        beliefs, rng = self._beliefs, self._situation.rng
        x = self._region.sample(_MAX_SCREENED + len(beliefs.x), rng)
        x = x[~PointSet(beliefs.space, np.vstack([beliefs.x, beliefs.failed])).holds(x)]
        if len(x) <= _MAX_JUDGED:
            return x
        share = _MAX_JUDGED // (1 + len(self._goals))
        best = [highest(np.nan_to_num(self._expected(g, x)), share) for g in self._goals]
        return np.asarray(x[np.unique([np.arange(share), *best])])

    def _expected(self, goal: Goal, x: Array) -> Array:
        return in_chunks(partial(_at_the_means, goal), self._beliefs, x)


def _at_the_means(goal: Goal, probe: Probe) -> Array:
    return goal.own(goal.values(probe.x, {j: probe.models[j].mean(probe.z) for j in goal.inputs}))


def _median(values: Array) -> float:
    values = values[np.isfinite(values)]
    return float(np.median(values)) if len(values) else np.inf
