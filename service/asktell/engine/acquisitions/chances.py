"""The chance that a run succeeds and meets the limits, as a weight on any score."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.special import log_ndtr

from asktell.engine.acquisitions.score import Score
from asktell.engine.acquisitions.situation import Situation
from asktell.engine.arrays import Array
from asktell.engine.beliefs import SUCCESS
from asktell.engine.normal import log_between
from asktell.engine.probe import Probe

# Where runs fail, no value ever corrects a model's hopes, and they would outweigh a mere chance.
# So scores also fall off where even a hopeful guess of the label, -1 or 1, is below this.
_WALL_FOOT, _WALL_STEEPNESS = 0.9, 30.0


def weighted(score: Score, situation: Situation) -> Score:
    chance = log_chance(situation)
    if chance is None:
        return score
    if situation.limits() and situation.beliefs.goals and not situation.believed.meet_limits:
        # There is nothing to improve on until something meets the limits.
        return Score(chance, logarithmic=True, search=score.search)
    otherwise = score.otherwise and weighted(score.otherwise, situation)
    if score.logarithmic:
        return replace(score, rank=lambda p: score.rank(p) + chance(p), otherwise=otherwise)
    log_worth = _log_worth(score, situation)
    return Score(
        lambda probe: log_worth(score.rank(probe)) + chance(probe),
        logarithmic=True,
        search=score.search,
        otherwise=otherwise,
    )


def _log_worth(score: Score, situation: Situation) -> Callable[[Array], Array]:
    """The logarithm of how much more than a lost run each rank is worth."""
    if not score.signed:
        return lambda ranks: np.log(np.maximum(ranks, 1e-300))
    # A lost run is worth as little as the least promising known point, and then some.
    known = score.rank(situation.beliefs.probe(situation.beliefs.x[-256:]))
    known = known[np.isfinite(known)]
    least, margin = (known.min(), 0.1 * np.ptp(known)) if len(known) else (0.0, 0.0)
    margin = margin or 0.1 * abs(least) or 0.1
    # Ranks below all known ones keep their order: with `fixed`, there may be no others.
    return lambda ranks: np.sign(ranks - least) * np.log1p(np.abs(ranks - least) / margin)


def log_chance(situation: Situation) -> Callable[[Probe], Array] | None:
    """None if there are no limits and no failures."""
    limits, success = situation.limits(), situation.beliefs.models.get(SUCCESS)
    if not limits and success is None:
        return None
    even = success.warp.working(np.zeros(1)) if success else 0.0

    def chance(probe: Probe) -> Array:
        total = np.zeros(1)
        for j, (low, high) in limits.items():
            mean, std = probe.moments(j)
            total = total + log_between((low - mean) / std, (high - mean) / std)
        if success is not None:
            mean, std = probe.moments(SUCCESS)
            shortfall = np.maximum(_WALL_FOOT - success.warp.own(mean + std), 0)
            total = total + log_ndtr((mean - even) / std) - _WALL_STEEPNESS * shortfall**2
        return total

    return chance
