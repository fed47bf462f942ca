"""Fixtures. Tests reach the service through HTTP, on real databases.

`lab` runs a test on SQLite and on Postgres (if ASKTELL_TEST_POSTGRES_URL is set); `sqlite_lab`
suits tests that do not depend on the database. Both share a server with other tests. For a
database of one's own, use `start_server` or `start_process`.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support.databases import KINDS, empty_database  # noqa: E402
from tests.support.lab import Lab  # noqa: E402
from tests.support.servers import ProcessServer, ThreadServer  # noqa: E402


@pytest.fixture(params=KINDS)
def database_kind(request: pytest.FixtureRequest) -> str:
    return request.param


@pytest.fixture(scope="session")
def shared_server(
    tmp_path_factory: pytest.TempPathFactory,
) -> Iterator[Callable[[str], ThreadServer]]:
    """The run's server for a kind of database, started when it is first wanted."""
    servers: dict[str, ThreadServer] = {}

    def server_for(kind: str) -> ThreadServer:
        if kind not in servers:
            url = stack.enter_context(empty_database(kind, tmp_path_factory.mktemp(kind)))
            servers[kind] = ThreadServer(url)
            stack.callback(servers[kind].stop)
        return servers[kind]

    with ExitStack() as stack:
        yield server_for


@pytest.fixture
def server(shared_server: Callable[[str], ThreadServer], database_kind: str) -> ThreadServer:
    return shared_server(database_kind)


@pytest.fixture
def lab(server: ThreadServer) -> Lab:
    return server.lab


@pytest.fixture(scope="session")
def sqlite_lab(shared_server: Callable[[str], ThreadServer]) -> Lab:
    return shared_server("sqlite").lab


@pytest.fixture
def cleanup() -> Iterator[ExitStack]:
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def new_database(cleanup: ExitStack, tmp_path: Path) -> Callable[[str], str]:
    return lambda kind: cleanup.enter_context(empty_database(kind, tmp_path))


@pytest.fixture
def database_url(new_database: Callable[[str], str], database_kind: str) -> str:
    """An empty database of each kind."""
    return new_database(database_kind)


@pytest.fixture
def start_server(cleanup: ExitStack) -> Callable[..., ThreadServer]:
    """`start_server(url, **settings)`. A second one on a URL is a restart, or a replica."""

    def start(url: str, **settings: Any) -> ThreadServer:
        server = ThreadServer(url, **settings)
        cleanup.callback(server.stop, wait=False)
        return server

    return start


@pytest.fixture
def start_process(cleanup: ExitStack, tmp_path: Path) -> Callable[..., ProcessServer]:
    """`start_process(url, *flags, **environment)`."""

    def start(url: str, *flags: str, **variables: str) -> ProcessServer:
        server = ProcessServer(url, tmp_path, *flags, **variables)
        cleanup.callback(server.stop)
        return server

    return start


@pytest.fixture
def connect(cleanup: ExitStack) -> Callable[[Lab, str], Lab]:
    """`connect(lab, key)`: the same server with another key."""
    return lambda lab, key: cleanup.enter_context(closing(Lab(lab.url, key)))
