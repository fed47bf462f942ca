"""Acquisitions that look for a better result."""

import numpy as np
from scipy.special import log_ndtr

from asktell.definition.acquisitions import Ei, Mean, Poi, Ucb
from asktell.engine.acquisitions.score import Score
from asktell.engine.acquisitions.situation import Situation
from asktell.engine.arrays import Array
from asktell.engine.goals import Goal
from asktell.engine.normal import log_excess
from asktell.engine.probe import Probe


def ei(settings: Ei, goal: Goal, situation: Situation) -> Score:
    """g·Φ(g/σ) + σ·φ(g/σ), g = μ - f* - α"""
    bar = goal.raised(situation.observed.best(goal), settings.alpha)
    span = goal.scale * (np.ptp(situation.known_values(goal)) or 1)

    def rank(probe: Probe) -> Array:
        mean, std = goal.moments(probe)
        return np.asarray(np.log(std) + log_excess((mean - bar) / std))

    return Score(rank, logarithmic=True, scale=goal.scale, convergence=lambda value: value / span)


def poi(settings: Poi, goal: Goal, situation: Situation) -> Score:
    """Φ(g/σ)"""
    bar = goal.raised(situation.observed.best(goal), settings.alpha)

    def rank(probe: Probe) -> Array:
        mean, std = goal.moments(probe)
        return np.asarray(log_ndtr((mean - bar) / std))

    return Score(rank, logarithmic=True)


def ucb(settings: Ucb, goal: Goal, situation: Situation) -> Score:
    """μ + κσ"""
    best = goal.offset + goal.scale * situation.observed.best(goal)

    def rank(probe: Probe) -> Array:
        mean, std = goal.moments(probe)
        return mean + settings.kappa * std

    return Score(
        rank, signed=True, offset=goal.offset, scale=goal.scale, convergence=lambda v: v - best
    )


def mean(settings: Mean, goal: Goal, situation: Situation) -> Score:
    """μ"""
    return ucb(Ucb(kappa=0), goal, situation)
