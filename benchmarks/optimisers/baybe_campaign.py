"""BayBE's Campaign at its defaults, with a table as its discrete search space."""

import warnings

import pandas as pd
from baybe import Campaign, active_settings
from baybe.parameters import CategoricalParameter, NumericalDiscreteParameter
from baybe.searchspace import SearchSpace
from baybe.targets import NumericalTarget

from benchmarks.problems.task import Point, Task, Values

warnings.simplefilter("ignore")


class BayBE:
    def __init__(self, task: Task, seed: int) -> None:
        active_settings.random_seed = seed
        table = pd.DataFrame(task.pool)
        parameters = [
            CategoricalParameter(p["name"], p["values"])
            if p["type"] == "categorical"
            else NumericalDiscreteParameter(p["name"], table[p["name"]].unique().tolist())
            for p in task.parameters
        ]
        [(goal, sign)] = task.goals.items()
        self._campaign = Campaign(
            SearchSpace.from_dataframe(table, parameters),
            NumericalTarget(goal, minimize=sign < 0).to_objective(),
            # A table gives the same answer again, so a repeat would waste an experiment.
            allow_recommending_already_measured=False,
        )
        self._pending: list[Point] = []

    def ask(self, count: int) -> list[Point]:
        self._pending = self._campaign.recommend(count).to_dict("records")
        return self._pending

    def tell(self, results: list[Values]) -> None:
        rows = [point | values for point, values in zip(self._pending, results, strict=True)]
        self._campaign.add_measurements(pd.DataFrame(rows))
