"""What an entry of the history changed, as lines for a person."""

from collections.abc import Iterator
from typing import Any

from asktell.campaign.replies import Change
from asktell.wording import exact, status_word

MAX_LINES = 12
_MAX_LETTERS = 160
# Their entries need no heading: their names say what they are.
_TRANSPARENT = ("parameters", "outcomes", "values")
_UNINTERESTING = ("predicted", "suggested", "told_at", "created_at", "offered_at")


def lines(change: Change) -> list[str]:
    if change["action"] == "ask":
        return [f"no. {numbers}" for _, numbers in _leaves("", change["after"].get("observations"))]
    before, after = (dict(_leaves("", side)) for side in (change["before"], change["after"]))
    found = [
        f"{key}: {before[key]} → {after.get(key, 'none')}"
        if key in before
        else f"{key}: {after[key]}"
        for key in after | before
        if before.get(key) != after.get(key)
    ]
    hidden = len(found) - MAX_LINES
    return found if hidden <= 0 else [*found[:MAX_LINES], f"and {hidden:,} more"]


def _leaves(path: str, value: Any) -> Iterator[tuple[str, str]]:
    if (
        value
        and isinstance(value, list)
        and all(isinstance(v, dict) and "name" in v for v in value)
    ):
        value = {v["name"]: {key: v[key] for key in v if key != "name"} for v in value}
    if isinstance(value, dict):
        for key, inner in value.items():
            if path or key not in _UNINTERESTING:
                step = (
                    "" if not path and key in _TRANSPARENT and not isinstance(inner, str) else key
                )
                yield from _leaves(f"{path} {step}".strip(), inner)
    elif words := ", ".join(map(exact, value if isinstance(value, list) else [value])):
        words = status_word(words) if path == "status" else words
        yield path, words if len(words) <= _MAX_LETTERS else words[:_MAX_LETTERS] + "…"
