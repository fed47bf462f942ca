"""An experiment's space with its pool, and the region left when some parameters are held."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from asktell.definition.errors import Invalid, pointer_to, unknown
from asktell.engine.arrays import Array, Mask
from asktell.engine.errors import NoFeasiblePoint
from asktell.engine.lazy import lazy
from asktell.engine.space.interior import Interior, ProvedEmpty, find_interior, ruled_columns
from asktell.engine.space.polytope import Polytope
from asktell.engine.space.region import Region
from asktell.engine.space.rounding import rounded
from asktell.engine.space.space import PointSet, Space

# A grid of up to this many points is scored whole.
SMALL_GRID = 2_048
# A number that varies by less than this share of its range differs by rounding alone.
_PINNED = 1e-9


class Domain:
    def __init__(self, space: Space, pool: Array | None) -> None:
        self.space = space
        self._all_candidates = pool
        self._polytope = Polytope.of(space)
        self._ruled = ruled_columns(space)
        self._interior = lru_cache(16)(self._find_interior)
        self._small_grid = lru_cache(16)(lambda held: self.grid(np.frombuffer(held), SMALL_GRID))

    @lazy
    def pool(self) -> Array | None:
        """The candidates that the present definition allows."""
        pool = self._all_candidates
        if pool is None or (allowed := self.space.contains(pool)).all():
            return pool
        return pool[allowed]

    @lazy
    def pool_set(self) -> PointSet:
        assert self.pool is not None
        return PointSet(self.space, self.pool)

    @lazy
    def extent(self) -> Array:
        """The share of each number's range that the constraints or the pool leave open."""
        return _width(self._open)

    @lazy
    def evened(self) -> tuple[Array, Array]:
        """The middle and the extent of that share as the models see it, with levels evened out."""
        ends = self.space.features.evened(self._open)
        return ends.mean(axis=0), _width(ends)

    @lazy
    def _open(self) -> Array:
        whole = np.array([[0.0], [1.0]])
        axes, points, narrowed = self.space.axes, self.pool, np.ones(len(self._ruled), bool)
        if points is None and self.space.rules:
            points, narrowed = (
                self.region(self.holding({})).sample(512, np.random.default_rng(0)),
                self._ruled,
            )
        if points is None or not len(points):
            return whole.repeat(len(narrowed), axis=1)
        ends = axes.to_unit(np.array([points.min(axis=0), points.max(axis=0)]))
        return np.where(narrowed & ~axes.categorical & (ends[1] - ends[0] > _PINNED), ends, whole)

    def holding(self, fixed: Mapping[str, Any]) -> Array:
        """The held values as a row, NaN where a parameter is free."""
        values = {}
        for name, told in fixed.items():
            pointer = pointer_to("fixed", name)
            if name not in self.space.column:
                raise Invalid(pointer, unknown("parameter", name, self.space.names))
            parameter = self.space.parameters[self.space.column[name]]
            try:
                values[name] = parameter.read(told)
            except ValueError as error:
                raise Invalid(pointer, str(error)) from None
            if complaint := parameter.complaint(values[name]):
                names = [rule.text for rule in self.space.rules if name in rule.names]
                raise Invalid(pointer, complaint + "".join(f"; it is in {t}" for t in names))
        return np.asarray(self.space.encode([values])[0])

    def matching(self, x: Array, held: Array) -> Mask:
        """Which points have the held values."""
        columns = ~np.isnan(held)
        if not columns.any():
            return np.ones(len(x), dtype=bool)
        gaps = np.abs(self.space.keys(x) - self.space.keys(held[None]))
        return np.asarray(np.all(gaps[:, columns] <= 1, axis=1))

    def region(self, held: Array, witness: Array | None = None) -> Region:
        """Raises Invalid if no point can be feasible, and NoFeasiblePoint if none is found."""
        low, high = self._bounds(held)
        if (pool := self.pool) is not None:
            listed = pool if np.isnan(held).all() else pool[self.matching(pool, held)]
            return Region(self.space, low, high, listed)
        if (grid := self._small_grid(held.tobytes())) is not None:
            if not len(grid):
                raise self._conflict(held)
            return Region(self.space, low, high, grid)
        if not self.space.rules:
            return Region(self.space, low, high)
        # Holding a parameter that no rule names leaves the same interior.
        ruled = np.where(self._ruled, held, np.nan)
        known = None if witness is None or np.isnan(ruled).all() else witness.tobytes()
        try:
            return Region(self.space, low, high, interior=self._interior(ruled.tobytes(), known))
        except ProvedEmpty:
            raise self._conflict(held) from None
        except NoFeasiblePoint:
            if self.space.broken_constraints(held):
                raise self._conflict(held) from None
            raise

    def grid(self, held: Array, most: int) -> Array | None:
        return self._polytope.grid(self.space, *self._bounds(held), most)

    def rounded(self, point: Array, columns: Mask) -> Array:
        return rounded(self.space, self._polytope, point, columns)

    def _bounds(self, held: Array) -> tuple[Array, Array]:
        axes, free = self.space.axes, np.isnan(held)
        return np.where(free, axes.low, held), np.where(free, axes.high, held)

    def _find_interior(self, held: bytes, witness: bytes | None) -> Interior:
        low, high = self._bounds(np.frombuffer(held))
        known = None if witness is None else np.frombuffer(witness)
        return find_interior(self.space, self._polytope, low, high, known)

    def _conflict(self, held: Array) -> Invalid:
        names = {name for name, j in self.space.column.items() if not np.isnan(held[j])}
        rules = self.space.broken_constraints(held) or [
            rule.text for rule in self.space.rules if rule.names & names or not names
        ]
        subject = "With these values fixed, no point" if names else "No point"
        return Invalid(
            "/fixed" if names else "/constraints",
            f"{subject} within the bounds and on the grid can meet: {'; '.join(rules)}",
        )


def _width(ends: Array) -> Array:
    return np.asarray((ends[1] - ends[0]).clip(1e-4, 1))
