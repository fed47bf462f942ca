"""How well the models predict: on a test set, and on each result left out in turn."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from asktell.definition.outcomes import OBJECTIVE
from asktell.engine.arrays import Array
from asktell.engine.beliefs import Beliefs
from asktell.engine.models.gp import GaussianProcess
from asktell.engine.models.model import Z95
from asktell.engine.predictions import predictions
from asktell.engine.problem import objective_values
from asktell.engine.reads import require_fitted
from asktell.engine.suspects import Suspect, find_suspects


@dataclass(frozen=True)
class Diagnosis:
    """Each result beside its prediction from all the others, in the outcome's units."""

    ids: NDArray[Any]
    measured: Array
    predicted: Array
    metrics: dict[str, float]
    hyperparameters: dict[str, Any]
    # R² on the model's own scale, where a few disasters do not decide it.
    skill: float
    # A typical measurement's standard deviation, and its share of the results' variance.
    noise: float
    noise_share: float
    suspects: list[Suspect]


def evaluate(beliefs: Beliefs, x: Array, y: Array) -> dict[str, dict[str, float]]:
    require_fitted(beliefs)
    problem, predicted = beliefs.problem, predictions(beliefs, x, ("mean",))
    truths = dict(zip(problem.definition.outcome_names, y.T, strict=True))
    truths[OBJECTIVE] = objective_values(problem, x, y)
    metrics = {}
    for name, truth in truths.items():
        means = np.array([row[name]["mean"] if name in row else np.nan for row in predicted])
        if (both := ~np.isnan(truth) & ~np.isnan(means)).any():
            metrics[name] = errors(truth[both], means[both])
    return metrics


def diagnose(beliefs: Beliefs) -> dict[str, Diagnosis]:
    names = beliefs.problem.definition.outcome_names
    return {names[j]: _diagnosis(beliefs, j) for j in beliefs.fitted}


def _diagnosis(beliefs: Beliefs, j: int) -> Diagnosis:
    evidence, model, rows = beliefs.evidence, beliefs.fitted[j], beliefs.rows[j]
    measured, warp = evidence.y[rows, j], model.warp
    mean, std = model.left_out()
    predicted, working = warp.own(mean), warp.working(measured)
    coverage = float(np.mean(np.abs(working - mean) <= Z95 * std))
    # Other models have no noise of their own: what they miss includes their misfit.
    noise = model.noise if isinstance(model, GaussianProcess) else float(np.median(std))
    return Diagnosis(
        evidence.ids[rows],
        measured,
        predicted,
        errors(measured, predicted) | {"coverage": coverage},
        model.hyperparameters(),
        skill=errors(working, mean).get("r2", 0.0),
        noise=noise / float(np.median(warp.slope(measured))),
        noise_share=min(noise**2, 1.0),
        suspects=find_suspects(model, beliefs.features(evidence.x[rows]), measured, predicted),
    )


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
