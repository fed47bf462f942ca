"""Carries an experiment's points and results over to an amended definition, or refuses it."""

from dataclasses import replace

import numpy as np
from sqlalchemy import Connection

from asktell.campaign.editing import Edit
from asktell.campaign.errors import Code, refusal_at
from asktell.campaign.setups import Setup
from asktell.campaign.snapshots import USES
from asktell.definition.errors import Invalid, pointer_to
from asktell.definition.parameters import Categorical, Parameter
from asktell.engine.space.space import placed
from asktell.store import candidates, observations
from asktell.store.experiments import Experiment
from asktell.store.observations import Observation, Point


def require_complete(old: Setup, new: Setup, backfill: Point, has_points: bool) -> None:
    if not has_points:
        return
    for name in old.parameters:
        if name not in new.parameters:
            detail = (
                f"The parameter {name!r} cannot be removed: the points so far depend on it. "
                "List every parameter; to stop varying one, narrow it to a single value."
            )
            raise refusal_at(Code.ORPHANED_DATA, "/parameters", detail)
    for name in new.parameters:
        if name not in old.parameters and name not in backfill:
            detail = f"Say in 'backfill' what value {name!r} had in the points so far."
            raise refusal_at(Code.ORPHANED_DATA, pointer_to("backfill", name), detail)


def require_backfilled(connection: Connection, experiment: Experiment, backfill: Point) -> None:
    """An amendment may be resent, but another `backfill` must not seem to have been taken."""
    for name, value in backfill.items():
        rows = observations.each(connection, experiment.id)
        if experiment.observation_count and all(row.parameters[name] != value for row in rows):
            detail = f"{name!r} is not a new parameter. Correct the observations to change its past"
            raise Invalid(pointer_to("backfill", name), detail)


def carry_over(edit: Edit, old: Setup, new: Setup, backfill: Point) -> None:
    experiment = edit.experiment
    require_complete(old, new, backfill, bool(experiment.observation_count))
    if backfill:
        candidates.backfill(edit.connection, experiment.id, experiment.pool_size, backfill)
    removed = [name for name in old.outcomes if name not in new.outcomes]
    alike = (_reads_alike(old.parameters.get(name), p) for name, p in new.parameters.items())
    # Most amendments only move a bound, and need not keep tells waiting while every row is read.
    if not removed and all(alike):
        return
    rows = observations.page(edit.connection, experiment.id)
    for name in removed:
        if any(name in row.values for row in rows):
            detail = f"The outcome {name!r} has values. Keep it, with the goal 'record'."
            raise refusal_at(Code.ORPHANED_DATA, "/outcomes", detail)
    _require_placed(old, new, [row for row in rows if row.status in USES], backfill)
    carried = (
        replace(
            row,
            parameters=_carried(new, row.parameters, backfill),
            suggested=row.suggested and _carried(new, row.suggested, backfill),
        )
        for row in rows
    )
    edit.replace([after for after, row in zip(carried, rows, strict=True) if after != row])


def _reads_alike(old: Parameter | None, new: Parameter) -> bool:
    """Whether any stored value keeps its spelling, and its place in the model if it had one."""
    if isinstance(new, Categorical):
        return isinstance(old, Categorical) and old.positions.keys() == new.positions.keys()
    if old is None or isinstance(old, Categorical):
        return False
    return new.scale in ("linear", old.scale)


def _require_placed(old: Setup, new: Setup, rows: list[Observation], backfill: Point) -> None:
    usable = placed(old.space.encode([row.parameters for row in rows]))
    lost = np.isnan(new.space.encode([row.parameters | backfill for row in rows]))
    for i, j in np.argwhere(lost & usable[:, None])[:1].tolist():
        parameter = new.definition.parameters[j]
        detail = (
            f"The model would lose observation {rows[i].id}: "
            f"{parameter.complaint(rows[i].parameters[parameter.name])}. "
            "Correct or exclude it first."
        )
        raise refusal_at(Code.ORPHANED_DATA, pointer_to("parameters", j), detail)


def _carried(new: Setup, point: Point, backfill: Point) -> Point:
    """Categories take their new spelling, as a rig that resumes a point knows no other."""
    spelt = {
        name: parameter.read(value)
        for name, value in point.items()
        if isinstance(parameter := new.parameters[name], Categorical)
    }
    return point | spelt | backfill
