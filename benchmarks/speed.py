"""Time of an ask: asktell over HTTP, with its commit, beside Optuna's GPSampler in memory.

Both start from the same random results and then run their own ask/tell loops, so the number of
results grows from the one stated. The first ask, which fits from nothing, is shown apart.
"""

from argparse import Namespace
from typing import NamedTuple

import torch
from threadpoolctl import threadpool_limits

from benchmarks.markdown import print_table
from benchmarks.optimisers.optuna_gp import OptunaGP
from benchmarks.optimisers.over_http import AsktellOverHttp
from benchmarks.options import asking_command
from benchmarks.problems import goals, limits, reactors
from benchmarks.problems.functions import HARTMANN6, HARTMANN6_IN_20
from benchmarks.problems.task import Task
from benchmarks.server import Server
from benchmarks.timing import random_history, timed_loop


class Case(NamedTuple):
    task: Task
    results: int
    batch: int = 1


SIZES = (30, 100, 300, 1000)
CASES = {
    "single": [Case(task, size) for size in SIZES for task in (HARTMANN6, HARTMANN6_IN_20)],
    "mixed": [Case(reactors.COUPLING, 100)],
    "batch": [Case(HARTMANN6, 100, batch=8)],
    "goals": [Case(task, n) for task in (goals.DTLZ2_TWO, goals.DTLZ2_THREE) for n in SIZES[:2]],
    "limits": [Case(limits.PRESSURE_VESSEL, size) for size in SIZES[:2]],
}


def prepare_optuna() -> None:
    """Put Optuna on one thread, where it is fastest, and keep its imports out of the timings."""
    # It loads PyTorch and SciPy at its first fit, and a limit binds only what is loaded.
    optimiser = OptunaGP(HARTMANN6, seed=0)
    optimiser.add(*random_history(HARTMANN6, min(SIZES)))
    optimiser.ask(1)
    torch.set_num_threads(1)
    threadpool_limits(1)


def measure(case: Case, options: Namespace) -> list[object]:
    task = case.task
    # A server for each case, so that its peak memory is that case's own.
    with Server(options.database_url) as server:
        ours, theirs = AsktellOverHttp(server, task), OptunaGP(task, seed=0)
        for optimiser in (ours, theirs):
            optimiser.add(*random_history(task, case.results))
        first, mean = timed_loop([ours, theirs], task, case.batch, options.asks)
        memory = server.peak_megabytes()
    return [
        *(task.name, len(task.parameters), case.results, case.batch),
        *(f"{mean[0]:.1f}", f"{mean[1]:.1f}", f"{mean[1] / mean[0]:.1f}"),
        *(f"{first[0]:.0f}", f"{first[1]:.0f}", f"{memory:.0f}"),
    ]


def main() -> None:
    parser = asking_command(__doc__, asks=10)
    parser.add_argument("--parts", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--max-results", type=int, default=max(SIZES), help="skip larger cases")
    options = parser.parse_args()
    prepare_optuna()
    cases = [c for part in options.parts for c in CASES[part] if c.results <= options.max_results]
    print_table(
        f"Milliseconds for an ask: the mean of {options.asks} in a loop, and the one before them",
        [
            *("Problem", "Parameters", "Results", "Batch", "asktell", "Optuna", "Times faster"),
            *("asktell, first", "Optuna, first", "Server peak, MB"),
        ],
        (measure(case, options) for case in cases),
    )


if __name__ == "__main__":
    main()
