"""Repeated keys in JSON. The server and the command line both import this, so it stays light."""

import reprlib
from typing import Any


def unambiguous_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An `object_pairs_hook`. To keep the last of two values would drop a result or a bound."""
    whole = dict(pairs)
    if len(whole) < len(pairs):
        for key, value in pairs:
            # NaN is not equal to itself.
            if value is not whole[key] and value != whole[key]:
                raise ValueError(f"An object has the key {reprlib.repr(key)} twice")
    return whole
