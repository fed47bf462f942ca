"""Search in ranges: a cloud of points, then gradient steps and real moves from the best of them."""

from dataclasses import dataclass

import numpy as np

from asktell.engine.acquisitions.score import Score
from asktell.engine.acquisitions.situation import Situation
from asktell.engine.arrays import Array, Indices, Mask
from asktell.engine.models.gp import GaussianProcess
from asktell.engine.probe import STEP, Probe, Stencil
from asktell.engine.search.ascent import ascend
from asktell.engine.search.ranking import Free, Pick, highest, highest_free, ranks_of

# A grid with more levels than this is climbed by gradient first, and then by moves.
_FINE_GRID = 8
# Widths added to the models' standard deviations, on the working scale.
_WIDE_BLURS, _NARROW_BLUR = (0.05, 0.005), 0.0005


@dataclass(frozen=True)
class Effort:
    """Work is bounded by counts, never by the clock, so that asks can be reproduced."""

    cloud: int
    starts: int
    steps: int
    rounds: int
    brood: int
    follows_limits: bool = False


THOROUGH = Effort(cloud=1024, starts=8, steps=40, rounds=16, brood=96, follows_limits=True)
USUAL = Effort(cloud=320, starts=8, steps=10, rounds=8, brood=96, follows_limits=True)
# For the later points of a batch, which also start from what the earlier searches found.
BRISK = Effort(cloud=96, starts=6, steps=6, rounds=4, brood=64)
# Deep in a large batch, where the scores are broad and flat.
HASTY = Effort(cloud=64, starts=2, steps=4, rounds=1, brood=48)
_BRISK_PICKS = 24


class RangedSearch:
    def __init__(self, free: Free, effort: Effort) -> None:
        self._free, self._effort = free, effort
        self._runners_up: Array | None = None
        self._picks = 0

    def best(self, score: Score, situation: Situation) -> Pick | None:
        effort = self._effort
        self._picks += 1
        self._effort = HASTY if effort is HASTY or self._picks > _BRISK_PICKS else BRISK
        climb = _Climb(score, situation, self._free, effort)
        far = climb.visit(situation.region.sample(effort.cloud, situation.rng))
        if score.search != "draw":
            near = climb.visit(climb.near_the_best(self._runners_up))
            climb.improve(np.vstack([far, near]))
        top = highest_free(climb.x, climb.ranks, 32, self._free)
        self._runners_up = np.vstack([climb.x[top], climb.promising])
        return Pick(climb.x[top[0]], climb.ranks[top[0]]) if len(top) else None


