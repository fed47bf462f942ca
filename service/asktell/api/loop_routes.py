"""Routes of the loop: ask, tell, and read or correct what was told."""

from fastapi import APIRouter, Response

from asktell.api import examples
from asktell.api.exchange import Api
from asktell.api.openapi import Name, Number, described
from asktell.campaign import ask, correct, reads, replies, requests, tell
from asktell.campaign.access import Role

router = APIRouter(prefix="/v1/experiments/{name}", tags=["The loop"])

_OBSERVATION = replies.Observation, examples.MEASURED


@router.post(
    "/ask",
    **described(
        Role.INSTRUMENT,
        (replies.AskReply, {"observations": [examples.PENDING], "resumed": 0, "warnings": []}),
        body=(requests.AskRequest, {"count": 1, "client": "hplc-1"}),
        idempotent=True,
    ),
)
async def ask_for_points(api: Api, name: Name) -> Response:
    """Proposes points to run. A named client first gets back those that it has not answered."""
    return await api.with_body(ask.ask, name, lane=api.lanes.asks)


@router.post(
    "/tell",
    **described(
        Role.INSTRUMENT,
        (replies.TellReply, {"observations": [examples.MEASURED], "warnings": []}),
        body=(requests.TellOne | requests.TellMany, {"id": 1, "values": {"yield": 68.4}}),
        idempotent=True,
    ),
)
async def tell_results(api: Api, name: Name) -> Response:
    """Stores one result or many, all or nothing. A 200 means that they are on disk."""
    return await api.with_body(tell.tell, name)


@router.get(
    "/observations",
    **described(
        Role.VIEWER,
        (replies.ObservationPage, {"observations": [examples.MEASURED], "next": ""}),
        query=requests.ObservationQuery,
    ),
)
async def list_observations(api: Api, name: Name) -> Response:
    """Oldest first."""
    return await api.with_query(reads.list_observations, name)


@router.get("/observations/{id}", **described(Role.VIEWER, _OBSERVATION))
async def get_observation(api: Api, name: Name, id: Number) -> Response:
    """`parameters` is what was run, and `suggested` what was asked for."""
    return await api.run(reads.get_observation, name, id)


@router.post(
    "/observations/{id}/correct",
    **described(
        Role.SCIENTIST,
        _OBSERVATION,
        body=(requests.Correction, examples.CORRECTION),
        idempotent=True,
    ),
)
async def correct_observation(api: Api, name: Name, id: Number) -> Response:
    """Changes, excludes or restores an observation. The history keeps what it was."""
    return await api.with_body(correct.correct, name, id)


@router.get(
    "/history",
    **described(
        Role.VIEWER,
        (replies.HistoryPage, {"history": [examples.CHANGE], "next": ""}),
        query=requests.HistoryQuery,
    ),
)
async def list_history(api: Api, name: Name) -> Response:
    """Every change, oldest first: who, when, before, after and why."""
    return await api.with_query(reads.list_history, name)
