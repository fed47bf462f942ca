"""Search in a pool, or in a grid small enough to list."""

import numpy as np

from asktell.engine.acquisitions.score import Score
from asktell.engine.acquisitions.situation import Situation
from asktell.engine.arrays import Array
from asktell.engine.search.ranking import Free, Pick, highest, highest_free, ranks_of

# Pool rows × the cost of scoring one, above which only part of the pool is scored.
_MAX_WORK = 3e8
_SHORTLIST = 2_048
_MAX_SHORTLISTS = 4


class ListedSearch:
    """A long list is scored whole once an ask. Assuming a point mostly lowers the scores near
    it, so later picks rescore from the top down, until the leader's score is up to date."""

    def __init__(self, rows: Array, free: Free) -> None:
        self._rows, self._free = rows, free
        self._ranks: Array | None = None

    def best(self, score: Score, situation: Situation) -> Pick | None:
        beliefs = situation.beliefs
        if self._ranks is None or len(self._rows) <= _SHORTLIST:
            rows = self._affordable(situation)
            self._ranks = ranks = ranks_of(score, beliefs, rows)
            if not len(top := highest_free(rows, ranks, 1, self._free)) and rows is not self._rows:
                self._rows, self._ranks = self._rows[self._free(self._rows)], None
                return self.best(score, situation)
            self._scored = rows
            return Pick(rows[top[0]], ranks[top[0]]) if len(top) else None
        rows, stale = self._scored, self._ranks
        current = np.full(len(rows), -np.inf)
        for _ in range(_MAX_SHORTLISTS):
            shortlist = highest(stale, _SHORTLIST)
            shortlist = shortlist[stale[shortlist] > -np.inf]
            # Some at random too, as a few scores rise, or aim elsewhere at each pick.
            shortlist = np.union1d(shortlist, situation.rng.integers(len(rows), size=256))
            current[shortlist] = ranks_of(score, beliefs, rows[shortlist])
            stale[shortlist] = -np.inf
            top = highest_free(rows, current, 1, self._free)
            if len(top) and current[top[0]] >= stale.max():
                break
        self._ranks = np.maximum(stale, current) if len(top) else None
        return Pick(rows[top[0]], current[top[0]]) if len(top) else self.best(score, situation)

    def _affordable(self, situation: Situation) -> Array:
        """All rows or, of too many, the nearest to the best known point and a random share."""
        beliefs, rows = situation.beliefs, self._rows
        known = 1 + len(beliefs.x)
        count = max(int(_MAX_WORK / (known * (1 + known / 400))), 4 * _SHORTLIST)
        if len(rows) <= count:
            return rows
        priority = situation.rng.random(len(rows))
        if beliefs.goals and not beliefs.problem.learning:
            standing, space = situation.believed, beliefs.space
            leader = standing.x[standing.values(beliefs.goals[0]).argmax(), None]
            units = space.axes.to_unit(rows), space.axes.to_unit(leader)
            priority[highest(-space.features.squared_distances(*units)[:, 0], count // 4)] = 1
        return rows[highest(priority, count)]
