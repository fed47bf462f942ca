"""Ax's Client at its defaults."""

import logging
import warnings

from ax.api.client import Client
from ax.api.configs import ChoiceParameterConfig, RangeParameterConfig
from ax.utils.common.logger import set_stderr_log_level

from benchmarks.problems.sampling import levels
from benchmarks.problems.task import Json, Point, Task, Values

set_stderr_log_level(logging.ERROR)
warnings.simplefilter("ignore")


def configure(parameter: Json) -> ChoiceParameterConfig | RangeParameterConfig:
    name, kind = parameter["name"], parameter["type"]
    if kind == "categorical":
        return ChoiceParameterConfig(name, parameter["values"], "str", is_ordered=False)
    if kind != "integer" and (values := levels(parameter)):
        # What Ax itself makes of a step size, without its check that floats divide exactly.
        return ChoiceParameterConfig(name, list(map(float, values)), "float", is_ordered=True)
    return RangeParameterConfig(
        name,
        (parameter["low"], parameter["high"]),
        "int" if kind == "integer" else "float",
        scaling=parameter.get("scale"),
    )


class Ax:
    def __init__(self, task: Task, seed: int) -> None:
        # Ax parses metric names as expressions, in which `yield` is a keyword.
        self._metrics = {o["name"]: f"metric{index}" for index, o in enumerate(task.outcomes)}
        goals = [("" if s > 0 else "-") + self._metrics[goal] for goal, s in task.goals.items()]
        limits = [
            f"{self._metrics[outcome['name']]} {relation} {outcome[side]}"
            for outcome in task.outcomes
            for side, relation in (("min", ">="), ("max", "<="))
            if side in outcome
        ]
        self._client = Client(random_seed=seed)
        self._client.configure_experiment([configure(p) for p in task.parameters])
        self._client.configure_optimization(", ".join(goals), outcome_constraints=limits)
        if task.batch > 1:
            # By default Ax stops after five points until they have results, short of a batch.
            self._client.configure_generation_strategy(
                initialization_budget=max(task.batch, 5), initialization_random_seed=seed
            )
        self._pending: dict[int, Point] = {}

    def ask(self, count: int) -> list[Point]:
        self._pending = {}
        while len(self._pending) < count:
            trials = self._client.get_next_trials(count - len(self._pending))
            if not trials:
                raise RuntimeError("Ax proposes no more points until it has results")
            self._pending |= trials
        return [dict(point) for point in self._pending.values()]

    def tell(self, results: list[Values]) -> None:
        for trial, values in zip(self._pending, results, strict=True):
            self._client.complete_trial(trial, {self._metrics[o]: v for o, v in values.items()})