class _Climb:
    """One search. It keeps every feasible point that it has scored."""

    def __init__(self, score: Score, situation: Situation, free: Free, effort: Effort) -> None:
        self._score, self._situation, self._free, self._effort = score, situation, free, effort
        self._beliefs, self._region, self._rng = situation.beliefs, situation.region, situation.rng
        self._axes, self._extent = self._beliefs.space.axes, self._beliefs.problem.domain.extent
        self.x, self.ranks = np.empty((0, len(self._extent))), np.empty(0)
        self.promising = self.x

    def visit(self, x: Array) -> Array:
        """Scores a cloud, and returns its share of the starting points."""
        ranks = self._record(x)
        self.promising = np.vstack([self.promising, x[highest(ranks, 16)]])
        return x[highest_free(x, ranks, self._effort.starts // 2, self._free)]

    def near_the_best(self, runners_up: Array | None) -> Array:
        """The score's peaks beside the best results are too narrow for a random cloud to find."""
        count, parents = self._effort.cloud * 3 // 4, self._best_known()
        if not len(parents):
            parents = self.x[highest(self.ranks, 16)]
        children = self._offspring(np.resize(parents, (count, parents.shape[1])), 0.01, 0.4)
        return np.vstack([children, parents, *([] if runners_up is None else [runners_up])])

    def improve(self, starts: Array) -> None:
        region, axes, effort = self._region, self._axes, self._effort
        if not len(starts):
            return
        smooth = region.free & ~axes.categorical & (axes.levels > _FINE_GRID)
        models = self._beliefs.models.values()
        if self._score.search != "gradient" or not all(
            isinstance(m, GaussianProcess) for m in models
        ):
            self._move(starts, 2 * effort.rounds, None)
            return
        if region.interior is not None:
            # A gradient knows nothing of the rules; the walk slides along them.
            smooth &= ~region.interior.walk.tied
            starts = self._move(self._ascend(starts, smooth), effort.rounds, None)
            self._ascend(starts[:2], smooth & axes.continuous)
            return
        starts = self._ascend(starts, smooth)
        if effort.follows_limits and self._situation.limits():
            starts = np.vstack([starts, self._along_limits(starts, smooth)])
        if (gridded := region.free & ~axes.continuous).any():
            before = self.ranks.max()
            starts = self._move(starts, effort.rounds // 3, gridded)
            if self.ranks.max() > before:
                self._ascend(starts[:2], smooth & axes.continuous)

    def _best_known(self) -> Array:
        """The best three for one goal; for several, those of many random trade-offs."""
        beliefs = self._beliefs
        if not beliefs.goals or beliefs.problem.learning:
            return self.x[:0]
        standing = self._situation.believed
        values = np.array([standing.values(goal) for goal in beliefs.goals])
        if len(values) == 1:
            rows = highest(values[0], 3)
        else:
            rows = (self._rng.dirichlet(np.ones(len(values)), 16) @ values).argmax(axis=1)
        return self._region.inside(standing.x[rows])

    def _along_limits(self, starts: Array, smooth: Mask) -> Array:
        """Well-known limits leave a crest too sharp to follow, unless it is blurred at first."""
        for blur in _WIDE_BLURS:
            starts = self._ascend(starts, smooth, blur)
        continuous = smooth & self._axes.continuous
        if (stepped := smooth & ~continuous).any():
            # The nearest level may be on the wrong side of the crest.
            beside = self._offspring(starts.repeat(2, axis=0), 1e-3, 3e-3, stepped)
            starts = self._ascend(np.vstack([starts, beside]), continuous, _WIDE_BLURS[-1])
        # The best results are on the crest already.
        starts = np.vstack([starts, self._best_known()])
        return self._ascend(self._ascend(starts, continuous, _NARROW_BLUR), continuous)

    def _record(self, x: Array) -> Array:
        ranks = ranks_of(self._score, self._beliefs, x)
        self.x, self.ranks = np.vstack([self.x, x]), np.concatenate([self.ranks, ranks])
        return ranks

    def _offspring(
        self, parents: Array, least: float, most: float, among: Mask | None = None
    ) -> Array:
        reach = np.exp(self._rng.uniform(np.log(least), np.log(most), (len(parents), 1)))
        return self._region.neighbours(parents, reach * self._extent, self._rng, among)

    def _move(self, starts: Array, rounds: int, among: Mask | None) -> Array:
        """Each start is replaced by its best free offspring, with ever shorter steps; the worse
        starts drop out on the way. Returns the survivors, best first."""
        ranks = np.where(self._free(starts), ranks_of(self._score, self._beliefs, starts), -np.inf)
        for progress in np.linspace(0, 1, rounds):
            survivors = highest(ranks, max(round(len(starts) * (1 - progress / 2)), 2))
            starts, ranks = starts[survivors], ranks[survivors]
            each = self._effort.brood // len(starts)
            most = 0.5 * 0.03**progress if among is None else 0.1
            children = self._offspring(starts.repeat(each, axis=0), most / 30, most, among)
            scored = np.where(self._free(children), self._record(children), -np.inf)
            fittest = scored.reshape(len(starts), each).argmax(axis=1) + each * np.arange(
                len(starts)
            )
            better = scored[fittest] > ranks
            starts = np.where(better[:, None], children[fittest], starts)
            ranks = np.maximum(ranks, scored[fittest])
        return starts[highest(ranks, len(ranks))]

    def _ascend(self, starts: Array, among: Mask, blur: float = 0) -> Array:
        if not among.any():
            return starts
        space, axes, columns = self._beliefs.space, self._axes, np.flatnonzero(among)
        centres = axes.to_unit(starts)

        def points(part: Array) -> Array:
            centres[:, columns] = part
            return np.where(among, axes.from_unit(centres), starts)

        def evaluate(part: Array) -> tuple[Array, Array]:
            centres[:, columns] = part
            stencil: Probe = Stencil(space, self._beliefs.models, centres, columns)
            if blur:
                stencil = stencil.doubting(lambda std: np.hypot(std, blur), stencil.models)
            ranks = self._score.rank(stencil).reshape(len(part), -1)
            allowed = np.asarray(np.isfinite(ranks).all(axis=1))
            if space.rules:
                allowed &= space.feasible(points(part))
            gradient = np.where(allowed[:, None], (ranks[:, 1:] - ranks[:, :1]) / STEP, 0)
            return np.where(allowed, ranks[:, 0], -np.inf), gradient

        lengths, steps = self._lengths(columns), self._effort.steps
        with np.errstate(all="ignore"):
            part = ascend(evaluate, centres[:, columns], lengths, steps, self._score.tolerance)
        ends = np.where(among, axes.snap(points(part)), starts)
        ends = np.where(space.feasible(ends)[:, None], ends, starts)
        self._record(ends)
        return ends

    def _lengths(self, columns: Indices) -> Array:
        """The shortest length scale of each column over the models: the natural step."""
        places = np.searchsorted(self._beliefs.space.features.numeric, columns)
        lengths = self._extent[columns]
        for model in self._beliefs.models.values():
            if isinstance(model, GaussianProcess):
                lengths = np.minimum(lengths, model.posterior.kernel.lengths[places])
        return lengths
