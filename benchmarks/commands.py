"""Times the command line, the Python client and the report: `python -m benchmarks.commands`."""

import os
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from asktell import Client, Experiment
from benchmarks.markdown import print_table
from benchmarks.options import asking_command
from benchmarks.problems.functions import HARTMANN6
from benchmarks.server import Server
from benchmarks.timing import random_history

SIZES = (100, 1_000, 10_000)


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - start)


def with_results(client: Client, name: str, size: int) -> Experiment:
    experiment = client.create(HARTMANN6.definition, name=name, seed=0)
    history = zip(*random_history(HARTMANN6, size), strict=True)
    experiment.tell_many([{"parameters": point, "values": values} for point, values in history])
    return experiment


def commands(name: str, repeats: int) -> Iterator[list[str]]:
    program = str(Path(sysconfig.get_path("scripts")) / "asktell")
    cases = {
        "python -c pass": [sys.executable, "-c", "pass"],
        "import asktell": [sys.executable, "-c", "import asktell"],
        "asktell.Client()": [sys.executable, "-c", "import asktell; asktell.Client()"],
        "asktell --help": [program, "--help"],
        "asktell ask": [program, "ask", name],
    }
    for title, command in cases.items():
        run = partial(subprocess.run, command, check=True, capture_output=True)
        # The first run compiles the modules, and has the server load its engine.
        run()
        before = os.times()
        times = [milliseconds(run) for _ in range(repeats)]
        cpu = 1000 * (sum(os.times()[2:4]) - sum(before[2:4])) / repeats
        yield [f"`{title}`", *(f"{each:.0f}" for each in (median(times), max(times), cpu))]


def calls(client: Client, size: int, repeats: int) -> list[str]:
    experiment, rng = with_results(client, f"calls-{size}", size), np.random.default_rng(0)
    first_report = milliseconds(experiment.report)
    rounds = []
    for _ in range(repeats):
        ask = milliseconds(experiment.ask)
        (point,) = experiment.observations(status="approximated")
        values = HARTMANN6.evaluate(point["parameters"], rng)
        tell = milliseconds(partial(experiment.tell, point, values))
        rounds.append((ask, tell, milliseconds(experiment.report)))
    return [f"{size:,}", *(f"{each:.0f}" for each in (*np.median(rounds, axis=0), first_report))]


def main(arguments: list[str] | None = None) -> None:
    parser = asking_command(__doc__, asks=9)
    parser.add_argument("--results", type=int, nargs="+", default=SIZES, help="sizes to time")
    options = parser.parse_args(arguments)
    with Server(options.database_url) as server, TemporaryDirectory() as folder:
        os.environ.update(
            ASKTELL_URL=server.url, ASKTELL_API_KEY=server.key, ASKTELL_DATA_DIR=folder
        )
        with Client() as client:
            name = with_results(client, "commands", SIZES[0]).name
            print_table(
                f"Milliseconds for a whole process, in {options.asks} runs, at {SIZES[0]} results",
                ["Command", "Median", "Longest", "Mean CPU"],
                commands(name, options.asks),
            )
            print_table(
                f"Milliseconds through the client, with 6 parameters: the median of {options.asks}",
                ["Results", "Ask", "Tell", "Report after a tell", "Report before any ask"],
                (calls(client, size, options.asks) for size in options.results),
            )


if __name__ == "__main__":
    main()
