"""What every fitted model offers, and what it is fitted to."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from asktell.engine.arrays import Array, Indices, Rng
from asktell.engine.models.warps import Warp

# The normal quantile that bounds a 95% interval.
Z95 = 1.959963984540054


@dataclass(frozen=True)
class Training:
    """One outcome's results, or the most informative if there are many."""

    name: str
    z: Array
    y: Array
    std: Array
    # -1 where smaller is better.
    sign: int
    warpable: bool


class Model(ABC):
    """Means and standard deviations are on the working scale of `warp`."""

    warp: Warp
    # Whether the standard deviation is the model's own. If not, it only guides the search.
    has_std: bool

    @abstractmethod
    def mean(self, z: Array) -> Array: ...

    @abstractmethod
    def moments(self, z: Array) -> tuple[Array, Array]: ...

    @abstractmethod
    def assuming(self, z: Array) -> Self:
        """The model as it would be if its predictions at z were measured and exactly true."""

    @abstractmethod
    def resampled(self, rows: Indices) -> Callable[[Array], Array]:
        """The mean of the same kind of model, fitted to these rows of its results."""

    @abstractmethod
    def smoothed(self) -> Array:
        """The mean at each of its results."""

    @abstractmethod
    def left_out(self) -> tuple[Array, Array]:
        """Each result as predicted from the others, and a measurement's spread around that."""

    @property
    @abstractmethod
    def size(self) -> int:
        """How many results it was fitted to."""

    @property
    @abstractmethod
    def noise(self) -> float:
        """A single measurement's standard deviation."""

    @abstractmethod
    def hyperparameters(self) -> dict[str, Any]: ...

    def committee(self, members: int, rng: Rng) -> list[Callable[[Array], Array]]:
        return [self.resampled(rng.integers(self.size, size=self.size)) for _ in range(members)]

    def in_own_units(self, mean: Array, std: Array) -> dict[str, Array]:
        """Through a warp, the mean is the median, and std is what the 95% interval implies."""
        centre = self.warp.own(mean)
        if not self.has_std:
            return {"mean": centre}
        low, high = np.sort(self.warp.own(np.array([mean - Z95 * std, mean + Z95 * std])), axis=0)
        slope = self.warp.slope(centre)
        spread = std / slope if self.warp.linear else (high - low) / (2 * Z95)
        return {
            "mean": centre,
            "std": spread,
            "low": low,
            "high": high,
            "noise": self.noise / slope,
        }
