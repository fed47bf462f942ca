"""How well the models predict: on a test set, and on each result left out in turn."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from asktell.definition.outcomes import OBJECTIVE
from asktell.engine.arrays import Array
from asktell.engine.evidence import Evidence, Memory
from asktell.engine.models.model import Z95
from asktell.engine.predictions import predictions
from asktell.engine.problem import Problem, objective_values
from asktell.engine.reads import fitted


@dataclass(frozen=True)
class Diagnosis:
    """Each result beside its prediction from all the others, in the outcome's units."""

    ids: NDArray[Any]
    measured: Array
    predicted: Array
    # The standard deviation of a measurement around the prediction.
    spread: Array
    # The error in those standard deviations, on the model's own scale.
    surprise: Array
    metrics: dict[str, float]
    hyperparameters: dict[str, Any]


def evaluate(
    problem: Problem, evidence: Evidence, memory: Memory, x: Array, y: Array
) -> dict[str, dict[str, float]]:
    predicted = predictions(fitted(problem, evidence, memory), x, ("mean",))
    truths = dict(zip(problem.definition.outcome_names, y.T, strict=True))
    truths[OBJECTIVE] = objective_values(problem, x, y)
    metrics = {}
    for name, truth in truths.items():
        means = np.array([row[name]["mean"] if name in row else np.nan for row in predicted])
        if (both := ~np.isnan(truth) & ~np.isnan(means)).any():
            metrics[name] = errors(truth[both], means[both])
    return metrics


def diagnose(problem: Problem, evidence: Evidence, memory: Memory) -> dict[str, Diagnosis]:
    beliefs = fitted(problem, evidence, memory)
    diagnoses = {}
    for j, model in beliefs.fitted.items():
        rows, warp = beliefs.rows[j], model.warp
        measured = evidence.y[rows, j]
        mean, std = model.left_out()
        predicted = warp.own(mean)
        with np.errstate(all="ignore"):
            surprise = np.nan_to_num(warp.sign * (warp.working(measured) - mean) / std)
        metrics = errors(measured, predicted) | {"coverage": float(np.mean(abs(surprise) <= Z95))}
        diagnoses[problem.definition.outcomes[j].name] = Diagnosis(
            evidence.ids[rows],
            measured,
            predicted,
            std / warp.slope(predicted),
            surprise,
            metrics,
            model.hyperparameters(),
        )
    return diagnoses


def errors(truth: Array, predicted: Array) -> dict[str, float]:
    """Those that are defined: R² is not, for values that are all equal."""
    with np.errstate(all="ignore"):
        error = np.abs(truth - predicted)
        metrics = {
            "mse": np.mean(error**2),
            "mae": error.mean(),
            "max_error": error.max(),
            "r2": 1 - np.mean(error**2) / truth.var(),
        }
    return {name: float(value) for name, value in metrics.items() if np.isfinite(value)}
