"""The default: whatever needs the fewest experiments for the experiment's goals."""

from dataclasses import replace

import numpy as np

from asktell.definition.acquisitions import Igs, Nipv, Ucb
from asktell.definition.models import Gp
from asktell.engine.acquisitions import distance, improvement, pareto, uncertainty
from asktell.engine.acquisitions.score import Score, mean_of
from asktell.engine.acquisitions.situation import Situation
from asktell.engine.arrays import Array
from asktell.engine.goals import Goal
from asktell.engine.knobs import K
from asktell.engine.normal import log_excess
from asktell.engine.probe import Probe

# On the standardised scale: a smaller improvement is not worth an experiment.
_LEAST_IMPROVEMENT = K("xi", 1e-3)
# With less than this to expect anywhere, the model has nothing left to refine, and explores.
_LEAST_EXPECTED = K("least", 1e-6)


def auto(situation: Situation) -> Score:
    beliefs = situation.beliefs
    goals = beliefs.goals
    if beliefs.problem.learning:
        return mean_of([_learn(goal, situation) for goal in goals])
    if len(goals) == 1:
        return _improve(goals[0], situation)
    if len(goals) <= pareto.MAX_HYPERVOLUME_GOALS:
        score = pareto.hypervolume_gain(goals, situation.believed)
        return _or_explore(score, pareto.compromise(goals, situation), situation)
    return _improve(pareto.compromise(goals, situation), situation)


def _learn(goal: Goal, situation: Situation) -> Score:
    if isinstance(situation.beliefs.problem.definition.model, Gp):
        return uncertainty.nipv(Nipv(), goal, situation)
    return distance.igs(Igs(), goal, situation)


def _improve(goal: Goal, situation: Situation) -> Score:
    """Expected improvement on the best posterior mean, discounted where noise would hide it."""
    standing = situation.believed
    values = standing.values(goal)
    bar = np.array([values.max() + _LEAST_IMPROVEMENT])
    noises = {j: situation.beliefs.models[j].noise for j in goal.inputs}
    span = goal.scale * (np.ptp(situation.known_values(goal)) or 1)
    space = situation.beliefs.space
    numeric = space.features.numeric
    centre = space.axes.to_unit(standing.x[values.argmax(), None])[:, numeric]
    stale = len(values) - 1 - values.argmax()
    radius = K("radius", 0.25) * K("widen", 1.15) ** min(stale, 100)

    n = len(situation.beliefs.x)
    cycle = K("cycle", [0])
    bar = bar + cycle[n % len(cycle)] + K("xi_decay", 0) * (10 / (10 + n)) ** 2 * 4
    cats = np.flatnonzero(space.axes.categorical)
    known = situation.beliefs.x
    counts = [np.bincount(known[:, j].astype(int), minlength=int(space.axes.levels[j])) for j in cats]

    def novel(probe: Probe) -> Array:
        return np.max([1 / np.sqrt(1 + c[probe.u[:, j].astype(int)] / 2) for j, c in zip(cats, counts)], axis=0)

    def rank(probe: Probe) -> Array:
        mean, std = goal.moments(probe)
        std = std * K("inflate", 1)
        if K("catboost", 0):
            std = std * (1 + K("catboost", 0) * (novel(probe) if len(cats) else 0))
        gain = np.log(std) + log_excess((mean - bar) / std)
        if K("edge", 0):
            v = probe.u[:, numeric]
            gain = gain - K("edge", 0) * ((2 * v - 1) ** K("edge_power", 4)).sum(axis=1)
        if K("aug", 1):
            novelty = sum(_novelty(probe.moments(j)[1], noise) for j, noise in noises.items())
            gain = gain + K("aug", 1) * np.log(novelty / len(noises))
        if K("local", 0):
            beyond = np.maximum(np.abs(probe.u[:, numeric] - centre) / radius - 1, 0)
            gain = gain - K("local", 0) * (beyond**2).sum(axis=1)
        return np.asarray(gain)

    score = Score(rank, logarithmic=True, scale=goal.scale, convergence=lambda value: value / span)
    return _or_explore(score, goal, situation)


def _novelty(std: Array, noise: float) -> Array:
    """1 - noise/√(σ² + noise²), in a form that does not cancel."""
    total = np.hypot(std, noise)
    return np.asarray(std * std / (total * (total + noise)))


def _or_explore(score: Score, goal: Goal, situation: Situation) -> Score:
    bold = improvement.ucb(Ucb(kappa=K("bold", 30)), goal, situation)
    return replace(score, worthwhile=np.log(_LEAST_EXPECTED), otherwise=bold)
