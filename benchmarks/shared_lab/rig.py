"""A rig on a bad network, which resends until it is answered and logs all that it is told."""

import json
import random
import time
from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http.client import HTTPException
from threading import Event

from benchmarks.problems.task import Json, outcome, real
from benchmarks.shared_lab.line import Line

# On a grid, so that rigs which close in on the optimum compete for the very same points.
EXPERIMENT = {
    "name": "overnight",
    "parameters": [real(name, 0, 1, step=0.01) for name in "abc"],
    "outcomes": [outcome("y", "maximize")],
    "seed": 0,
}
TRY_AGAIN = {429, 503, 507}
PAUSE_SECONDS = 0.2
ROUNDS_PER_REPLICATE = 3


@dataclass
class Log:
    rig: str
    #: Whether the rig gets its point back by its name. If not, its asks carry a request_id.
    resumes: bool
    #: Each observation that it was given, and so ran.
    given: list[Json] = field(default_factory=list)
    #: Each result as it was sent, with the id under which it was acknowledged.
    acknowledged: list[Json] = field(default_factory=list)
    #: What became of each request: a status, "cut off", "hung up" or "reply dropped".
    fates: Counter[int | str] = field(default_factory=Counter)
    #: Replies that a rig should never get.
    errors: list[str] = field(default_factory=list)


class Abandoned(Exception):
    """The rig got an error that resending cannot cure, or the run was called off."""


class Rig:
    """Sends each request to any of `urls`, and loses the replies to a share `loss` of them."""

    def __init__(self, number: int, urls: list[str], key: str, loss: float) -> None:
        self.log = Log(f"rig-{number}", resumes=number % 2 == 0)
        self.called_off = Event()
        self._urls, self._key, self._loss = urls, key, loss
        self._random = random.Random(number)

    def run_until(self, closing_time: Event) -> None:
        with suppress(Abandoned):
            while not closing_time.is_set():
                self.run_once()

    def run_once(self) -> None:
        number = len(self.log.given)
        keyed = {} if self.log.resumes else {"resume": False, "request_id": f"ask-{number}"}
        point = self._insist("ask", {"client": self.log.rig, **keyed})
        self.log.given.append(point)
        self._tell(point)
        if number % ROUNDS_PER_REPLICATE == 0:
            # A replicate makes a new row, so only its request_id keeps it from being doubled.
            self._tell(point, replicate=True, request_id=f"replicate-{number}")

    def _tell(self, point: Json, **keys: object) -> None:
        y = self._random.gauss(-sum((x - 0.6) ** 2 for x in point["parameters"].values()), 0.01)
        label = f"{self.log.rig}/{len(self.log.acknowledged)}"
        result = {"values": {"y": y}, "note": label, "client": self.log.rig}
        row = self._insist("tell", {"id": point["id"], **result, **keys})
        self.log.acknowledged.append({"id": row["id"], "parameters": point["parameters"], **result})

    def _insist(self, call: str, body: Json) -> Json:
        while not self.called_off.is_set():
            try:
                if content := self._attempt(call, body):
                    return json.loads(content)["observations"][0]
            except ConnectionRefusedError:
                time.sleep(PAUSE_SECONDS)
            except (ConnectionError, HTTPException):
                self.log.fates["cut off"] += 1
            except TimeoutError:
                self._give_up(f"{call} was never answered")
        raise Abandoned

    def _attempt(self, call: str, body: Json) -> bytes | None:
        luck = self._random.random()
        url = self._random.choice(self._urls)
        with closing(Line(url, self._key, EXPERIMENT["name"])) as line:
            line.submit(call, body)
            if luck < self._loss / 2:
                # The server is still at work on this request when its repeat arrives.
                self.log.fates["hung up"] += 1
                return None
            status, content = line.reply()
        if status == 200 and luck < self._loss:
            self.log.fates["reply dropped"] += 1
            return None
        self.log.fates[status] += 1
        if status == 200:
            return content
        if status not in TRY_AGAIN:
            self._give_up(f"{call} gave {status}: {content.decode()}")
        time.sleep(PAUSE_SECONDS)
        return None

    def _give_up(self, error: str) -> None:
        self.log.errors.append(f"{self.log.rig}: {error}")
        raise Abandoned
