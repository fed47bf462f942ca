"""An experiment's definition, from a JSON or TOML file."""

import json
import tomllib
from typing import Any

from charset_normalizer import from_bytes

from asktell.client import Error
from asktell.sheets.delimited import ENCODINGS


def read_definition(data: bytes, name: str) -> dict[str, Any]:
    match = from_bytes(data, cp_isolation=ENCODINGS, threshold=1).best()
    if match is None:
        raise Error(f"{name} is not text. Save it as JSON or TOML.")
    text = str(match).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if not text.strip():
        raise Error(f"{name} is empty.")
    # No TOML document starts with a brace.
    is_json = text.lstrip().startswith("{") or name.lower().endswith(".json")
    try:
        found = json.loads(text, object_pairs_hook=_once_each) if is_json else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise Error(f"{name} is not valid {'JSON' if is_json else 'TOML'}: {error}") from None
    if not isinstance(found, dict):
        raise Error(f"{name} must hold one object, with a name, parameters and outcomes.")
    return found


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON readers keep the last of two equal keys, which would drop a bound unseen."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key!r} is given twice in one object")
        found[key] = value
    return found
