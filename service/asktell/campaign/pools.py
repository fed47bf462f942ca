"""Add to an experiment's pool of candidates."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from typing_extensions import TypedDict

from asktell.campaign.access import Role
from asktell.campaign.editing import Edit
from asktell.campaign.errors import Code, Refusal, parse
from asktell.campaign.idempotency import Claim
from asktell.campaign.limits import MAX_CANDIDATES
from asktell.campaign.requests import NewCandidates
from asktell.campaign.service import Call
from asktell.campaign.setups import Setup
from asktell.definition.errors import Invalid, pointer_to
from asktell.definition.parameters import Value
from asktell.engine import Problem
from asktell.engine.arrays import Array
from asktell.store import candidates
from asktell.store.observations import Point


class PoolReply(TypedDict):
    added: int
    #: Candidates that the pool had already.
    skipped: int
    pool_size: int


def add_candidates(call: Call, name: str, body: Any) -> PoolReply:
    call.caller.require(Role.SCIENTIST, name)
    request = parse(NewCandidates, body)
    claim = call.claim("candidates", name, body, request.request_id)
    return extend_pool(call, name, request.candidates, claim, {})


def extend_pool(
    call: Call,
    name: str,
    sent: Sequence[dict[str, Any]],
    claim: Claim | None,
    account: dict[str, Any],
    *,
    dry_run: bool = False,
) -> PoolReply:
    """`account` holds further keys for the reply."""

    def attempt() -> PoolReply:
        snapshot = call.snapshot(name)
        seen = snapshot.experiment
        points, x = read_candidates(snapshot.setup, sent, snapshot.pool)
        size = seen.pool_size + len(points)
        if size > MAX_CANDIDATES:
            raise Refusal(Code.LIMIT_REACHED, f"A pool holds up to {MAX_CANDIDATES:,} candidates.")
        if snapshot.pool is None:
            Problem(snapshot.setup.definition, x).check()
        counts = {"added": len(points), "skipped": len(sent) - len(points), "pool_size": size}
        reply = cast(PoolReply, counts | account)

        def work(edit: Edit) -> PoolReply:
            edit.require_space_of(seen)
            if points:
                append(edit, points)
                edit.record(
                    call.caller, "candidates", {"pool_size": seen.pool_size}, {"pool_size": size}
                )
            return reply

        return reply if dry_run else call.edit(name, claim, work)

    reply = call.settle(claim, attempt)
    if not dry_run:
        call.service.prepare_pool(name)
    return reply


def append(edit: Edit, points: Sequence[Point]) -> None:
    size = edit.experiment.pool_size
    candidates.add(edit.connection, edit.experiment.id, size, points)
    edit.change(pool_size=size + len(points))


def read_candidates(
    setup: Setup, sent: Sequence[dict[str, Any]], pool: Array | None
) -> tuple[list[Point], Array]:
    """Those that the pool lacks, each once, as points and encoded."""
    names = setup.parameters.keys()
    for i, row in enumerate(sent):
        if row.keys() != names:
            setup.read_point(row, pointer_to("candidates", i))
    columns = [_read_column(setup, name, [row[name] for row in sent]) for name in names]
    points = [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
    x = setup.space.encode(points)
    # Each row as one string of bytes, which sorts far faster. Adding 0 turns -0 into 0.
    both = np.ascontiguousarray(x if pool is None else np.vstack([pool, x])) + 0.0
    first = np.unique(both.view(f"V{both[0].nbytes}"), return_index=True)[1] - (len(both) - len(x))
    new = np.sort(first[first >= 0])
    return [points[i] for i in new.tolist()], x[new]


def _read_column(setup: Setup, name: str, column: list[Any]) -> list[Value]:
    """A pool has up to a million rows, so each distinct value is checked once."""
    parameter = setup.parameters[name]
    known: dict[Any, Value] = {}
    for i, sent in enumerate(column):
        if setup.is_plain(name, sent):
            continue
        if type(sent) not in (int, float, str) or sent not in known:
            try:
                value = parameter.read(sent)
                if complaint := parameter.complaint(value):
                    raise ValueError(complaint)
            except ValueError as error:
                raise Invalid(pointer_to("candidates", i, name), str(error)) from None
            known[sent] = value
        column[i] = known[sent]
    return column
