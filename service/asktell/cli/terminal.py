"""Output for people and for scripts. Users' text is shown, and never acted on by the terminal."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import typer

# Control characters, and those that reverse the direction of what follows.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# A table is never cropped to fit: a number cut short is another number.
_UNLIMITED = 1_000_000


def inert(text: str) -> str:
    return _ACTIVE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def say(text: str = "", err: bool = False) -> None:
    typer.echo(inert(text), err=err)


def print_json(value: Any) -> None:
    typer.echo(json.dumps(value, indent=2))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(Text(inert(heading)))
    for row in rows:
        table.add_row(*(Text(inert(as_text(cell))) for cell in row))
    Console(width=_UNLIMITED).print(table)


def as_text(value: Any) -> str:
    """With every digit, and none that was not typed."""
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def print_points(points: Sequence[Mapping[str, Any]]) -> None:
    """Observations or recommendations, with the columns that any of them has."""
    rows = [_cells(point) for point in points]
    columns = sorted({column: None for row in rows for column in row}, key=lambda key: key[0])
    print_table([name for _, name in columns], ([row.get(c, "") for c in columns] for row in rows))


def _cells(point: Mapping[str, Any]) -> dict[tuple[int, str], Any]:
    """Keyed by a group's place as well, since a parameter may be called `id` or `note`."""
    status = {"approximated": "pending"}.get(point.get("status", ""), point.get("status"))
    expected = {} if point.get("values") else point["predicted"]
    groups = [
        {"id": point.get("id"), "status": status},
        point["parameters"],
        point.get("values", {}),
        {f"expected {name}": _belief(belief) for name, belief in expected.items()},
        {"client": point.get("client") or None, "note": point.get("note") or None},
    ]
    return {
        (place, name): value
        for place, group in enumerate(groups)
        for name, value in group.items()
        if value is not None
    }


def _belief(belief: Mapping[str, float]) -> str:
    rounded = (f"{belief[key]:.{n}g}" for key, n in (("mean", 4), ("std", 2)) if key in belief)
    return " ± ".join(as_text(float(number)) for number in rounded)
