"""Errors as RFC 9457 problem details."""

import json
from http import HTTPStatus

from starlette.responses import Response
from typing_extensions import TypedDict

from asktell.campaign.errors import Code, Refusal, invalid_request
from asktell.definition.errors import Invalid
from asktell.sheets.cells import TooLarge
from asktell.store.batching import QueueFull
from asktell.store.errors import DatabaseUnavailable, StorageFull

MEDIA_TYPE = "application/problem+json"

STATUSES = {
    Code.INVALID_JSON: 400,
    Code.UNAUTHORIZED: 401,
    Code.FORBIDDEN: 403,
    Code.CROSS_ORIGIN: 403,
    Code.NOT_FOUND: 404,
    Code.METHOD_NOT_ALLOWED: 405,
    Code.NAME_TAKEN: 409,
    Code.ALREADY_MEASURED: 409,
    Code.SPACE_EXHAUSTED: 409,
    Code.NO_FEASIBLE_POINT: 409,
    Code.BUDGET_REACHED: 409,
    Code.PAUSED: 409,
    Code.ARCHIVED: 409,
    Code.NOT_ARCHIVED: 409,
    Code.NOT_ENOUGH_DATA: 409,
    Code.STALE_REQUEST: 409,
    Code.LIMIT_REACHED: 409,
    Code.BODY_TOO_LARGE: 413,
    Code.INVALID_REQUEST: 422,
    Code.ORPHANED_DATA: 422,
    Code.IDEMPOTENCY_KEY_REUSED: 422,
    Code.OVERLOADED: 429,
    Code.INTERNAL_ERROR: 500,
    Code.DATABASE_UNAVAILABLE: 503,
    Code.STORAGE_FULL: 507,
}
_HEADERS = {
    # Some clients send Basic credentials only once they are challenged for them.
    Code.UNAUTHORIZED: {"WWW-Authenticate": 'Basic realm="asktell", Bearer'},
    Code.OVERLOADED: {"Retry-After": "1"},
    Code.DATABASE_UNAVAILABLE: {"Retry-After": "2"},
    Code.STORAGE_FULL: {"Retry-After": "60"},
}


class Cause(TypedDict):
    pointer: str
    detail: str


class Problem(TypedDict):
    title: str
    status: int
    code: Code
    detail: str
    errors: list[Cause]


def as_refusal(error: Exception) -> Refusal | None:
    """None for an error that nothing foresaw."""
    match error:
        case Refusal():
            return error
        case Invalid():
            return invalid_request([{"pointer": error.pointer, "detail": error.detail}])
        case TooLarge():
            return Refusal(Code.BODY_TOO_LARGE, str(error))
        case QueueFull():
            return Refusal(Code.OVERLOADED, "Too many requests are waiting. Nothing was changed.")
        case StorageFull():
            detail = f"{error} Nothing was stored: send this again once there is room."
            return Refusal(Code.STORAGE_FULL, detail)
        case DatabaseUnavailable():
            # The cause names hosts and users, so it goes to the log alone.
            return Refusal(Code.DATABASE_UNAVAILABLE, "The database is unavailable. Try again.")
    return None


def problem_response(refusal: Refusal) -> Response:
    status = STATUSES[refusal.code]
    problem = Problem(
        title=HTTPStatus(status).phrase,
        status=status,
        code=refusal.code,
        detail=refusal.detail,
        errors=[Cause(pointer=e["pointer"], detail=e["detail"]) for e in refusal.errors],
    )
    body = json.dumps(problem, ensure_ascii=False).encode(errors="replace")
    return Response(body, status, _HEADERS.get(refusal.code), MEDIA_TYPE)
