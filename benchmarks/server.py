"""A real `asktell serve` on loopback, with a key and, by default, a database of its own."""

import os
import secrets
import shutil
import socket
import subprocess
import sysconfig
import tempfile
import time
from pathlib import Path
from typing import Self

import httpx

from benchmarks.problems.task import Json

START_SECONDS = 60


class Server:
    """Use it in a `with` block. It keeps its address and its database through restarts."""

    def __init__(self, database_url: str | None = None, workers: int = 1) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="asktell-"))
        self._workers = workers
        self._port = free_port()
        self.database_url = database_url or f"sqlite:///{self._folder / 'asktell.db'}"
        self.url = f"http://127.0.0.1:{self._port}"
        self.key = secrets.token_urlsafe(32)
        self.log = self._folder / "server.log"
        self.http = httpx.Client(
            base_url=self.url,
            headers={"Authorization": f"Bearer {self.key}"},
            timeout=600,
            trust_env=False,
        )

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self.http.close()
        shutil.rmtree(self._folder)

    def start(self) -> None:
        program = Path(sysconfig.get_path("scripts")) / "asktell"
        command = [str(program), "serve", "--host", "127.0.0.1", "--port", str(self._port)]
        if self._workers > 1:
            command += ["--workers", str(self._workers)]
        settings = {"ASKTELL_DATABASE_URL": self.database_url, "ASKTELL_API_KEY": self.key}
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                command, env=os.environ | settings, stdout=log, stderr=log
            )
        deadline = time.monotonic() + START_SECONDS
        while not self._is_healthy():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                raise RuntimeError(f"The server did not start:\n{self.log.read_text()}")
            time.sleep(0.05)

    def stop(self) -> None:
        self.process.terminate()
        try:
            self.process.wait(timeout=30)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

    def restart(self) -> None:
        self.stop()
        self.start()

    def post(self, path: str, body: Json) -> Json:
        reply = self.http.post(path, json=body)
        if reply.is_error:
            raise RuntimeError(f"POST {path} gave {reply.status_code}: {reply.text}")
        return reply.json()

    def peak_megabytes(self) -> float:
        """The most resident memory since the last start, with workers'. NaN except on Linux."""
        return _peak_kilobytes(self.process.pid) * 1024 / 1e6

    def _is_healthy(self) -> bool:
        try:
            return self.http.get("/healthz", timeout=1).is_success
        except httpx.TransportError:
            return False


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _peak_kilobytes(pid: int) -> float:
    process = Path(f"/proc/{pid}")
    if not process.exists():
        return float("nan")
    own = float((process / "status").read_text().partition("VmHWM:")[2].split()[0])
    children = [c for path in process.glob("task/*/children") for c in path.read_text().split()]
    return own + sum(_peak_kilobytes(int(child)) for child in children)
