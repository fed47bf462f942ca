"""How correlation falls with r², the squared distance in length scales.

Each shape returns its value and, if asked, its `slope`, -2·∂shape/∂r². It may overwrite r².
"""

from collections.abc import Callable

import numpy as np

from asktell.engine.arrays import Array

RQ_ALPHA = 2.0

Shape = Callable[[Array, bool], tuple[Array, Array]]


def _matern52(squares: Array, sloped: bool) -> tuple[Array, Array]:
    """(1 + s + s²/3)·exp(-s), s = √5·r"""
    squares *= 5
    s = np.sqrt(squares)
    decay = np.negative(s)
    np.exp(decay, out=decay)
    s += 1
    squares *= 1 / 3
    squares += s
    squares *= decay
    if sloped:
        s *= decay
        s *= 5 / 3
    return squares, s


def _matern32(squares: Array, sloped: bool) -> tuple[Array, Array]:
    """(1 + s)·exp(-s), s = √3·r"""
    s = np.sqrt(3 * squares)
    decay = np.exp(-s)
    return (1 + s) * decay, 3 * decay if sloped else decay


def _rbf(squares: Array, sloped: bool) -> tuple[Array, Array]:
    """exp(-r²/2)"""
    value = np.exp(-0.5 * squares)
    return value, value.copy() if sloped else value


def _rq(squares: Array, sloped: bool) -> tuple[Array, Array]:
    """(1 + r²/2α)^-α"""
    base = 1 / (1 + squares / (2 * RQ_ALPHA))
    value = base**RQ_ALPHA
    return value, value * base if sloped else value


SHAPES: dict[str, Shape] = {"matern52": _matern52, "matern32": _matern32, "rbf": _rbf, "rq": _rq}
# Beyond this r² the correlation is negligible, and smaller numbers are slow to compute with.
FAR_APART = {"matern52": 1e3, "matern32": 1e3, "rbf": 150.0, "rq": 1e12}
