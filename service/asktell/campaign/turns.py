"""Takes turns with other processes at planning one experiment's points.

An ask that meets no rival takes no ticket and costs no extra write. Turns only spare wasted fits
and keep things fair: it is the check at commit that stops a point being given out twice.
"""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack

from sqlalchemy import Connection

from asktell.campaign.editing import look_up
from asktell.campaign.errors import Code, Refusal
from asktell.campaign.limits import PATIENCE_SECONDS
from asktell.store import experiments, tickets
from asktell.store.database import Database
from asktell.store.errors import StoreError
from asktell.store.experiments import Experiment

log = logging.getLogger(__name__)

RENEW_SECONDS = tickets.LIFETIME.total_seconds() / 4
SHORTEST_POLL_SECONDS = 0.003
LONGEST_POLL_SECONDS = 0.1


class Turn(ExitStack):
    """Gives its ticket up on exit. If the process dies, the ticket lapses within seconds."""

    def __init__(self, database: Database) -> None:
        super().__init__()
        self._database = database
        self._ticket: int | None = None
        self._over = threading.Event()

    def wait(self, experiment: Experiment, overtaken: bool) -> bool:
        """Queues if others are queueing or have overtaken us. Returns whether it did."""
        if self._ticket is not None or not (overtaken or self._first(experiment)):
            return False

        def take(connection: Connection) -> int:
            return tickets.take(connection, look_up(experiments.lock, connection, name).id)

        name = experiment.name
        self._ticket = ticket = self._database.write(take, name)
        threading.Thread(target=self._keep_alive, args=(ticket,), daemon=True).start()
        self.callback(self._give_up, ticket)
        started = time.monotonic()
        while (first := self._first(experiment)) is not None and first < ticket:
            waited = time.monotonic() - started
            if waited > PATIENCE_SECONDS:
                raise Refusal(Code.OVERLOADED, "Other asks on this experiment are taking long.")
            time.sleep(min(max(waited / 20, SHORTEST_POLL_SECONDS), LONGEST_POLL_SECONDS))
        return True

    def _first(self, experiment: Experiment) -> int | None:
        with self._database.connect() as connection:
            return tickets.first(connection, experiment.id)

    def _keep_alive(self, ticket: int) -> None:
        while not self._over.wait(RENEW_SECONDS):
            self._try(tickets.renew, ticket)

    def _give_up(self, ticket: int) -> None:
        self._over.set()
        self._try(tickets.give_up, ticket)

    def _try(self, change: Callable[[Connection, int], None], ticket: int) -> None:
        try:
            self._database.write(lambda connection: change(connection, ticket))
        except StoreError as error:
            log.warning("A ticket to plan points may lapse by itself: %s", error)
