"""All that an acquisition function may consult when the next point is picked."""

from dataclasses import dataclass

import numpy as np

from asktell.engine.arrays import Array, Mask, Rng
from asktell.engine.beliefs import Beliefs
from asktell.engine.goals import Goal, Outcomes
from asktell.engine.lazy import lazy
from asktell.engine.probe import Probe
from asktell.engine.space.region import Region

# When known points must be moved into the region and predicted there, only the best are.
_MAX_MOVED = 256


@dataclass(frozen=True)
class Standing:
    """The points that a new one must beat."""

    x: Array
    outcomes: Outcomes
    meet_limits: bool

    def values(self, goal: Goal) -> Array:
        values = goal.values(self.x, self.outcomes)
        return np.nan_to_num(values, nan=np.nanmin(values, initial=0))

    def best(self, goal: Goal) -> float:
        return float(self.values(goal).max())

    def where(self, chosen: Mask, meet_limits: bool = True) -> "Standing":
        outcomes = {j: values[chosen] for j, values in self.outcomes.items()}
        return Standing(self.x[chosen], outcomes, meet_limits)


@dataclass(frozen=True)
class Situation:
    beliefs: Beliefs
    region: Region
    rng: Rng

    @lazy
    def observed(self) -> Standing:
        """What f* is taken from: the known values inside the space that meet the limits."""
        eligible = self._eligible
        everything = Standing(self.beliefs.x, self.beliefs.y, True)
        return everything.where(eligible) if eligible.any() else self._moved

    @lazy
    def believed(self) -> Standing:
        """The same points with the models' means, so that no lucky result sets the bar."""
        eligible = self._eligible
        everything = Standing(self.beliefs.x, self.beliefs.smoothed, True)
        return everything.where(eligible) if eligible.any() else self._moved

    def known_values(self, goal: Goal) -> Array:
        """y_k"""
        return Standing(self.beliefs.x, self.beliefs.y, True).values(goal)

    def squared_distances(self, probe: Probe) -> Array:
        """d_k², with the failed points last."""
        return probe.squared_distances(self._known_places)

    def limits(self) -> dict[int, tuple[float, float]]:
        """Each limited outcome's interval, on its working scale."""
        intervals = {}
        for j, outcome in enumerate(self.beliefs.problem.definition.outcomes):
            if outcome.limited and j in self.beliefs.y:
                low = -1e200 if outcome.min is None else outcome.min
                high = 1e200 if outcome.max is None else outcome.max
                with np.errstate(over="ignore"):
                    ends = self.beliefs.models[j].warp.working(np.array([low, high]))
                intervals[j] = (ends.clip(-1e9, 1e9).min(), ends.clip(-1e9, 1e9).max())
        return intervals

    @lazy
    def _known_places(self) -> Array:
        return self.beliefs.space.axes.to_unit(np.vstack([self.beliefs.x, self.beliefs.failed]))

    @lazy
    def _eligible(self) -> Mask:
        beliefs, axes = self.beliefs, self.beliefs.space.axes
        if np.any(self.region.free != (axes.low < axes.high)):
            return np.zeros(len(beliefs.x), dtype=bool)
        return beliefs.space.nearly_contains(beliefs.x) & self._meeting(beliefs.y, len(beliefs.x))

    @lazy
    def _moved(self) -> Standing:
        """With parameters fixed, or nothing eligible: the means at the known points, moved in."""
        beliefs, region = self.beliefs, self.region
        x = beliefs.x
        if len(x) > _MAX_MOVED:
            merit = np.max([self.known_values(goal) for goal in beliefs.goals], axis=0)
            x = x[np.argsort(-merit)[:_MAX_MOVED]]
        snapped = region.held(beliefs.space.axes.snap(x))
        inside = beliefs.space.nearly_contains(snapped)
        x = snapped[inside] if inside.any() else region.held(x)
        z = beliefs.features(x)
        moved = Standing(x, {j: beliefs.models[j].mean(z) for j in beliefs.y}, False)
        meeting = self._meeting(moved.outcomes, len(x))
        return moved.where(meeting) if meeting.any() else moved

    def _meeting(self, outcomes: Outcomes, count: int) -> Mask:
        met = np.ones(count, dtype=bool)
        for j, (low, high) in self.limits().items():
            met &= (outcomes[j] >= low) & (outcomes[j] <= high)
        return met
