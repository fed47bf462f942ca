"""What one told result does to one observation. Nothing that was told before is lost."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from asktell.campaign.errors import Code, refusal_at
from asktell.campaign.limits import MAX_NOTE_LENGTH
from asktell.campaign.requests import Result
from asktell.campaign.setups import Setup
from asktell.definition.errors import Invalid, pointer_to
from asktell.definition.experiment import RESERVED_PREFIX
from asktell.definition.parameters import Value
from asktell.store.observations import Observation, Point, Status

#: A tell changes neither the status of such a row nor anything that was measured in it.
SETTLED = (Status.MEASURED, Status.EXCLUDED)
NO_RESULT = (Status.FAILED, Status.CANCELLED)
# MATLAB and PowerShell write a number that they read back with 15 digits.
_REPRINTED = 1e-14


@dataclass(frozen=True, slots=True)
class Told:
    """A result that has been read against the definition."""

    sent: Result
    pointer: str
    client: str
    parameters: Point
    values: dict[str, float]
    std: dict[str, float]
    #: Whether it has values, and every one of them is null or NaN.
    blank: bool

    @classmethod
    def read(cls, setup: Setup, sent: Result, pointer: str, client: str) -> "Told":
        if sent.id is None and sent.replicate:
            raise Invalid(f"{pointer}/id", "A replicate needs the id of the point that it repeats")
        if sent.id is None and not sent.parameters:
            raise Invalid(f"{pointer}/id", "A result needs an 'id', or its 'parameters'")
        read = setup.read_point if sent.id is None else setup.read_some
        parameters = read(sent.parameters, f"{pointer}/parameters")
        readings = setup.read_outcomes(sent.values, f"{pointer}/values")
        spreads = setup.read_outcomes(sent.std, f"{pointer}/std")
        values = {name: value for name, value in readings.items() if value is not None}
        std = {name: value for name, value in spreads.items() if value is not None}
        has_result = readings or sent.status in NO_RESULT
        annotates = sent.parameters or spreads or sent.note or sent.metadata or sent.status
        if not has_result and (sent.id is None or sent.replicate or not annotates):
            detail = "Give 'values', or a 'status' of failed or cancelled"
            raise Invalid(f"{pointer}/values", detail)
        blank = bool(readings) and not values
        return cls(sent, pointer, sent.client or client, parameters, values, std, blank)


def merged(row: Observation, told: Told, at: datetime) -> tuple[Observation, list[str]]:
    """The row afterwards, and warnings, each a sentence whose subject is the row."""
    warnings: list[str] = []
    fresh = _fresh_values(row, told)
    status = _status(row, told, fresh, warnings)
    changes: dict[str, Any] = {"status": status, "values": row.values | fresh}
    if fresh or status != row.status:
        changes |= {"told_at": at, "client": told.client or row.client}

    # Without news this is a resend, which must not undo a correction.
    is_open = (bool(fresh) or not row.reviewed) and (
        row.status not in SETTLED or (bool(fresh) and not row.values)
    )
    std = {name: value for name, value in told.std.items() if name in changes["values"]}
    if early := sorted(told.std.keys() - std.keys() - told.sent.values.keys()):
        warnings.append(f"has no value of {', '.join(early)}; tell the std again with its value")
    if is_open:
        changes |= {"parameters": row.parameters | told.parameters, "std": row.std | std}
    else:
        added = {name: std[name] for name in std if name in fresh or name not in row.reviewed}
        changes["std"] = added | row.std
        if _contradicts(row, told):
            warnings.append("keeps the parameters and std it had; use a correction to change them")

    note = told.sent.note
    if note and f"\n{note}\n" not in f"\n{row.note}\n":
        joined = f"{row.note}\n{note}" if row.note and row.note not in note else note
        # The history keeps whatever no longer fits.
        changes["note"] = joined[-MAX_NOTE_LENGTH:]
    changes["metadata"] = row.metadata | told.sent.metadata
    return replace(row, **changes), warnings


def reviewed(row: Observation) -> dict[str, list[float]]:
    """What a correction of this row finds, and so what a resent tell could bring back."""
    found = {name: sorted({*row.reviewed.get(name, ()), v}) for name, v in row.values.items()}
    if row.status in NO_RESULT:
        found[_mark(row.status)] = []
    return row.reviewed | found


def _mark(status: Status) -> str:
    """A key of `reviewed` that no outcome can have."""
    return RESERVED_PREFIX + status


def _is_among(told: Value, known: Iterable[Value | None]) -> bool:
    return any(
        told == each
        if each is None or isinstance(each, str) or isinstance(told, str)
        else math.isclose(told, each, rel_tol=_REPRINTED)
        for each in known
    )


def _fresh_values(row: Observation, told: Told) -> dict[str, float]:
    fresh = {}
    for name, value in told.values.items():
        if _is_among(value, row.reviewed.get(name, ())):
            continue
        differs = not _is_among(value, [row.values.get(name)])
        if name not in row.values:
            fresh[name] = value
        elif row.status not in SETTLED:
            # Told beside "failed" or "cancelled", the earlier value was not a measurement.
            if differs or told.sent.status not in NO_RESULT:
                fresh[name] = value
        elif differs:
            raise refusal_at(
                Code.ALREADY_MEASURED,
                told.pointer + pointer_to("values", name),
                f"Observation {row.id} already has {name} = {row.values[name]!r}. To change it, "
                f"POST to observations/{row.id}/correct with a reason. If this is another "
                'measurement of the same point, tell it with "replicate": true.',
            )
    return fresh


def _status(row: Observation, told: Told, fresh: dict[str, float], warnings: list[str]) -> Status:
    wanted = told.sent.status
    # An observation that is sent back carries its status. A rig's own "failed" is meant.
    if wanted == row.status and (told.sent.is_echo or wanted not in NO_RESULT):
        wanted = None
    if wanted and not fresh and _mark(wanted) in row.reviewed:
        wanted = None
    if wanted is Status.EXCLUDED:
        raise Invalid(f"{told.pointer}/status", "Only a correction can exclude an observation")
    if row.status in SETTLED:
        if wanted in NO_RESULT:
            warnings.append(f"stays {row.status}; use a correction to mark it {wanted}")
        elif fresh and row.status is Status.EXCLUDED:
            warnings.append("stays excluded, so its values are kept but not used")
        return row.status
    if wanted is not None and wanted in NO_RESULT:
        if fresh:
            warnings.append(f"is {wanted}, so its values are kept but not used")
        return wanted
    if fresh:
        if row.status is not Status.APPROXIMATED:
            warnings.append(f"was {row.status}; the result is kept and used")
        if earlier := sorted(row.values.keys() - told.values.keys()):
            names = ", ".join(earlier)
            warnings.append(f"now uses its earlier {names} too; correct what was no measurement")
        return Status.MEASURED
    if told.blank and row.status in (Status.APPROXIMATED, Status.EXPIRED):
        warnings.append("was told no value but null or NaN, and is marked failed")
        return Status.FAILED
    if row.status is Status.APPROXIMATED:
        warnings.append("was told no values, and is still pending")
    return row.status


def _contradicts(row: Observation, told: Told) -> bool:
    moved = any(
        not _is_among(value, [row.parameters.get(name), row.suggested.get(name)])
        for name, value in told.parameters.items()
    )
    return moved or not all(_is_among(s, [row.std.get(name, s)]) for name, s in told.std.items())
