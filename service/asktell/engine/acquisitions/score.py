"""An acquisition function, made for one moment of one experiment."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from asktell.engine.arrays import Array
from asktell.engine.probe import Probe


@dataclass(frozen=True)
class Score:
    # What the search maximises: the score of the standardised goal, or its logarithm.
    rank: Callable[[Probe], Array]
    logarithmic: bool = False
    # Whether it may be negative.
    signed: bool = False
    # These turn that score into the plain value that the formula gives in the goal's units.
    offset: float = 0.0
    scale: float = 1.0
    search: Literal["gradient", "global", "draw"] = "gradient"
    # A rise in rank that is not worth searching for.
    tolerance: float = 0.0
    # The convergence metric, from the best point's plain value.
    convergence: Callable[[float], float] = float
    # If no point ranks above `worthwhile`, the search goes by `otherwise`.
    worthwhile: float = -np.inf
    otherwise: "Score | None" = None

    def plain(self, probe: Probe) -> Array:
        return self.plain_at(self.rank(probe))

    def plain_at(self, ranks: Array) -> Array:
        return self.offset + self.scale * (np.exp(ranks) if self.logarithmic else ranks)


def mean_of(scores: list[Score]) -> Score:
    """Several goals' scores as one, each on its standardised scale."""
    first = scores[0]
    if len(scores) == 1:
        return first

    def rank(probe: Probe) -> Array:
        ranks = np.array([score.rank(probe) for score in scores])
        if first.logarithmic:
            return np.asarray(np.logaddexp.reduce(ranks) - np.log(len(scores)))
        return np.asarray(ranks.mean(axis=0))

    return Score(rank, first.logarithmic, first.signed, search=first.search)
