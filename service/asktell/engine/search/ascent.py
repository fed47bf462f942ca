"""Gradient ascent from several points at once: BFGS within bounds, on one array."""

from collections.abc import Callable

import numpy as np

from asktell.engine.arrays import Array

# In length scales.
_FIRST_STEP = 0.1
_LONGEST_STEP = 1.0
_SETTLED = 1e-3
# Before this many steps the curvature is a guess, and so is what a step promises.
_LEAST_STEPS = 2


def ascend(
    evaluate: Callable[[Array], tuple[Array, Array]],
    u: Array,
    lengths: Array,
    steps: int,
    tolerance: float,
) -> Array:
    """Climbs within [0, 1]. `evaluate` gives values, -inf where forbidden, and gradients.

    A step that does not improve is not taken, but still teaches the curvature; so each iteration
    is one evaluation for all the points, with no line search to wait for. It ends early once no
    step promises to beat the best value by `tolerance`.
    """
    count, size = u.shape
    value, gradient = evaluate(u)
    gradient = gradient * lengths
    identity = np.eye(size)
    inverse = identity * (_FIRST_STEP / (_norm(gradient) + 1e-300))[:, None, None]
    trust = np.full(count, _LONGEST_STEP)
    unscaled = np.ones(count, dtype=bool)
    for taken in range(steps):
        loose = np.where(gradient > 0, u < 1, u > 0)
        step = (inverse @ (gradient * loose)[:, :, None])[:, :, 0] * loose
        length = _norm(step)
        if np.minimum(length, trust).max() < _SETTLED:
            break
        step *= np.minimum(1, trust / (length + 1e-300))[:, None]
        if tolerance and taken >= _LEAST_STEPS:
            promised = value + np.einsum("ij,ij->i", gradient, step)
            if promised.max() < value.max() + tolerance:
                break
        trial = (u + step * lengths).clip(0, 1)
        trial_value, trial_gradient = evaluate(trial)
        trial_gradient = trial_gradient * lengths
        step, change = (trial - u) / lengths, (gradient - trial_gradient) * loose
        curvature = np.einsum("ij,ij->i", step, change)
        concave = curvature > 1e-8 * _norm(step) * _norm(change) + 1e-200
        rate = concave / np.where(concave, curvature, 1)
        if (first := unscaled & concave).any():
            inverse[first] = identity * (curvature / _norm(change) ** 2)[first, None, None]
            unscaled &= ~concave
        # Nocedal and Wright (6.17), multiplied out so that it costs no product of matrices.
        image = (inverse @ change[:, :, None])[:, :, 0]
        stretch = 0.5 + 0.5 * rate * np.einsum("ij,ij->i", change, image)
        half = (rate[:, None] * step)[:, :, None] * (stretch[:, None] * step - image)[:, None]
        inverse += half + half.transpose(0, 2, 1)
        better = trial_value > value
        inverse[better & ~concave] *= 3
        trust = np.where(
            better, np.minimum(2 * trust, _LONGEST_STEP), 0.4 * np.minimum(trust, length)
        )
        u = np.where(better[:, None], trial, u)
        gradient = np.where(better[:, None], trial_gradient, gradient)
        value = np.maximum(trial_value, value)
    return u


def _norm(rows: Array) -> Array:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", rows, rows)))
