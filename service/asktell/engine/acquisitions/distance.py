"""Acquisitions that look for points unlike the known ones.

gsx, gsy, igs: Wu, Lin and Huang, Information Sciences 474 (2019).
ideal: Bemporad, Information Sciences 626 (2023), whose box [-1, 1] makes D_k = 2·d_k.
"""

from collections.abc import Callable

import numpy as np

from asktell.definition.acquisitions import Gsy, Ideal, Igs, Sgsx, Uidal
from asktell.engine.acquisitions.score import Score
from asktell.engine.acquisitions.situation import Situation
from asktell.engine.arrays import Array
from asktell.engine.goals import Goal
from asktell.engine.probe import Probe

_TINY = 1e-200
# The density of a larger pool is measured on this many of its rows.
_DENSITY_ROWS = 2_000


def gsx(situation: Situation) -> Score:
    """min d_k"""

    def rank(probe: Probe) -> Array:
        farthest = 1e7 * len(probe.space.names)
        return np.asarray(np.sqrt(situation.squared_distances(probe).min(axis=1, initial=farthest)))

    return Score(rank, search="global")


def random(situation: Situation) -> Score:
    return Score(lambda probe: situation.rng.random(len(probe.x)), search="draw")


def gsy(settings: Gsy, goal: Goal, situation: Situation) -> Score:
    """min e_k, e_k = |μ - y_k|"""
    errors = _errors(goal, situation)
    return Score(lambda probe: errors(probe).min(axis=1), scale=goal.scale, search="global")


def igs(settings: Igs, goal: Goal, situation: Situation) -> Score:
    """min d_k·e_k"""
    errors, valued = _errors(goal, situation), len(situation.beliefs.x)

    def rank(probe: Probe) -> Array:
        squares = errors(probe) ** 2 * situation.squared_distances(probe)[:, :valued]
        return np.asarray(np.sqrt(squares.min(axis=1)))

    return Score(rank, scale=goal.scale, search="global")


def ideal(settings: Ideal, goal: Goal, situation: Situation) -> Score:
    """(Σ v_k·e_k² / range(y)² + α·Z)·(1 + ω·ρ), v_k ∝ exp(-D_k²)/D_k²"""
    errors, valued = _errors(goal, situation), len(situation.beliefs.x)
    span = np.ptp(situation.known_values(goal)) or 1
    density = _density(situation) if settings.density else lambda probe: np.zeros(1)

    def rank(probe: Probe) -> Array:
        squares = 4 * situation.squared_distances(probe) + _TINY
        weights = np.exp(np.maximum(squares.min(axis=1, keepdims=True) - squares, -300)) / squares
        error = (weights[:, :valued] * errors(probe) ** 2).sum(axis=1) / weights.sum(axis=1)
        score = error / span**2 + settings.alpha * _remoteness(situation, probe)
        return np.asarray(score * (1 + settings.density * density(probe)))

    return Score(rank)


def uidal(settings: Uidal, goal: Goal, situation: Situation) -> Score:
    """σ/s_y + α·Z"""
    doubt = _relative_std(goal, situation)
    return Score(lambda probe: doubt(probe) + settings.alpha * _remoteness(situation, probe))


def sgsx(settings: Sgsx, goal: Goal, situation: Situation) -> Score:
    """(σ/s_y)^α + (min d_k²)^(1-α), or their product"""
    doubt, alpha = _relative_std(goal, situation), settings.alpha
    combine = np.add if settings.form == "sum" else np.multiply

    def rank(probe: Probe) -> Array:
        nearest = situation.squared_distances(probe).min(axis=1)
        return np.asarray(combine(doubt(probe) ** alpha, nearest ** (1 - alpha)))

    return Score(rank, search="global")


def _errors(goal: Goal, situation: Situation) -> Callable[[Probe], Array]:
    known = situation.known_values(goal)
    return lambda probe: np.abs(goal.moments(probe)[0][:, None] - known)


def _relative_std(goal: Goal, situation: Situation) -> Callable[[Probe], Array]:
    spread = situation.known_values(goal).std() or 1
    return lambda probe: goal.moments(probe)[1] / spread


def _remoteness(situation: Situation, probe: Probe) -> Array:
    """Z = (2/π)·atan(1 / Σ D_k⁻²)"""
    closeness = (0.25 / (situation.squared_distances(probe) + _TINY)).sum(axis=1)
    return np.asarray(2 / np.pi * np.arctan(1 / closeness))


def _density(situation: Situation) -> Callable[[Probe], Array]:
    """ρ: (the mean distance to the d nearest other rows of the pool)^-d, over its maximum."""
    space, pool = situation.beliefs.space, situation.beliefs.problem.domain.pool
    assert pool is not None
    rows = space.axes.to_unit(pool[:: -(-len(pool) // _DENSITY_ROWS)])
    dimensions = len(space.names)
    nearest = max(min(dimensions, len(rows) - 1), 1)

    def spacing(u: Array) -> Array:
        squares = space.features.squared_distances(u, rows)
        squares[squares == 0] = 1e30
        return np.asarray(np.sqrt(np.partition(squares, nearest - 1)[:, :nearest]).mean(axis=1))

    closest = spacing(rows).min()
    return lambda probe: np.minimum(closest / spacing(probe.u), 1) ** dimensions
