"""What the commands that work on the server's own database share."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

if TYPE_CHECKING:
    from asktell.settings import Settings
    from asktell.store.database import Database

DatabaseUrl = Annotated[
    str | None,
    typer.Option(
        help="sqlite:///lab.db or postgresql://user:password@host/database. "
        "Default: ASKTELL_DATABASE_URL, or a SQLite file in your data folder.",
    ),
]


def fail(message: str) -> NoReturn:
    typer.echo(f"Error: {message}", err=True)
    raise typer.Exit(1)


@contextmanager
def explained_errors() -> Iterator[None]:
    """Shows what the operator can put right as one line, not a traceback."""
    from asktell.store.errors import StoreError

    try:
        yield
    except (StoreError, OSError) as error:
        fail(str(error))


def load_settings(database_url: str | None) -> "Settings":
    from pydantic import SecretStr, ValidationError

    from asktell.settings import Settings

    try:
        settings = Settings()
    except ValidationError as error:
        fail("; ".join(f"ASKTELL_{e['loc'][0]}".upper() + f": {e['msg']}" for e in error.errors()))
    if database_url:
        settings.database_url = SecretStr(database_url)
    return settings


@contextmanager
def opened_database(settings: "Settings") -> Iterator["Database"]:
    from asktell.store.schema import open_database

    with explained_errors(), closing(open_database(settings.prepared_database_url())) as database:
        yield database
