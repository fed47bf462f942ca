"""Whole campaigns: yield against cost, a published reaction, failing runs, and honest intervals."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from asktell.engine.models.model import Z95
from benchmarks.curves import best_quality, best_so_far, quality, run, run_curve
from benchmarks.markdown import mean_and_error, print_table
from benchmarks.optimisers.in_process import Asktell
from benchmarks.optimisers.random_search import RandomSearch
from benchmarks.options import seeded_command
from benchmarks.problems.failures import FAILING
from benchmarks.problems.sampling import identity, random_points
from benchmarks.problems.suite import HALVES, suite
from benchmarks.problems.tables import load_table
from benchmarks.problems.task import Json, Task
from benchmarks.workers import over_seeds

# Mean best yield by experiments spent, from the result files of Shields et al., Nature 590 (2021).
PUBLISHED_AT = (10, 15, 20, 30, 50)
PUBLISHED = {
    "EDBO, with DFT descriptors (published)": (74.1, 86.2, 91.6, 97.5, 99.8),
    "50 chemists (published)": (79.8, 85.0, 88.4, 92.9, 94.2),
    "Random (published)": (66.8, 74.0, 78.4, 83.5, 88.4),
}
COVERAGE_KINDS = ("standard", "noisy", "mixed", "tables")


def table_curve(load: Callable[[], Task], override: Json, seed: int) -> np.ndarray:
    task = load()
    return run_curve(Asktell(task, seed, override), task, seed)


def yield_and_cost(options: Namespace) -> None:
    load = partial(load_table, options.data, "edbo_arylation_yield_cost", 60)
    task = load()
    picks = (RandomSearch(task, seed).ask(100) for seed in range(500))
    target = np.median([quality(task, list(map(task.truth, points))) for points in picks])
    whole = quality(task, list(map(task.truth, task.pool)))
    curves = over_seeds(table_curve, load, options)
    reached = np.flatnonzero(np.median(curves, axis=0) >= target)
    print_table(
        "Yield against cost: hypervolume from the table's worst yield and cost",
        ["Figure", "Value"],
        [
            ["Median of 100 random picks, as a share of the table's", f"{target / whole:.3f}"],
            ["Our median after 30, likewise", f"{np.median(curves[:, 29]) / whole:.3f}"],
            [
                "Experiments until our median reaches the random picks'",
                reached[0] + 1 if len(reached) else f"over {task.budget}",
            ],
            ["Seeds that reach it within 30", f"{sum(curves[:, 29] >= target)} of {len(curves)}"],
        ],
    )


def load_arylation(data: Path) -> Task:
    return replace(load_table(data, "edbo_direct_arylation", max(PUBLISHED_AT)), batch=5)


def arylation(options: Namespace) -> None:
    curves = over_seeds(table_curve, partial(load_arylation, options.data), options)
    ours = [mean_and_error(curves[:, spent - 1]) for spent in PUBLISHED_AT]
    print_table(
        f"Direct arylation in batches of 5: mean best yield ± standard error, {len(curves)} seeds",
        ["Experiments", *map(str, PUBLISHED_AT)],
        [["asktell, no descriptors", *ours], *([name, *row] for name, row in PUBLISHED.items())],
    )


def failures_and_regret(name: str, override: Json, seed: int) -> tuple[int, float]:
    task = FAILING[name]
    points = list(run(Asktell(task, seed, override), task, seed))
    failed = sum(not task.truth(point) for point in points)
    return failed, best_quality(task) - best_so_far(task, points)[-1]


def failures(options: Namespace) -> None:
    def row(name: str) -> list[str]:
        on, off = (
            over_seeds(failures_and_regret, name, options, learn_failures=learn)
            for learn in (True, False)
        )
        return [
            f"{name} ({FAILING[name].budget})",
            *(mean_and_error(runs[:, 0]) for runs in (on, off)),
            f"{on[:, 0].mean() / off[:, 0].mean():.2f}",
            *(f"{np.median(runs[:, 1]):.3g}" for runs in (on, off)),
        ]

    print_table(
        f"A third of the space fails: failure learning on and off ({options.seeds} seeds)",
        ["Problem", "Failures, on", "Off", "Ratio", "Median final regret, on", "Off"],
        map(row, FAILING),
    )


def share_covered(subject: tuple[str, Path | None], override: Json, seed: int) -> float:
    """After a whole search, the share of unseen points whose value is inside its 95% interval."""
    name, data = subject
    task = suite(data)[name].task
    optimiser = Asktell(task, seed, override)
    seen = set(map(identity, run(optimiser, task, seed)))
    points = task.pool or random_points(task.parameters, 500, np.random.default_rng([seed, 1]))
    points = [point for point in points if identity(point) not in seen]
    [goal] = task.goals
    truth = np.array([task.truth(point)[goal] for point in points])
    beliefs = [prediction[goal] for prediction in optimiser.predict(points)]
    low, high, noise = (np.array([b[key] for b in beliefs]) for key in ("low", "high", "noise"))
    # A table holds measurements, so their noise widens the interval, in quadrature.
    half_width = np.hypot((high - low) / 2, Z95 * noise if task.pool else 0)
    return float(np.mean(np.abs(truth - (low + high) / 2) <= half_width))


def coverage(options: Namespace) -> None:
    def rows() -> Iterator[list[str]]:
        shares: dict[str, list[float]] = {}
        for name, entry in suite(options.data).items():
            if entry.half == options.half and entry.kind in COVERAGE_KINDS:
                percent = 100 * over_seeds(share_covered, (name, options.data), options)
                group = "tables" if entry.task.pool else "functions"
                shares.setdefault(group, []).append(percent.mean())
                yield [name, mean_and_error(percent)]
        yield from ([f"**{group}**", f"{np.mean(means):.1f}"] for group, means in shares.items())

    print_table(
        f"95% intervals after a search: noise-free values of functions, and tables' unseen rows "
        f"({options.seeds} seeds)",
        ["Problem", "Covered, %"],
        rows(),
    )


PARTS = {part.__name__: part for part in (yield_and_cost, arylation, failures, coverage)}


def main() -> None:
    parser = seeded_command(__doc__, seeds=15)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--half", choices=HALVES, default="tune", help="for coverage")
    options = parser.parse_args()
    for name in options.parts:
        if PARTS[name] in (yield_and_cost, arylation) and not options.data:
            print(f"\nSkipped {name}, which needs --data.")
        else:
            PARTS[name](options)


if __name__ == "__main__":
    main()
