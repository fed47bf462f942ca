"""Time of an ask over HTTP for every acquisition, a large pool, a full plate and long histories."""

from argparse import Namespace
from dataclasses import replace

import numpy as np

from benchmarks.markdown import print_table
from benchmarks.optimisers.over_http import AsktellOverHttp
from benchmarks.options import ACQUISITIONS, asking_command
from benchmarks.problems.functions import HARTMANN6, HARTMANN6_IN_20
from benchmarks.problems.plate import PLATE, PLATE_CONSTRAINTS, random_wells
from benchmarks.problems.sampling import random_points
from benchmarks.server import Server
from benchmarks.timing import measured, random_history, timed_loop, timed_round

COLUMNS = ["Case", "First ask, ms", "Mean of later asks, ms", "Server peak, MB"]


def acquisitions(options: Namespace) -> None:
    cases = [(results, batch) for results in options.results for batch in (1, 8)]
    with Server(options.database_url) as server:

        def mean_time(name: str, results: int, batch: int) -> float:
            optimiser = AsktellOverHttp(server, HARTMANN6, {"acquisition": name})
            optimiser.add(*random_history(HARTMANN6, results))
            return timed_loop([optimiser], HARTMANN6, batch, options.asks)[1][0]

        baseline = [mean_time("ei", *case) for case in cases]

        def row(name: str) -> list[str]:
            times = baseline if name == "ei" else [mean_time(name, *case) for case in cases]
            return [
                name,
                *(f"{t:.0f} ({t / ei:.1f}×)" for t, ei in zip(times, baseline, strict=True)),
            ]

        print_table(
            "Mean milliseconds for an ask in 6 dimensions, and as a multiple of `ei`'s",
            [
                "Acquisition",
                *(f"{results:,} results, batch of {batch}" for results, batch in cases),
            ],
            map(row, options.acquisitions),
        )


def pool(options: Namespace) -> None:
    rows = random_points(HARTMANN6.parameters, options.pool, np.random.default_rng(0))
    task = replace(HARTMANN6, pool=rows)
    with Server(options.database_url) as server:
        optimiser = AsktellOverHttp(server, task)
        optimiser.add(*measured(task, rows[:200]))
        times = timed_loop([optimiser], task, 1, options.asks)
        label = f"{options.pool:,} candidates, 6 dimensions, 200 results"
        print_table("A large pool", COLUMNS, [_cells(label, *times, server.peak_megabytes())])


def plate(options: Namespace) -> None:
    history = measured(PLATE, random_wells(200, np.random.default_rng(0)))
    with Server(options.database_url) as server:

        def first_plate(seed: int) -> float:
            # A new experiment each time, or every plate would add half as many results again.
            override = {"constraints": PLATE_CONSTRAINTS, "seed": seed}
            optimiser = AsktellOverHttp(server, PLATE, override, {"shared": ["temperature"]})
            optimiser.add(*history)
            return timed_round(optimiser, PLATE, 96)

        first, *later = map(first_plate, range(1 + options.asks))
        label = "96 wells, a shared temperature, a stepped mixture of 4, 200 results"
        row = _cells(label, first, np.mean(later), server.peak_megabytes())
        print_table("A full plate", COLUMNS, [row])


def history(options: Namespace) -> None:
    task = HARTMANN6_IN_20

    def row(results: int) -> list[str]:
        with Server(options.database_url) as server:
            optimiser = AsktellOverHttp(server, task)
            # The last ask ends at `results`, which may be the most that an experiment holds.
            optimiser.add(*random_history(task, results - options.asks - 2))
            times = timed_loop([optimiser], task, 1, options.asks)
            memory = server.peak_megabytes()
            server.restart()
            restarted = timed_round(optimiser, task, 1)
            memory = max(memory, server.peak_megabytes())
        return [*_cells(f"{results:,} results", *times, memory), f"{restarted:.0f}"]

    header = [*COLUMNS, "First ask after a restart, ms"]
    print_table("Long histories in 20 dimensions", header, map(row, options.histories))


def _cells(label: str, *figures: float | np.ndarray) -> list[str]:
    return [label, *(f"{figure:.0f}" for figure in np.hstack(figures))]


PARTS = {part.__name__: part for part in (acquisitions, pool, plate, history)}


def main() -> None:
    parser = asking_command(__doc__, asks=5)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--acquisitions", nargs="+", default=ACQUISITIONS, metavar="NAME")
    parser.add_argument(
        "--results", nargs="+", type=int, default=[100, 1000], help="for acquisitions"
    )
    parser.add_argument("--pool", type=int, default=100_000, help="candidates in the pool")
    parser.add_argument("--histories", nargs="+", type=int, default=[10_000, 100_000])
    options = parser.parse_args()
    for part in options.parts:
        PARTS[part](options)


if __name__ == "__main__":
    main()
