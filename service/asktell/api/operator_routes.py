"""Routes for whoever runs the server: keys, health and metrics."""

from functools import partial

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST
from typing_extensions import TypedDict

from asktell.api import examples
from asktell.api.exchange import Api, json_response
from asktell.api.openapi import Number, described
from asktell.campaign import keys
from asktell.campaign.access import Role
from asktell.campaign.requests import Page

router = APIRouter(tags=["Operations"])


class Health(TypedDict):
    status: str


_HEALTHY = Health(status="ok")
_METRICS = {"content": {"text/plain": {"example": 'asktell_requests_total{status="200"} 12.0'}}}


@router.post(
    "/v1/keys",
    **described(
        Role.ADMIN,
        (keys.NewKey, {**examples.KEY, "key": "asktell_..."}),
        body=(keys.KeyRequest, examples.KEY_REQUEST),
        statuses=(201,),
    ),
)
async def create_key(api: Api) -> Response:
    """The key is shown this once; only its hash is stored."""
    return await api.with_body(keys.create_key, respond=partial(json_response, status=201))


@router.get(
    "/v1/keys",
    **described(Role.ADMIN, (keys.KeyPage, {"keys": [examples.KEY], "next": ""}), query=Page),
)
async def list_keys(api: Api) -> Response:
    """Revoked keys are listed too, as the history names them."""
    return await api.with_query(keys.list_keys)


@router.delete(
    "/v1/keys/{id}",
    **described(Role.ADMIN, (keys.Key, {**examples.KEY, "revoked_at": examples.TIME})),
)
async def revoke_key(api: Api, id: Number) -> Response:
    """Takes effect at once, in every process."""
    return await api.run(keys.revoke_key, id)


@router.get("/healthz", **described(None, (Health, _HEALTHY)))
async def check_health() -> Response:
    """Whether this process is alive."""
    return json_response(_HEALTHY)


@router.get("/readyz", **described(None, (Health, _HEALTHY)))
async def check_readiness(request: Request) -> Response:
    """Whether this process can reach the database: 503 if not."""
    await request.app.state.lanes.quick.run(request.app.state.service.database.ping)
    return json_response(_HEALTHY)


@router.get(
    "/metrics", response_class=Response, responses={200: _METRICS}, **described(Role.VIEWER, None)
)
async def get_metrics(api: Api) -> Response:
    """Request counts and times for Prometheus, summed over this server's workers."""
    api.call.caller.require_unlimited(Role.VIEWER)
    text = await api.lanes.quick.run(api.request.app.state.metrics.exposition)
    return Response(text, media_type=CONTENT_TYPE_LATEST)
