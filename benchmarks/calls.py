"""Time of every HTTP call but the asks and the files, as an experiment grows.

The experiment has 6 parameters and starts with as many results as the column says. A pool has as
many candidates, and "all" in a row stands for that number. Before each read of the model a result
is told, untimed, as a lab reads the model when there is news; "again" is without news.
"""

import secrets
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count

import numpy as np

from benchmarks.markdown import print_table
from benchmarks.options import served_command
from benchmarks.problems.functions import HARTMANN6
from benchmarks.problems.sampling import random_points
from benchmarks.problems.task import Json, Point
from benchmarks.server import Server
from benchmarks.timing import measured

MANY = 1000
# The most that one page of a listing holds.
LONGEST_PAGE = 10_000

#: Sets the scene, makes one timed call, and returns its milliseconds.
Trial = Callable[[], float]


class Lab:
    """An experiment with `size` results and an ask behind it, and the trials of each call."""

    def __init__(self, server: Server, size: int) -> None:
        self._server, self._size = server, size
        self._rng = np.random.default_rng(0)
        self._serial = count(1)
        self._all = self._results(size)
        self._path = self._create(self._all)
        self._tell_asked(values=self._all[0]["values"])

    def trials(self) -> Iterator[tuple[str, Trial]]:
        """In an order that matters: the amendments leave the experiment with other parameters."""
        yield from self._reads()
        yield from self._model_reads()
        yield from self._results_and_corrections()
        yield from self._definitions()
        yield from self._operations()

    def _reads(self) -> Iterator[tuple[str, Trial]]:
        first = self._server.http.get(f"{self._path}/observations?limit=1").json()
        number = first["observations"][0]["id"]
        outcome = HARTMANN6.definition["outcomes"][0]["name"]
        for label, path in {
            "Read the experiment": "",
            "Read an observation": f"/observations/{number}",
            "List 20 observations, newest first": "/observations?limit=20&newest_first=true",
            f"List all observations, up to {LONGEST_PAGE:,}": f"/observations?limit={LONGEST_PAGE}",
            "List the pending": "/observations?status=approximated",
            "List those that lack an outcome": f"/observations?missing={outcome}",
            "List a client's": "/observations?client=rig",
            "List 20 changes, newest first": "/history?limit=20&newest_first=true",
            f"List all changes, up to {LONGEST_PAGE:,}": f"/history?limit={LONGEST_PAGE}",
            "List an observation's changes": f"/history?observation={number}",
        }.items():
            yield label, partial(self._timed, "GET", self._path + path)
        yield "List experiments", partial(self._timed, "GET", "/v1/experiments")

    def _model_reads(self) -> Iterator[tuple[str, Trial]]:
        def after_news(method: str, path: str, body: Json | None = None) -> float:
            self._server.post(f"{self._path}/tell", self._results(1)[0])
            return self._timed(method, f"{self._path}/{path}", body)

        one, many = {"points": self._points(1)}, {"points": self._points(MANY)}
        test_set = {"observations": self._results(MANY)}
        yield "Best", partial(after_news, "GET", "best")
        yield "Best again", partial(self._timed, "GET", f"{self._path}/best")
        yield "Predict 1 point", partial(after_news, "POST", "predict", one)
        yield "Predict 1 point again", partial(self._timed, "POST", f"{self._path}/predict", one)
        yield f"Predict {MANY:,} points", partial(after_news, "POST", "predict", many)
        scored = many | {"acquisition": "ei"}
        yield f"Predict and score {MANY:,} points", partial(after_news, "POST", "predict", scored)
        yield f"Evaluate on {MANY:,} results", partial(after_news, "POST", "evaluate", test_set)
        yield "Report", partial(after_news, "GET", "report")
        yield "Report again", partial(self._timed, "GET", f"{self._path}/report")

    def _results_and_corrections(self) -> Iterator[tuple[str, Trial]]:
        tell, values = f"{self._path}/tell", self._all[0]["values"]

        def correct() -> float:
            number = self._server.post(tell, self._results(1)[0])["observations"][0]["id"]
            body = {"values": values, "reason": "Misread"}
            return self._timed("POST", f"{self._path}/observations/{number}/correct", body)

        def tell_all() -> float:
            body = {"observations": self._all}
            return self._timed("POST", f"{self._create()}/tell", body)

        yield "Tell 1 by id", partial(self._tell_asked, values=values)
        yield "Cancel 1", partial(self._tell_asked, status="cancelled")
        yield "Tell 1 by parameters", lambda: self._timed("POST", tell, self._results(1)[0])
        yield "Tell all at once", tell_all
        yield "Correct", correct

    def _definitions(self) -> Iterator[tuple[str, Trial]]:
        parameters = list(HARTMANN6.parameters)
        added: Json = {}

        def amend(**keys: object) -> float:
            return self._timed("POST", f"{self._path}/amend", {"reason": "Timing", **keys})

        def widen() -> float:
            parameters[0] = parameters[0] | {"high": parameters[0]["high"] + 1}
            return amend(parameters=parameters)

        def add_parameter() -> float:
            name = f"added_{next(self._serial)}"
            parameters.append({"name": name, "type": "real", "low": 0, "high": 1})
            added.update(parameters=parameters, backfill={name: 0.5})
            return amend(**added)

        def create(candidates: int = 0) -> float:
            return self._timed("POST", "/v1/experiments", self._definition(candidates))

        def extend_pool() -> float:
            path = self._create(candidates=self._size)
            return self._timed("POST", f"{path}/candidates", {"candidates": self._points(1)})

        def delete() -> float:
            path = self._create(self._all)
            self._server.post(f"{path}/amend", {"archived": True, "reason": "Done"})
            return self._timed("DELETE", path)

        yield "Amend the budget", lambda: amend(budget=50_000 + next(self._serial))
        yield "Amend a range", widen
        yield "Add a parameter, with backfill", add_parameter
        yield "Resend that amendment", lambda: amend(**added)
        yield "Create", create
        yield "Create with all candidates", partial(create, self._size)
        yield "Add 1 candidate to the pool", extend_pool
        yield "Delete", delete

    def _operations(self) -> Iterator[tuple[str, Trial]]:
        key = {"name": "rig", "role": "instrument"}

        def revoke() -> float:
            return self._timed("DELETE", f"/v1/keys/{self._server.post('/v1/keys', key)['id']}")

        yield "Create a key", partial(self._timed, "POST", "/v1/keys", key)
        yield "Revoke a key", revoke
        for label, path in {
            "List keys": "/v1/keys",
            "List acquisitions": "/v1/acquisitions",
            "Health": "/healthz",
            "Readiness": "/readyz",
            "Metrics": "/metrics",
            "The OpenAPI document": "/openapi.json",
        }.items():
            yield label, partial(self._timed, "GET", path)

    def _timed(self, method: str, path: str, body: Json | None = None) -> float:
        """From the first byte sent to the last received, so without the client's work on JSON."""
        request = self._server.http.build_request(method, path, json=body)
        start = time.perf_counter()
        reply = self._server.http.send(request)
        elapsed = time.perf_counter() - start
        if reply.is_error:
            raise RuntimeError(f"{method} {path} gave {reply.status_code}: {reply.text}")
        return 1000 * elapsed

    def _tell_asked(self, **result: object) -> float:
        asked = self._server.post(f"{self._path}/ask", {"acquisition": "random"})
        body = {"id": asked["observations"][0]["id"], **result}
        return self._timed("POST", f"{self._path}/tell", body)

    def _definition(self, candidates: int) -> Json:
        pool = {"candidates": self._points(candidates)} if candidates else {}
        return HARTMANN6.definition | {"name": f"calls-{secrets.token_hex(4)}", "seed": 0} | pool

    def _create(self, results: list[Json] | None = None, candidates: int = 0) -> str:
        created = self._server.post("/v1/experiments", self._definition(candidates))
        path = f"/v1/experiments/{created['name']}"
        if results:
            self._server.post(f"{path}/tell", {"observations": results})
        return path

    def _points(self, size: int) -> list[Point]:
        return random_points(HARTMANN6.parameters, size, self._rng)

    def _results(self, size: int) -> list[Json]:
        pairs = zip(*measured(HARTMANN6, self._points(size)), strict=True)
        return [{"parameters": point, "values": values} for point, values in pairs]


def column(server: Server, size: int, repeats: int) -> dict[str, float]:
    return {
        label: statistics.median(trial() for _ in range(repeats))
        for label, trial in Lab(server, size).trials()
    }


def main() -> None:
    parser = served_command(__doc__)
    parser.add_argument("--results", nargs="+", type=int, default=[30, 300, 3000])
    parser.add_argument("--repeats", type=int, default=3, help="timed calls of each kind")
    options = parser.parse_args()
    with Server(options.database_url) as server:
        columns = [column(server, size, options.repeats) for size in options.results]
    print_table(
        f"Milliseconds for a call: the median of {options.repeats}",
        ["Call", *(f"{size:,} results" for size in options.results)],
        ([label, *(f"{each[label]:.1f}" for each in columns)] for label in columns[0]),
    )


if __name__ == "__main__":
    main()
