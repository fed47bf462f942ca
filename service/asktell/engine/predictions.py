"""The models' beliefs at some points, as users read them."""

from dataclasses import dataclass

import numpy as np

from asktell.definition.outcomes import OBJECTIVE
from asktell.definition.parameters import Value
from asktell.engine.arrays import Array
from asktell.engine.beliefs import Beliefs
from asktell.engine.goals import Formula
from asktell.engine.models.model import Z95, Model
from asktell.engine.probe import Probe

Prediction = dict[str, dict[str, float]]

_CHUNK = 1_024


@dataclass(frozen=True)
class Suggestion:
    parameters: dict[str, Value]
    predicted: Prediction
    source: str


def predictions(
    beliefs: Beliefs, x: Array, keys: tuple[str, ...] | None = None
) -> list[Prediction]:
    """From the measured rows alone. What a model cannot say is left out."""
    rows: list[Prediction] = [{} for _ in x]
    for start in range(0, len(x), _CHUNK):
        probe = Probe(beliefs.space, beliefs.fitted, x[start : start + _CHUNK])
        with np.errstate(all="ignore"):
            columns = _columns(beliefs, probe)
        for name, table in columns.items():
            named = [key for key in keys or table if key in table]
            values = np.column_stack([table[key] for key in named])
            for i in np.flatnonzero(np.isfinite(values).all(axis=1)):
                rows[start + i][name] = dict(zip(named, values[i].tolist(), strict=True))
    return rows


def _columns(beliefs: Beliefs, probe: Probe) -> dict[str, dict[str, Array]]:
    names = beliefs.problem.definition.outcome_names
    columns = {names[j]: m.in_own_units(*probe.moments(j)) for j, m in beliefs.fitted.items()}
    for goal in beliefs.goals:
        if isinstance(goal, Formula):
            columns[OBJECTIVE] = _objective(goal, probe, beliefs.fitted)
    return columns


def _objective(goal: Formula, probe: Probe, models: dict[int, Model]) -> dict[str, Array]:
    """The interval is that of a normal distribution with the objective's mean and spread."""
    means = {j: probe.moments(j)[0] for j in goal.inputs}
    centre = goal.values(probe.x, means)
    if not all(models[j].has_std for j in goal.inputs):
        return {"mean": goal.sign * goal.own(centre)}
    mean, std = goal.own_moments(probe)
    mean *= goal.sign
    shifts = [goal.values(probe.x, {**means, j: means[j] + models[j].noise}) for j in goal.inputs]
    noise = goal.scale * np.sqrt(np.nansum((np.array(shifts) - centre) ** 2, axis=0))
    return {
        "mean": mean,
        "std": std,
        "low": mean - Z95 * std,
        "high": mean + Z95 * std,
        "noise": noise,
    }
