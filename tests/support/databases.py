"""Empty databases of either kind, for one test or one run."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest
from sqlalchemy import make_url

KINDS = ("sqlite", "postgres")


@contextmanager
def empty_database(kind: str, folder: Path) -> Iterator[str]:
    """Its URL. On Postgres it is a schema of its own, so parallel runs never meet."""
    name = f"asktell_test_{secrets.token_hex(6)}"
    if kind == "sqlite":
        yield f"sqlite:///{folder / name}.db"
        return
    url = make_url(postgres_url()).set(drivername="postgresql")
    with psycopg.connect(url.render_as_string(hide_password=False), autocommit=True) as admin:
        admin.execute(f"CREATE SCHEMA {name}")
        try:
            own = {"options": f"-csearch_path={name}", "application_name": name}
            yield url.update_query_dict(own).render_as_string(hide_password=False)
        finally:
            admin.execute(f"DROP SCHEMA {name} CASCADE")


def postgres_url() -> str:
    if url := os.environ.get("ASKTELL_TEST_POSTGRES_URL"):
        return url
    if os.environ.get("CI"):
        pytest.fail("CI must test on Postgres too: set ASKTELL_TEST_POSTGRES_URL")
    pytest.skip("ASKTELL_TEST_POSTGRES_URL is not set")
