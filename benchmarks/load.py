"""One server process under many clients, on SQLite and on a Postgres cluster of the run's own.

tells   Durable tells a second, each of one result by its id.
rigs    The time of an ask when every rig asks again as soon as it has told.
optuna  Rounds a second beside Optuna's GPSampler, with as many workers on the same database.
crowd   What many other experiments in the database cost a small one.

The clients run on the same machine, and take their share of it.
"""

import secrets
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier
from typing import TypeVar

import numpy as np

from benchmarks.markdown import print_table
from benchmarks.options import command
from benchmarks.problems.functions import HARTMANN6 as TASK
from benchmarks.problems.task import Json
from benchmarks.server import Server
from benchmarks.shared_lab.crowd import multiply
from benchmarks.shared_lab.databases import KINDS, Databases, throwaway
from benchmarks.shared_lab.line import Line
from benchmarks.timing import random_history

T = TypeVar("T")
Rows = Iterator[list[object]]

POINTS_PER_ASK = 500
ROUNDS_PER_RIG = 4
SMALL_RESULTS = 20


def create(server: Server, results: int, **keys: object) -> str:
    """A new experiment with random earlier results. Returns its name."""
    name = secrets.token_hex(4)
    server.post("/v1/experiments", TASK.definition | {"name": name, "seed": 0} | keys)
    history = zip(*random_history(TASK, results), strict=True) if results else ()
    if rows := [{"parameters": point, "values": values} for point, values in history]:
        server.post(f"/v1/experiments/{name}/tell", {"observations": rows})
    return name


def result_of(point: Json) -> Json:
    return {"id": point["id"], "values": TASK.truth(point["parameters"])}


def timed_round(line: Line, client: int = 0) -> tuple[float, float]:
    """The milliseconds of an ask and of its tell."""
    started = time.perf_counter()
    (point,) = line.post("ask", {"client": f"rig-{client}"})
    asked = time.perf_counter()
    result = result_of(point)
    ran = time.perf_counter()
    line.post("tell", result)
    return 1000 * (asked - started), 1000 * (time.perf_counter() - ran)


def together(
    server: Server, name: str, clients: int, work: Callable[[Line, int], list[T]]
) -> tuple[list[T], float]:
    """All that `work(line, client)` returns, and the seconds until the last client was done."""
    ready = Barrier(clients)

    def client(number: int) -> list[T]:
        with closing(Line(server.url, server.key, name)) as line:
            ready.wait()
            return work(line, number)

    with ThreadPoolExecutor(clients) as threads:
        started = time.perf_counter()
        done = [item for items in threads.map(client, range(clients)) for item in items]
        return done, time.perf_counter() - started


def loop(server: Server, results: int, clients: int, rounds: int) -> tuple[list[float], float]:
    """Each client does `rounds` on a new experiment. Every ask's time, and the whole run's."""
    return together(
        server,
        create(server, results),
        clients,
        lambda line, client: [timed_round(line, client)[0] for _ in range(rounds)],
    )


def tells(databases: Databases, options: Namespace) -> Rows:
    with Server(databases.new_database()) as server:
        name = create(server, 0, initial={"count": options.tells, "design": "random"})
        path, results = f"/v1/experiments/{name}", []
        while missing := options.tells - len(results):
            asked = server.post(f"{path}/ask", {"count": min(missing, POINTS_PER_ASK)})
            results += map(result_of, asked["observations"])

        def tell_share(line: Line, client: int) -> list[object]:
            return [line.post("tell", result) for result in results[client :: options.clients]]

        seconds = together(server, name, options.clients, tell_share)[1]
        # What a killed server leaves behind is what was really stored.
        server.process.kill()
        server.restart()
        stored = server.http.get(path).json()["counts"]["measured"]
    yield [options.clients, len(results), stored, f"{len(results) / seconds:.0f}"]


