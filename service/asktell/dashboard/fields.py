"""Turns the text of a form's fields into the body of a request.

A field's name is the JSON pointer of its value, then how to read it: `/values/yield:reading`.
So a refusal, which points into the body, also points at the field to put right.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

from asktell.definition.base import json_object, text
from asktell.definition.errors import Invalid, quoted
from asktell.sheets.numbers import written

Body = dict[str, Any]

_NAME = re.compile(r"((?:/\w{1,63}){1,4})(?::(\w+))?", re.ASCII)
_PLUS_OR_MINUS = re.compile(r"±|\+/?-")


def number(typed: str) -> float | None:
    """None for a blank. The pages print decimal points, so a point is never taken for thousands."""
    if not typed.strip():
        return None
    found = written(typed)
    if found is None:
        raise ValueError(f"{quoted(typed)} is not a number")
    if found.unit:
        raise ValueError(f"Type the number alone, without {quoted(found.unit)}")
    if found.is_ambiguous and "," in typed:
        raise ValueError(f"Is that {' or '.join(found.readings.values())}? Type the one you mean")
    return float(found.readings.get("point") or found.readings["comma"])


def entries(typed: str) -> list[str]:
    """A list, split at the strongest separator that it has: 1,4-dioxane and 0,5 are entries."""
    separator = next((mark for mark in ("\n", ";", ", ") if mark in typed), ",")
    return [entry.strip() for entry in typed.split(separator) if entry.strip()]


_READERS: dict[str | None, Callable[[str], Any]] = {
    None: lambda typed: typed.strip() or None,
    "verbatim": str,
    "number": number,
    "count": number,
    "flag": bool,
    "lines": lambda typed: [line.strip() for line in typed.splitlines() if line.strip()],
}


def read_fields(sent: Any) -> Body:
    """A blank field is None."""
    body: Body = {}
    for name, typed in _as_object(sent).items():
        match = _NAME.fullmatch(name)
        if match is None or match[2] not in (*_READERS, "reading"):
            raise Invalid("", f"There is no field {quoted(name)}")
        try:
            for pointer, value in _values(match[1], match[2], text(typed)):
                _put(body, pointer, value)
        except ValueError as error:
            raise Invalid(match[1], str(error)) from None
    return body


def group(body: Body, key: str) -> Body:
    """What the fields under one key held."""
    return _as_object(body.get(key, {}))


def without_blanks(body: Body) -> Body:
    inner = {k: without_blanks(v) if isinstance(v, dict) else v for k, v in body.items()}
    return {key: value for key, value in inner.items() if value not in (None, {})}


def _as_object(sent: Any) -> Body:
    try:
        return json_object(sent)
    except ValueError as error:
        raise Invalid("", str(error)) from None


def _values(pointer: str, kind: str | None, typed: str) -> Iterator[tuple[str, Any]]:
    if kind != "reading":
        yield pointer, _READERS[kind](typed)
        return
    value, *spread = _PLUS_OR_MINUS.split(typed, maxsplit=1)
    if spread and not value.strip():
        raise ValueError("A standard deviation needs a value before it")
    yield pointer, number(value)
    yield pointer.replace("/values/", "/std/", 1), number("".join(spread))


def _put(body: Body, pointer: str, value: Any) -> None:
    *parents, last = pointer.split("/")[1:]
    for key in parents:
        body = json_object(body.setdefault(key, {}))
    body[last] = value
