"""Create, show, list and delete experiments."""

import secrets
from typing import Any

from pydantic import BaseModel, Field
from pydantic_core import from_json
from sqlalchemy import Connection
from typing_extensions import TypedDict

from asktell.campaign import pools, replies
from asktell.campaign.access import Role
from asktell.campaign.editing import Edit
from asktell.campaign.errors import Code, Refusal, Superseded, parse
from asktell.campaign.idempotency import digest
from asktell.campaign.limits import MAX_CANDIDATES
from asktell.campaign.requests import Echoed, Page, SentPoint, Write
from asktell.campaign.service import Call
from asktell.campaign.setups import Setup, definition_json, definition_text, setup_of
from asktell.definition.errors import Invalid
from asktell.definition.experiment import Definition
from asktell.engine import Problem
from asktell.store import experiments, observations
from asktell.store.experiments import Experiment
from asktell.store.observations import Point, Status

#: The definition's keys, and those of `ExperimentReply`.
Shown = dict[str, Any]
# Seeds fit the 32-bit integers of any instrument.
SEEDS = 2**31


class CreateRequest(Definition, Write):
    candidates: list[SentPoint] = Field(default=[], max_length=MAX_CANDIDATES)
    counts: Echoed = None
    pool_size: Echoed = None
    created_at: Echoed = None


class ExperimentReply(Definition):
    """The definition with its defaults filled in."""

    counts: dict[Status, int]
    pool_size: int = Field(default=0, description="Left out if there is no pool.")
    created_at: str


class ExperimentPage(BaseModel):
    experiments: list[ExperimentReply]
    next: str


class Creation(TypedDict):
    #: False if the experiment was there already.
    created: bool
    experiment: Shown


def create_experiment(call: Call, body: Any) -> Creation:
    call.caller.require(Role.SCIENTIST)
    request = parse(CreateRequest, body)
    name = request.name
    call.caller.require(Role.SCIENTIST, name)
    claim = call.claim("create", name, body, request.request_id)
    sent = Definition(**{key: getattr(request, key) for key in Definition.model_fields})
    original = {"definition": digest(definition_json(sent)), "pool": digest(request.candidates)}
    database = call.service.database

    def attempt() -> Creation:
        with database.connect() as connection:
            if existing := experiments.find(connection, name):
                _require_same(existing, sent, original, has_pool=bool(request.candidates))
                return {"created": False, "experiment": shown(connection, [existing])[0]}
        if request.pool_size and not request.candidates:
            raise Invalid("/pool_size", "Send the pool itself as 'candidates', or leave this out")
        definition = sent.completed(secrets.randbelow(SEEDS))
        text = definition_text(definition)
        points: list[Point] = []
        pool = None
        if request.candidates:
            points, pool = pools.read_candidates(Setup(definition), request.candidates, None)
        Problem(definition, pool).check()

        def fill(edit: Edit) -> Creation:
            if points:
                pools.append(edit, points)
            pool_size = {"pool_size": len(points)} if points else {}
            edit.record(call.caller, "create", {}, definition_json(definition) | pool_size)
            experiment = shown(edit.connection, [edit.experiment])[0]
            creation = Creation(created=True, experiment=experiment)
            if claim:
                claim.keep(edit, creation)
            return creation

        def store(connection: Connection) -> Creation:
            if not experiments.add(connection, name, text, original):
                raise Superseded
            return Edit(connection, name).apply(fill)

        return database.write(store, name)

    creation = call.settle(claim, attempt)
    if request.candidates:
        call.service.prepare_pool(name)
    return creation


def _require_same(
    existing: Experiment, sent: Definition, original: dict[str, str], has_pool: bool
) -> None:
    present = setup_of(existing.definition).definition
    # What an amendment leaves as it was, or fills in, need not be repeated.
    count = present.initial.count if sent.initial.count is None else sent.initial.count
    implied = {
        "parameters": present.with_retired(sent.parameters),
        "initial": sent.initial.model_copy(update={"count": count}),
    }
    meant = sent.model_copy(update=implied).completed(present.seed or 0)
    is_present = definition_json(meant) == definition_json(present)
    same_pool = original["pool"] == existing.original["pool"]
    if original != existing.original and not (is_present and (same_pool or not has_pool)):
        raise Refusal(
            Code.NAME_TAKEN,
            f"An experiment called {existing.name!r} exists with another definition or pool. "
            "Choose another name, or amend that one.",
        )


def shown(connection: Connection, rows: list[Experiment]) -> list[Shown]:
    counts = observations.counts(connection, [row.id for row in rows])
    return [
        {
            **from_json(row.definition),
            **({"pool_size": row.pool_size} if row.pool_size else {}),
            "counts": counts[row.id],
            "created_at": replies.timestamp(row.created_at),
        }
        for row in rows
    ]


def get_experiment(call: Call, name: str) -> Shown:
    experiment = call.read(name)
    with call.service.database.connect() as connection:
        return shown(connection, [experiment])[0]


def list_experiments(call: Call, query: Any) -> dict[str, Any]:
    call.caller.require(Role.VIEWER)
    page = parse(Page, query)
    database = call.service.database
    with database.connect() as connection:
        rows = experiments.page(connection, call.caller.experiments, page.after, page.limit + 1)
    rows, following = replies.paged(rows, page.limit, lambda row: row.id)
    for row in rows:
        # Far quicker than making each definition ready for use.
        if "pending_timeout" in from_json(row.definition):
            call.service.expire(row)
    with database.connect() as connection:
        return {"experiments": shown(connection, rows), "next": following}


def delete_experiment(call: Call, name: str) -> None:
    call.caller.require(Role.ADMIN, name)

    def work(edit: Edit) -> None:
        if not edit.setup.definition.archived:
            raise Refusal(
                Code.NOT_ARCHIVED,
                'Deleting destroys every result. Amend the experiment to "archived": true first.',
            )
        experiments.remove(edit.connection, edit.experiment.id)

    Edit.run(call.service.database, name, work)
