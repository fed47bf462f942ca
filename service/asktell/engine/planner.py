"""An ask: fit, score, search, assume the prediction, repeat."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from asktell.definition.acquisitions import Acquisition, BuiltIn
from asktell.definition.errors import Invalid, pointer_to, unknown
from asktell.engine.arrays import Array, Mask
from asktell.engine.batch import Batch
from asktell.engine.beliefs import Beliefs
from asktell.engine.errors import NoFeasiblePoint, SpaceExhausted
from asktell.engine.evidence import Evidence, Memory, Status
from asktell.engine.lazy import lazy
from asktell.engine.predictions import Prediction, Suggestion, predictions
from asktell.engine.problem import Problem
from asktell.engine.space.space import PointSet, placed

INITIAL = "initial"
# A rig that ran this share of a range away from what it was asked could not reach that point.
_UNREACHED = 0.01
_MAX_UNREACHED = 100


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
        first, designed = len(self._picks), 0
        while len(self._picks) - first < request.count:
            by_model = self._has_model(acquisition)
            if (point := self._pick(batch, by_model)) is None:
                if batch.list_what_is_left(held):
                    continue
                break
            designed += not by_model
            self._taken.add(point[None])
            self._picks = np.vstack([self._picks, point])
            if shared.any() and request.count > 1:
                held, shared = np.where(shared, point, held), np.zeros_like(shared)
                batch.move_to(domain.region(held, witness=point))
        return self._proposal(self._picks[first:], designed, batch, request)

    def _columns(self, names: Sequence[str]) -> Mask:
        for i, name in enumerate(names):
            if name not in self._space.column:
                raise Invalid(
                    pointer_to("shared", i), unknown("parameter", name, self._space.names)
                )
        return np.array([name in names for name in self._space.names])

    def _has_model(self, acquisition: Acquisition) -> bool:
        if self._usable.sum() + len(self._picks) < (self._problem.definition.initial.count or 0):
            return False
        return self._varied or (isinstance(acquisition, BuiltIn) and acquisition.needs == "nothing")

    @lazy
    def _varied(self) -> bool:
        """Whether the results say anything of a goal. Until they do, the design goes on."""
        evidence = self._evidence
        y = evidence.y[self._usable & (evidence.status == Status.MEASURED)][:, self._problem.sought]
        least, most = np.fmin.reduce(y, initial=np.inf), np.fmax.reduce(y, initial=-np.inf)
        complete = self._problem.definition.objective is None or np.all(least <= most)
        return bool(complete and np.any(least < most))

    @lazy
    def _beliefs(self) -> Beliefs:
        evidence, axes = self._evidence, self._space.axes
        beliefs = Beliefs(self._problem, evidence, self._last_memory)
        beliefs.assume_awaited()
        # Else the rig would be asked again and again for the neighbours of what it cannot reach.
        missed = np.flatnonzero(self._usable & placed(evidence.suggested))[-10 * _MAX_UNREACHED :]
        gaps = np.abs(axes.to_unit(evidence.suggested[missed]) - axes.to_unit(evidence.x[missed]))
        beliefs.assume(evidence.suggested[missed[gaps.max(axis=1) > _UNREACHED]][-_MAX_UNREACHED:])
        if self._problem.definition.learn_failures:
            beliefs.learn_failures()
        return beliefs

    def _pick(self, batch: Batch, by_model: bool) -> Array | None:
        index = self._evidence.serial + len(self._picks)
        rng = np.random.default_rng([self._problem.seed, index])
        if by_model:
            self._beliefs.assume(self._picks[self._assumed :])
            self._assumed = len(self._picks)
            point = batch.search(self._beliefs, rng)
        else:
            known = np.vstack([self._evidence.x[self._usable], self._picks])
            point = batch.design.point(index, known, rng)
        if point is None or batch.region.listed is not None:
            return point
        short = self._space.rounded(point, batch.region.free)
        return point if self._taken.holds(short[None])[0] else short

    def _proposal(self, x: Array, designed: int, batch: Batch, request: Request) -> Proposal:
        listed = batch.region.listed
        scope = " with these values fixed" if request.fixed else ""
        if not len(x) and listed is not None and len(listed):
            raise SpaceExhausted(f"Every point{scope} is pending, measured or failed")
        if not len(x):
            raise NoFeasiblePoint(f"No new point{scope} was found that is allowed")
        warnings = batch.warnings
        if len(x) < request.count:
            scope += " and shared" if request.shared else ""
            warnings.append(f"Only {len(x)} of {request.count} points are left{scope}")
        predicted: list[Prediction] = [{} for _ in range(designed)]
        if designed < len(x):
            predicted += predictions(self._beliefs, x[designed:], ("mean", "std"))
        sources = [INITIAL] * designed + [batch.acquisition.name] * (len(x) - designed)
        points = list(map(Suggestion, self._space.decode(x), predicted, sources))
        return Proposal(points, warnings, batch.convergence)
