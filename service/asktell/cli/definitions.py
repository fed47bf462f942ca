"""An experiment's definition, from a JSON or TOML file."""

import json
import re
import tomllib
from typing import Any

from asktell.client import Error
from asktell.json_keys import unambiguous_object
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
        if is_json:
            found = json.loads(text, object_pairs_hook=unambiguous_object)
        else:
            found = tomllib.loads(text)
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
