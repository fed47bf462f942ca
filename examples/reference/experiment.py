"""What the reference problems share: an experiment on the server that ASKTELL_URL names."""

import json
import os
import secrets
import sys
from urllib.error import HTTPError
from urllib.request import Request, urlopen

URL = os.environ.get("ASKTELL_URL", "http://127.0.0.1:8000") + "/v1/experiments"


class Experiment:
    """Created under a fresh name, and archived when the `with` block ends."""

    def __init__(self, name, **definition):
        self.name = f"{name}-{secrets.token_hex(4)}"
        _send(URL, {"name": self.name, **definition})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.post("amend", archived=True, reason="The example is over")

    def post(self, call, **body):
        return _send(f"{URL}/{self.name}/{call}", body)

    def step(self, measure):
        """Asks, measures and tells. `measure(point)` gives y, or None if the run failed."""
        (asked,) = self.post("ask")["observations"]
        y = measure(asked["parameters"])
        result = {"status": "failed"} if y is None else {"values": {"y": y}}
        return self.post("tell", id=asked["id"], **result)["observations"][0]

    def rmse(self, known):
        """The model's error on pairs of a point and its true y."""
        return self.post("evaluate", observations=as_results(known))["metrics"]["y"]["mse"] ** 0.5


def as_results(pairs):
    return [{"parameters": point, "values": {"y": y}} for point, y in pairs]


def _send(url, body):
    headers = {"Authorization": "Bearer " + os.environ["ASKTELL_API_KEY"]}
    try:
        with urlopen(Request(url, json.dumps(body).encode(), headers)) as reply:
            return json.load(reply)
    except HTTPError as error:
        sys.exit(json.load(error)["detail"])