def rigs(databases: Databases, options: Namespace) -> Rows:
    with Server(databases.new_database()) as server:
        # Several short runs, as one long one would leave the stated number of results far behind.
        runs = [
            loop(server, options.results, options.clients, ROUNDS_PER_RIG)
            for _ in range(options.repeats)
        ]
    asks = np.concatenate([times for times, _ in runs])
    yield [
        options.clients,
        f"{options.results} to {options.results + options.clients * ROUNDS_PER_RIG}",
        len(asks),
        *(f"{ms:.0f}" for ms in np.percentile(asks, [50, 99, 100])),
    ]


def optuna(databases: Databases, options: Namespace) -> Rows:
    from benchmarks.shared_lab.optuna_workers import rounds_per_second

    for workers in options.workers:
        rounds = max(1, options.rounds // workers)
        with Server(databases.new_database()) as server:
            # Like Optuna's, the server's first fit in a process is not timed.
            loop(server, SMALL_RESULTS, 1, 1)
            ours = workers * rounds / loop(server, options.results, workers, rounds)[1]
        url = databases.new_database()
        theirs = rounds_per_second(url, TASK, options.results, workers, rounds)
        yield [workers, workers * rounds, *(f"{x:.1f}" for x in (ours, theirs, ours / theirs))]


def crowd(databases: Databases, options: Namespace) -> Rows:
    with Server(databases.new_database()) as alone, Server(databases.new_database()) as crowded:
        create(crowded, options.observations // options.experiments)
        observations = multiply(crowded.database_url, options.experiments)
        times = []
        for _ in range(options.repeats):
            # Twins, which do the same sums. They take turns, so a busy moment falls on both.
            lines = [Line(s.url, s.key, create(s, SMALL_RESULTS)) for s in (alone, crowded)]
            times += [[timed_round(line) for line in lines] for _ in range(SMALL_RESULTS)]
            for line in lines:
                line.close()
    for call, (quiet, busy) in zip(("ask", "tell"), np.median(times, axis=0).T, strict=True):
        sizes = f"{options.experiments:,}", f"{observations:,}"
        yield [*sizes, call, f"{quiet:.2f}", f"{busy:.2f}", f"{busy / quiet - 1:+.0%}"]


PARTS = {
    "tells": (
        tells,
        "Durable tells",
        ["Clients", "Acknowledged", "Stored after kill -9", "A second"],
    ),
    "rigs": (
        rigs,
        "Milliseconds for an ask, with rigs that never pause",
        ["Rigs", "Results", "Asks", "Median", "99th percentile", "Longest"],
    ),
    "optuna": (
        optuna,
        "Rounds a second on one shared experiment",
        ["Workers", "Rounds", "asktell", "Optuna", "Times as many"],
    ),
    "crowd": (
        crowd,
        "Median milliseconds on a small experiment",
        ["Experiments", "Observations", "Call", "Alone", "In the crowd", "Change"],
    ),
}


def measure(part: Callable[[Databases, Namespace], Rows], options: Namespace) -> Rows:
    for kind in options.databases:
        with throwaway(kind) as databases:
            yield from ([kind, *row] for row in part(databases, options))


def main(arguments: list[str] | None = None) -> None:
    parser = command(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--databases", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--clients", type=int, default=32, help="for tells and rigs")
    parser.add_argument("--tells", type=int, default=4000)
    parser.add_argument("--results", type=int, default=200, help="at the start of rigs and optuna")
    parser.add_argument("--repeats", type=int, default=5, help="experiments in rigs and crowd")
    parser.add_argument("--workers", nargs="+", type=int, default=[2, 32], help="for optuna")
    parser.add_argument("--rounds", type=int, default=64, help="of all workers, for optuna")
    parser.add_argument("--experiments", type=int, default=1000, help="in the crowd")
    parser.add_argument("--observations", type=int, default=1_000_000, help="in the crowd")
    options = parser.parse_args(arguments)
    for name in options.parts:
        part, title, header = PARTS[name]
        print_table(title, ["Database", *header], measure(part, options))


if __name__ == "__main__":
    main()
