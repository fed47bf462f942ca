"""Output for people and for scripts. Users' text is shown, and never acted on by the terminal."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import typer

from asktell.wording import exact, status_word

# Control characters, and those that reverse the direction of what follows.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def _inert(text: str) -> str:
    return _ACTIVE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def say(text: str = "", err: bool = False) -> None:
    typer.echo(_inert(text), err=err)


def print_json(value: Any) -> None:
    typer.echo(json.dumps(value, indent=2))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """It is never cropped to fit: a number cut short is another number."""
    from rich.cells import cell_len

    lines = [[_inert(exact(cell)) for cell in row] for row in (headings, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        padded = (c + " " * (width - cell_len(c)) for c, width in zip(line, widths, strict=True))
        typer.secho("  ".join(padded).rstrip(), bold=line is lines[0] or None)


def print_groups(rows: Iterable[Sequence[Mapping[str, Any]]]) -> None:
    """A table with the columns that any row has. Each row is some groups of named cells.

    Groups keep names apart, since a parameter may be called `id` or `note`.
    """
    cells = [
        {(i, k): v for i, group in enumerate(row) for k, v in group.items() if v is not None}
        for row in rows
    ]
    columns = sorted({column: None for row in cells for column in row}, key=lambda key: key[0])
    print_table([name for _, name in columns], ([row.get(c, "") for c in columns] for row in cells))


def print_points(points: Sequence[Mapping[str, Any]]) -> None:
    """Observations or recommendations."""
    print_groups(map(_groups, points))


def _groups(point: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    expected = {} if point.get("values") else point["predicted"]
    return [
        {"id": point.get("id"), "status": status_word(point.get("status", "")) or None},
        point["parameters"],
        point.get("values", {}),
        {f"expected {name}": _belief(belief) for name, belief in expected.items()},
        {"client": point.get("client") or None, "note": point.get("note") or None},
    ]


def _belief(belief: Mapping[str, float]) -> str:
    rounded = (f"{belief[key]:.{n}g}" for key, n in (("mean", 4), ("std", 2)) if key in belief)
    return " ± ".join(exact(float(number)) for number in rounded)
