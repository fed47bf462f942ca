"""How well a long history's subset optimises, beside the exact model of all its results.

Both start from the same random results, and then spend the same few experiments.
"""

from argparse import Namespace
from dataclasses import replace
from unittest.mock import patch

import numpy as np

from asktell.engine.models import gp, subset
from benchmarks.curves import best_quality, quality, run
from benchmarks.markdown import mean_and_error, print_table
from benchmarks.optimisers.in_process import Asktell
from benchmarks.options import seeded_command
from benchmarks.problems.sampling import random_points
from benchmarks.problems.suite import suite
from benchmarks.problems.task import Json
from benchmarks.workers import over_seeds

PROBLEMS = ("hartmann6_in_20", "hartmann6_noisy", "ackley5", "coupling")
BUDGET, BATCH = 20, 4


def regrets(subject: tuple[str, int], override: Json, seed: int) -> list[float]:
    """Of the best random point, and of the best new one with the subset and with all results."""
    name, results = subject
    task, rng = replace(suite()[name].task, budget=BUDGET, batch=BATCH), np.random.default_rng(seed)
    history = random_points(task.parameters, results, rng)
    measured = [task.evaluate(point, rng) for point in history]

    def search() -> list[Json]:
        optimiser = Asktell(task, seed, override)
        optimiser.add(history, measured)
        return list(run(optimiser, task, seed))

    approximate, everything = search(), results + BUDGET
    with (
        patch.object(subset, "MAX_RESULTS", everything),
        patch.object(gp, "MAX_FITTED", everything),
    ):
        exact = search()
    return [
        best_quality(task) - quality(task, list(map(task.truth, points)))
        for points in (history, approximate, exact)
    ]


def row(name: str, options: Namespace) -> list[str]:
    runs = over_seeds(regrets, (name, options.results), options)
    gained = 100 * (1 - runs[:, 1:] / runs[:, :1])
    return [
        name,
        *(f"{median:.2g}" for median in np.median(runs, axis=0)),
        *map(mean_and_error, (*gained.T, gained[:, 0] - gained[:, 1])),
    ]


def main() -> None:
    parser = seeded_command(__doc__, seeds=4)
    parser.add_argument("--results", type=int, default=4_000, help="random results to start from")
    parser.add_argument("--problems", nargs="+", default=PROBLEMS, metavar="NAME")
    options = parser.parse_args()
    print_table(
        f"Regret after {options.results:,} random results and {BUDGET} more in batches of {BATCH} "
        f"({options.seeds} seeds)",
        [
            *("Problem", "Median at the start", "Subset", "Exact"),
            *("Removed by the subset, %", "By the exact model, %", "Difference"),
        ],
        (row(name, options) for name in options.problems),
    )


if __name__ == "__main__":
    main()
