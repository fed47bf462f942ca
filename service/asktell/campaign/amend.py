"""Change an experiment's definition without orphaning what it has learned."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field, create_model

from asktell.campaign.access import Role
from asktell.campaign.carrying import carry_over, require_backfilled, require_complete
from asktell.campaign.editing import Edit
from asktell.campaign.errors import parse
from asktell.campaign.experiments import Shown, shown
from asktell.campaign.requests import Reason, SentPoint, Write
from asktell.campaign.service import Call
from asktell.campaign.setups import Setup, definition_json, definition_text, setup_of
from asktell.campaign.snapshots import load_pool
from asktell.definition.errors import Invalid, pointer_to
from asktell.definition.experiment import Definition
from asktell.engine import Problem
from asktell.store.observations import Point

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
        seen = call.service.current(name)
        old = setup_of(seen.definition)
        new = Setup(_amended(old, changes))
        text = definition_text(new.definition)
        before, after = definition_json(old.definition), definition_json(new.definition)
        changed = {key for key in _KEYS if before.get(key) != after.get(key)}
        backfill = _read_backfill(old, new, request.backfill) if changed else {}
        if request.backfill and not changed:
            resent = new.read_some(request.backfill, "/backfill")
            with call.service.database.connect() as connection:
                require_backfilled(connection, seen, resent)
        if changed - _ADMINISTRATIVE:
            require_complete(old, new, backfill, bool(seen.observation_count or seen.pool_size))
            with call.service.database.connect() as connection:
                pool = load_pool(connection, new, seen, backfill=backfill)
            Problem(new.definition, pool).check()

        def work(edit: Edit) -> Shown:
            edit.require_space_of(seen)
            if changed & {"parameters", "outcomes"}:
                carry_over(edit, old, new, backfill)
            if changed - _ADMINISTRATIVE:
                edit.change(memory={})
            if changed:
                edit.change(definition=text)
                filled = {"backfill": backfill} if backfill else {}
                edit.record(call.caller, "amend", before, after | filled, reason=request.reason)
            return shown(edit.connection, [edit.experiment])[0]

        return call.edit(name, claim, work)

    return call.settle(claim, attempt)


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
