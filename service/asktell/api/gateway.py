"""What surrounds every request: its id, the origin check, errors, the log line and metrics."""

import logging
import re
import secrets
import time
from typing import Any

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from asktell.api.metrics import Metrics
from asktell.api.problems import as_refusal, problem_response
from asktell.campaign.errors import Code, Refusal

log = logging.getLogger("asktell.requests")

_REQUEST_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
# The status that proxies log for a client that left before its reply.
CLIENT_LEFT = 499


class Gateway:
    def __init__(self, app: ASGIApp, metrics: Metrics, access_log: bool) -> None:
        self._app = app
        self._metrics = metrics
        self._access_log = access_log

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = time.perf_counter()
        headers = Headers(scope=scope)
        request_id = headers.get("x-request-id", "")
        if not _REQUEST_ID.fullmatch(request_id):
            request_id = secrets.token_hex(8)
        status, code = CLIENT_LEFT, ""

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [
                    *message["headers"],
                    (b"x-request-id", request_id.encode()),
                    (b"x-content-type-options", b"nosniff"),
                ]
            await send(message)

        try:
            _check_origin(headers)
            await self._app(scope, receive, send_with_id)
        except ClientDisconnect:
            pass
        except Exception as error:
            refusal = _explained(error, request_id)
            if status != CLIENT_LEFT:
                raise
            code = refusal.code
            await problem_response(refusal)(scope, receive, send_with_id)
        finally:
            self._record(scope, request_id, status, code, time.perf_counter() - started)
        return None

    def _record(
        self, scope: Scope, request_id: str, status: int, code: str, seconds: float
    ) -> None:
        # The route's pattern, as a raw path or query string could hold a misplaced key.
        route = scope.get("route")
        served = scope["method"] in (getattr(route, "methods", None) or ())
        method, pattern = (scope["method"], getattr(route, "path", "")) if served else ("", "")
        self._metrics.observe(method, pattern, status, code, seconds)
        if not self._access_log:
            return
        fields: dict[str, Any] = {
            "request_id": request_id,
            "method": scope["method"],
            "route": pattern,
            "status": status,
            "code": code,
            "ms": round(1000 * seconds, 1),
        }
        if caller := scope.get("caller"):
            fields["key"] = caller.name
            if code != Code.NOT_FOUND and "name" in scope["path_params"]:
                fields["experiment"] = scope["path_params"]["name"]
        log.info("request", extra={"fields": fields})


def _check_origin(headers: Headers) -> None:
    """A browser that has remembered a Basic password would lend it to any page."""
    origin = headers.get("origin")
    if origin is not None and origin.partition("://")[2].lower() != headers.get("host", "").lower():
        raise Refusal(Code.CROSS_ORIGIN, "Requests from pages of other sites are refused.")


def _explained(error: Exception, request_id: str) -> Refusal:
    extra = {"fields": {"request_id": request_id}}
    refusal = as_refusal(error)
    if refusal is None:
        log.error("Unexpected error", exc_info=error, extra=extra)
        return Refusal(Code.INTERNAL_ERROR, f"Something broke. The log has it as {request_id}.")
    if refusal.code in (Code.DATABASE_UNAVAILABLE, Code.STORAGE_FULL):
        log.error("%s", error, extra=extra)
    return refusal
