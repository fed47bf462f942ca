"""Why a request is refused."""

from collections.abc import Sequence
from enum import StrEnum, auto
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from asktell.definition.errors import pointed_errors

M = TypeVar("M", bound=BaseModel)


class Code(StrEnum):
    """Programs branch on these, so none is ever renamed."""

    INVALID_JSON = auto()
    UNAUTHORIZED = auto()
    FORBIDDEN = auto()
    CROSS_ORIGIN = auto()
    NOT_FOUND = auto()
    METHOD_NOT_ALLOWED = auto()
    NAME_TAKEN = auto()
    ALREADY_MEASURED = auto()
    SPACE_EXHAUSTED = auto()
    NO_FEASIBLE_POINT = auto()
    BUDGET_REACHED = auto()
    PAUSED = auto()
    ARCHIVED = auto()
    NOT_ARCHIVED = auto()
    NOT_ENOUGH_DATA = auto()
    STALE_REQUEST = auto()
    LIMIT_REACHED = auto()
    BODY_TOO_LARGE = auto()
    INVALID_REQUEST = auto()
    ORPHANED_DATA = auto()
    IDEMPOTENCY_KEY_REUSED = auto()
    OVERLOADED = auto()
    INTERNAL_ERROR = auto()
    DATABASE_UNAVAILABLE = auto()
    STORAGE_FULL = auto()


class Refusal(Exception):
    def __init__(self, code: Code, detail: str, errors: Sequence[dict[str, str]] = ()) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.errors = list(errors)


class Superseded(Exception):
    """What was worked out without the lock no longer holds, and has to be worked out again."""


def refusal_at(code: Code, pointer: str, detail: str) -> Refusal:
    return Refusal(code, detail, [{"pointer": pointer, "detail": detail}])


def parse(model: type[M], body: Any) -> M:
    try:
        return model.model_validate(body)
    except ValidationError as error:
        raise invalid_request(pointed_errors(error, body)) from None


def invalid_request(errors: Sequence[dict[str, str]]) -> Refusal:
    first = ": ".join(filter(None, (errors[0]["pointer"], errors[0]["detail"])))
    more = f" (and {len(errors) - 1} more)" if len(errors) > 1 else ""
    return Refusal(Code.INVALID_REQUEST, first + more, errors)
