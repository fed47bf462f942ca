"""What the default model makes of responses that are sums, or ridges across the axes."""

import math

import numpy as np
import pytest

from tests.support.lab import categorical, real


def error(lab, points, measure, told=60, **definition):
    """The root mean square error at the points after the first `told`."""
    means = lab.predicted_means(points[:told], points[told:], measure, **definition)
    return np.sqrt(np.mean((np.array([measure(**p) for p in points[told:]]) - means) ** 2))


@pytest.mark.parametrize("pool_width", [None, 0.01])
def test_each_parameters_own_effect_is_learned(sqlite_lab, pool_width):
    """Also in a pool that fills only a corner of the ranges."""
    width, gains = pool_width or 1, {"P": 0, "Q": 1.5, "R": -1}
    rng = np.random.default_rng(0)
    points = [
        dict(zip("abcd", (1 - width * rng.random(4)).tolist(), strict=True), kind="PQR"[i % 3])
        for i in range(160)
    ]

    def measure(kind, **numbers):
        return gains[kind] + sum(math.sin(8 * (1 - x) / width) for x in numbers.values())

    space = {"parameters": [*map(real, "abcd"), categorical("kind", *gains)]}
    space |= {"candidates": points} if pool_width else {}
    with_them, without = (
        error(sqlite_lab, points, measure, **space, model={"main_effects": wanted})
        for wanted in (True, False)
    )
    assert with_them < without / 4


def test_a_ridge_across_the_axes_is_learned(sqlite_lab):
    rows = np.random.default_rng(0).random((160, 3)).tolist()
    points = [dict(zip("abc", row, strict=True)) for row in rows]

    def measure(a, b, c):
        return math.sin(6 * (a - b + c / 2))

    tilted, plain = (
        error(sqlite_lab, points, measure, parameters=list(map(real, "abc")), model={"warp": warp})
        for warp in (True, False)
    )
    assert tilted < plain / 2


def test_a_measured_point_is_known_at_least_as_well_as_it_was_told(sqlite_lab):
    """Though a fit's variances are widened."""
    experiment = sqlite_lab.create(
        parameters=list(map(real, "ab")), model={"noise": 0.1, "warp": False}
    )
    points = [{"a": a, "b": b} for a in (0, 0.5, 1) for b in (0, 1)]
    experiment.tell_points(points, lambda a, b: 9 * math.sin(7 * a + 3 * b))
    for prediction in experiment.predict(*points)["predictions"]:
        assert 0.09 < prediction["y"]["std"] <= 0.1001
        assert prediction["y"]["noise"] == pytest.approx(0.1)
