"""Expectations under the standard normal distribution."""

from functools import cache
from itertools import product

import numpy as np
from scipy.special import erfcx, log_ndtr, ndtri

from asktell.engine.arrays import Array

# Gauss-Hermite nodes per variable, by the number of variables.
_NODES = {1: 25, 2: 11, 3: 5}
_HALF_SAMPLE = 64


def log_excess(z: Array) -> Array:
    """log E[max(z + ξ, 0)] = log(z·Φ(z) + φ(z)), without underflow far below zero."""
    depth = np.minimum(np.abs(z), 1e100)
    squared = depth * depth
    # 1 - |z|·Φ(-|z|)/φ(z) cancels far out, where its asymptote takes over.
    ratio = 1 - np.sqrt(np.pi / 2) * depth * erfcx(depth * np.sqrt(0.5))
    ratio = np.where(depth < 100, ratio, 1 / (squared + 3))
    tail = np.log(ratio) - 0.5 * squared - 0.5 * np.log(2 * np.pi)
    return np.asarray(np.where(z > 0, np.log(depth + np.exp(np.maximum(tail, -700))), tail))


def log_between(low: Array, high: Array) -> Array:
    """log(Φ(high) - Φ(low)), taken in whichever tail keeps its precision."""
    near, far = log_ndtr(np.minimum(high, -low)), log_ndtr(np.minimum(low, -high))
    return np.asarray(near + np.log(np.maximum(-np.expm1(far - near), 1e-300)))


@cache
def quadrature(variables: int) -> tuple[Array, Array]:
    """Nodes (variables, nodes) and weights. Means and variances of linear functions are exact."""
    if variables in _NODES:
        nodes, weights = np.polynomial.hermite_e.hermegauss(_NODES[variables])
        grid = np.array(list(product(range(len(nodes)), repeat=variables))).T
        return nodes[grid], (weights / weights.sum())[grid].prod(axis=0)
    size, rng = max(_HALF_SAMPLE, 2 * variables), np.random.default_rng(0)
    strata = ndtri(0.5 + (np.arange(size) + 0.5) / (2 * size))
    half = np.array([rng.permutation(strata) * rng.choice([-1, 1], size) for _ in range(variables)])
    half = np.linalg.solve(np.linalg.cholesky(half @ half.T / size), half)
    return np.hstack([half, -half]), np.full(2 * size, 0.5 / size)
