"""Maps from an outcome's own units to the scale on which it is modelled.

On the working scale larger is better, and the results have mean 0 and spread 1. A warp also
draws in a long tail of bad results, so that a few disasters do not flatten all that matters.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import boxcox1p, inv_boxcox1p

from asktell.engine.arrays import Array, Indices

# (power, knee as a multiple of the median gap to the best result); the first changes nothing.
FAMILY = [
    (1.0, 1.0),
    *((0.0, knee) for knee in (8, 3, 1, 0.3, 0.1)),
    (-1.0, 3.0),
    (-1.0, 1.0),
]
# The log probability that a warp must gain to be preferred to none.
_RELUCTANCE = 1.0
# In knees. Beyond this a disaster is no likelier for being smaller.
_FARTHEST_COUNTED = 1e6


@dataclass(frozen=True)
class Warp:
    """working = (BoxCox(1 + gap) - centre) / spread, with gap = (y - anchor) / knee.

    Beyond the results seen, gap < 0 or gap > reach, it goes on in a straight line.
    """

    anchor: float
    knee: float
    power: float
    reach: float
    centre: float = 0.0
    spread: float = 1.0

    @classmethod
    def family(cls, y: Array, sign: int, members: int) -> list["Warp"]:
        """The first so many members, fitted to results. `sign` is -1 where smaller is better."""
        anchor = float(sign * (sign * y).max())
        gaps = np.abs(y - anchor)
        if not gaps.any():
            return [cls(anchor, -sign * (abs(anchor) or 1), 1, 0, 0, -1)]
        positive = np.sort(gaps[gaps > 0])
        median, large, largest = positive[[len(positive) // 2, (len(positive) - 1) * 9 // 10, -1]]
        powers, multiples = np.array(FAMILY[:members]).T
        # The knee stays clear of rounding error, and the largest gap in knees of overflow.
        knees = np.maximum(multiples * median, max(1e-12 * large, 1e-120 * largest))
        bent = boxcox1p(gaps / knees[:, None], powers[:, None])
        columns = -sign * knees, powers, largest / knees, bent.mean(axis=1), -bent.std(axis=1)
        return [cls(anchor, *row) for row in np.transpose(columns).tolist()]

    @property
    def linear(self) -> bool:
        return self.power == 1

    @property
    def sign(self) -> int:
        return 1 if (self.knee > 0) == (self.spread > 0) else -1

    def working(self, y: Array) -> Array:
        gap = (y - self.anchor) / self.knee
        if not self.linear:
            within = gap.clip(0, self.reach)
            gap = boxcox1p(within, self.power) + (gap - within) * self._rate(within)
        return (gap - self.centre) / self.spread

    def own(self, working: Array) -> Array:
        gap = working * self.spread + self.centre
        if not self.linear:
            inside = gap.clip(0, boxcox1p(self.reach, self.power))
            within = np.minimum(inv_boxcox1p(inside, self.power), self.reach)
            gap = within + (gap - inside) / self._rate(within)
        return self.anchor + gap * self.knee

    def slope(self, y: Array) -> Array:
        """|∂working/∂y|"""
        within = ((y - self.anchor) / self.knee).clip(0, self.reach)
        return self._rate(within) / abs(self.knee * self.spread)

    def _rate(self, gap: Array) -> Array:
        return np.asarray((1 + gap) ** (self.power - 1))


class WarpChoice:
    """Every member of the family on the same results, to be compared under one covariance."""

    def __init__(self, y: Array, sign: int, members: int, rows: Indices) -> None:
        """The covariance will be of `rows` alone."""
        self._rows = rows
        self.warps = Warp.family(y, sign, members)
        self.values = np.array([warp.working(y) for warp in self.warps])
        # -log of the Jacobian, which makes likelihoods on different scales comparable.
        self.cost = np.array(
            [-np.log(warp.slope(_counted(y[rows], warp))).sum() for warp in self.warps]
        )
        self.cost[1:] += _RELUCTANCE

    def likeliest(self, root: Array) -> int:
        """Each is judged with the covariance scaled to suit it best."""
        misfit = np.square(self.values[:, self._rows] @ root.T).sum(axis=1)
        return int(np.argmin(0.5 * len(root) * np.log(misfit + 1e-300) + self.cost))


def _counted(y: Array, warp: Warp) -> Array:
    """The results as the Jacobian counts them, so that no few of them decide the choice."""
    gaps = (y - warp.anchor) / warp.knee
    # Ties with the anchor would reward an ever sharper knee, so they count as typical.
    if (tied := gaps == 0).sum() > 1:
        gaps[tied] = min(warp.reach, 1)
    return np.asarray(warp.anchor + warp.knee * np.minimum(gaps, _FARTHEST_COUNTED))
