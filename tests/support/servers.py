"""Servers on loopback: on a thread of the test's process, or as `asktell serve` itself."""

import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import httpx
import uvicorn

from asktell.dashboard.app import create_app
from asktell.settings import Settings
from tests.support.lab import KEY, Lab

# Only a bound on hanging: no test passes or fails by being quick.
PATIENCE_SECONDS = 90


def wait_until(condition: Callable[[], Any]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "Gave up waiting"
        time.sleep(0.01)


class ThreadServer:
    """Starts in milliseconds and can be monkeypatched. It shares no cache with another."""

    def __init__(self, database_url: str, **settings: Any) -> None:
        self.database_url = database_url
        self.app = create_app(Settings(database_url=database_url, api_key=KEY, **settings))
        self.service = self.app.state.service
        config = uvicorn.Config(
            self.app, port=0, log_config=None, access_log=False, ws="none", timeout_keep_alive=600
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, daemon=True)
        self._thread.start()
        wait_until(lambda: self._server.started)
        self.port = self._server.servers[0].sockets[0].getsockname()[1]
        self.lab = Lab(f"http://127.0.0.1:{self.port}")

    def stop(self, wait: bool = True) -> None:
        self.lab.close()
        self._server.should_exit = True
        if wait:
            self._thread.join()


def environment(folder: Path, **variables: str) -> dict[str, str]:
    """For a child process that must not see the developer's own settings or data."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("ASKTELL_")}
    return {**inherited, "ASKTELL_DATA_DIR": str(folder), **variables}


class ProcessServer:
    """A real `asktell serve`. Call `ready` before use, so that several can start at once."""

    def __init__(self, database_url: str, folder: Path, *flags: str, **variables: str) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.lab = Lab(f"http://127.0.0.1:{self.port}")
        self._log = folder / f"server-{self.port}.log"
        variables = {"ASKTELL_DATABASE_URL": database_url, "ASKTELL_API_KEY": KEY, **variables}
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "asktell.cli", "serve", "--port", str(self.port), *flags],
                env=environment(folder, **variables),
                stdout=log,
                stderr=log,
            )

    @property
    def output(self) -> str:
        return self._log.read_text("utf-8")

    def ready(self) -> Lab:
        def answers() -> bool:
            assert self.process.poll() is None, self.output
            try:
                return self.lab.http.get("/readyz").is_success
            except httpx.TransportError:
                time.sleep(0.05)
                return False

        wait_until(answers)
        return self.lab

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def stop(self) -> None:
        self.lab.close()
        self.process.terminate()
        self.process.wait(PATIENCE_SECONDS)
