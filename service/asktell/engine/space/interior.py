"""A spread of feasible points, from which every search in a constrained space sets out."""

from dataclasses import dataclass

import numpy as np

from asktell.engine.arrays import Array, Mask
from asktell.engine.errors import NoFeasiblePoint
from asktell.engine.space.polytope import Empty, Polytope
from asktell.engine.space.space import Space
from asktell.engine.space.walk import Walk

POPULATION = 512
_DRAWS = 4 * POPULATION
_VERTICES = 4
_STEPS_PER_PARAMETER = 10
_MAX_STEPS = 400
# Random starts find a region's separate parts. Where they get nowhere in this many steps, as in a
# mixture of a few out of many, points that are already known serve alone.
_PATIENCE = 60


class ProvedEmpty(NoFeasiblePoint):
    """No point can meet the constraints."""


@dataclass(frozen=True)
class Interior:
    # The parameters that some constraint names. The points' other columns mean nothing.
    ruled: Mask
    points: Array
    walk: Walk


def ruled_columns(space: Space) -> Mask:
    return np.array([any(name in rule.names for rule in space.rules) for name in space.names])


def find_interior(
    space: Space, polytope: Polytope, low: Array, high: Array, witness: Array | None
) -> Interior:
    """The same for the same arguments, so it can be cached. `witness` is known to be feasible."""
    rng = np.random.default_rng(0)
    ruled = ruled_columns(space)
    movable = ruled & (low < high)
    walk = Walk(space, polytope, low, high, movable, rng)
    steps = min(_STEPS_PER_PARAMETER * (2 + int(movable.sum())), _MAX_STEPS)
    draws = np.where(low < high, space.axes.from_cube(rng.random((_DRAWS, len(low)))), low)
    feasible = draws[space.feasible(draws)]
    if len(feasible) >= POPULATION:
        return Interior(ruled, feasible[:POPULATION], walk)

    found = [feasible] if witness is None else [feasible, witness[None]]
    if polytope.binding.any():
        try:
            corners = [polytope.vertex(space, low, high, rng) for _ in range(_VERTICES)]
        except Empty:
            # The solver's tolerance can hide a very thin region, so a known point overrules it.
            if not sum(map(len, found)):
                raise ProvedEmpty("No point on the grid meets the linear constraints") from None
            corners = []
        if solved := [corner for corner in corners if corner is not None]:
            starts = np.where(low < high, space.axes.snap(np.array(solved)), low)
            found.append(walk.repair(starts.repeat(16, axis=0), steps, rng))
    patience = _PATIENCE if sum(map(len, found)) else np.inf
    found.append(walk.repair(draws[:POPULATION], 2 * steps, rng, patience))
    if not len(points := np.vstack(found)):
        raise NoFeasiblePoint("No point was found that meets all the constraints")
    points = points[np.resize(rng.permutation(len(points)), POPULATION)]
    # Mostly long steps, to spread out; some short ones, to creep along narrow curved bands.
    reach = np.where(rng.random((POPULATION, 1)) < 0.9, 1, 0.02)
    return Interior(ruled, walk.wander(points, steps, reach, rng), walk)
