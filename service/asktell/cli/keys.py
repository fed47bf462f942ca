"""`asktell keys`. It works on the database itself, so it can replace a lost admin key."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from asktell.cli.operating import DatabaseUrl, fail, load_settings, opened_database
from asktell.cli.terminal import print_table

if TYPE_CHECKING:
    from asktell.campaign.service import Call

app = typer.Typer(
    help="Create, list and revoke API keys, on the server.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@contextmanager
def _as_admin(database_url: str | None) -> Iterator["Call"]:
    from asktell.campaign.access import SERVICE
    from asktell.campaign.errors import Refusal
    from asktell.campaign.service import Call, Service

    settings = load_settings(database_url)
    with opened_database(settings) as database:
        try:
            yield Call(Service(database, settings), SERVICE)
        except Refusal as refusal:
            fail(refusal.detail)


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="What the history will call it.")],
    role: Annotated[str, typer.Option(help="admin, scientist, instrument or viewer.")],
    experiment: Annotated[
        list[str] | None, typer.Option(help="Limit it to this experiment. May be repeated.")
    ] = None,
    database_url: DatabaseUrl = None,
) -> None:
    """Make a key and print it, this once."""
    from asktell.campaign.keys import create_key

    with _as_admin(database_url) as call:
        key = create_key(call, {"name": name, "role": role, "experiments": experiment})
    typer.echo(f"Key {key['id']} ({key['role']}) cannot be shown again:", err=True)
    typer.echo(key["key"])


@app.command("list")
def list_all(database_url: DatabaseUrl = None) -> None:
    """List the keys, without their secrets."""
    from asktell.campaign.keys import list_keys

    rows = []
    with _as_admin(database_url) as call:
        after = "0"
        while after:
            page = list_keys(call, {"after": after})
            after = page["next"]
            for key in page["keys"]:
                covered = ", ".join(key["experiments"]) or "all"
                dates = key["created_at"][:10], key["revoked_at"][:10]
                rows.append([key["id"], key["name"], key["role"], covered, *dates])
    print_table(["id", "name", "role", "experiments", "created", "revoked"], rows)


@app.command()
def revoke(
    key_id: Annotated[int, typer.Argument(metavar="ID")], database_url: DatabaseUrl = None
) -> None:
    """Revoke a key, at once and on every server."""
    from asktell.campaign.keys import revoke_key

    with _as_admin(database_url) as call:
        key = revoke_key(call, key_id)
    typer.echo(f"Key {key['id']} ({key['name']}) is revoked.")
