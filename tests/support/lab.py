"""A small client that makes tests read like a lab's loop.

experiment = lab.create(parameters=[real("x", 0, 1)])
point = experiment.ask_one()
experiment.tell(point, y=0.4)
assert experiment.refused("ask", {"count": 0}).code == "invalid_request"
"""

import json
import secrets
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import httpx

Json = dict[str, Any]

KEY = "key-for-tests"


def real(name: str, low: float = 0, high: float = 1, **more: Any) -> Json:
    return {"name": name, "type": "real", "low": low, "high": high, **more}


def integer(name: str, low: int, high: int, **more: Any) -> Json:
    return {"name": name, "type": "integer", "low": low, "high": high, **more}


def categorical(name: str, *values: str, **more: Any) -> Json:
    return {"name": name, "type": "categorical", "values": list(values), **more}


def definition(**keys: Any) -> Json:
    """By default: a unique name, `x` from 0 to 1, `y` to maximise, and a fixed seed."""
    return {
        "name": f"test-{secrets.token_hex(6)}",
        "parameters": [real("x")],
        "outcomes": [{"name": "y", "goal": "maximize"}],
        "seed": 1,
        **keys,
    }


@dataclass(frozen=True)
class Problem:
    status: int
    code: str
    detail: str
    #: Of the first error, if there is one.
    pointer: str | None


def success(response: httpx.Response) -> Any:
    assert response.is_success, f"{response.status_code}: {response.text}"

    def refuse(constant: str) -> None:
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(response.content, parse_constant=refuse)


def problem(response: httpx.Response) -> Problem:
    assert response.is_error, f"Expected a refusal, not {response.text}"
    assert response.headers["content-type"] == "application/problem+json"
    body = response.json()
    assert body["status"] == response.status_code
    pointer = body["errors"][0]["pointer"] if body["errors"] else None
    return Problem(body["status"], body["code"], body["detail"], pointer)


class Lab:
    """One key's connection to one server. Threads may share it."""

    def __init__(self, url: str, key: str = KEY) -> None:
        self.url = url
        self.http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {key}"},
            timeout=120,
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=None),
            trust_env=False,
            verify=False,  # Loading certificates is slow, and this is plain HTTP on loopback.
        )

    def close(self) -> None:
        self.http.close()

    def post(self, path: str, body: Any = None, **options: Any) -> httpx.Response:
        """Text and bytes are sent as they are; anything else as JSON, NaN included."""
        content = body if body is None or isinstance(body, str | bytes) else json.dumps(body)
        return self.http.post(path, content=content, **options)

    def create(self, **keys: Any) -> "Experiment":
        return self.experiment(success(self.post("/v1/experiments", definition(**keys)))["name"])

    def predicted_means(
        self, told: Iterable[Json], points: Iterable[Json], measure: Callable[..., Any], **keys: Any
    ) -> list[float]:
        """Of `y` at `points`, in a new experiment that has measured `told`."""
        experiment = self.create(**keys)
        experiment.tell_points(told, measure)
        return [p["y"]["mean"] for p in experiment.predict(*points)["predictions"]]

    def refuses_to_create(self, **keys: Any) -> Problem:
        return problem(self.post("/v1/experiments", definition(**keys)))

    def experiment(self, name: str) -> "Experiment":
        return Experiment(self, name)

    def new_key(self, role: str, *experiments: str, name: str = "test") -> Json:
        body = {"name": name, "role": role, "experiments": experiments}
        return success(self.post("/v1/keys", body))


class Experiment:
    def __init__(self, lab: Lab, name: str) -> None:
        self.lab = lab
        self.name = name
        self.path = f"/v1/experiments/{name}"

    def send(self, call: str, body: Any = None, **options: Any) -> httpx.Response:
        return self.lab.post(f"{self.path}/{call}", body, **options)

    def post(self, call: str, body: Any = None, **options: Any) -> Json:
        """The whole reply of a call that must succeed."""
        return success(self.send(call, body, **options))

    def refused(self, call: str, body: Any = None, **options: Any) -> Problem:
        return problem(self.send(call, body, **options))

    def get(self, call: str = "", **query: Any) -> Json:
        return success(self.lab.http.get(f"{self.path}/{call}".rstrip("/"), params=query))

    def ask(self, count: int = 1, **keys: Any) -> list[Json]:
        return self.post("ask", {"count": count, **keys})["observations"]

    def ask_one(self, **keys: Any) -> Json:
        (observation,) = self.ask(**keys)
        return observation

    def tell(self, observation: Json, **values: Any) -> Json:
        """Answers an observation, and returns it as it then is."""
        return self.post("tell", {"id": observation["id"], "values": values})["observations"][0]

    def tell_points(self, points: Iterable[Json], measure: Callable[..., Any]) -> list[Json]:
        """Tells earlier work. `measure` is as for `run`."""
        results = [{"parameters": point, **_result(measure, point)} for point in points]
        return self.post("tell", {"observations": results})["observations"]

    def run(self, measure: Callable[..., Any], rounds: int, **ask: Any) -> list[Json]:
        """Asks and tells. `measure(**point)` gives y, a dict of values, or None for a failure."""
        told = []
        for _ in range(rounds):
            results = [
                {"id": o["id"], **_result(measure, o["parameters"])} for o in self.ask(**ask)
            ]
            told += self.post("tell", {"observations": results})["observations"]
        return told

    def correct(self, observation: Json, reason: str = "test", **keys: Any) -> Json:
        return self.post(f"observations/{observation['id']}/correct", {"reason": reason, **keys})

    def amend(self, reason: str = "test", **keys: Any) -> Json:
        return self.post("amend", {"reason": reason, **keys})

    def observations(self, **query: Any) -> list[Json]:
        return self.get("observations", **query)["observations"]

    def history(self, **query: Any) -> list[Json]:
        return self.get("history", **query)["history"]

    def best(self, **query: Any) -> Json:
        return self.get("best", **query)

    def predict(self, *points: Json, **keys: Any) -> Json:
        return self.post("predict", {"points": points, **keys})


def _result(measure: Callable[..., Any], point: Json) -> Json:
    values = measure(**point)
    if values is None:
        return {"status": "failed"}
    return {"values": values if isinstance(values, dict) else {"y": values}}
