"""An ask: fit, score, search, assume the prediction, repeat."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from asktell.definition.acquisitions import Acquisition, BuiltIn, Gsx
from asktell.definition.errors import Invalid, pointer_to, unknown
from asktell.engine.arrays import Array, Mask, Rng
from asktell.engine.batch import Batch
from asktell.engine.beliefs import Beliefs
from asktell.engine.errors import NoFeasiblePoint, SpaceExhausted
from asktell.engine.evidence import Evidence, Memory, Status
from asktell.engine.lazy import lazy
from asktell.engine.predictions import Prediction, Suggestion, predictions
from asktell.engine.problem import Problem
from asktell.engine.space.region import Region
from asktell.engine.space.space import SLIP, PointSet, placed

INITIAL = "initial"
# A rig that ran more than a slip away from what it was asked could not reach that point.
_MAX_UNREACHED = 100
# While the results say nothing of a goal, fewer failures than this may be mere bad luck.
_TELLING_FAILURES = 4
# Where shared values leave too few points, the best of ever fewer random points is tried instead.
_SHARED_DRAWS = (256, 64, 16, 4, 1, 1)


@dataclass(frozen=True)
class Request:
    count: int = 1
    acquisition: Acquisition | None = None
    fixed: Mapping[str, Any] = field(default_factory=dict)
    shared: Sequence[str] = ()


@dataclass(frozen=True)
class Proposal:
    points: list[Suggestion]
    warnings: list[str]
    # The first point's convergence metric; None in the initial design.
    convergence: float | None


class Planner:
    """One fit serves any number of proposals; each treats the earlier ones as pending."""

    def __init__(self, problem: Problem, evidence: Evidence, memory: Memory) -> None:
        self._problem, self._space, self._evidence = problem, problem.space, evidence
        self._last_memory = memory
        blocking = np.full(len(evidence.x), True)
        if problem.definition.repeats:
            blocking = evidence.status != Status.MEASURED
        differs = blocking & np.any(evidence.suggested != evidence.x, axis=1)
        self._taken = PointSet(
            self._space, np.vstack([evidence.x[blocking], evidence.suggested[differs]])
        )
        self._usable = placed(evidence.x)
        self._picks = evidence.x[:0]
        self._assumed = 0

    @property
    def memory(self) -> Memory:
        return self._beliefs.memory if "_beliefs" in vars(self) else self._last_memory

    def propose(self, request: Request) -> Proposal:
        domain = self._problem.domain
        acquisition = request.acquisition or self._problem.definition.acquisition
        self._problem.check_acquisition(acquisition)
        held, shared = domain.holding(request.fixed), self._columns(request.shared)
        batch = Batch(self._problem, domain.region(held), self._taken, acquisition)
        if shared.any():
            batch.prefer_large_groups(shared, request.count)
        first = len(self._picks)
        sources: list[str] = []
        while len(sources) < request.count:
            guide = self._guide(acquisition)
            if (point := self._pick(batch, guide)) is None:
                if batch.list_what_is_left(held):
                    continue
                break
            if shared.any() and request.count > 1:
                point = self._with_room(point, batch, guide, held, shared, request.count)
                held, shared = np.where(shared, point, held), np.zeros_like(shared)
                batch.move_to(domain.region(held, witness=point))
            sources.append(guide.name if guide else INITIAL)
            self._taken.add(point[None])
            self._picks = np.vstack([self._picks, point])
        return self._proposal(self._picks[first:], sources, batch, request)

    def _with_room(
        self,
        point: Array,
        batch: Batch,
        guide: Acquisition | None,
        held: Array,
        shared: Mask,
        count: int,
    ) -> Array:
        """A first point whose shared values leave enough others: a mixture's vertex leaves none."""
        region, domain, rng = batch.region, self._problem.domain, self._rng()
        if region.listed is not None:
            return point

        def room(x: Array) -> int:
            return batch.room(domain.region(np.where(shared, x, held), witness=x), count, rng)

        most = room(point)
        for draws in _SHARED_DRAWS:
            if most >= count:
                break
            rows = region.sample(draws, rng)
            if not len(rows := rows[~self._taken.holds(rows)]):
                continue
            pick = batch.among(rows).search(guide, self._beliefs, rng) if guide else rows[0]
            if pick is not None and (found := room(other := self._rounded(pick, region))) > most:
                point, most = other, found
        return point

    def _columns(self, names: Sequence[str]) -> Mask:
        for i, name in enumerate(names):
            if name not in self._space.column:
                raise Invalid(
                    pointer_to("shared", i), unknown("parameter", name, self._space.names)
                )
        return np.array([name in names for name in self._space.names])

    def _guide(self, acquisition: Acquisition) -> Acquisition | None:
        """What picks the next point; None for the initial design."""
        if self._usable.sum() + len(self._picks) < (self._problem.definition.initial.count or 0):
            return None
        if self._varied or (isinstance(acquisition, BuiltIn) and acquisition.needs == "nothing"):
            return acquisition
        # The space is still to be filled, but only where runs succeed and meet the limits.
        return Gsx() if self._warned else None

    @lazy
    def _varied(self) -> bool:
        """Whether the results say anything of a goal."""
        least, most = self._extremes[:, self._problem.sought]
        complete = self._problem.definition.objective is None or np.all(least <= most)
        return bool(complete and np.any(least < most))

    @lazy
    def _warned(self) -> bool:
        """Whether they say where not to go."""
        definition, (least, most) = self._problem.definition, self._extremes
        if np.any((least < most)[[outcome.limited for outcome in definition.outcomes]]):
            return True
        failures = np.sum(self._usable & (self._evidence.status == Status.FAILED))
        succeeded = np.any(least <= most)
        return bool(definition.learn_failures and succeeded and failures >= _TELLING_FAILURES)

    @lazy
    def _extremes(self) -> Array:
        """Each outcome's least and greatest result; inf and -inf if it has none."""
        y = self._evidence.y[self._usable & (self._evidence.status == Status.MEASURED)]
        return np.array([np.fmin.reduce(y, initial=np.inf), np.fmax.reduce(y, initial=-np.inf)])

    @lazy
    def _beliefs(self) -> Beliefs:
        evidence, axes = self._evidence, self._space.axes
        beliefs = Beliefs(self._problem, evidence, self._last_memory)
        beliefs.assume_awaited()
        # Else the rig would be asked again and again for the neighbours of what it cannot reach.
        missed = np.flatnonzero(self._usable & placed(evidence.suggested))[-10 * _MAX_UNREACHED :]
        gaps = np.abs(axes.to_unit(evidence.suggested[missed]) - axes.to_unit(evidence.x[missed]))
        beliefs.assume(evidence.suggested[missed[gaps.max(axis=1) > SLIP]][-_MAX_UNREACHED:])
        if self._problem.definition.learn_failures:
            beliefs.learn_failures()
        return beliefs

    def _pick(self, batch: Batch, guide: Acquisition | None) -> Array | None:
        if guide:
            self._beliefs.assume(self._picks[self._assumed :])
            self._assumed = len(self._picks)
            point = batch.search(guide, self._beliefs, self._rng())
        else:
            known = np.vstack([self._evidence.x[self._usable], self._picks])
            point = batch.design.point(self._index, known, self._rng())
        if point is None or batch.region.listed is not None:
            return point
        return self._rounded(point, batch.region)

    @property
    def _index(self) -> int:
        return self._evidence.serial + len(self._picks)

    def _rng(self) -> Rng:
        return np.random.default_rng([self._problem.seed, self._index])

    def _rounded(self, point: Array, region: Region) -> Array:
        short = self._problem.domain.rounded(point, region.free)
        return point if self._taken.holds(short[None])[0] else short

    def _proposal(self, x: Array, sources: list[str], batch: Batch, request: Request) -> Proposal:
        listed = batch.region.listed
        scope = " with these values fixed" if request.fixed else ""
        if not len(x) and listed is not None and len(listed):
            raise SpaceExhausted(f"Every point{scope} is pending, measured or failed")
        if not len(x):
            raise NoFeasiblePoint(f"No new point{scope} was found that is allowed")
        warnings = batch.warnings
        if len(x) < request.count:
            scope += f" that share {', '.join(request.shared)}" if request.shared else ""
            warnings.append(f"Only {len(x)} of {request.count} points are left{scope}")
        designed = sources.count(INITIAL)
        predicted: list[Prediction] = [{} for _ in range(designed)]
        if designed < len(x):
            predicted += predictions(self._beliefs, x[designed:], ("mean", "std"))
        points = list(map(Suggestion, self._space.decode(x), predicted, sources))
        return Proposal(points, warnings, batch.convergence)
