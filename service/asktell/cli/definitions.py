"""An experiment's definition, from a JSON or TOML file."""

import json
import re
import tomllib
from typing import Any

from asktell.client import Error
from asktell.sheets.text import decoded

_EXCERPT = 80


def read_definition(data: bytes, name: str) -> dict[str, Any]:
    if (text := decoded(data)) is None:
        raise Error(f"{name} is not text. Save it as JSON or TOML.")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.strip():
        raise Error(f"{name} is empty.")
    # No TOML document starts with a brace.
    is_json = text.lstrip().startswith("{") or name.lower().endswith(".json")
    try:
        found = json.loads(text, object_pairs_hook=_once_each) if is_json else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        refusal = Error(f"{name} is not valid {'JSON' if is_json else 'TOML'}: {error}")
        if place := re.search(r"line (\d+),? column (\d+)", str(error)):
            refusal.add_note(_excerpt(text, int(place[1]), int(place[2])))
        raise refusal from None
    if not isinstance(found, dict):
        raise Error(f"{name} must hold one object, with a name, parameters and outcomes.")
    return found


def _excerpt(text: str, line: int, column: int) -> str:
    """The line and the one before, where a stray comma is. Invisible characters are spelt out."""
    lines = text.split("\n")
    before = "".join(lines[line - 2 : line - 1]).strip()
    start = max(column - _EXCERPT // 2, 0)
    shown = f"Line {line} has {lines[line - 1][start : start + _EXCERPT].strip(' ')!r}"
    return f"{shown}, after {before[-_EXCERPT:]!r}." if before else f"{shown}."


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON readers keep the last of two equal keys, which would drop a bound unseen."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key!r} is given twice in one object")
        found[key] = value
    return found
