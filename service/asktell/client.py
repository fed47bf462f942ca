"""The Python client.

with asktell.Client() as client:
    experiment = client.experiment("coupling")
    (point,) = experiment.ask()
    experiment.tell(point, {"yield": 68.4})
"""

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any, Self, SupportsFloat, cast
from urllib.parse import quote

from asktell.remote.connection import Connection, log
from asktell.remote.errors import Error, Refused, Unreachable
from asktell.remote.outbox import Outbox
from asktell.remote.shapes import Best, Json, Observation

__all__ = ["Client", "Error", "Experiment", "Observation", "Refused", "Unreachable"]

Values = Mapping[str, SupportsFloat | None]
#: Values by outcome; one number if there is one goal; None if the conditions give no result.
Result = Values | SupportsFloat | None
#: A file's path, or its content.
File = str | PathLike[str] | bytes

_EXPERIMENTS = "/v1/experiments"
_FINISHED = ("budget_reached", "space_exhausted", "archived")
_PAUSED_SECONDS = 5.0


class Client:
    """One server. Threads may share it.

    `url` and `key` default to ASKTELL_URL and ASKTELL_API_KEY, then to the server on this machine.
    A client with a `name` gets its unanswered points back when it asks again. A call is retried
    for `patience` seconds while the server is away or busy.
    """

    def __init__(
        self, url: str | None = None, key: str | None = None, name: str = "", patience: float = 60
    ) -> None:
        self.name = name
        self.connection = Connection(url, key, patience)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.connection.close()

    def create(self, definition: Mapping[str, Any] | None = None, **keys: Any) -> "Experiment":
        """Creates an experiment, or opens the one that has this very definition."""
        created = self.connection.json("POST", _EXPERIMENTS, {**(definition or {}), **keys})
        return self.experiment(created["name"])

    def experiment(self, name: str) -> "Experiment":
        return Experiment(self, name)

    def restore(self, file: File, name: str | None = None) -> Json:
        """Recreates an experiment from its JSON export."""
        path, content = f"{_EXPERIMENTS}/restore", _content(file)
        return cast(Json, self.connection.json("POST", path, content, query={"name": name}))

    def experiments(self) -> list[Json]:
        return list(_paged(self.connection, _EXPERIMENTS, "experiments", {}))


