"""Refusals that point at the part of a request that caused them."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

MAX_ERRORS = 20
MAX_QUOTED = 60
# Other optimisers' words for ours. By spelling alone, "min" would be nearest to "unit".
_SYNONYMS = {
    word: ours
    for ours, words in {
        "low": "min minimum lower",
        "high": "max maximum upper",
        "real": "float double continuous",
        "values": "choices options levels categories",
        "goal": "direction",
        "count": "n q batch_size",
        "approximated": "pending running",
        "measured": "complete completed done",
    }.items()
    for word in words.split()
}


class Invalid(ValueError):
    """A bad value at a JSON pointer. Inside a validator, the pointer starts at that model."""

    def __init__(self, pointer: str, detail: str) -> None:
        super().__init__(detail)
        self.pointer = pointer
        self.detail = detail


def pointer_to(*path: str | int) -> str:
    """RFC 6901."""
    return "".join("/" + _printable(str(p)).replace("~", "~0").replace("/", "~1") for p in path)


def quoted(value: object) -> str:
    """A user's value, short enough and safe to repeat in a message."""
    text = repr(value)
    return text if len(text) <= MAX_QUOTED else text[: MAX_QUOTED - 1] + "…"


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """The message for a name that does not exist, with the nearest one that does."""
    by_folded = {option.casefold(): option for option in known}
    word = str(name)[:MAX_QUOTED].casefold()
    if word not in by_folded and _SYNONYMS.get(word) in by_folded:
        word = _SYNONYMS[word]
    nearest = get_close_matches(word, by_folded, n=1, cutoff=0)
    hint = f"; the nearest known is {quoted(by_folded[nearest[0]])}" if nearest else ""
    return f"Unknown {kind} {quoted(name)}{hint}"


def pointed_errors(error: ValidationError, body: Any) -> list[dict[str, str]]:
    """Pydantic's errors as `{pointer, detail}`, pointing into the body as it was sent."""
    return [_pointed(found, body) for found in error.errors(include_url=False)[:MAX_ERRORS]]


def _pointed(error: ErrorDetails, body: Any) -> dict[str, str]:
    path: list[str | int] = []
    # A location also names union members and normalised shapes, which the body does not have.
    for step in error["loc"]:
        in_object = isinstance(body, dict) and step in body
        in_array = isinstance(body, list) and isinstance(step, int) and step < len(body)
        if in_object or in_array:
            path.append(step)
            body = body[step]
    if error["type"] == "missing":
        key = error["loc"][-1]
        return {"pointer": pointer_to(*path, key), "detail": f"{quoted(key)} is required"}
    cause = error.get("ctx", {}).get("error")
    pointer = pointer_to(*path) + (cause.pointer if isinstance(cause, Invalid) else "")
    detail = str(cause) if isinstance(cause, ValueError) else error["msg"]
    return {"pointer": pointer, "detail": _printable(detail)}


def _printable(text: str) -> str:
    return text.encode(errors="replace").decode()
