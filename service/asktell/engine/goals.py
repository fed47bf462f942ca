"""Goals: each folds the outcomes' models into one number to be made large.

A goal's values are standardised. `offset + scale·value` is in its own units, unless it is warped.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np

from asktell.definition.expressions import Expression
from asktell.engine.arrays import Array
from asktell.engine.models.model import Model
from asktell.engine.normal import log_excess, quadrature
from asktell.engine.probe import Probe

# Outcomes on their working scales, by position. The last axis runs over points.
Outcomes = Mapping[int, Array]

_MIN_STD = 1e-9
# Each node of a quadrature stands for a normal bump of this width, so that gains are smooth.
_BUMP = 0.3


class Goal(ABC):
    inputs: tuple[int, ...]
    offset, scale = 0.0, 1.0

    @abstractmethod
    def values(self, x: Array, outcomes: Outcomes) -> Array: ...

    def moments(self, probe: Probe) -> tuple[Array, Array]:
        return _weighted_moments(*self._possibilities(probe))

    def log_gain(self, probe: Probe, thresholds: Array) -> Array:
        """log E[max(value - threshold, 0)], of shape (thresholds, points)."""
        values, weights = self._possibilities(probe)
        mean, std = _weighted_moments(values, weights)
        centres = mean + np.sqrt(1 - _BUMP**2) * (values - mean)
        logs = log_excess((centres - thresholds[:, None, None]) / (_BUMP * std))
        largest = logs.max(axis=1)
        total = (weights * np.exp(np.maximum(logs - largest[:, None], -700))).sum(axis=1)
        return np.asarray(np.log(_BUMP * std * total) + largest)

    def own(self, values: Array) -> Array:
        """In the goal's own units, negated if it is minimised."""
        return self.offset + self.scale * values

    def own_moments(self, probe: Probe) -> tuple[Array, Array]:
        mean, std = self.moments(probe)
        return self.own(mean), self.scale * std

    def raised(self, value: float, amount: float) -> float:
        """A value, improved by an amount in the goal's own units."""
        return value + amount / self.scale

    def _possibilities(self, probe: Probe) -> tuple[Array, Array]:
        nodes, weights = quadrature(len(self.inputs))
        outcomes = {}
        for outcome, deviations in zip(self.inputs, nodes, strict=True):
            mean, std = probe.moments(outcome)
            outcomes[outcome] = mean + std * deviations[:, None]
        values = self.values(probe.x, outcomes)
        # Where a formula is undefined for some possible outcomes, the others stand for them.
        defined = np.isfinite(values)
        shares = weights[:, None] * defined
        with np.errstate(invalid="ignore"):
            return np.where(defined, values, 0), shares / shares.sum(axis=0)


def _weighted_moments(values: Array, weights: Array) -> tuple[Array, Array]:
    mean = (weights * values).sum(axis=0)
    return mean, np.maximum(np.sqrt((weights * (values - mean) ** 2).sum(axis=0)), _MIN_STD)


class Plain(Goal):
    """One outcome, maximised, minimised or learned."""

    def __init__(self, outcome: int, model: Model) -> None:
        self.inputs, self._outcome, self._model, self._warp = (outcome,), outcome, model, model.warp
        if self._warp.linear:
            self.offset = float(self.own(np.zeros(1))[0])
            self.scale = abs(self._warp.knee * self._warp.spread)

    def values(self, x: Array, outcomes: Outcomes) -> Array:
        return outcomes[self._outcome]

    def moments(self, probe: Probe) -> tuple[Array, Array]:
        return probe.moments(self._outcome)

    def log_gain(self, probe: Probe, thresholds: Array) -> Array:
        mean, std = self.moments(probe)
        return np.asarray(np.log(std) + log_excess((mean - thresholds[:, None]) / std))

    def own(self, values: Array) -> Array:
        return self._warp.sign * self._warp.own(values)

    def own_moments(self, probe: Probe) -> tuple[Array, Array]:
        mean, std = self.moments(probe)
        return self.own(mean), self._model.in_own_units(mean, std).get("std", self.scale * std)

    def raised(self, value: float, amount: float) -> float:
        if self._warp.linear or not amount:
            return super().raised(value, amount)
        return float(
            self._warp.working(self._warp.sign * (self.own(np.array([value])) + amount))[0]
        )


