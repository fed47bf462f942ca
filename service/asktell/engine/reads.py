"""Predictions and the best points. They change nothing, and depend on the seed alone."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from asktell.definition.acquisitions import Acquisition
from asktell.engine.acquisitions.catalogue import score_for
from asktell.engine.acquisitions.chances import log_chance
from asktell.engine.acquisitions.pareto import nondominated, spread_out
from asktell.engine.acquisitions.score import Score
from asktell.engine.acquisitions.situation import Situation
from asktell.engine.arrays import Array
from asktell.engine.beliefs import Beliefs
from asktell.engine.errors import NoFeasiblePoint, NotEnoughData
from asktell.engine.evidence import Evidence, Status
from asktell.engine.goals import Goal
from asktell.engine.predictions import Prediction, Suggestion, predictions
from asktell.engine.probe import Probe
from asktell.engine.problem import Problem, objective_values
from asktell.engine.search.listed import ListedSearch
from asktell.engine.search.ranged import THOROUGH, RangedSearch
from asktell.engine.search.ranking import UNDEFINED, Free, in_chunks
from asktell.engine.space.space import PointSet

MAX_RECOMMENDED = 20
# A recommendation is at least this likely to succeed and to meet the limits.
_LIKELY = np.log(0.5)
_GENERATIONS = 12
_FRONT_SAMPLE = 20_000


@dataclass(frozen=True)
class Best:
    observed: list[int]
    recommended: list[Suggestion]


def require_fitted(beliefs: Beliefs) -> None:
    if not beliefs.fitted:
        raise NotEnoughData("The model needs at least one measured result")


def predict(
    beliefs: Beliefs, x: Array, acquisition: Acquisition | None
) -> tuple[list[Prediction], list[float]]:
    if acquisition is not None:
        beliefs.problem.check_acquisition(acquisition)
    require_fitted(beliefs)
    if acquisition is None:
        return predictions(beliefs, x), []
    if not beliefs.goals:
        raise NotEnoughData("A score needs results for the outcomes that the goal depends on")
    beliefs.assume_awaited()
    with np.errstate(all="ignore"):
        score = score_for(acquisition, _situation(beliefs, {}))
    scores = in_chunks(score.plain, beliefs, x)
    # JSON has no NaN, and the list must stay beside its points.
    return predictions(beliefs, x), np.nan_to_num(scores, nan=UNDEFINED, neginf=UNDEFINED).tolist()


def best(beliefs: Beliefs, fixed: Mapping[str, Any]) -> Best:
    """Empty for an experiment that only learns: no result of it is better than another."""
    problem, evidence = beliefs.problem, beliefs.evidence
    held = problem.domain.holding(fixed)
    if problem.learning:
        return Best([], [])
    observed = best_observed(problem, evidence, held)
    if not beliefs.goals:
        return Best(observed, [])
    if problem.definition.learn_failures:
        beliefs.learn_failures()
    try:
        situation = _situation(beliefs, fixed)
    except NoFeasiblePoint:
        return Best(observed, [])
    failed = PointSet(problem.space, beliefs.failed)
    recommend = _peak if len(beliefs.goals) == 1 else _front
    x = recommend(situation, lambda points: ~failed.holds(points))
    if situation.region.listed is None:
        short = [problem.domain.rounded(row, situation.region.free) for row in x]
        x = np.reshape(short, x.shape)
    points = zip(problem.space.decode(x), predictions(beliefs, x, ("mean", "std")), strict=True)
    return Best(observed, [Suggestion(point, predicted, "mean") for point, predicted in points])


def best_observed(problem: Problem, evidence: Evidence, held: Array) -> list[int]:
    """The ids of the best measured row, or of the Pareto set, among those that meet the limits."""
    definition = problem.definition
    if definition.objective is not None:
        merits = [definition.objective.sign * objective_values(problem, evidence.x, evidence.y)]
    else:
        merits = [definition.outcomes[j].merit(evidence.y[:, j]) for j in problem.sought]
    eligible = (evidence.status == Status.MEASURED) & problem.meets_limits(evidence.y)
    eligible &= problem.domain.matching(evidence.x, held)
    values = np.column_stack(merits)
    # A goal that nobody has measured yet does not empty the set.
    values = values[:, ~np.isnan(values[eligible]).all(axis=0)]
    rows = np.flatnonzero(eligible & ~np.isnan(values).any(axis=1))
    if not values.size or not len(rows):
        return []
    rows = rows[nondominated(values[rows])]
    rows = rows[np.argsort(-values[rows, 0], kind="stable")]
    return [int(i) for i in evidence.ids[rows[: 1 if values.shape[1] == 1 else None]]]


def _situation(beliefs: Beliefs, fixed: Mapping[str, Any]) -> Situation:
    domain, rng = beliefs.problem.domain, np.random.default_rng(beliefs.problem.seed)
    return Situation(beliefs, domain.region(domain.holding(fixed)), rng)


def _expected(goal: Goal, probe: Probe) -> Array:
    return goal.values(probe.x, {j: probe.moments(j)[0] for j in goal.inputs})


def _peak(situation: Situation, free: Free) -> Array:
    beliefs, region, chance = situation.beliefs, situation.region, log_chance(situation)

    def rank(probe: Probe) -> Array:
        mean = beliefs.goals[0].moments(probe)[0]
        if chance is None:
            return mean
        # Any likely point beats any unlikely one, and those are ranked by their chance.
        odds = chance(probe)
        return np.where(odds >= _LIKELY, mean, odds - 1e7)

    search = (
        RangedSearch(free, THOROUGH) if region.listed is None else ListedSearch(region.listed, free)
    )
    pick = search.best(Score(rank, search="gradient" if chance is None else "global"), situation)
    return pick.x[None] if pick and pick.rank > -1e7 else beliefs.x[:0]


def _front(situation: Situation, free: Free) -> Array:
    """The Pareto set of the predictions, bred from the known points and a random cloud."""
    beliefs, region, rng = situation.beliefs, situation.region, situation.rng
    chance = log_chance(situation)

    def survivors(x: Array, count: int) -> Array:
        x = x[free(x)]
        if chance is not None:
            x = x[in_chunks(chance, beliefs, x) >= _LIKELY]
        values = np.column_stack(
            [in_chunks(partial(_expected, g), beliefs, x) for g in beliefs.goals]
        )
        if not len(x):
            return x
        front = nondominated(values)
        chosen = front[spread_out(values[front], count)]
        return x[chosen[np.argsort(-values[chosen, 0])]]

    if region.listed is not None:
        return survivors(region.sample(_FRONT_SAMPLE, rng), MAX_RECOMMENDED)
    x = np.vstack([region.inside(situation.believed.x), region.sample(1024, rng)])
    for reach in np.geomspace(0.2, 0.01, _GENERATIONS):
        if not len(x := survivors(x, 64)):
            return x
        step = reach * beliefs.problem.domain.extent
        x = np.vstack([x, region.neighbours(np.resize(x, (192, x.shape[1])), step, rng)])
    return survivors(x, MAX_RECOMMENDED)
