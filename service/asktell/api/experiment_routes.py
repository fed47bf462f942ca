"""Routes that define experiments."""

from typing import Any

from fastapi import APIRouter, Response
from typing_extensions import TypedDict

from asktell.api import bodies, examples, sheet_examples
from asktell.api.exchange import Api, json_response
from asktell.api.openapi import Name, described
from asktell.campaign import amend, experiments, pools
from asktell.campaign.access import Role
from asktell.campaign.errors import Code, Refusal
from asktell.campaign.requests import NewCandidates, Page
from asktell.campaign.service import Call
from asktell.campaign.sheets import pools as table_pools
from asktell.campaign.sheets.uploads import TableOptions
from asktell.definition.acquisitions import catalogue

router = APIRouter(prefix="/v1", tags=["Experiments"])

_EXPERIMENT = experiments.ExperimentReply, examples.EXPERIMENT


@router.post(
    "/experiments",
    **described(
        Role.SCIENTIST,
        _EXPERIMENT,
        body=(experiments.CreateRequest, examples.DEFINITION),
        idempotent=True,
        statuses=(201, 200),
    ),
)
async def create_experiment(api: Api) -> Response:
    """Sending the original or the present definition again returns 200 and changes nothing."""

    def respond(creation: experiments.Creation) -> Response:
        return json_response(creation["experiment"], 201 if creation["created"] else 200)

    return await api.with_body(experiments.create_experiment, lane=api.lanes.slow, respond=respond)


@router.get(
    "/experiments",
    **described(
        Role.VIEWER,
        (experiments.ExperimentPage, {"experiments": [examples.EXPERIMENT], "next": ""}),
        query=Page,
    ),
)
async def list_experiments(api: Api) -> Response:
    """Those that the key covers, oldest first."""
    return await api.with_query(experiments.list_experiments)


@router.get("/experiments/{name}", **described(Role.VIEWER, _EXPERIMENT))
async def get_experiment(api: Api, name: Name) -> Response:
    """The definition with its defaults filled in, and counts by status."""
    return await api.run(experiments.get_experiment, name)


@router.delete("/experiments/{name}", **described(Role.ADMIN, None, statuses=(204,)))
async def delete_experiment(api: Api, name: Name) -> Response:
    """Destroys an archived experiment with its results and its history."""
    return await api.run(
        experiments.delete_experiment, name, respond=lambda _: Response(status_code=204)
    )


@router.post(
    "/experiments/{name}/amend",
    **described(
        Role.SCIENTIST,
        _EXPERIMENT,
        body=(amend.Amendment, {"budget": 60, "reason": "The ligand is running low"}),
        idempotent=True,
    ),
)
async def amend_experiment(api: Api, name: Name) -> Response:
    """Changes any key of the definition but its name. Earlier results keep informing the model."""
    return await api.with_body(amend.amend, name, lane=api.lanes.slow)


@router.post(
    "/experiments/{name}/candidates",
    **described(
        Role.SCIENTIST,
        (
            pools.PoolReply | table_pools.TablePoolReply,
            {"added": 1, "skipped": 0, "pool_size": 500},
        ),
        body=(NewCandidates, {"candidates": [examples.POINT]}),
        table=sheet_examples.POOL,
        query=TableOptions,
        idempotent=True,
    ),
)
async def add_candidates(api: Api, name: Name) -> Response:
    """Adds to the pool, or starts one. From then on, asks pick only from it.

    The body is JSON, or a CSV, TSV or xlsx file. The query string's options are for a file.
    """

    def add(call: Call, query: dict[str, str], data: bytes) -> pools.PoolReply:
        if not bodies.is_json(data):
            return table_pools.add_table(call, name, query, data)
        if query:
            raise Refusal(Code.INVALID_REQUEST, "With a JSON body, this takes no query string.")
        return pools.add_candidates(call, name, bodies.decode(data))

    return await api.with_file(add)


class ListedAcquisition(TypedDict):
    name: str
    description: str
    needs: str
    settings: dict[str, Any]


class Acquisitions(TypedDict):
    acquisitions: list[ListedAcquisition]


@router.get(
    "/acquisitions", **described(Role.VIEWER, (Acquisitions, {"acquisitions": [examples.UCB]}))
)
async def list_acquisitions(api: Api) -> Response:
    """Every acquisition function, installed plug-ins included, with its default settings."""
    return await api.run(lambda _call: {"acquisitions": catalogue()})