class Target(Goal):
    """-|outcome - target|. The model is of the outcome itself, which has no kink."""

    def __init__(self, outcome: int, model: Model, target: float) -> None:
        self.inputs, self._outcome = (outcome,), outcome
        # A target out of all reach is as good as one that is merely far.
        self._target = float(model.warp.working(np.array([target])).clip(-1e6, 1e6)[0])
        self.scale = abs(model.warp.knee * model.warp.spread)

    def values(self, x: Array, outcomes: Outcomes) -> Array:
        return -np.abs(outcomes[self._outcome] - self._target)

    def moments(self, probe: Probe) -> tuple[Array, Array]:
        """Of the folded normal distribution."""
        miss, std = self._miss(probe)
        extra = 2 * np.exp(log_excess(-miss))
        return -std * (miss + extra), std * np.sqrt(1 - extra * (2 * miss + extra))

    def log_gain(self, probe: Probe, thresholds: Array) -> Array:
        """The gain is a triangle around the target: the second difference of three ramps."""
        miss, std = self._miss(probe)
        width = np.maximum(-thresholds[:, None], 1e-12) / std
        left, middle, right = (log_excess(k * width - miss) for k in (1, 0, -1))
        rest = np.maximum(1 - 2 * np.exp(middle - left) + np.exp(right - left), 1e-300)
        # For a very narrow triangle that difference cancels, but the density is flat across it.
        flat = 2 * np.log(width) - 0.5 * miss**2 - 0.5 * np.log(2 * np.pi)
        return np.asarray(np.log(std) + np.where(width < 0.01, flat, left + np.log(rest)))

    def _miss(self, probe: Probe) -> tuple[Array, Array]:
        mean, std = probe.moments(self._outcome)
        return np.abs(mean - self._target) / std, std


class Formula(Goal):
    """An objective over outcomes and parameters."""

    def __init__(
        self,
        formula: Expression,
        sign: int,
        columns: Mapping[str, int],
        models: Mapping[str, tuple[int, Model]],
        known: tuple[Array, Outcomes],
    ) -> None:
        self._formula, self.sign, self._columns, self._models = formula, sign, columns, models
        self.inputs = tuple(outcome for outcome, _ in models.values())
        values = self.values(*known)
        if len(values := values[np.isfinite(values)]):
            self.offset = float(values.mean())
            self.scale = float(values.std()) or abs(self.offset) or 1.0

    def values(self, x: Array, outcomes: Outcomes) -> Array:
        def variable(name: str) -> Array:
            if name in self._columns:
                return x[:, self._columns[name]]
            outcome, model = self._models[name]
            return model.warp.own(outcomes[outcome])

        values = self.sign * self._formula.value(variable)
        return (np.where(np.abs(values) < 1e150, values, np.nan) - self.offset) / self.scale


class Compromise(Goal):
    """Several goals as one: the augmented Chebyshev scalarisation, with given weights."""

    def __init__(self, goals: list[Goal], ideal: Array, weights: Array) -> None:
        self._goals, self._ideal, self._weights = goals, ideal, weights
        self.inputs = tuple(outcome for goal in goals for outcome in goal.inputs)

    def values(self, x: Array, outcomes: Outcomes) -> Array:
        parts = zip(self._goals, self._ideal, self._weights, strict=True)
        terms = np.array([w * (goal.values(x, outcomes) - ideal) for goal, ideal, w in parts])
        return np.asarray(terms.min(axis=0) + 0.05 * terms.sum(axis=0))
