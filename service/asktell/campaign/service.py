"""What the use cases of one process share, and one caller's use of it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from asktell.campaign import limits
from asktell.campaign.access import Caller, Role
from asktell.campaign.editing import Edit, look_up, overdue
from asktell.campaign.errors import Code, Refusal, Superseded
from asktell.campaign.findings import Findings
from asktell.campaign.idempotency import Claim
from asktell.campaign.setups import setup_of
from asktell.campaign.snapshots import Snapshot, Snapshots
from asktell.definition.errors import Invalid
from asktell.settings import Settings
from asktell.store import experiments
from asktell.store.batching import Batcher
from asktell.store.columns import now
from asktell.store.database import Database
from asktell.store.errors import StorageFull, StoreError
from asktell.store.experiments import Experiment

T = TypeVar("T")

ATTEMPTS = 20


class FitSlots:
    """Caps how many models are fitted at once, and so the memory that they take."""

    def __init__(self, count: int) -> None:
        self._free = threading.Semaphore(count)

    @contextmanager
    def hold(self) -> Iterator[None]:
        if not self._free.acquire(timeout=limits.PATIENCE_SECONDS):
            raise Refusal(Code.OVERLOADED, "The server is busy fitting other models.")
        try:
            yield
        finally:
            self._free.release()


class Service:
    def __init__(self, database: Database, settings: Settings) -> None:
        self.database = database
        self.settings = settings
        self.snapshots = Snapshots(database, settings.cache_megabytes * 2**20)
        self.findings = Findings(database)
        self.asks: Batcher[Any, Any] = Batcher(limits.ASKS_PER_FIT, limits.WAITING_ASKS)
        # Apart, so that a wall of dashboards cannot keep a rig waiting.
        self.ask_fits = FitSlots(settings.max_fits)
        self.read_fits = FitSlots(settings.max_fits)

    def current(self, name: str) -> Experiment:
        with self.database.connect() as connection:
            experiment = look_up(experiments.find, connection, name)
        return self.expire(experiment)

    def expire(self, experiment: Experiment) -> Experiment:
        """Every use of an experiment first expires its overdue points, so no timer is needed."""
        timeout = setup_of(experiment.definition).definition.pending_timeout
        if timeout is None:
            return experiment
        with self.database.connect() as connection:
            if not overdue(connection, experiment, timeout, now()):
                return experiment

        def work(edit: Edit) -> Experiment:
            edit.expire()
            return edit.experiment

        # A full disk must not stop anyone from reading their results.
        with suppress(StorageFull):
            return Edit.run(self.database, experiment.name, work)
        return experiment

    def prepare_pool(self, name: str) -> None:
        """Whoever sends a large pool expects to wait. The rig that asks next may time out."""
        with suppress(Refusal, StoreError):
            _ = self.snapshots.of(self.current(name)).problem.domain.pool


@dataclass(frozen=True, slots=True)
class Call:
    service: Service
    caller: Caller
    #: From the `Idempotency-Key` header.
    request_id: str = ""

    def read(self, name: str) -> Experiment:
        self.caller.require(Role.VIEWER, name)
        return self.service.current(name)

    def snapshot(self, name: str) -> Snapshot:
        return self.service.snapshots.of(self.read(name))

    def claim(
        self, action: str, name: str, body: dict[str, Any], request_id: str, client: str = ""
    ) -> Claim | None:
        if request_id and self.request_id and request_id != self.request_id:
            raise Invalid("/request_id", "This differs from the Idempotency-Key header")
        if key := request_id or self.request_id:
            return Claim.of([self.caller.key_id, name, action, client, key], body)
        return None

    def first_reply(self, claim: Claim | None) -> Any:
        """For use cases that would otherwise refuse a repeat before they come to `edit`."""
        if claim is None:
            return None
        with self.service.database.connect() as connection:
            return claim.first_reply(connection)

    def settle(self, claim: Claim | None, attempt: Callable[[], T]) -> T:
        """`until_settled`, unless this request has been served before."""

        def once() -> T:
            reply = self.first_reply(claim)
            return attempt() if reply is None else cast(T, reply)

        return until_settled(once)

    def edit(self, name: str, claim: Claim | None, work: Callable[[Edit], T]) -> T:
        """Runs `work` under the experiment's lock, unless this request has been served before."""

        def once(edit: Edit) -> T:
            if claim and (reply := claim.first_reply(edit.connection)) is not None:
                return cast(T, reply)
            edit.expire()
            reply = work(edit)
            if claim:
                claim.keep(edit, reply)
            return reply

        return Edit.run(self.service.database, name, once)


def until_settled(attempt: Callable[[], T]) -> T:
    """Repeats work that is prepared without the lock, for as long as others overtake it."""
    for _ in range(ATTEMPTS):
        with suppress(Superseded):
            return attempt()
    raise Refusal(Code.OVERLOADED, "The experiment kept changing while this request was served.")
