"""Change an experiment's definition without orphaning what it has learned."""

from dataclasses import replace
from typing import Annotated, Any, cast

import numpy as np
from pydantic import Field, create_model

from asktell.campaign.access import Role
from asktell.campaign.editing import Edit
from asktell.campaign.errors import Code, parse, refusal_at
from asktell.campaign.experiments import Shown, shown
from asktell.campaign.requests import Reason, SentPoint, Write
from asktell.campaign.service import Call, until_settled
from asktell.campaign.setups import Setup, definition_json, definition_text, setup_of
from asktell.campaign.snapshots import USES, load_pool
from asktell.definition.errors import Invalid, pointer_to
from asktell.definition.experiment import Definition
from asktell.definition.parameters import Categorical
from asktell.engine import Problem
from asktell.engine.space.space import placed
from asktell.store import candidates, observations
from asktell.store.observations import Observation, Point

_KEYS = [key for key in Definition.model_fields if key != "name"]
#: Keys that concern neither the space nor the model.
_ADMINISTRATIVE = {"budget", "paused", "archived", "pending_timeout"}


class _Amendment(Write):
    reason: Reason
    backfill: SentPoint = Field(default={}, description="The past value of each new parameter.")


def _optional(key: str) -> Any:
    field = Definition.model_fields[key]
    kind: Any = Annotated[(field.annotation, Field(), *field.metadata)]
    return kind | None, None


Amendment = create_model(
    "Amendment",
    __base__=_Amendment,
    __doc__="Each key that is sent replaces the definition's. null resets it to its default.",
    **{key: _optional(key) for key in _KEYS},
)


def amend(call: Call, name: str, body: Any) -> Shown:
    call.caller.require(Role.SCIENTIST, name)
    for key, detail in (
        ("name", "An experiment cannot be renamed: its rigs have the URL"),
        ("candidates", "POST to candidates to add to the pool"),
    ):
        if isinstance(body, dict) and key in body:
            raise Invalid(pointer_to(key), detail)
    request = parse(Amendment, body)
    # LabVIEW's "" means that a key is absent, so it resets nothing.
    changes = {key: getattr(request, key) for key in _KEYS if body.get(key, "") != ""}
    if not changes:
        raise Invalid("", f"Give at least one of {', '.join(_KEYS)}")
    claim = call.claim("amend", name, body, request.request_id)

    def attempt() -> Shown:
        if (reply := call.first_reply(claim)) is not None:
            return cast(Shown, reply)
        seen = call.service.current(name)
        old = setup_of(seen.definition)
        new = Setup(_amended(old, changes))
        text = definition_text(new.definition)
        before, after = definition_json(old.definition), definition_json(new.definition)
        changed = {key for key in _KEYS if before.get(key) != after.get(key)}
        backfill = _read_backfill(old, new, request.backfill) if changed else {}
        if changed - _ADMINISTRATIVE:
            _require_complete(old, new, backfill, bool(seen.observation_count or seen.pool_size))
            with call.service.database.connect() as connection:
                pool = load_pool(connection, new, seen, backfill=backfill)
            Problem(new.definition, pool).check()

        def work(edit: Edit) -> Shown:
            edit.require_space_of(seen)
            if request.backfill and not changed:
                _require_backfilled(edit, new.read_some(request.backfill, "/backfill"))
            if changed & {"parameters", "outcomes"}:
                _require_complete(old, new, backfill, bool(edit.experiment.observation_count))
                _carry_over(edit, old, new, backfill)
            if changed - _ADMINISTRATIVE:
                edit.change(memory={})
            if changed:
                edit.change(definition=text)
                filled = {"backfill": backfill} if backfill else {}
                edit.record(call.caller, "amend", before, after | filled, reason=request.reason)
            return shown(edit.connection, [edit.experiment])[0]

        return call.edit(name, claim, work)

    return until_settled(attempt)


def _amended(old: Setup, changes: dict[str, Any]) -> Definition:
    keys = {key: getattr(old.definition, key) for key in Definition.model_fields} | changes
    if changes.get("parameters"):
        keys["parameters"] = old.definition.with_retired(keys["parameters"])
    kept = {key: value for key, value in keys.items() if value is not None}
    # As JSON, so that errors point into it and every part is checked against the whole.
    body = Definition.model_construct(**kept).model_dump(mode="json", exclude_none=True)
    return parse(Definition, body).completed(old.definition.seed or 0)


def _read_backfill(old: Setup, new: Setup, sent: dict[str, Any]) -> Point:
    backfill = new.read_some(sent, "/backfill")
    encoded = dict(zip(new.parameters, new.space.encode([backfill])[0], strict=True))
    for name, value in backfill.items():
        if name in old.parameters:
            raise Invalid(pointer_to("backfill", name), f"{name!r} is not a new parameter")
        if np.isnan(encoded[name]):
            raise Invalid(pointer_to("backfill", name), new.parameters[name].complaint(value))
    return backfill


def _require_backfilled(edit: Edit, backfill: Point) -> None:
    """An amendment may be resent, but another `backfill` must not seem to have been taken."""
    rows = observations.page(edit.connection, edit.experiment.id)
    for name, value in backfill.items():
        if rows and all(row.parameters[name] != value for row in rows):
            detail = f"{name!r} is not a new parameter. Correct the observations to change its past"
            raise Invalid(pointer_to("backfill", name), detail)


def _require_complete(old: Setup, new: Setup, backfill: Point, has_points: bool) -> None:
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


def _carry_over(edit: Edit, old: Setup, new: Setup, backfill: Point) -> None:
    experiment = edit.experiment
    rows = observations.page(edit.connection, experiment.id)
    for name in set(old.outcomes) - set(new.outcomes):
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
    if backfill:
        candidates.backfill(edit.connection, experiment.id, experiment.pool_size, backfill)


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
