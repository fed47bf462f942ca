"""What the commands that call a server share."""

import io
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from asktell.cli.terminal import say

if TYPE_CHECKING:
    from asktell.client import Client

DEFAULT_WAIT = 5.0
# The server's remedies are worded for HTTP. These go by a refusal's code, or by its pointer.
_HINTS = {
    "already_measured": "Here, that is `asktell correct`, or `asktell tell --replicate`.",
    "name_taken": "To create it under another name, add --name.",
    "/columns": "To say what a column holds, add --column HEADER=NAME.",
}

Name = Annotated[str, typer.Argument(metavar="EXPERIMENT", help="Its name.")]
Url = Annotated[
    str | None,
    typer.Option(help="Default: ASKTELL_URL, or this machine. The key is ASKTELL_API_KEY."),
]
Wait = Annotated[
    float, typer.Option(min=0, help="Seconds to keep trying while the server is away or busy.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]
ClientName = Annotated[
    str,
    typer.Option(
        envvar="ASKTELL_CLIENT", help="This rig's name. It gets its unanswered points back."
    ),
]
Fixed = Annotated[
    list[str] | None, typer.Option(metavar="NAME=VALUE", help="Hold a parameter. May be repeated.")
]


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(f"Warning: {record.getMessage()}", err=True)


@contextmanager
def connected(url: str | None, wait: float, name: str = "") -> Iterator["Client"]:
    """Shows what the user can put right as a few lines, not a traceback."""
    from asktell.client import Client, Error
    from asktell.remote.connection import log

    if isinstance(sys.stdout, io.TextIOWrapper):
        # A Windows pipe cannot take every character, and by then the server has acted.
        sys.stdout.reconfigure(errors="backslashreplace")
    log.addHandler(handler := _Warnings())
    try:
        with Client(url, name=name, patience=wait) as client:
            yield client
    except BrokenPipeError:
        raise
    except (Error, OSError, KeyboardInterrupt) as error:
        interrupted = isinstance(error, KeyboardInterrupt)
        say("Interrupted." if interrupted else f"Error: {error}", err=True)
        for line in (*_details(error), *getattr(error, "__notes__", ())):
            say(f"  {line}", err=True)
        raise typer.Exit(130 if interrupted else 1) from None
    finally:
        log.removeHandler(handler)


def _details(error: BaseException) -> list[str]:
    from asktell.client import Refused, Unreachable

    if isinstance(error, Unreachable):
        return ["Is the server running? Its address comes from --url or ASKTELL_URL."]
    if not isinstance(error, Refused):
        return []
    causes = {error.code, *(each["pointer"] for each in error.errors)}
    further = [f"{each['pointer']}: {each['detail']}" for each in error.errors[1:]]
    return further + [hint for cause, hint in _HINTS.items() if cause in causes]
