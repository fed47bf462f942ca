"""A night of faults: rigs share one experiment while servers are killed and replies are lost.

Servers get `kill -9` in turn, and now and then all at once. Postgres, in a cluster of the run's
own, is crashed and restarted. At the end each rig's log is checked against the database, and the
exit status is 1 if anything was lost, doubled, given out twice or answered with a 500.
"""

import errno
import random
import shutil
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event

from benchmarks.markdown import print_table
from benchmarks.options import command
from benchmarks.server import Server
from benchmarks.shared_lab.audit import audit
from benchmarks.shared_lab.databases import KINDS, Databases, PostgresCluster, throwaway
from benchmarks.shared_lab.rig import EXPERIMENT, Log, Rig

PROCESSES = 3
LOSS = 0.2
# Every so many faults, all the servers die together, and Postgres crashes.
BLACKOUT_EVERY = 10
STALL_SECONDS = 300
LARGEST_SMALL_DISK = 2**30


@dataclass
class Report:
    #: How often each thing happened, to show that the run did what it claims.
    events: Counter[str]
    findings: dict[str, list[object]]


class Night:
    """Inflicts faults, each after the rigs have recovered from the one before."""

    def __init__(self, servers: list[Server], databases: Databases, logs: list[Log]) -> None:
        self.events: Counter[str] = Counter()
        self._servers, self._databases, self._logs = servers, databases, logs
        self._random = random.Random(0)

    def kill_servers(self, kills: int) -> None:
        turn = 0
        while self.events["Servers killed"] < kills:
            if turn % BLACKOUT_EVERY == 1:
                self._crash_postgres()
            turn += 1
            self._await_progress()
            blackout = turn % BLACKOUT_EVERY == 0
            victims = self._servers if blackout else [self._servers[turn % PROCESSES]]
            for server in victims:
                server.process.kill()
            for server in victims:
                server.process.wait()
            with ThreadPoolExecutor() as threads:
                list(threads.map(Server.start, victims))
            self.events["Servers killed"] += len(victims)
        self._await_progress()

    def fill_disk(self, folder: Path) -> None:
        refused = self._count(507, 503)
        with _no_room_in(folder):
            self._await(lambda: self._count(507, 503) >= refused + 2 * len(self._logs))
        self.events["Disks filled"] += 1
        # With no room for its log, Postgres shuts itself down.
        self._crash_postgres()
        self._await_progress()

    def _crash_postgres(self) -> None:
        if isinstance(self._databases, PostgresCluster):
            self._databases.crash()
            self.events["Postgres crashes"] += 1

    def _count(self, *statuses: int) -> int:
        return sum(log.fates[status] for log in self._logs for status in statuses)

    def _await_progress(self) -> None:
        wanted = self._count(200) + self._random.randint(1, 2 * len(self._logs))
        self._await(lambda: self._count(200) >= wanted)

    def _await(self, condition: Callable[[], bool]) -> None:
        """An error at a rig ends the wait, so that the run goes on to report it."""
        deadline = time.monotonic() + STALL_SECONDS
        while not condition() and not any(log.errors for log in self._logs):
            if time.monotonic() > deadline:
                raise RuntimeError("The rigs have stalled")
            time.sleep(0.005)


@contextmanager
def _no_room_in(folder: Path) -> Iterator[None]:
    with TemporaryFile(dir=folder, buffering=0) as ballast:
        try:
            while True:
                ballast.write(bytes(2**16))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
        yield


def run(kind: str, clients: int, kills: int, small_disk: Path | None = None) -> Report:
    with ExitStack() as stack:
        databases = stack.enter_context(throwaway(kind, small_disk))
        url = databases.new_database()
        servers = [stack.enter_context(Server(url)) for _ in range(PROCESSES)]
        servers[0].post("/v1/experiments", EXPERIMENT)
        key = servers[0].post("/v1/keys", {"name": "rigs", "role": "instrument"})["key"]
        rigs = [Rig(i, [server.url for server in servers], key, LOSS) for i in range(clients)]
        logs = [rig.log for rig in rigs]

        night, morning = Night(servers, databases, logs), Event()
        threads = stack.enter_context(ThreadPoolExecutor(clients))
        for rig in rigs:
            stack.callback(rig.called_off.set)
        shifts = [threads.submit(rig.run_until, morning) for rig in rigs]
        if small_disk:
            night.fill_disk(small_disk)
        night.kill_servers(kills)
        morning.set()
        for shift in shifts:
            shift.result(STALL_SECONDS)
        for server in servers:
            server.stop()

        findings = audit(logs, url)
        # A rig that hung up never sees its 500, but the server logs it.
        lines = [line for server in servers for line in server.log.read_text().splitlines()]
        findings["Tracebacks in servers' logs"] = [line for line in lines if "Traceback" in line]
    return Report(night.events + _traffic(logs), findings)


def _traffic(logs: list[Log]) -> Counter[str]:
    events: Counter[str] = Counter()
    for log in logs:
        events["Points run"] += len(log.given)
        events["Results acknowledged"] += len(log.acknowledged)
        events.update({f"Requests: {fate}": count for fate, count in log.fates.items()})
    return events


def main() -> None:
    parser = command(__doc__)
    parser.add_argument("--databases", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument(
        "--small-disk",
        type=Path,
        metavar="FOLDER",
        help="keep the database on this spare file system of up to 1 GB, and fill it once",
    )
    options = parser.parse_args()
    if options.small_disk and shutil.disk_usage(options.small_disk).total > LARGEST_SMALL_DISK:
        parser.error("--small-disk is filled to the last byte: give a file system of up to 1 GB")
    faults: list[object] = []
    for kind in options.databases:
        report = run(kind, options.clients, options.kills, options.small_disk)
        found = [(name, len(cases)) for name, cases in report.findings.items()]
        title = f"{options.clients} rigs and {PROCESSES} servers on {kind}"
        print_table(title, ["", "Count"], [*sorted(report.events.items()), *found])
        faults += [f"{name}: {case}" for name, cases in report.findings.items() for case in cases]
    if faults:
        sys.exit("\n".join(map(str, faults)))


if __name__ == "__main__":
    main()
