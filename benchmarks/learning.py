"""Active learning: test error against points, for each acquisition with the goal `learn`.

A table is split anew for each seed into a pool (80%) and a test set. A function is tested on
noise-free values at random points. The baseline is the same model fitted to random points.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.curves import run
from benchmarks.markdown import print_table
from benchmarks.optimisers.in_process import Asktell
from benchmarks.options import ACQUISITIONS, seeded_command
from benchmarks.plots import plot_panels
from benchmarks.problems import functions, reactors
from benchmarks.problems.sampling import random_points
from benchmarks.problems.tables import load_table
from benchmarks.problems.task import Json, Point, Task, outcome
from benchmarks.workers import in_parallel

BUDGET = 60
CHECKPOINTS = range(10, BUDGET + 1, 5)
TABLES = ("uci_concrete", "uci_airfoil", "olympus_fullerenes", "olympus_photo_pce10")
FUNCTIONS = {
    task.name: task
    for task in (
        functions.BRANIN,
        functions.HARTMANN3,
        functions.STYBLINSKI_TANG4,
        functions.HARTMANN6,
        reactors.COUPLING,
    )
}

# Mean RMSE over seeds at each checkpoint, by problem and acquisition.
Errors = dict[str, dict[str, np.ndarray]]


def split(name: str, seed: int, data: Path) -> tuple[Task, list[Point]]:
    """The problem to learn, and the points to test on."""
    rng = np.random.default_rng([seed, 1])
    if name in FUNCTIONS:
        task = FUNCTIONS[name]
        test = random_points(task.parameters, 1000, rng)
    else:
        task = load_table(data, name, BUDGET)
        rows = [task.pool[index] for index in rng.permutation(len(task.pool))]
        test, task = rows[: len(rows) // 5], replace(task, pool=rows[len(rows) // 5 :])
    return replace(task, outcomes=[outcome(g, "learn") for g in task.goals], budget=BUDGET), test


def error_curve(job: tuple[str, str, int], data: Path, override: Json) -> list[float]:
    name, acquisition, seed = job
    task, test = split(name, seed, data)
    truths = [task.truth(point) for point in test]
    settings = override | {"acquisition": acquisition}
    if acquisition == "random":
        settings["initial"] = {"design": "random"}
    learner = Asktell(task, seed, settings)
    return [
        np.sqrt(learner.evaluate(test, truths)[task.outcomes[0]["name"]]["mse"])
        for spent, _ in enumerate(run(learner, task, seed), start=1)
        if spent in CHECKPOINTS
    ]


def ratio_rows(
    errors: Errors, groups: dict[str, list[str]], names: list[str]
) -> Iterator[list[str]]:
    for name in names:
        ratios = {p: curves[name][-1] / curves["random"][-1] for p, curves in errors.items()}
        means = [np.mean([ratios[problem] for problem in group]) for group in groups.values()]
        yield [name, *(f"{value:.2f}" for value in [*ratios.values(), *means])]


def points_needed(curve: np.ndarray, target: float) -> str:
    reached = np.flatnonzero(curve <= target)
    return str(CHECKPOINTS[reached[0]]) if len(reached) else f"over {BUDGET}"


def print_errors(errors: Errors, names: list[str], seeds: int) -> None:
    members = {"tables": TABLES, "functions": FUNCTIONS}
    groups = {
        f"Mean of {label}": group
        for label, problems in members.items()
        if (group := [problem for problem in problems if problem in errors])
    }
    print_table(
        f"Test RMSE after {BUDGET} points, over random choice's (means of {seeds} seeds)",
        ["Acquisition", *errors, *groups],
        ratio_rows(errors, groups, names),
    )
    print_table(
        f"Points needed for the error of {BUDGET} random ones, in steps of {CHECKPOINTS.step}",
        ["Acquisition", *errors],
        ([n, *(points_needed(c[n], c["random"][-1]) for c in errors.values())] for n in names),
    )


def main() -> None:
    parser = seeded_command(__doc__, seeds=15)
    parser.add_argument("--acquisitions", nargs="+", default=ACQUISITIONS, metavar="NAME")
    parser.add_argument("--problems", nargs="+", choices=[*TABLES, *FUNCTIONS])
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the error curves")
    options = parser.parse_args()
    problems = options.problems or [*(TABLES if options.data else []), *FUNCTIONS]
    if not options.data and set(problems) & set(TABLES):
        parser.error("the tables need --data")
    names = list(dict.fromkeys([*options.acquisitions, "random"]))

    jobs = list(product(problems, names, range(options.seeds)))
    work = partial(error_curve, data=options.data, override=options.override)
    runs = defaultdict(list)
    for job, curve in zip(jobs, in_parallel(work, jobs, options.workers), strict=True):
        runs[job[:2]].append(curve)
    errors = {p: {name: np.mean(runs[p, name], axis=0) for name in names} for p in problems}

    print_errors(errors, names, options.seeds)
    if options.plot:
        panels = {p: {n: (CHECKPOINTS, errors[p][n]) for n in names} for p in problems}
        plot_panels(panels, "Mean test RMSE", options.plot)


if __name__ == "__main__":
    main()
