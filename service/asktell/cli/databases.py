"""Commands that back up, restore and move a database."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from asktell.cli.operating import (
    DatabaseUrl,
    explained_errors,
    fail,
    load_settings,
    opened_database,
)
from asktell.wording import counted


def backup(
    file: Annotated[Path, typer.Argument(help="The new file to write.")],
    database_url: DatabaseUrl = None,
) -> None:
    """Copy a SQLite database to a file, even while it is in use."""
    from asktell.store.database import Database
    from asktell.store.transfer import back_up

    settings = load_settings(database_url)
    if not file.parent.is_dir():
        fail(f"There is no folder {file.parent}.")
    with explained_errors(), closing(Database(settings.prepared_database_url())) as database:
        back_up(database, file)
    typer.echo(f"Backed up {database} to {file}.")


def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A backup.")],
    database_url: DatabaseUrl = None,
) -> None:
    """Load a backup into a new or empty database."""
    _copy(f"sqlite:///{file}", database_url)
    typer.echo("Keys are as they were at the backup: revoke again any that were revoked since.")


def copy_db(
    target: Annotated[str, typer.Argument(help="The URL of a new or empty database.")],
    database_url: DatabaseUrl = None,
) -> None:
    """Copy a SQLite database to Postgres. Stop its servers first."""
    with explained_errors():
        _copy(load_settings(database_url).prepared_database_url(), target)


def skip_ids(database_url: DatabaseUrl = None) -> None:
    """Move ids far ahead, after a restore with another tool."""
    from asktell.store.identities import skip_observation_ids

    with opened_database(load_settings(database_url)) as database:
        first = database.write(skip_observation_ids)
    typer.echo(f"The next observation will have the id {first}.")


def _copy(source_url: str, target_url: str | None) -> None:
    from asktell.store.database import Database
    from asktell.store.transfer import copy

    with (
        opened_database(load_settings(target_url)) as target,
        closing(Database(source_url)) as source,
    ):
        rows = copy(source, target)
    experiments = counted(rows["experiments"], "experiment")
    observations = counted(rows["observations"], "observation")
    typer.echo(f"Copied {experiments} and {observations} to {target}.")
