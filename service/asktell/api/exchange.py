"""What a route is given: the caller behind the key, and a way to run a use case for them."""

import base64
from collections.abc import Callable
from typing import Annotated, Any

from fastapi import Depends
from pydantic_core import to_json
from starlette.requests import Request
from starlette.responses import Response

from asktell.api import bodies
from asktell.api.lanes import Lane, Lanes
from asktell.campaign import keys
from asktell.campaign.access import OPERATOR
from asktell.campaign.errors import Code, Refusal
from asktell.campaign.service import Call, Service
from asktell.definition.errors import Invalid, pointer_to

UseCase = Callable[..., Any]


def json_response(reply: Any, status: int = 200) -> Response:
    return Response(to_json(reply), status, media_type="application/json")


class Exchange:
    """Decoding and encoding happen on the lane's thread too, as a body may be large."""

    def __init__(self, request: Request, call: Call) -> None:
        self.request = request
        self.call = call
        self.lanes: Lanes = request.app.state.lanes

    async def run(
        self,
        use_case: UseCase,
        *path: Any,
        lane: Lane | None = None,
        respond: Callable[[Any], Response] = json_response,
    ) -> Response:
        return await (lane or self.lanes.quick).run(lambda: respond(use_case(self.call, *path)))

    async def with_query(self, use_case: UseCase, *path: Any, **options: Any) -> Response:
        return await self.run(use_case, *path, self._query(), **options)

    async def with_body(self, use_case: UseCase, *path: Any, **options: Any) -> Response:
        if self.request.query_params:
            # Else ?count=8 would quietly give one point.
            raise Refusal(Code.INVALID_REQUEST, "This call takes a JSON body, and no query string.")
        body = await bodies.read_bytes(self.request)
        return await self.run(lambda call: use_case(call, *path, bodies.decode(body)), **options)

    async def with_file(
        self, use_case: UseCase, *path: Any, limit: int = bodies.MAX_BODY_BYTES, **options: Any
    ) -> Response:
        """For a body that is a file, which leaves the options to the query string."""
        query, data = self._query(), await bodies.read_bytes(self.request, limit)
        return await self.run(use_case, *path, query, data, lane=self.lanes.files, **options)

    def _query(self) -> dict[str, str]:
        query = dict(self.request.query_params)
        for key, value in self.request.query_params.multi_items():
            if value != query[key]:
                raise Invalid(pointer_to(key), "Give this once. A list is written with commas")
        return query


async def _authenticate(request: Request) -> Exchange:
    service: Service = request.app.state.service
    secret = _secret(request.headers.get("authorization", ""))
    # The key in the settings needs no query, and so no thread.
    if keys.is_operator(service, secret):
        caller = OPERATOR
    else:
        caller = await request.app.state.lanes.quick.run(lambda: keys.identify(service, secret))
    request.scope["caller"] = caller
    request_id = request.headers.get("idempotency-key", "")
    return Exchange(request, Call(service, caller, request_id))


def _secret(header: str) -> str:
    scheme, _, credentials = header.strip().partition(" ")
    secret = ""
    if scheme.lower() == "bearer":
        secret = credentials.strip()
    elif scheme.lower() == "basic":
        try:
            secret = base64.b64decode(credentials).decode().partition(":")[2]
        except ValueError:
            raise Refusal(Code.UNAUTHORIZED, "The Basic credentials are malformed.") from None
    if not secret:
        detail = "Send a key as 'Authorization: Bearer KEY', or as a Basic password."
        raise Refusal(Code.UNAUTHORIZED, detail)
    return secret


Api = Annotated[Exchange, Depends(_authenticate)]
