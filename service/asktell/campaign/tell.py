"""Tell results. A real measurement is kept whatever is odd about it, with a warning."""

from collections.abc import Sequence
from typing import Any

from asktell.campaign import replies
from asktell.campaign.access import Caller, Role
from asktell.campaign.editing import Edit
from asktell.campaign.errors import Code, parse, refusal_at
from asktell.campaign.matching import PendingPoints
from asktell.campaign.merging import Told, merged
from asktell.campaign.placement import placement_warnings
from asktell.campaign.requests import Result, TellMany, TellOne
from asktell.campaign.service import Call
from asktell.store import observations
from asktell.store.observations import Observation, Point, Status


def tell(call: Call, name: str, body: Any) -> replies.TellReply:
    call.caller.require(Role.INSTRUMENT, name)
    request: TellOne | TellMany
    results: dict[str, Result]
    if isinstance(body, dict) and "observations" in body:
        request = parse(TellMany, body)
        listed = isinstance(body["observations"], list)
        results = {
            f"/observations/{i}" if listed else "/observations": result
            for i, result in enumerate(request.observations)
        }
    else:
        request = parse(TellOne, body)
        results = {"": request}
    # The first result's client stands in for a batch's, so rigs that share a key cannot collide.
    client = request.client or next(iter(results.values())).client

    def work(edit: Edit) -> replies.TellReply:
        setup = edit.setup
        told = [Told.read(setup, sent, at, request.client) for at, sent in results.items()]
        return Telling(edit, told).store(call.caller)

    return call.edit(name, call.claim("tell", name, body, request.request_id, client), work)


class Telling:
    """Applies results in order, so that a later one sees what an earlier one did."""

    def __init__(self, edit: Edit, results: Sequence[Told]) -> None:
        self._edit = edit
        self._setup = edit.setup
        self._results = results
        ids = {told.sent.id for told in results}
        connection, experiment_id = edit.connection, edit.experiment.id
        self._known = observations.by_id(connection, experiment_id, [i for i in ids if i])
        waiting = observations.pending(connection, experiment_id) if None in ids else []
        self._pending = PendingPoints(self._setup, waiting) if waiting else None
        #: The ids that these results answer, which one without an id cannot be meant for.
        self._answered = {told.sent.id or 0 for told in results if not told.sent.replicate}

    def store(self, caller: Caller) -> replies.TellReply:
        edit = self._edit
        steps = [self._apply(told) for told in self._results]

        changed = {after.id: after for before, after, _ in steps if before.id and after != before}
        edit.replace(list(changed.values()))
        added = iter(edit.add([after for before, after, _ in steps if not before.id]))
        rows, warnings = [], []
        for before, after, remarks in steps:
            row = after if before.id else next(added)
            if row != before:
                edit.record_row(caller, "tell", before if before.id else None, row)
            rows.append(row)
            warnings += [f"Observation {row.id} {remark}." for remark in remarks]
        checked = [row for row, step in zip(rows, steps, strict=True) if _is_news(*step[:2])]
        warnings += placement_warnings(self._setup, checked)
        return {
            "observations": replies.shown(self._setup, rows),
            "warnings": replies.capped(warnings),
        }

    def _apply(self, told: Told) -> tuple[Observation, Observation, list[str]]:
        before, remarks = self._subject(told)
        after, more = merged(before, told, self._edit.at)
        if before.id:
            self._known[before.id] = after
        return before, after, remarks + more

    def _subject(self, told: Told) -> tuple[Observation, list[str]]:
        """The row that a result belongs in. A new one has no id yet."""
        if told.sent.id is None:
            if self._pending and (
                match := self._pending.find(told.parameters, told.client, self._answered)
            ):
                self._answered.add(match.id)
                match = self._known.get(match.id, match)
                return match, ["was pending at these parameters, so this result completes it"]
            return self._new_row(told.parameters, {}, "told", told.client), []
        row = self._known.get(told.sent.id)
        if row is None:
            detail = f"{self._edit.experiment.name!r} has no observation {told.sent.id}."
            raise refusal_at(Code.NOT_FOUND, f"{told.pointer}/id", detail)
        if not told.sent.replicate:
            return row, []
        waits = row.status is Status.APPROXIMATED and row.id not in self._answered
        remarks = [f"is a replicate of {row.id}, which is still pending"] if waits else []
        return self._new_row(row.parameters, row.suggested, "replicate", row.client), remarks

    def _new_row(self, point: Point, suggested: Point, source: str, client: str) -> Observation:
        return Observation(
            status=Status.APPROXIMATED,
            parameters=point,
            suggested=suggested,
            source=source,
            client=client,
            created_at=self._edit.at,
        )


def _is_news(before: Observation, after: Observation) -> bool:
    arrived = before.status != after.status or before.parameters != after.parameters
    return arrived and after.status in (Status.MEASURED, Status.FAILED)