class Experiment:
    """Keyword options are those of the HTTP call of the same name."""

    def __init__(self, client: Client, name: str) -> None:
        if not name.strip("."):
            raise Error(f"{name!r} is not the name of an experiment.")
        self.name, self._client, self._connection = name, client, client.connection
        self._path = f"{_EXPERIMENTS}/{quote(name, safe='', errors='replace')}"
        self._outbox = Outbox(self._connection, self._path)

    def ask(self, count: int = 1, **options: Any) -> list[Observation]:
        return self._ask({"count": count, **options}, None)

    def tell(
        self, point: Observation | int | None, values: Values | None = None, **details: Any
    ) -> Observation:
        """Answers a point, or an id. For earlier work, give None and `parameters`."""
        body = _naming(point) | {"values": values or {}, **details}
        return self._tell(body, None, keep_refused=False)[0]

    def tell_many(self, results: Sequence[Mapping[str, Any]]) -> list[Observation]:
        """All or nothing. Each is as in the HTTP call, or a point with its values filled in."""
        return self._tell({"observations": list(results)}, None, keep_refused=False)

    def optimize(self, function: Callable[..., Result], budget: int | None, **options: Any) -> Best:
        """Calls `function(**parameters)` until the experiment has `budget` results. See `run`."""
        self.run(lambda point: function(**point["parameters"]), budget, **options)
        return self.best()

    def run(
        self,
        measure: Callable[[Observation], Result],
        budget: int | None = None,
        *,
        progress: bool = True,
        patience: float = math.inf,
        **ask: Any,
    ) -> list[Observation]:
        """Asks, measures and tells, until `budget` points are measured or failed, by anyone.

        It also ends when the server has no more to give. It waits while the experiment is paused,
        and for `patience` seconds while the server is away. Returns what it told.
        """
        from asktell.remote.progress import progress_bar

        self._outbox.flush()
        definition, remark = self.definition(), ""
        told: list[Observation] = []
        with progress_bar(self.name, budget or definition.get("budget"), progress) as update:
            while True:
                done = definition["counts"]["measured"] + definition["counts"]["failed"]
                update(done, remark)
                if budget is not None and done >= budget:
                    if not told:
                        log.warning("%s already has %d results: nothing was run.", self.name, done)
                    return told
                if (point := self._next_point(ask, patience)) is None:
                    return told
                body = _naming(point) | _answer(definition, self._measured(measure, point))
                told += self._tell(body, patience, keep_refused=True)
                values = told[-1]["values"].items()
                remark = "last: " + (", ".join(f"{k} = {v:.4g}" for k, v in values) or "failed")
                definition = self._connection.json("GET", self._path, patience=patience)

    def definition(self) -> Json:
        """With its defaults filled in, and `counts` by status."""
        return cast(Json, self._connection.json("GET", self._path))

    def observations(self, **filters: Any) -> list[Observation]:
        path = f"{self._path}/observations"
        return list(_paged(self._connection, path, "observations", filters))

    def best(self) -> Best:
        return cast(Best, self._call("GET", "best"))

    def report(self) -> Json:
        return self._call("GET", "report")

    def predict(self, points: Sequence[Mapping[str, Any]], **options: Any) -> Json:
        return self._call("POST", "predict", {"points": list(points), **options})

    def correct(self, point: Observation | int, reason: str, **changes: Any) -> Observation:
        call = f"observations/{_naming(point)['id']}/correct"
        return cast(Observation, self._call("POST", call, {"reason": reason, **changes}))

    def amend(self, reason: str, **changes: Any) -> Json:
        return self._call("POST", "amend", {"reason": reason, **changes})

    def import_file(self, file: File, **options: Any) -> Json:
        """Results from a CSV, TSV or xlsx file, all or nothing."""
        return self._call("POST", "import", _content(file), query=options)

    def import_pool(self, file: File, **options: Any) -> Json:
        """Adds the rows of a CSV, TSV or xlsx file to the candidates."""
        return self._call("POST", "candidates", _content(file), query=options)

    def export(self, format: str = "csv", **options: Any) -> bytes:
        query = {"format": format, **options}
        return self._connection.send("GET", f"{self._path}/export", query=query).content

    def _call(self, method: str, call: str, body: Any = None, **options: Any) -> Json:
        return cast(Json, self._connection.json(method, f"{self._path}/{call}", body, **options))

    def _ask(self, body: Json, patience: float | None) -> list[Observation]:
        # First, or a point whose result waits here would be given back and run again.
        self._outbox.flush(patience)
        reply = self._call("POST", "ask", {"client": self._client.name} | body, patience=patience)
        return list(reply["observations"])

    def _tell(self, body: Json, patience: float | None, keep_refused: bool) -> list[Observation]:
        reply = self._outbox.tell({"client": self._client.name} | body, patience, keep_refused)
        return list(reply["observations"])

    def _next_point(self, ask: Json, patience: float) -> Observation | None:
        if not {"count", "replicates"}.isdisjoint(ask):
            raise Error("The loop runs one point at a time. For batches, use ask and tell_many.")
        paused = False
        while True:
            try:
                return self._ask(ask, patience)[0]
            except Refused as refusal:
                # A stale request is a retried ask whose point has since expired.
                if refusal.code not in (*_FINISHED, "paused", "stale_request"):
                    raise
                if not paused:
                    log.warning("%s", refusal)
                if refusal.code in _FINISHED:
                    return None
                paused = True
                time.sleep(_PAUSED_SECONDS)

    def _measured(self, measure: Callable[[Observation], Result], point: Observation) -> Result:
        """A bug or an interruption says nothing of the point, so it is never told as a failure."""
        try:
            return measure(point)
        except BaseException:
            # A named client gets the point back; nobody would ever answer a nameless one's.
            if not point["client"]:
                with suppress(Error):
                    self._tell(_naming(point) | {"status": "cancelled"}, 0, keep_refused=False)
            raise


def _content(file: File) -> bytes:
    return file if isinstance(file, bytes) else Path(file).read_bytes()


def _naming(point: Observation | int | None) -> Json:
    if isinstance(point, Mapping):
        return {"id": point["id"], "created_at": point["created_at"]}
    return {} if point is None else {"id": point}


def _answer(definition: Json, result: Result) -> Json:
    """A result that makes no sense is sent all the same: the server says why, and it is kept."""
    if result is None:
        return {"status": "failed"}
    outcomes = definition["outcomes"]
    goals = [outcome for outcome in outcomes if outcome["goal"] != "record"] or outcomes
    if isinstance(result, Mapping) or len(goals) > 1:
        return {"values": result}
    return {"values": {goals[0]["name"]: result}}


def _paged(connection: Connection, path: str, key: str, query: Json) -> Iterator[Any]:
    after = None
    while after != "":
        page = connection.json("GET", path, query=query | {"after": after})
        yield from page[key]
        after = page["next"]
