"""An ask: fit, score, search, assume the prediction, repeat."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from asktell.definition.acquisitions import Acquisition, Auto, BuiltIn
from asktell.definition.errors import Invalid, pointer_to, unknown
from asktell.engine.acquisitions.catalogue import score_for
from asktell.engine.acquisitions.chances import weighted
from asktell.engine.acquisitions.situation import Situation
from asktell.engine.arrays import Array, Mask, Rng
from asktell.engine.beliefs import Beliefs
from asktell.engine.designs import Design
from asktell.engine.errors import NoFeasiblePoint, SpaceExhausted
from asktell.engine.evidence import Evidence, Memory, Status
from asktell.engine.predictions import Prediction, Suggestion, predictions
from asktell.engine.problem import Problem
from asktell.engine.search.listed import ListedSearch
from asktell.engine.search.ranged import RangedSearch
from asktell.engine.search.ranking import UNDEFINED, Free, in_chunks
from asktell.engine.space.domain import SMALL_GRID
from asktell.engine.space.region import Region
from asktell.engine.space.space import PointSet, placed

INITIAL = "initial"
# `auto` keeps this many times farther from taken points than the rule for the same point demands.
_ELBOW_ROOM = 10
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
        batch = _Batch(self._problem, domain.region(held), self._taken, acquisition)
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

    @cached_property
    def _varied(self) -> bool:
        """Whether the results say anything of a goal. Until they do, the design goes on."""
        evidence = self._evidence
        y = evidence.y[self._usable & (evidence.status == Status.MEASURED)][:, self._problem.sought]
        least, most = np.fmin.reduce(y, initial=np.inf), np.fmax.reduce(y, initial=-np.inf)
        complete = self._problem.definition.objective is None or np.all(least <= most)
        return bool(complete and np.any(least < most))

    @cached_property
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

    def _pick(self, batch: "_Batch", by_model: bool) -> Array | None:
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

    def _proposal(self, x: Array, designed: int, batch: "_Batch", request: Request) -> Proposal:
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


class _Batch:
    """The state of one proposal's search."""

    def __init__(
        self, problem: Problem, region: Region, taken: PointSet, acquisition: Acquisition
    ) -> None:
        self._problem, self._taken, self.acquisition = problem, taken, acquisition
        self.warnings: list[str] = []
        self.convergence: float | None = None
        self._margin = 1.0
        if isinstance(acquisition, Auto):
            self._margin = max(1, _ELBOW_ROOM * problem.domain.extent.min())
        self.move_to(region)

    def move_to(self, region: Region) -> None:
        self.region = region
        if region.listed is not None:
            self._margin = 1
        free: Free = lambda x: ~self._taken.holds(x, self._margin)  # noqa: E731
        self.design = Design(self._problem, region, free)
        self._searches = [
            RangedSearch(free) if region.listed is None else ListedSearch(region.listed, free)
            for _ in ("first choice", "otherwise")
        ]

    def prefer_large_groups(self, shared: Mask, count: int) -> None:
        """In a list, start from shared values that have enough points left to fill the batch."""
        if (rows := self.region.listed) is None or not len(rows := rows[~self._taken.holds(rows)]):
            return
        _, group, sizes = np.unique(
            rows[:, shared], axis=0, return_inverse=True, return_counts=True
        )
        self.move_to(replace(self.region, listed=rows[sizes[group] >= min(count, sizes.max())]))

    def list_what_is_left(self, held: Array) -> bool:
        """After a search that found nothing: tries harder, if there is a way to."""
        if self.region.listed is not None:
            return False
        if self._margin > 1:
            self._margin = 1
            return True
        # A grid that is nearly used up is no longer than the list of results, so it can be listed.
        grid = self._problem.domain.grid(held, 2 * len(self._taken) + SMALL_GRID)
        if grid is not None:
            self.move_to(replace(self.region, listed=grid))
        return grid is not None

    def search(self, beliefs: Beliefs, rng: Rng) -> Array | None:
        situation = Situation(beliefs, self.region, rng)
        with np.errstate(all="ignore"):
            plain = score_for(self.acquisition, situation)
            score = weighted(plain, situation)
        if (pick := self._searches[0].best(score, situation)) is None:
            return None
        if self.convergence is None:
            value = plain.convergence(float(in_chunks(plain.plain, beliefs, pick.x[None])[0]))
            self.convergence = float(value) if np.isfinite(value) else None
        if score.otherwise is not None and pick.rank < score.worthwhile:
            pick = self._searches[1].best(score.otherwise, situation) or pick
        if pick.rank == UNDEFINED and not self.warnings:
            self.warnings.append(
                "The score is undefined everywhere, so points were picked at random"
            )
        return pick.x
