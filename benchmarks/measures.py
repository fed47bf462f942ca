"""Figures that compare curves. `runs` is an array (seeds, experiments); larger is better."""

import numpy as np

DRAWS = 1000
# Regret is clipped to this range, so that neither the first random points nor the last digits
# of an easy problem decide a mean of logarithms.
REGRET_RANGE = (1e-3, 10.0)


def needed(curves: np.ndarray, target: np.ndarray | float) -> np.ndarray:
    """Experiments until each curve reaches a feasible `target`; if it never does, all of them."""
    reached = (curves >= np.expand_dims(target, -1)) & np.isfinite(curves)
    return np.where(reached.any(axis=-1), reached.argmax(axis=-1) + 1, curves.shape[-1])


def ratio(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Their experiments over ours, for both median curves to reach the worse one's final value."""
    ours, theirs = np.median(ours, axis=-2), np.median(theirs, axis=-2)
    target = np.minimum(ours[..., -1], theirs[..., -1])
    return needed(theirs, target) / needed(ours, target)


def resampled(runs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Bootstrap samples of the seeds, along a new first axis."""
    return runs[rng.integers(len(runs), size=(DRAWS, len(runs)))]


def geometric_mean(values: list[np.ndarray] | np.ndarray) -> np.ndarray:
    return np.exp(np.mean(np.log(values), axis=0))


def interval(draws: np.ndarray) -> tuple[float, float]:
    low, high = np.quantile(draws, [0.025, 0.975])
    return float(low), float(high)


def relative_regret(runs: np.ndarray, optimum: float, random: np.ndarray) -> np.ndarray:
    """Distance from the optimum, over the mean distance at which random search ends."""
    finals = random[np.isfinite(random[:, -1]), -1]
    scale = np.mean(optimum - finals) if len(finals) else np.nan
    return np.clip((optimum - runs) / max(scale, np.finfo(float).eps), *REGRET_RANGE)


def log_regret(regret: np.ndarray) -> np.ndarray:
    """Each seed's mean log10 regret over its run. Unlike `ratio`, it does not saturate."""
    return np.log10(regret).mean(axis=-1)
