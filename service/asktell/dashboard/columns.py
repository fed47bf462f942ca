"""One parameter or outcome of all an experiment's results, and the results in its order."""

import numpy as np

from asktell.campaign import replies
from asktell.campaign.service import Call
from asktell.campaign.snapshots import Snapshot
from asktell.definition.outcomes import OBJECTIVE
from asktell.engine import Status, objective_values
from asktell.engine.arrays import Array
from asktell.store import observations
from asktell.store.experiments import Experiment

#: Before a column's name, it puts the highest first.
DESCENDING = "-"


def column(snapshot: Snapshot, name: str) -> Array:
    """A number for each of the snapshot's rows, or NaN. A category is its place in its list."""
    setup, rows = snapshot.setup, snapshot.rows
    if name == OBJECTIVE:
        return objective_values(snapshot.problem, rows.x, rows.y)
    if name in setup.parameters:
        return rows.x[:, setup.space.column[name]]
    return rows.y[:, setup.outcomes.index(name)]


def sorted_page(
    call: Call, experiment: Experiment, sort: str, after: int, limit: int
) -> replies.ObservationPage:
    """Measured results only, as they are in memory already. Those that lack the value come last."""
    snapshot = call.service.snapshots.of(experiment)
    measured = snapshot.rows.status == Status.MEASURED
    ids = snapshot.rows.ids[measured]
    values = column(snapshot, sort.removeprefix(DESCENDING))[measured]
    ids = ids[np.lexsort((-ids, -values if sort.startswith(DESCENDING) else values))].tolist()
    start = ids.index(after) + 1 if after in ids else 0
    ids, following = replies.paged(ids[start:], limit, int)
    with call.service.database.connect() as connection:
        rows = observations.in_order(connection, experiment.id, ids)
    return {"observations": replies.shown(snapshot.setup, rows), "next": following}
