"""`asktell create`, `asktell status` and `asktell best`."""

import shutil
import textwrap
from typing import TYPE_CHECKING, Annotated, Any

import typer

from asktell.cli.connecting import DEFAULT_WAIT, AsJson, Name, Url, Wait, connected
from asktell.cli.terminal import print_json, print_points, print_table, say
from asktell.wording import status_word

if TYPE_CHECKING:
    from asktell.client import Client

_COUNTED = ("measured", "approximated", "failed")
_PROSE_WIDTH = 100
_EXPORT_FORMAT = "asktell-experiment"


def create(
    file: Annotated[
        typer.FileBinaryRead,
        typer.Argument(metavar="FILE", help="A definition or a JSON export; - for standard input."),
    ],
    name: Annotated[str, typer.Option(help="Instead of the name in the file.")] = "",
    as_json: AsJson = False,
    url: Url = None,
    wait: Wait = DEFAULT_WAIT,
) -> None:
    """Create an experiment from a JSON or TOML file."""
    from asktell.cli.definitions import read_definition

    with connected(url, wait) as server:
        content = file.read()
        sent = read_definition(content, getattr(file, "name", "The input"))
        if sent.get("format") == _EXPORT_FORMAT:
            definition = _restored(server, content, name)
        else:
            definition = server.create(sent | ({"name": name} if name else {})).definition()
        if as_json:
            print_json(definition)
            return
        say(f"{definition['name']} is ready, with {_counts(definition)}.")
        say(f"Next: asktell ask {definition['name']}")


def status(
    name: Annotated[
        str, typer.Argument(metavar="EXPERIMENT", help="Without one, all are listed.")
    ] = "",
    as_json: AsJson = False,
    url: Url = None,
    wait: Wait = DEFAULT_WAIT,
) -> None:
    """Show how an experiment is going, and what to do next."""
    with connected(url, wait) as server:
        if not name:
            _list_experiments(server, as_json)
            return
        experiment = server.experiment(name)
        definition, report = experiment.definition(), experiment.report()
        pending = experiment.observations(status="approximated")
        if as_json:
            print_json({"experiment": definition, "pending": pending, "report": report})
            return
        say(f"{name} is {_state(definition)}, with {_counts(definition)}.")
        say()
        _paragraph(report["verdict"]["message"], "")
        for advice in report["advice"]:
            _paragraph(advice["message"], "! " if advice["level"] == "warning" else "- ")
        if pending:
            say()
            print_points(pending)


def best(name: Name, as_json: AsJson = False, url: Url = None, wait: Wait = DEFAULT_WAIT) -> None:
    """Show the best result, and the model's best guess."""
    with connected(url, wait) as server:
        found = server.experiment(name).best()
        if as_json:
            print_json(found)
            return
        for title, points in (
            ("Best measured", found["observed"]),
            ("Recommended by the model", found["recommended"]),
        ):
            say(f"{title}:" if points else f"{title}: nothing yet.")
            if points:
                print_points(points)


def _restored(server: "Client", export: bytes, name: str) -> dict[str, Any]:
    reply = server.restore(export, name or None)
    if renumbered := len(reply["renumbered"]):
        say(f"Warning: {renumbered:,} observations have new ids, as theirs were taken.", err=True)
    return dict(reply["experiment"])


def _list_experiments(server: "Client", as_json: bool) -> None:
    experiments = server.experiments()
    if as_json:
        print_json({"experiments": experiments})
    elif not experiments:
        say("There are no experiments yet. See `asktell create --help`.")
    else:
        rows = ([e["name"], _state(e), *(e["counts"][s] for s in _COUNTED)] for e in experiments)
        print_table(["experiment", "state", *map(status_word, _COUNTED)], rows)


def _state(definition: dict[str, Any]) -> str:
    return next((state for state in ("archived", "paused") if definition.get(state)), "open")


def _counts(definition: dict[str, Any]) -> str:
    counts = ", ".join(f"{definition['counts'][s]:,} {status_word(s)}" for s in _COUNTED)
    return (
        f"{counts}, of a budget of {definition['budget']:,}" if "budget" in definition else counts
    )


def _paragraph(text: str, bullet: str) -> None:
    width = min(shutil.get_terminal_size().columns, _PROSE_WIDTH)
    for line in textwrap.wrap(
        text, width, initial_indent=bullet, subsequent_indent=" " * len(bullet)
    ):
        say(line)
