"""Recreate an experiment from its JSON export."""

import hashlib
import json
import secrets
from typing import Any, cast

from pydantic import Field
from pydantic_core import from_json
from sqlalchemy import Connection
from typing_extensions import TypedDict

from asktell.campaign import pools
from asktell.campaign.access import Role
from asktell.campaign.editing import Edit
from asktell.campaign.errors import Code, Refusal, parse
from asktell.campaign.experiments import SEEDS, ExperimentReply, shown
from asktell.campaign.requests import Write
from asktell.campaign.service import Call
from asktell.campaign.setups import Setup, definition_text
from asktell.campaign.sheets.archives import FORMAT, VERSION, Archive
from asktell.campaign.sheets.integrity import check_archive
from asktell.definition.errors import Invalid, quoted
from asktell.definition.experiment import ExperimentName
from asktell.engine import Problem
from asktell.store import experiments, history, identities, observations
from asktell.store.observations import Observation, Status


class RestoreOptions(Write):
    name: ExperimentName | None = Field(default=None, description="Restore under another name.")


class Renumbered(TypedDict):
    old: int
    new: int


class Restored(TypedDict):
    experiment: ExperimentReply
    #: The observations whose ids were taken.
    renumbered: list[Renumbered]


def restore(call: Call, query: Any, data: bytes) -> dict[str, Any]:
    call.caller.require(Role.SCIENTIST)
    options = parse(RestoreOptions, query)
    archive = _read(data)
    name = options.name or archive.definition.name
    call.caller.require(Role.SCIENTIST, name)
    claim = call.claim(
        "restore", name, {"file": hashlib.sha256(data).hexdigest()}, options.request_id
    )
    named = archive.definition.model_copy(update={"name": name})
    setup = Setup(named.completed(secrets.randbelow(SEEDS)))
    check_archive(setup, archive)
    pool = setup.space.encode(archive.candidates) if archive.candidates else None
    Problem(setup.definition, pool).check()
    text, database = definition_text(setup.definition), call.service.database

    def fill(edit: Edit) -> dict[str, Any]:
        edit.change(created_at=archive.created_at)
        if archive.candidates:
            pools.append(edit, archive.candidates)
        ids = _add_observations(edit, archive)
        _add_history(edit, archive, ids)
        renumbered = [Renumbered(old=old, new=new) for old, new in ids.items() if old != new]
        origin = {"from": archive.definition.name, "renumbered": renumbered}
        edit.record(call.caller, "restore", {}, origin)
        reply = {
            "experiment": shown(edit.connection, [edit.experiment])[0],
            "renumbered": renumbered,
        }
        if claim:
            claim.keep(edit, reply)
        return reply

    def store(connection: Connection) -> dict[str, Any]:
        identities.stop_numbering(connection)
        if claim and (reply := claim.first_reply(connection)) is not None:
            return cast(dict[str, Any], reply)
        if not experiments.add(connection, name, text, cast(dict[str, str], archive.original)):
            detail = f"An experiment called {name!r} exists. Restore under another with ?name=."
            raise Refusal(Code.NAME_TAKEN, detail)
        return Edit(connection, name).apply(fill)

    return database.write(store, group="/restore")


def _read(data: bytes) -> Archive:
    try:
        # Unlike the standard parser, this one refuses lone surrogates and deep nesting.
        body = from_json(data.decode(json.detect_encoding(data)), allow_inf_nan=False)
    except ValueError as error:
        raise Refusal(Code.INVALID_JSON, f"The body is not JSON: {error}") from None
    if not isinstance(body, dict) or body.get("format") != FORMAT:
        raise Invalid("/format", "This is not an export. Get one from export?format=json")
    if body.get("version") != VERSION:
        detail = f"This server reads version {VERSION}, not {quoted(body.get('version'))}"
        raise Invalid("/version", f"{detail}. Upgrade it to restore a newer export")
    return parse(Archive, body)


def _add_observations(edit: Edit, archive: Archive) -> dict[int, int]:
    """Returns the id that each has here."""
    wanted = sorted(row["id"] for row in archive.observations)
    ids = identities.keep_or_renumber(edit.connection, wanted)
    rows = [
        Observation(
            **cast(dict[str, Any], row | {"id": ids[row["id"]]}),
            # The time in transit does not count towards a point's timeout.
            offered_at=edit.at if row["status"] is Status.APPROXIMATED else None,
        )
        for row in archive.observations
    ]
    if rows:
        observations.add(edit.connection, edit.experiment.id, edit.experiment.revision, rows)
        edit.change(observation_count=len(rows))
    return ids


def _add_history(edit: Edit, archive: Archive, ids: dict[int, int]) -> None:
    entries = [
        history.Entry(
            at=change["at"],
            key=change["key"],
            key_id=None,
            client=change["client"],
            action=change["action"],
            observation_id=ids.get(change.get("observation", 0)),
            before=change["before"],
            after=_renumbered(change["after"], ids),
            reason=change["reason"],
        )
        for change in archive.history
    ]
    if entries:
        history.add(edit.connection, edit.experiment.id, entries)


def _renumbered(after: dict[str, Any], ids: dict[int, int]) -> dict[str, Any]:
    """An ask's entry lists the points that it proposed."""
    if "observations" not in after:
        return after
    return after | {"observations": [ids.get(old, old) for old in after["observations"]]}
