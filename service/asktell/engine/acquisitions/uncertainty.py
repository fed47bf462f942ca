"""Acquisitions that look for what the model does not know."""

import numpy as np

from asktell.definition.acquisitions import Nipv, Qbc, Std
from asktell.engine.acquisitions.score import Score
from asktell.engine.acquisitions.situation import Situation
from asktell.engine.arrays import Array
from asktell.engine.goals import Goal
from asktell.engine.models.gp import GaussianProcess
from asktell.engine.probe import STEP, Probe

# The points over which nipv averages.
REFERENCE_POINTS = 256


def std(settings: Std, goal: Goal, situation: Situation) -> Score:
    """σ"""
    return Score(lambda probe: goal.moments(probe)[1], scale=goal.scale)


def qbc(settings: Qbc, goal: Goal, situation: Situation) -> Score:
    """The variance of μ over models fitted to bootstrap samples."""
    models = situation.beliefs.models
    committees = {j: models[j].committee(settings.members, situation.rng) for j in goal.inputs}

    def rank(probe: Probe) -> Array:
        votes = {j: np.array([m(probe.z) for m in members]) for j, members in committees.items()}
        return np.asarray(goal.values(probe.x, votes).var(axis=0))

    return Score(rank, scale=goal.scale**2, search="global")


def nipv(settings: Nipv, goal: Goal, situation: Situation) -> Score:
    """mean over r of cov(x, r)² / (σ²(x) + noise²): how far σ² falls if x is measured."""
    beliefs = situation.beliefs
    domain = beliefs.problem.domain
    # The whole space is to be learned, even by an ask that is held to a slice of it.
    reference = domain.region(domain.holding({})).sample(REFERENCE_POINTS, situation.rng)
    z = beliefs.features(reference)
    means = {j: beliefs.models[j].mean(z) for j in goal.inputs}
    terms = []
    for j in goal.inputs:
        model = beliefs.models[j]
        assert isinstance(model, GaussianProcess)
        # An outcome's variance counts as much as the goal depends on it there.
        nudged = goal.values(reference, {**means, j: means[j] + STEP})
        weight = np.nan_to_num((nudged - goal.values(reference, means)) / STEP) ** 2 / len(z)
        terms.append((j, model.posterior.covariance_with(z), weight, model.noise**2))

    def rank(probe: Probe) -> Array:
        fall = sum(
            covariance(probe.z) ** 2 @ weight / (probe.moments(j)[1] ** 2 + noise)
            for j, covariance, weight, noise in terms
        )
        return np.asarray(np.log(fall + 1e-300))

    return Score(rank, logarithmic=True, scale=goal.scale**2)
