"""`asktell run`: any program as an instrument."""

import json
import math
import os
import re
import shutil
import subprocess
from collections.abc import Collection
from functools import partial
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
from asktell.cli.terminal import print_json, print_points, say
from asktell.wording import exact

if TYPE_CHECKING:
    from asktell.client import Observation, Result

# Other braces, as in JSON, pass through.
_PLACEHOLDER = re.compile(r"\{(\{[A-Za-z_]\w*\})\}|\{([A-Za-z_]\w*)\}")


def run(
    name: Name,
    command: Annotated[
        list[str],
        typer.Argument(metavar="COMMAND", help="After --. {NAME} stands for a parameter's value."),
    ],
    budget: Annotated[
        int | None, typer.Option(min=1, help="Stop when the experiment has this many results.")
    ] = None,
    keep_going: Annotated[
        bool,
        typer.Option("--keep-going", help="If the program exits with an error, tell a failure."),
    ] = False,
    client: ClientName = "",
    fixed: Fixed = None,
    as_json: AsJson = False,
    url: Url = None,
    wait: Wait = DEFAULT_WAIT,
) -> None:
    """Run a program for each point, and tell what it prints.

    The program gets the parameters in its arguments, and as JSON on standard input. The last line
    that it prints is the result: a number, a JSON object of outcomes, or the word failed.

    Example: asktell run coupling --budget 30 -- python measure.py {temperature}
    """
    held = read_pairs(fixed)
    with connected(url, wait, client) as server:
        experiment = server.experiment(name)
        _check(command, [each["name"] for each in experiment.definition()["parameters"]])
        measure = partial(_measure, name, command, keep_going)
        told = experiment.run(measure, budget, fixed=held)
        best = experiment.best()
        if as_json:
            print_json({"observations": told, "best": best})
            return
        say(f"Results told: {len(told):,}." + (" The best so far:" if best["observed"] else ""))
        if best["observed"]:
            print_points(best["observed"])


def _check(command: list[str], parameters: Collection[str]) -> None:
    """Before a point is asked for."""
    named = [name for argument in command for _, name in _PLACEHOLDER.findall(argument) if name]
    for name in named:
        if name not in parameters:
            raise typer.BadParameter(
                f"{{{name}}} is none of the parameters: {', '.join(parameters)}. "
                f"To pass it on as it is, write {{{{{name}}}}}."
            )
    if (program := shutil.which(command[0])) is None:
        raise typer.BadParameter(
            f"There is no program {command[0]!r} that can be run. No shell is used: "
            "give the program and its arguments as separate words."
        )
    if named and program.lower().endswith((".bat", ".cmd")):
        raise typer.BadParameter(
            "Windows passes a batch file's arguments through its shell. "
            "Have it read the JSON on its standard input instead."
        )


def _measure(name: str, command: list[str], keep_going: bool, point: "Observation") -> "Result":
    from asktell.client import Error

    number, parameters = point["id"], point["parameters"]
    arguments = [
        _PLACEHOLDER.sub(lambda found: found[1] or exact(parameters[found[2]]), argument)
        for argument in command[1:]
    ]
    done = subprocess.run(
        [shutil.which(command[0]) or command[0], *arguments],
        input=json.dumps(parameters).encode() + b"\n",
        stdout=subprocess.PIPE,
        env=os.environ | {"ASKTELL_EXPERIMENT": name, "ASKTELL_OBSERVATION": str(number)},
    )
    lines = done.stdout.decode("utf-8-sig", errors="replace").strip().splitlines()
    for line in lines:
        say(f"[{number}] {line.expandtabs()}", err=True)
    if done.returncode and keep_going:
        say(f"[{number}] Exit status {done.returncode}: told as failed.", err=True)
        return None
    if done.returncode:
        trouble = (
            f"exited with status {done.returncode}. To tell such points as failed, use --keep-going"
        )
    else:
        try:
            return _result(lines[-1].strip() if lines else "")
        except ValueError:
            trouble = "did not end its output with a number, a JSON object on one line, or 'failed'"
    error = Error(f"The program {trouble}.")
    error.add_note(f"If it has a result: asktell tell {name} {number} OUTCOME=VALUE")
    raise error


def _result(line: str) -> "Result":
    if line.startswith("{"):
        return dict(json.loads(line))
    return None if line.lower() in ("failed", "null") or math.isnan(float(line)) else float(line)
