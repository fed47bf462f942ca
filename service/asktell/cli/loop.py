"""`asktell ask`, `asktell tell` and `asktell correct`."""

from typing import TYPE_CHECKING, Annotated

import typer

from asktell.cli.connecting import (
    DEFAULT_WAIT,
    AsJson,
    ClientName,
    Fixed,
    Name,
    Url,
    Wait,
    connected,
)
from asktell.cli.pairs import read_pairs
from asktell.cli.terminal import print_json, print_points

if TYPE_CHECKING:
    from asktell.client import Observation

Std = Annotated[
    list[str] | None,
    typer.Option(metavar="OUTCOME=VALUE", help="A measurement's standard deviation."),
]


def ask(
    name: Name,
    count: Annotated[int, typer.Option("--count", "-n", min=1, help="How many points.")] = 1,
    client: ClientName = "",
    fixed: Fixed = None,
    acquisition: Annotated[str, typer.Option(help="For this ask only, such as ucb.")] = "",
    as_json: AsJson = False,
    url: Url = None,
    wait: Wait = DEFAULT_WAIT,
) -> None:
    """Ask for points to run."""
    held = read_pairs(fixed)
    with connected(url, wait, client) as server:
        _show(server.experiment(name).ask(count, fixed=held, acquisition=acquisition), as_json)


def tell(
    name: Name,
    result: Annotated[
        list[str] | None,
        typer.Argument(metavar="RESULT", help="An id, then OUTCOME=VALUE: 41 yield=68.4"),
    ] = None,
    at: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=VALUE", help="What was really run; all of it, if without an id."
        ),
    ] = None,
    std: Std = None,
    failed: Annotated[bool, typer.Option("--failed", help="These conditions fail.")] = False,
    cancelled: Annotated[bool, typer.Option("--cancelled", help="It was not run.")] = False,
    replicate: Annotated[
        bool, typer.Option("--replicate", help="Another measurement at this id's point.")
    ] = False,
    note: Annotated[str, typer.Option(help="Kept with the result.")] = "",
    client: ClientName = "",
    as_json: AsJson = False,
    url: Url = None,
    wait: Wait = DEFAULT_WAIT,
) -> None:
    """Tell a result."""
    pairs = list(result or ())
    number = int(pairs.pop(0)) if pairs and pairs[0].isdecimal() else None
    values = read_pairs(pairs, numbers_only=True)
    if number is None and not at:
        raise typer.BadParameter("Give the point's id, or its parameters with --at.")
    if failed and cancelled:
        raise typer.BadParameter("Choose one of --failed and --cancelled.")
    if not (values or failed or cancelled):
        raise typer.BadParameter("Give OUTCOME=VALUE, --failed or --cancelled.")
    details = {
        "parameters": read_pairs(at),
        "std": read_pairs(std, numbers_only=True),
        "status": "failed" if failed else "cancelled" if cancelled else None,
        "replicate": replicate,
        "note": note,
    }
    with connected(url, wait, client) as server:
        _show([server.experiment(name).tell(number, values, **details)], as_json)


def correct(
    name: Name,
    number: Annotated[int, typer.Argument(metavar="ID", min=0, help="The observation's.")],
    reason: Annotated[str, typer.Option(help="Kept in the history.")],
    values: Annotated[
        list[str] | None, typer.Argument(metavar="OUTCOME=VALUE", help="The right values.")
    ] = None,
    at: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="What was really run.")
    ] = None,
    std: Std = None,
    status: Annotated[
        str, typer.Option(help="excluded strikes it out, and measured restores it.")
    ] = "",
    as_json: AsJson = False,
    url: Url = None,
    wait: Wait = DEFAULT_WAIT,
) -> None:
    """Correct or exclude a result."""
    changes = {
        "values": read_pairs(values, numbers_only=True),
        "parameters": read_pairs(at),
        "std": read_pairs(std, numbers_only=True),
        "status": status,
    }
    with connected(url, wait) as server:
        _show([server.experiment(name).correct(number, reason, **changes)], as_json)


def _show(observations: list["Observation"], as_json: bool) -> None:
    if as_json:
        print_json({"observations": observations})
    else:
        print_points(observations)
