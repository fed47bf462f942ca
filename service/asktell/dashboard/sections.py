"""The model cut along one parameter and across two, with the others held at the best point."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from asktell.campaign import inference
from asktell.campaign.errors import Code, Refusal
from asktell.campaign.service import Call
from asktell.campaign.snapshots import Snapshot
from asktell.dashboard.columns import column
from asktell.dashboard.planes import Plane
from asktell.definition.outcomes import OBJECTIVE
from asktell.engine import Status
from asktell.engine.arrays import Array, Mask
from asktell.engine.search.ranking import UNDEFINED
from asktell.engine.space.space import Space, placed

CHOICES = ("outcome", "along", "against")
_ALONG, _ACROSS = 80, 30
MAX_CATEGORIES = 20


@dataclass(frozen=True)
class Cut:
    """The model's beliefs on a grid. Each array has one axis for each column that varies."""

    plane: Plane
    grids: list[Array]
    mean: Array
    low: Array
    high: Array
    score: Array
    feasible: Mask


@dataclass(frozen=True)
class Sections:
    snapshot: Snapshot
    #: What may be chosen for each of `CHOICES`, and what is.
    choices: dict[str, list[str]]
    chosen: dict[str, str]
    cuts: list[Cut]

    @property
    def told(self) -> Array:
        """The chosen outcome of each of the snapshot's rows."""
        return column(self.snapshot, self.chosen["outcome"])


def sections(
    call: Call, snapshot: Snapshot, best: inference.BestReply, wanted: Mapping[str, str]
) -> Sections | None:
    """None until there is a model. It takes one fit."""
    setup, rows = snapshot.setup, snapshot.rows
    space, definition = setup.space, setup.definition
    measured = (rows.status == Status.MEASURED) & placed(rows.x)
    outcomes = [
        setup.outcomes[j]
        for j in snapshot.problem.modelled
        if np.isfinite(rows.y[measured, j]).any()
    ]
    if not outcomes:
        return None
    choices = {"outcome": [OBJECTIVE] * bool(definition.objective) + outcomes, "along": space.names}
    chosen = {key: _pick(wanted.get(key), options) for key, options in choices.items()}
    if others := [name for name in space.names if name != chosen["along"]]:
        choices["against"], chosen["against"] = others, _pick(wanted.get("against"), others)

    # An experiment that only learns has no best point, so its latest result stands in.
    anchors = space.encode([point["parameters"] for point in best["recommended"]])
    anchor = np.vstack([anchors, rows.x[measured][-1:]])[0]
    columns = tuple(space.column[chosen[key]] for key in ("along", "against") if key in chosen)
    plans = {columns[:1]: _ALONG} | ({columns: _ACROSS} if others else {})
    grids = {
        Plane(space, anchor, cut): [_grid(space, j, count) for j in cut]
        for cut, count in plans.items()
    }
    points = [plane.points(_mesh(grid)) for plane, grid in grids.items()]
    table = _predicted(call, snapshot, np.vstack(points), chosen["outcome"])
    cuts = []
    for (plane, grid), x in zip(grids.items(), points, strict=True):
        shape, (part, table) = [len(values) for values in grid], np.split(table, [len(x)])
        mean, low, high, score = part.T.reshape(-1, *shape)
        cuts.append(Cut(plane, grid, mean, low, high, score, space.feasible(x).reshape(shape)))
    return Sections(snapshot, choices, chosen, cuts)


def _pick(wanted: str | None, options: list[str]) -> str:
    return wanted if wanted is not None and wanted in options else options[0]


def _grid(space: Space, j: int, count: int) -> Array:
    axes = space.axes
    if axes.categorical[j] or axes.levels[j] <= count:
        return axes.values(j)[: MAX_CATEGORIES if axes.categorical[j] else None]
    spaced = np.geomspace if axes.log[j] else np.linspace
    return np.asarray(spaced(axes.low[j], axes.high[j], count), dtype=float)


def _mesh(grids: list[Array]) -> Array:
    return np.column_stack([values.ravel() for values in np.meshgrid(*grids, indexing="ij")])


def _predicted(call: Call, snapshot: Snapshot, x: Array, outcome: str) -> Array:
    """The mean, the ends of the interval and the score of each point; NaN for what is unknown."""
    definition = snapshot.setup.definition
    body = {"points": snapshot.setup.space.decode(x)}
    try:
        scored = {**body, "acquisition": definition.acquisition.model_dump(exclude_none=True)}
        reply = inference.predict(call, definition.name, scored)
    except Refusal as refusal:
        if refusal.code not in (Code.NOT_ENOUGH_DATA, Code.NO_FEASIBLE_POINT):
            raise
        # A score needs more than a prediction does.
        reply = inference.predict(call, definition.name, body)
    beliefs = (row.get(outcome, {}) for row in reply["predictions"])
    table = [[belief.get(key, np.nan) for key in ("mean", "low", "high")] for belief in beliefs]
    scores = np.array(reply["scores"] or [np.nan] * len(x))
    return np.column_stack([table, np.where(scores > UNDEFINED, scores, np.nan)])
