"""Reads a request's body as JSON, whatever its Content-Type says."""

import json
import re
from typing import Any

from starlette.requests import Request

from asktell.campaign.errors import Code, Refusal
from asktell.json_keys import unambiguous_object

MAX_BODY_BYTES = 32 * 2**20
MAX_DEPTH = 32
_JSON_START = re.compile(r"\s*(\{|\[\s*[\[\]{]|(null)?\s*$)")


async def read_bytes(request: Request, limit: int = MAX_BODY_BYTES) -> bytes:
    declared = request.headers.get("content-length", "")
    if declared.isdecimal():
        _check_size(int(declared), limit)
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        _check_size(len(body), limit)
    return bytes(body)


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        detail = f"A body may take {limit // 2**20} MB. Send it in several parts."
        raise Refusal(Code.BODY_TOO_LARGE, detail)


def is_json(body: bytes) -> bool:
    """For a call that also takes a table. Clients' Content-Types cannot be trusted to tell."""
    start = body[:1000].decode(json.detect_encoding(body), errors="replace")
    return _JSON_START.match(start) is not None


def decode(body: bytes) -> Any:
    """An empty body is an empty object. Bare NaN and a byte-order mark are taken."""
    if not body.strip():
        return {}
    try:
        value = json.loads(body, object_pairs_hook=unambiguous_object)
    except RecursionError:
        raise _too_deep() from None
    except UnicodeDecodeError as error:
        detail = f"The body is not UTF-8, at byte {error.start}. Send it with charset=utf-8."
        raise Refusal(Code.INVALID_JSON, detail) from None
    except json.JSONDecodeError as error:
        raise Refusal(Code.INVALID_JSON, f"The body is not JSON: {error}") from None
    except ValueError as error:
        raise Refusal(Code.INVALID_JSON, f"{error}.") from None
    _check_depth(value)
    # MATLAB encodes "nothing" as [].
    return {} if value is None or value == [] else value


def _check_depth(value: Any) -> None:
    level: list[Any] = [[value]]
    for _ in range(MAX_DEPTH + 1):
        level = [
            item
            for container in level
            for item in (container.values() if isinstance(container, dict) else container)
            if type(item) in (dict, list)
        ]
        if not level:
            return
    raise _too_deep()


def _too_deep() -> Refusal:
    return Refusal(Code.INVALID_JSON, f"JSON may be nested {MAX_DEPTH} levels deep.")
