"""The default: whatever needs the fewest experiments for the experiment's goals."""

from dataclasses import replace

import numpy as np

from asktell.definition.acquisitions import Igs, Nipv, Sgsx, Std
from asktell.definition.models import Gp
from asktell.engine.acquisitions import distance, pareto, uncertainty
from asktell.engine.acquisitions.score import Score, mean_of
from asktell.engine.acquisitions.situation import Situation
from asktell.engine.arrays import Array
from asktell.engine.beliefs import SUCCESS
from asktell.engine.goals import Goal
from asktell.engine.probe import Probe

# On the standardised scale: a smaller improvement is not worth an experiment.
_LEAST_IMPROVEMENT = 2e-6
# With less than this to expect anywhere, the model has nothing left to refine, and explores.
_LEAST_EXPECTED = 1e-9
# In log gain. A search that is closer than this to its peak saves no experiments by going on.
_TOLERANCE = 0.1
# As a share of the ranges. Where a limit lies is learned only by closing in on it.
_NEAR, _NEAR_WITH_LIMITS = 0.01, 0.001
# Tracing the edge of a failing region more finely than this wastes runs.
_BERTH = 0.02
# For each parameter at a bound: the cost in log gain, and the discount on σ.
_EDGE_COST, _EDGE_DOUBT = 0.6, 0.3
# That cost is halved where σ is this small: a model that is sure of a bound may go there.
_SURE = 0.15
# Curiosity is (results / _EVEN) ** _FADING, with the results held between _EARLY and _LATE.
_FADING, _EARLY, _EVEN, _LATE = -0.2, 5, 10, 100
# When learning: the frequencies at which a parameter's values should look uniform, and the cost in
# log gain of a value that is twice as common as it should be.
_WAVES, _CROWDING_COST = np.pi * np.arange(1, 9), 0.7


def auto(situation: Situation) -> Score:
    beliefs = situation.beliefs
    goals = beliefs.goals
    if beliefs.problem.learning:
        return mean_of([_learn(goal, situation) for goal in goals])
    if len(goals) == 1:
        gain = _improve(goals[0], situation)
    elif len(goals) <= pareto.MAX_HYPERVOLUME_GOALS:
        gain = pareto.hypervolume_gain(goals, situation.believed)
    else:
        gain = _improve(pareto.compromise(goals, situation), situation)
    return _thrifty(gain, situation)


def _learn(goal: Goal, situation: Situation) -> Score:
    if isinstance(situation.beliefs.problem.definition.model, Gp):
        return _evenly(uncertainty.nipv(Nipv(), goal, situation), situation)
    return distance.igs(Igs(), goal, situation)


def _evenly(score: Score, situation: Situation) -> Score:
    """Alone, nipv lays a lattice, which sees each parameter at the same few values."""
    beliefs, region = situation.beliefs, situation.region
    columns = np.flatnonzero(region.free & beliefs.space.axes.continuous)
    if region.listed is not None or region.interior is not None or not len(columns):
        return score
    # How far each parameter's known values are from uniform, as a short cosine series.
    known = beliefs.space.axes.to_unit(beliefs.x)[:, columns, None]
    excess = 2 * np.cos(known * _WAVES).mean(axis=0)

    def rank(probe: Probe) -> Array:
        crowding = (excess * np.cos(probe.u[:, columns, None] * _WAVES)).sum(axis=2)
        return np.asarray(score.rank(probe) - _CROWDING_COST * crowding.mean(axis=1))

    return replace(score, rank=rank)


def _improve(goal: Goal, situation: Situation) -> Score:
    """Expected improvement on the best posterior mean, so that no lucky result sets the bar."""
    bar = np.array([situation.believed.best(goal) + _LEAST_IMPROVEMENT])
    span = goal.scale * (np.ptp(situation.known_values(goal)) or 1)
    return Score(
        lambda probe: goal.log_gain(probe, bar)[0],
        logarithmic=True,
        scale=goal.scale,
        convergence=lambda value: value / span,
    )


def _thrifty(score: Score, situation: Situation) -> Score:
    """Discounts on a gain, each against a way in which it wastes experiments."""
    beliefs, problem = situation.beliefs, situation.beliefs.problem
    noises = {j: beliefs.models[j].noise for goal in beliefs.goals for j in goal.inputs}
    numeric, repeats = beliefs.space.features.numeric, problem.definition.repeats
    limited = bool(situation.limits())
    near = ((_NEAR_WITH_LIMITS if limited else _NEAR) * problem.domain.extent.min()) ** 2
    berth = (_BERTH * problem.domain.extent.min()) ** 2
    curiosity = _curiosity(situation, max(beliefs.models[j].size for j in noises))

    def rank(probe: Probe) -> Array:
        # A model is least sure at the bounds, but a point there teaches least about the rest.
        edges = np.square(np.square(2 * probe.u[:, numeric] - 1)).sum(axis=1)
        doubt = curiosity / (1 + _EDGE_DOUBT * edges / np.sqrt(max(len(numeric), 1)))
        if not repeats:
            # Beside a known point, only a predicted improvement counts, and not mere doubt.
            squares = situation.squared_distances(probe).min(axis=1)
            doubt *= (squares + 1e-3 * near) / (squares + near)
        # A measurement adds little where the model is already surer than the noise.
        novelty = sum(_novelty(probe.moments(j)[1], noise) for j, noise in noises.items())
        gain = score.rank(probe.doubting(lambda std: std * doubt, noises))
        std = sum(probe.moments(j)[1] for j in noises) / len(noises)
        cost = _EDGE_COST * edges * std / (std + _SURE)
        if SUCCESS in beliefs.models:
            squares = situation.squared_distances(probe)[:, len(beliefs.x) :].min(axis=1)
            cost += 2 * np.log1p(berth / (squares + 1e-3 * berth))
        return np.asarray(gain + np.log(novelty / len(noises)) - cost)

    # Where repeats are allowed, every point may be known already, and distance says nothing.
    explore = [
        uncertainty.std(Std(), goal, situation)
        if repeats
        else distance.sgsx(Sgsx(form="product"), goal, situation)
        for goal in beliefs.goals
    ]
    return replace(
        score,
        rank=rank,
        # Along a limit's crest, every step promises little.
        tolerance=0.0 if limited else _TOLERANCE,
        worthwhile=np.log(_LEAST_EXPECTED),
        otherwise=mean_of(explore),
    )


def _curiosity(situation: Situation, results: int) -> float:
    """The factor on σ. The longer a campaign has run, the less is left of it to profit from
    exploring. That holds in ranges, where late gains come from refining the best point; among
    categories or a pool's rows they come from trying others."""
    beliefs = situation.beliefs
    if beliefs.problem.domain.pool is not None or beliefs.space.axes.categorical.any():
        return 1.0
    return float((min(max(results, _EARLY), _LATE) / _EVEN) ** _FADING)


def _novelty(std: Array, noise: float) -> Array:
    """1 - noise/√(σ² + noise²), in a form that does not cancel."""
    total = np.hypot(std, noise)
    return np.asarray(std * std / (total * (total + noise)))
