"""`asktell demo`: a throwaway server, with a simulated lab at work on it."""

import os
import signal
import socket
import threading
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from asktell.cli.operating import fail
from asktell.cli.serve import serve

_HOST = "127.0.0.1"


def demo(
    port: Annotated[int, typer.Option(min=0, max=65535, help="Default: any free one.")] = 0,
    budget: Annotated[int, typer.Option(min=1, help="How many reactions to run.")] = 60,
    seconds: Annotated[float, typer.Option(min=0, max=3600, help="For each reaction.")] = 6,
) -> None:
    """Watch a simulated lab on the dashboard. Nothing is kept."""
    try:
        with socket.create_server((_HOST, port)) as probe:
            port = probe.getsockname()[1]
    except OSError as error:
        fail(f"Port {port} cannot be used: {error.strerror}")
    # So that the folder is removed, however the demo is asked to end.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    closing = threading.Event()
    with TemporaryDirectory(prefix="asktell-demo-", ignore_cleanup_errors=True) as folder:
        # Simulated results must never reach a real database.
        for variable in [name for name in os.environ if name.upper().startswith("ASKTELL_")]:
            del os.environ[variable]
        os.environ.update(ASKTELL_DATA_DIR=folder, ASKTELL_ACCESS_LOG="false")
        lab = (port, budget, seconds, closing)
        threading.Thread(target=_open_lab, args=lab, daemon=True).start()
        try:
            serve(_HOST, port)
        finally:
            closing.set()


def _open_lab(port: int, budget: int, seconds: float, closing: threading.Event) -> None:
    while not _listens(port):
        if closing.wait(0.1):
            return

    from asktell.cli.simulation import DEFINITION, RIGS, Rig
    from asktell.client import Client
    from asktell.remote.connection import log

    # Idle rigs keep asking, and would keep saying that the budget is spent.
    log.setLevel("ERROR")
    url = f"http://{_HOST}:{port}"
    with Client(url) as client:
        client.create(DEFINITION, budget=budget)
    typer.echo(f"{len(RIGS)} simulated reactors are at work on {budget} reactions.")
    typer.echo("Open the dashboard's link above to watch them. Ctrl-C ends the demo.")
    for name in RIGS:
        Rig(url, name, seconds, closing).start()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((_HOST, port)) == 0
