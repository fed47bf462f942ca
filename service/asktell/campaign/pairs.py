"""A map in a query string, where not every instrument can escape JSON."""

import json
import re
from typing import Any

from asktell.json_keys import unambiguous_object


def read_pairs(text: str, pair: re.Pattern[str], example: dict[str, Any]) -> dict[str, Any]:
    """`a:1,b:2`, or a JSON object. The groups of `pair` are a key and its value."""
    if text.lstrip().startswith("{"):
        try:
            return dict(json.loads(text, object_pairs_hook=unambiguous_object))
        except (json.JSONDecodeError, RecursionError):
            raise ValueError(f"This is not JSON. Write {json.dumps(example)}") from None
    parts = [part for part in text.split(",") if part]
    found = [match for part in parts if (match := pair.fullmatch(part))]
    if len(found) < len(parts):
        plain = ",".join(f"{key}:{value}" for key, value in example.items())
        raise ValueError(f"Write {plain}, or {json.dumps(example)}")
    return unambiguous_object([(match[1].strip(), match[2].strip()) for match in found])
