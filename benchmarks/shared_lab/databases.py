"""Throwaway databases that a run may crash, fill or crowd. Both sync every commit to disk."""

import os
import secrets
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psycopg

from benchmarks.server import free_port

KINDS = ("sqlite", "postgres")


class SqliteFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def new_database(self) -> str:
        return f"sqlite:///{self._folder / secrets.token_hex(4)}.db"


class PostgresCluster:
    """A server of its own on loopback, at Postgres's default settings."""

    def __init__(self, folder: Path) -> None:
        programs = postgres_programs()
        if programs is None:
            raise RuntimeError("Install PostgreSQL's server, and put its initdb on the path")
        self._programs, self._folder, self._port = programs, folder, free_port()
        # Postgres refuses to run as root.
        self._user = "postgres" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-sync")
        self._start("start")

    def new_database(self) -> str:
        name, server = f"db_{secrets.token_hex(4)}", f"postgres@127.0.0.1:{self._port}"
        with psycopg.connect(f"postgresql://{server}/postgres", autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE {name}")
        return f"postgresql+psycopg://{server}/{name}"

    def crash(self) -> None:
        """Stops it without a checkpoint, so that it starts again by replaying its log."""
        self._start("restart", "--mode=immediate")

    def stop(self) -> None:
        self._run("pg_ctl", "stop", "--mode=immediate")

    def _start(self, *command: str) -> None:
        options = f"-h 127.0.0.1 -p {self._port} -c unix_socket_directories="
        self._run("pg_ctl", *command, "--log=log", f"--options={options}")

    def _run(self, program: str, *arguments: str) -> None:
        command = [self._programs / program, "--pgdata=data", *arguments]
        subprocess.run(
            command, cwd=self._folder, user=self._user, stdout=subprocess.DEVNULL, check=True
        )


Databases = SqliteFiles | PostgresCluster


def postgres_programs() -> Path | None:
    """Debian and Ubuntu keep them off the path."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=""
    )
    return Path(found).resolve().parent if found else None


@contextmanager
def throwaway(kind: str, parent: Path | None = None) -> Iterator[Databases]:
    with tempfile.TemporaryDirectory(prefix="asktell-", dir=parent) as folder:
        if kind == "sqlite":
            yield SqliteFiles(Path(folder))
            return
        cluster = PostgresCluster(Path(folder))
        try:
            yield cluster
        finally:
            cluster.stop()
