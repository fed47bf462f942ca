"""From an acquisition's name and settings to its score, whatever the goals."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from asktell.definition.acquisitions import BUILT_IN, Acquisition, Custom, Ei
from asktell.definition.errors import Invalid
from asktell.definition.plugins import Plugin
from asktell.engine.acquisitions import distance, improvement, pareto, uncertainty
from asktell.engine.acquisitions.auto import auto
from asktell.engine.acquisitions.score import Score, mean_of
from asktell.engine.acquisitions.situation import Situation
from asktell.engine.arrays import Array
from asktell.engine.extensions import Context, load_acquisition
from asktell.engine.goals import Goal
from asktell.engine.probe import Probe

Builder = Callable[[Any, Goal, Situation], Score]


def score_for(acquisition: Acquisition, situation: Situation) -> Score:
    score = _score(acquisition, situation)
    insists = not isinstance(acquisition, Plugin) and acquisition.optimizer == "global"
    return replace(score, search="global") if insists and score.search == "gradient" else score


def _score(acquisition: Acquisition, situation: Situation) -> Score:
    goals = situation.beliefs.goals
    if acquisition.name in _GOAL_FREE:
        return _GOAL_FREE[acquisition.name](situation)
    build = _EXPLORING.get(acquisition.name) or _SEEKING.get(acquisition.name, _plugin)
    if len(goals) > 1 and acquisition.name not in _EXPLORING:
        if situation.beliefs.problem.learning:
            return mean_of([build(acquisition, goal, situation) for goal in goals])
        if isinstance(acquisition, Ei) and len(goals) <= pareto.MAX_HYPERVOLUME_GOALS:
            return pareto.hypervolume_gain(goals, situation.observed)
        goals = [pareto.compromise(goals, situation)]
    return mean_of([build(acquisition, goal, situation) for goal in goals])


def _custom(settings: Custom, goal: Goal, situation: Situation) -> Score:
    space = situation.beliefs.space
    expression = situation.beliefs.problem.definition.custom_score(settings)
    best = goal.own(np.array([situation.observed.best(goal)]))
    scores = {
        name: _GOAL_FREE[name](situation)
        if name in _GOAL_FREE
        else (_EXPLORING | _SEEKING)[name](BUILT_IN[name].model_validate({}), goal, situation)
        for name in sorted(expression.names.intersection(BUILT_IN) - set(space.names))
    }

    def rank(probe: Probe) -> Array:
        @cache
        def variable(name: str) -> Array:
            if name in space.column:
                return probe.x[:, space.column[name]]
            if name in ("mean", "std"):
                return goal.own_moments(probe)[name == "std"]
            return best if name == "best" else scores[name].plain(probe)

        return np.broadcast_to(expression.value(variable), len(probe.x))

    return Score(rank, signed=True, search="global")


def _plugin(settings: Plugin, goal: Goal, situation: Situation) -> Score:
    function, beliefs, region = load_acquisition(settings), situation.beliefs, situation.region
    outcomes = beliefs.problem.definition.outcomes
    constant: dict[str, Any] = {
        "best": float(goal.own(np.array([situation.observed.best(goal)]))[0]),
        "x": beliefs.x.copy(),
        "y": goal.own(situation.known_values(goal)),
        "names": list(beliefs.space.names),
        "bounds": np.column_stack([region.low, region.high]),
        "models": {
            outcomes[j].name: lambda x, model=beliefs.models[j]: model.in_own_units(
                *model.moments(beliefs.features(x))
            )
            for j in beliefs.y
        },
    }

    def rank(probe: Probe) -> Array:
        context = Context(probe.x.copy(), *goal.own_moments(probe), **constant)
        try:
            return np.broadcast_to(np.asarray(function(context), dtype=float), len(probe.x))
        except Exception as error:
            detail = f"The acquisition {settings.name!r} failed: {error!r}"
            raise Invalid("/acquisition", detail) from error

    return Score(rank, signed=True, search="global")


_GOAL_FREE: dict[str, Callable[[Situation], Score]] = {
    "auto": auto,
    "gsx": distance.gsx,
    "random": distance.random,
}
# With several goals, these score each goal and take the mean.
_EXPLORING: dict[str, Builder] = {
    "std": uncertainty.std,
    "qbc": uncertainty.qbc,
    "nipv": uncertainty.nipv,
    "gsy": distance.gsy,
    "igs": distance.igs,
    "ideal": distance.ideal,
    "uidal": distance.uidal,
    "sgsx": distance.sgsx,
}
# With several goals to optimise, these score a compromise between them.
_SEEKING: dict[str, Builder] = {
    "ei": improvement.ei,
    "poi": improvement.poi,
    "ucb": improvement.ucb,
    "mean": improvement.mean,
    "custom": _custom,
}
