"""asktell through the engine calls that the service makes, without HTTP or a database."""

import numpy as np

from asktell.definition.experiment import Definition
from asktell.engine import Beliefs, Evidence, Planner, Problem, Request, Status, evaluate, predict
from benchmarks.problems.task import Json, Point, Task, Values


class Asktell:
    """`override` replaces top-level keys of the task's definition. An empty result is a failure."""

    def __init__(self, task: Task, seed: int, override: Json | None = None) -> None:
        definition = Definition.model_validate(task.definition | (override or {})).completed(seed)
        self._encode = Problem(definition, None).space.encode
        self._problem = Problem(definition, self._encode(task.pool) if task.pool else None)
        self._outcomes = [outcome.name for outcome in definition.outcomes]
        self._points: list[Point] = []
        self._results: list[Values] = []
        self._memory: Json = {}

    def add(self, points: list[Point], results: list[Values]) -> None:
        self._points += points
        self._results += results

    def ask(self, count: int) -> list[Point]:
        planner = Planner(self._problem, self._evidence(), self._memory)
        points = [suggestion.parameters for suggestion in planner.propose(Request(count)).points]
        self._memory = planner.memory
        self._points += points
        return points

    def tell(self, results: list[Values]) -> None:
        self._results += results

    def predict(self, points: list[Point]) -> list[Json]:
        return predict(self._beliefs(), self._encode(points), None)[0]

    def evaluate(self, points: list[Point], results: list[Values]) -> Json:
        return evaluate(self._beliefs(), self._encode(points), self._table(results))

    def _beliefs(self) -> Beliefs:
        return Beliefs(self._problem, self._evidence(), self._memory)

    def _table(self, results: list[Values]) -> np.ndarray:
        rows = [[result.get(name, np.nan) for name in self._outcomes] for result in results]
        return np.array(rows, dtype=float).reshape(len(results), len(self._outcomes))

    def _evidence(self) -> Evidence:
        x, y = self._encode(self._points), self._table(self._results)
        status = [Status.MEASURED if result else Status.FAILED for result in self._results]
        return Evidence(
            ids=np.arange(1, len(x) + 1),
            status=np.array(status, dtype=int),
            x=x,
            suggested=x,
            y=y,
            std=np.full_like(y, np.nan),
            serial=len(x),
        )
