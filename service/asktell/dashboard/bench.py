"""The points that await a result, and who holds them."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from asktell.campaign import replies
from asktell.campaign.service import Call
from asktell.campaign.setups import setup_of
from asktell.engine import Status
from asktell.engine.space.space import placed
from asktell.store import observations
from asktell.store.experiments import Experiment

# A 384-well plate.
MAX_ROWS = 384
MAX_UNFINISHED = 50


@dataclass(frozen=True)
class Bench:
    rows: list[replies.Observation]
    #: How many pending points each client holds.
    holders: dict[str, int]
    #: How many pending points there was no room for.
    hidden: int


def bench(call: Call, experiment: Experiment, typed_in: Collection[int]) -> Bench:
    """`typed_in` names rows that stay on show even if they await nothing any more."""
    others = {*typed_in, *_unfinished(call, experiment)}
    with call.service.database.connect() as connection:
        pending = observations.pending(connection, experiment.id)
        rows = observations.by_id(connection, experiment.id, others)
    rows |= {row.id: row for row in pending[:MAX_ROWS]}
    return Bench(
        replies.shown(setup_of(experiment.definition), [rows[i] for i in sorted(rows)]),
        dict(sorted(Counter(row.client for row in pending if row.client).items())),
        sum(row.id not in rows for row in pending),
    )


def _unfinished(call: Call, experiment: Experiment) -> list[int]:
    """The latest suggested points that have some of the outcomes that count, but not all."""
    if len(setup_of(experiment.definition).outcomes) == 1:
        return []
    snapshot = call.service.snapshots.of(experiment)
    rows, modelled = snapshot.rows, snapshot.problem.modelled
    lacking = (rows.status == Status.MEASURED) & np.isnan(rows.y[:, modelled]).any(axis=1)
    return [int(i) for i in rows.ids[lacking & placed(rows.suggested)][-MAX_UNFINISHED:]]
