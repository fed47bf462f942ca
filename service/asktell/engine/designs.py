"""Initial designs: where to go before there is a model."""

import numpy as np
from scipy.cluster.vq import kmeans2
from scipy.spatial.distance import cdist
from scipy.stats import qmc

from asktell.engine.arrays import Array, Rng
from asktell.engine.lazy import lazy
from asktell.engine.problem import Problem
from asktell.engine.search.ranking import Free, highest_free
from asktell.engine.space.region import Region

# Spread is judged against this many of the latest points, and among this many of a pool's rows.
_MAX_KNOWN = 1_000
_MAX_ROWS = 10_000
_CLOUD = 512
# Where a design's own point is not allowed, the most remote of this many random ones is taken:
# enough to avoid clumps, and too few to crowd the corners.
_STAND_INS = 16
_MAX_CLUSTERS = 256
_INSET, _INSET_POINTS = 0.15, 8


class Design:
    """Point number `index` depends on the seed alone, unless it is taken or not allowed."""

    def __init__(self, problem: Problem, region: Region, free: Free) -> None:
        self._problem, self._space, self._region, self._free = problem, problem.space, region, free
        self._kind = problem.definition.initial.design
        self._count = max(problem.definition.initial.count or 0, 1)

    def point(self, index: int, known: Array, rng: Rng) -> Array | None:
        region, known = self._region, self._space.axes.to_unit(known[-_MAX_KNOWN:])
        if region.listed is not None and not len(region.listed):
            return None
        if self._kind == "random":
            return self._remotest(1, known, rng)
        if self._kind == "gsx" and not len(known):
            return self._nearest(self._cloud.mean(axis=0, keepdims=True), self._cloud_points)
        if self._kind == "kmeans" and len(known) < len(self._centres):
            gaps = cdist(self._centres, self._space.features.plain(known))
            centre = self._centres[gaps.min(axis=1, initial=np.inf).argmax(), None]
            if (point := self._nearest(centre, self._cloud_points)) is not None:
                return point
        if self._kind in ("gsx", "kmeans"):
            return self._remotest(_CLOUD if region.listed is None else _MAX_ROWS, known, rng)
        cube = self._sobol(index) if self._kind == "sobol" else self._latin(index)
        target = region.held(self._space.axes.from_cube(cube))
        if self._problem.domain.pool is not None and len(rows := self._cloud_points):
            u = self._space.axes.to_unit(rows)
            # Stretched over the pool, which may fill little of the bounds.
            within = u.min(axis=0) + cube * np.ptp(u, axis=0)
            aim = np.where(self._space.axes.categorical, target, within)
            if (point := self._nearest(self._space.features.plain(aim), rows)) is not None:
                return point
        elif self._space.feasible(target)[0] and self._free(target)[0]:
            return np.asarray(target[0])
        return self._remotest(_STAND_INS, known, rng)

    def _sobol(self, index: int) -> Array:
        # A point is wanted a second time when the first try found nothing.
        if index < self._sequence.num_generated:
            self._sequence.reset()
        if skipped := index - self._sequence.num_generated:
            self._sequence.fast_forward(skipped)
        cube = self._sequence.random(1)
        # The centre comes first, and the next few keep off the bounds, where they teach least.
        inset = 0.5 if index == 0 else _INSET if index < _INSET_POINTS else 0
        cube = inset + (1 - 2 * inset) * cube
        # Every category is dealt once before any is dealt again.
        axes = self._space.axes
        for j in np.flatnonzero(axes.categorical).tolist():
            deal, card = divmod(index, size := int(axes.levels[j]))
            order = np.random.default_rng([self._problem.seed, j, deal]).permutation(size)
            cube[0, j] = (order[card] + 0.5) / size
        return np.asarray(cube)

    @lazy
    def _sequence(self) -> qmc.Sobol:
        return qmc.Sobol(len(self._space.names), rng=np.random.default_rng(self._problem.seed))

    def _latin(self, index: int) -> Array:
        """One Latin hypercube after another, each of `initial.count` points."""
        block, row = divmod(index, self._count)
        rng = np.random.default_rng([self._problem.seed, block])
        strata = np.array([rng.permutation(self._count)[row] for _ in self._space.names])
        return np.atleast_2d((strata + rng.random((row + 1, len(strata)))[row]) / self._count)

    @lazy
    def _cloud_points(self) -> Array:
        size = 4 * _CLOUD if self._region.listed is None else _MAX_ROWS
        return self._region.sample(size, np.random.default_rng(self._problem.seed))

    @lazy
    def _cloud(self) -> Array:
        return self._space.features.plain(self._space.axes.to_unit(self._cloud_points))

    @lazy
    def _centres(self) -> Array:
        count = min(self._count, _MAX_CLUSTERS, len(np.unique(self._cloud, axis=0)))
        rng = np.random.default_rng(self._problem.seed)
        return np.asarray(kmeans2(self._cloud, count, iter=20, minit="++", rng=rng)[0])

    def _nearest(self, target: Array, rows: Array) -> Array | None:
        top = highest_free(rows, -cdist(self._cloud, target)[:, 0], 1, self._free)
        return rows[top[0]] if len(top) else None

    def _remotest(self, among: int, known: Array, rng: Rng) -> Array | None:
        region = self._region
        for size in (2 * among, _CLOUD * 4, len(region.listed) if region.listed is not None else 0):
            rows = region.sample(size, rng)
            if len(rows := rows[self._free(rows)][:among]):
                extent = self._problem.domain.extent
                u = self._space.axes.to_unit(rows)
                gaps = self._space.features.squared_distances(u / extent, known / extent)
                return np.asarray(rows[gaps.min(axis=1, initial=np.inf).argmax()])
        return None
