"""A definition made ready for the engine, and the checks that need the engine to make."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from asktell.definition.acquisitions import BUILT_IN, Acquisition, BuiltIn, Custom, Ideal
from asktell.definition.errors import Invalid
from asktell.definition.experiment import Definition
from asktell.definition.models import Gp
from asktell.definition.plugins import Plugin
from asktell.engine.arrays import Array, Mask
from asktell.engine.errors import NoFeasiblePoint
from asktell.engine.extensions import load_acquisition
from asktell.engine.lazy import lazy
from asktell.engine.models.regressor import offers_std
from asktell.engine.space.domain import Domain
from asktell.engine.space.space import Space


class Problem:
    """It holds no results, so one can serve every request until the definition changes."""

    def __init__(self, definition: Definition, pool: Array | None = None) -> None:
        self.definition = definition
        self.space = Space(definition, pool)
        self.domain = Domain(self.space, pool)
        self.seed = definition.seed or 0
        formula = definition.formula
        # The outcomes that a goal depends on, and with those that have limits, all that are fitted.
        self.sought = [
            j
            for j, outcome in enumerate(definition.outcomes)
            if outcome.goal != "record" or (formula and outcome.name in formula.names)
        ]
        self.modelled = [
            j for j, o in enumerate(definition.outcomes) if j in self.sought or o.limited
        ]
        goals = [definition.objective] if definition.objective else definition.outcomes
        self.learning = any(item.goal == "learn" for item in goals)

    def check(self) -> None:
        """Raises Invalid if no ask could be answered."""
        self.check_acquisition(self.definition.acquisition)
        try:
            region = self.domain.region(self.domain.holding({}))
        except NoFeasiblePoint as error:
            raise Invalid("/constraints", str(error)) from None
        if region.listed is not None and not len(region.listed):
            raise Invalid("", "No candidate of the pool is within the bounds and the constraints")

    def check_acquisition(self, acquisition: Acquisition) -> None:
        served = [name for name, kind in BUILT_IN.items() if kind.needs in self._served]
        if isinstance(acquisition, Plugin):
            load_acquisition(acquisition)
            return
        used: set[str] = {acquisition.name}
        if isinstance(acquisition, Custom):
            used = set(self.definition.custom_score(acquisition).names) - set(self.space.names)
        for name in sorted(used.intersection(BUILT_IN).difference(served)):
            raise Invalid("/acquisition", self._unserved(BUILT_IN[name], name, served))
        if isinstance(acquisition, Ideal) and acquisition.density and self.domain.pool is None:
            raise Invalid("/acquisition/density", "The density factor needs a pool of candidates")

    def offers(self, x: Array, fixed: Mapping[str, Any]) -> Mask:
        """Whether an ask with these values fixed could propose each point."""
        offered = self.space.contains(x) & self.domain.matching(x, self.domain.holding(fixed))
        if self.domain.pool is not None and offered.any():
            offered &= self.domain.pool_set.holds(x)
        return offered

    def meets_limits(self, y: Array) -> Mask:
        """An outcome that has limits and is absent does not meet them."""
        met = np.ones(len(y), dtype=bool)
        for j, outcome in enumerate(self.definition.outcomes):
            if outcome.min is not None:
                met &= y[:, j] >= outcome.min
            if outcome.max is not None:
                met &= y[:, j] <= outcome.max
        return met

    @lazy
    def _served(self) -> set[str]:
        model = self.definition.model
        if isinstance(model, Gp):
            return {"nothing", "mean", "std", "gp"}
        has_std = offers_std(model, len(self.space.features.group))
        return {"nothing", "mean", "std"} if has_std else {"nothing", "mean"}

    def _unserved(self, kind: type[BuiltIn], name: str, served: list[str]) -> str:
        need = "a Gaussian process" if kind.needs == "gp" else "a model that gives its uncertainty"
        model = self.definition.model.name
        return f"{name!r} needs {need}, and {model!r} is not one. With it, use {', '.join(served)}"


def objective_values(problem: Problem, x: Array, y: Array) -> Array:
    """The objective of each row; NaN where it cannot be computed, or if there is none."""
    definition = problem.definition
    values = np.full(len(x), np.nan)
    if (formula := definition.formula) is None:
        return values
    names = [*problem.space.names, *definition.outcome_names]
    table = np.hstack([x, y])
    whole = ~np.isnan(table[:, [names.index(name) for name in formula.names]]).any(axis=1)
    values[whole] = formula.value(lambda name: table[whole, names.index(name)])
    return np.where(np.isfinite(values), values, np.nan)
