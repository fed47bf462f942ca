"""One client's connection. It is far lighter than httpx, so the server gets the processor."""

import json
from http.client import HTTPConnection

from benchmarks.problems.task import Json

TIMEOUT_SECONDS = 180


class Line(HTTPConnection):
    def __init__(self, url: str, key: str, experiment: str) -> None:
        super().__init__(url.removeprefix("http://"), timeout=TIMEOUT_SECONDS)
        self._headers = {"Authorization": f"Bearer {key}"}
        self._path = f"/v1/experiments/{experiment}"

    def submit(self, call: str, body: Json) -> None:
        self.request("POST", f"{self._path}/{call}", json.dumps(body).encode(), self._headers)

    def reply(self) -> tuple[int, bytes]:
        response = self.getresponse()
        return response.status, response.read()

    def post(self, call: str, body: Json) -> list[Json]:
        """The observations of a call that must succeed."""
        self.submit(call, body)
        status, content = self.reply()
        if status != 200:
            raise RuntimeError(f"{call} gave {status}: {content.decode()}")
        return json.loads(content)["observations"]
