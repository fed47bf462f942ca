"""Optuna's GPSampler at its defaults, in memory."""

from typing import Any

import numpy as np
import optuna
from optuna._gp.search_space import SearchSpace
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from benchmarks.problems.task import Json, Point, Task, Values

optuna.logging.set_verbosity(optuna.logging.ERROR)


def distribution(parameter: Json) -> BaseDistribution:
    if parameter["type"] == "categorical":
        return CategoricalDistribution(parameter["values"])
    if parameter["type"] == "discrete":
        # Searched by rank, so that Optuna knows their order, which categories would hide.
        return IntDistribution(0, len(parameter["values"]) - 1)
    low, high, log = parameter["low"], parameter["high"], parameter.get("scale") == "log"
    if parameter["type"] == "integer":
        return IntDistribution(low, high, log=log)
    return FloatDistribution(low, high, log=log, step=parameter.get("step"))


class PoolSampler(optuna.samplers.GPSampler):
    """Optuna has no pools, so its own model and acquisition score every row not yet taken.

    It then never wastes an experiment on a repeat, or on a region where the table has no rows.
    """

    def __init__(self, pool: list[Point], space: dict[str, BaseDistribution], seed: int) -> None:
        super().__init__(seed=seed)
        self._rows = SearchSpace(dict(sorted(space.items()))).get_normalized_params(pool, pool)
        self._free = list(np.random.default_rng(seed).permutation(len(pool)))
        self.taken: list[int] = []

    def take(self, place: int = 0) -> int:
        """Take a free row: by default, a random one."""
        self.taken.append(self._free.pop(place))
        return self.taken[-1]

    def _optimize_acqf(self, acqf: Any, best_params: np.ndarray | None) -> np.ndarray:
        scores = acqf.eval_acqf_no_grad(self._rows[self._free])
        return self._rows[self.take(int(np.argmax(scores)))]


class OptunaGP:
    def __init__(self, task: Task, seed: int) -> None:
        self._task = task
        self._space = {p["name"]: distribution(p) for p in task.parameters}
        self._ranked = {p["name"]: p["values"] for p in task.parameters if p["type"] == "discrete"}
        self._sampler = (
            PoolSampler(task.pool, self._space, seed)
            if task.pool
            else optuna.samplers.GPSampler(seed=seed)
        )
        directions = ["maximize" if sign > 0 else "minimize" for sign in task.goals.values()]
        self._study = optuna.create_study(sampler=self._sampler, directions=directions)
        self._pending: list[optuna.Trial] = []
        self._told = 0

    def ask(self, count: int) -> list[Point]:
        return [self._ask_row() if self._task.pool else self._ask_point() for _ in range(count)]

    def tell(self, results: list[Values]) -> None:
        for trial, values in zip(self._pending, results, strict=True):
            for limit, excess in self._task.violations(values).items():
                trial.set_constraint(limit, excess)
            self._study.tell(trial, [values[goal] for goal in self._task.goals])
        self._told += len(results)
        self._pending = []

    def add(self, points: list[Point], results: list[Values]) -> None:
        """Take results that were never asked for."""
        for point in points:
            self._ask_for(point)
        self.tell(results)

    def _ask_for(self, point: Point) -> None:
        ranks = {name: values.index(point[name]) for name, values in self._ranked.items()}
        self._study.enqueue_trial(point | ranks)
        self._ask_point()

    def _ask_point(self) -> Point:
        self._pending.append(self._study.ask(self._space))
        point = self._pending[-1].params
        return point | {name: values[point[name]] for name, values in self._ranked.items()}

    def _ask_row(self) -> Point:
        if self._told < self._sampler._n_startup_trials:
            self._ask_for(self._task.pool[self._sampler.take()])
        else:
            self._ask_point()
        return self._task.pool[self._sampler.taken[-1]]
