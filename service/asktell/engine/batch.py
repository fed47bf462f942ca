"""The search for one ask's points, and what it keeps from each point to the next."""

from dataclasses import replace

import numpy as np

from asktell.definition.acquisitions import Acquisition
from asktell.engine.acquisitions.catalogue import score_for
from asktell.engine.acquisitions.chances import weighted
from asktell.engine.acquisitions.score import Score
from asktell.engine.acquisitions.situation import Situation
from asktell.engine.arrays import Array, Mask, Rng
from asktell.engine.beliefs import Beliefs
from asktell.engine.designs import Design
from asktell.engine.problem import Problem
from asktell.engine.search.listed import ListedSearch
from asktell.engine.search.ranged import HASTY, USUAL, RangedSearch
from asktell.engine.search.ranking import UNDEFINED, Pick, ranks_of
from asktell.engine.space.domain import SMALL_GRID
from asktell.engine.space.region import Region
from asktell.engine.space.space import PointSet

# After this many searches in a row that found nothing worthwhile, the rest of a batch explores.
_MAX_LETDOWNS = 3


class Batch:
    def __init__(
        self, problem: Problem, region: Region, taken: PointSet, acquisition: Acquisition
    ) -> None:
        self._problem, self._taken, self._acquisition = problem, taken, acquisition
        self.warnings: list[str] = []
        self.convergence: float | None = None
        self.move_to(region)

    def move_to(self, region: Region) -> None:
        self.region = region
        free = self._free
        self.design = Design(self._problem, region, free)
        # Exploring needs no precision.
        self._first_choice, self._otherwise = (
            RangedSearch(free, effort)
            if region.listed is None
            else ListedSearch(region.listed, free)
            for effort in (USUAL, HASTY)
        )
        self._letdowns = 0

    def _free(self, x: Array) -> Mask:
        return ~self._taken.holds(x)

    def prefer_large_groups(self, shared: Mask, count: int) -> None:
        """In a list, start from shared values that have enough points left to fill the batch."""
        if (rows := self.region.listed) is None or not len(rows := rows[~self._taken.holds(rows)]):
            return
        _, group, sizes = np.unique(
            rows[:, shared], axis=0, return_inverse=True, return_counts=True
        )
        self.move_to(replace(self.region, listed=rows[sizes[group] >= min(count, sizes.max())]))

    def list_what_is_left(self, held: Array) -> bool:
        """After a search that found nothing: lists the grid, if it is small enough."""
        if self.region.listed is not None:
            return False
        # A grid that is nearly used up is no longer than the list of results, so it can be listed.
        grid = self._problem.domain.grid(held, 2 * len(self._taken) + SMALL_GRID)
        if grid is not None:
            self.move_to(replace(self.region, listed=grid))
        return grid is not None

    def among(self, rows: Array) -> "Batch":
        listed = replace(self.region, listed=rows)
        return Batch(self._problem, listed, self._taken, self._acquisition)

    def room(self, region: Region, count: int, rng: Rng) -> int:
        """How many different free points a region shows, up to `count`."""
        x = region.sample(4 * count, rng) if region.listed is None else region.listed
        # Cells wide enough that rounding does not part points that are the same.
        cells = np.rint(region.space.keys(x[self._free(x)]) / 2)
        return min(len(np.unique(cells, axis=0)), count)

    def search(self, acquisition: Acquisition, beliefs: Beliefs, rng: Rng) -> Array | None:
        situation = Situation(beliefs, self.region, rng)
        with np.errstate(all="ignore"):
            plain = score_for(acquisition, situation)
            score = weighted(plain, situation)
        if self._letdowns >= _MAX_LETDOWNS and score.otherwise is not None:
            pick = self._otherwise.best(score.otherwise, situation)
            return pick.x if pick else None
        if (pick := self._first_choice.best(score, situation)) is None:
            return None
        if self.convergence is None and acquisition is self._acquisition:
            self.convergence = _convergence(plain, pick, beliefs, reweighted=score is not plain)
        if score.otherwise is not None and pick.rank < score.worthwhile:
            self._letdowns += 1
            pick = self._otherwise.best(score.otherwise, situation) or pick
        else:
            self._letdowns = 0
        if pick.rank == UNDEFINED and not self.warnings:
            self.warnings.append(
                "The score is undefined everywhere, so points were picked at random"
            )
        return pick.x


def _convergence(plain: Score, pick: Pick, beliefs: Beliefs, reweighted: bool) -> float | None:
    ranks = ranks_of(plain, beliefs, pick.x[None]) if reweighted else np.array([pick.rank])
    with np.errstate(all="ignore"):
        value = plain.convergence(float(plain.plain_at(ranks)[0]))
    return float(value) if ranks[0] > UNDEFINED and np.isfinite(value) else None
