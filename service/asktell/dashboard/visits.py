"""What surrounds every request of the dashboard: the cookie, the guards and the error pages."""

import logging
from collections.abc import Callable, Coroutine
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from fastapi.routing import APIRoute

from asktell.api.exchange import Exchange
from asktell.api.problems import STATUSES, as_refusal, problem_response
from asktell.campaign import sessions
from asktell.campaign.errors import Code, Refusal
from asktell.campaign.service import Call
from asktell.dashboard.addresses import SIGN_IN
from asktell.dashboard.rendering import page

log = logging.getLogger(__name__)

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
# Only a script of this site can add a header: another site's would need our consent first.
_SCRIPT_HEADER = "x-asktell-page"


def cookie_name(request: Request) -> str:
    """Cookies ignore ports, and one computer may run several servers."""
    port = request.headers.get("host", "").rpartition(":")[2]
    return f"asktell_{port}" if port.isascii() and port.isdecimal() else "asktell"


def session_token(request: Request) -> str:
    return request.cookies.get(cookie_name(request), "")


async def _recognise(request: Request) -> Exchange:
    service, token = request.app.state.service, session_token(request)
    caller = await request.app.state.lanes.quick.run(lambda: sessions.recognise(service, token))
    request.scope["caller"] = caller
    return Exchange(request, Call(service, caller, request.headers.get("idempotency-key", "")))


Visit = Annotated[Exchange, Depends(_recognise)]


class _GuardedRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            try:
                if request.method != "GET" and _SCRIPT_HEADER not in request.headers:
                    detail = "Forms are taken only from the dashboard, with JavaScript on."
                    raise Refusal(Code.CROSS_ORIGIN, detail)
                response = await handle(request)
            except RequestValidationError:
                response = _refused(request, Refusal(Code.NOT_FOUND, "There is no such page."))
            except Exception as error:
                if (refusal := as_refusal(error)) is None:
                    raise
                if STATUSES[refusal.code] >= 500:
                    log.error("%s", error)
                response = _refused(request, refusal)
            response.headers.update(_HEADERS)
            return response

        return guarded


def _refused(request: Request, refusal: Refusal) -> Response:
    if _SCRIPT_HEADER in request.headers:
        response = problem_response(refusal)
        # A challenge for Basic credentials would open the browser's own password box.
        del response.headers["WWW-Authenticate"]
        return response
    if refusal.code is Code.UNAUTHORIZED:
        wanted = request.scope["path"]
        query = "" if wanted == "/" else f"?{urlencode({'next': wanted})}"
        return RedirectResponse(SIGN_IN + query, 303)
    status = STATUSES[refusal.code]
    response = page("refused", request.scope.get("caller"), refusal=refusal, status=status)
    response.status_code = status
    return response


def guarded_router(prefix: str = "") -> APIRouter:
    return APIRouter(prefix=prefix, route_class=_GuardedRoute)
