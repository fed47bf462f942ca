"""asktell as a lab reaches it: an experiment on a running server."""

import secrets

from benchmarks.problems.task import Json, Point, Task, Values
from benchmarks.server import Server

# Keeps each request well under the limit on a body's size.
RESULTS_PER_TELL = 5000


class AsktellOverHttp:
    """`override` replaces keys of the definition, and `request` adds keys to every ask."""

    def __init__(
        self, server: Server, task: Task, override: Json | None = None, request: Json | None = None
    ) -> None:
        name = f"{task.name}-{secrets.token_hex(4)}"
        pool = {"candidates": task.pool} if task.pool else {}
        definition = task.definition | {"name": name, "seed": 0} | pool | (override or {})
        server.post("/v1/experiments", definition)
        self._server = server
        self._path = f"/v1/experiments/{name}"
        self._request = request or {}
        self._pending: list[Json] = []

    def ask(self, count: int) -> list[Point]:
        reply = self._server.post(f"{self._path}/ask", {"count": count} | self._request)
        self._pending = reply["observations"]
        return [observation["parameters"] for observation in self._pending]

    def tell(self, results: list[Values]) -> None:
        self._send([{"id": observation["id"]} for observation in self._pending], results)

    def add(self, points: list[Point], results: list[Values]) -> None:
        """Take results that were never asked for."""
        self._send([{"parameters": point} for point in points], results)

    def _send(self, subjects: list[Json], results: list[Values]) -> None:
        rows = [s | {"values": values} for s, values in zip(subjects, results, strict=True)]
        for start in range(0, len(rows), RESULTS_PER_TELL):
            chunk = rows[start : start + RESULTS_PER_TELL]
            self._server.post(f"{self._path}/tell", {"observations": chunk})
