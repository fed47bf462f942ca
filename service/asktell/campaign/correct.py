"""Correct an observation. The history keeps what it was."""

from dataclasses import replace
from typing import Any

from asktell.campaign import replies
from asktell.campaign.access import Role
from asktell.campaign.editing import Edit
from asktell.campaign.errors import parse
from asktell.campaign.merging import reviewed
from asktell.campaign.reads import one_observation
from asktell.campaign.requests import Correction
from asktell.campaign.service import Call
from asktell.definition.errors import Invalid, pointer_to
from asktell.definition.outcomes import OBJECTIVE
from asktell.store.observations import Observation, Status


def correct(call: Call, name: str, observation_id: int, body: Any) -> replies.Observation:
    call.caller.require(Role.SCIENTIST, name)
    request = parse(Correction, body)
    if not (request.parameters or request.values or request.std or request.status):
        raise Invalid("", "Give new 'values', 'std', 'parameters' or 'status'")

    def work(edit: Edit) -> replies.Observation:
        before = one_observation(edit.connection, edit.experiment, observation_id)
        after = _corrected(edit, before, request)
        if after != before:
            edit.replace([replace(after, reviewed=reviewed(before))])
            edit.record_row(call.caller, "correct", before, after, request.reason)
        return replies.shown(edit.setup, [after])[0]

    claim = call.claim(f"correct/{observation_id}", name, body, request.request_id)
    return call.edit(name, claim, work)


def _corrected(edit: Edit, row: Observation, request: Correction) -> Observation:
    setup = edit.setup
    readings = setup.read_outcomes(request.values, "/values")
    if request.values and not readings:
        detail = "The objective is worked out. Correct the outcomes that it comes from"
        raise Invalid(pointer_to("values", OBJECTIVE), detail)
    spreads = setup.read_outcomes(request.std, "/std")
    values = {name: v for name, v in {**row.values, **readings}.items() if v is not None}
    for name, spread in spreads.items():
        if spread is not None and name not in values:
            raise Invalid(pointer_to("std", name), f"There is no value of {name!r} for this std")
    std = {n: v for n, v in {**row.std, **spreads}.items() if v is not None and n in values}

    status = row.status
    if request.status:
        status = Status(request.status)
    elif status is not Status.EXCLUDED and values.keys() & readings.keys():
        status = Status.MEASURED
    if status is Status.MEASURED and not values:
        detail = "A measured observation needs a value. Give one, or another 'status'"
        raise Invalid("/values" if readings else "/status", detail)
    return replace(
        row,
        status=status,
        parameters=row.parameters | setup.read_some(request.parameters, "/parameters"),
        values=values,
        std=std,
        told_at=row.told_at or (None if status == row.status else edit.at),
    )
