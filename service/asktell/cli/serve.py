"""`asktell serve`."""

import os
from contextlib import ExitStack, suppress
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from asktell.cli.operating import DatabaseUrl, load_settings, opened_database

if TYPE_CHECKING:
    from asktell.campaign.service import Service

# Longer than proxies and clients keep an idle connection, so that they are the ones to close it.
KEEP_ALIVE_SECONDS = 75
SHUTDOWN_SECONDS = 30
# A worker that is busy with a large import answers its supervisor late.
WORKER_PATIENCE_SECONDS = 30


def serve(
    host: Annotated[str, typer.Option(envvar="ASKTELL_HOST")] = "127.0.0.1",
    port: Annotated[int, typer.Option(envvar="ASKTELL_PORT", min=1, max=65535)] = 8000,
    workers: Annotated[
        int, typer.Option(envvar="ASKTELL_WORKERS", min=1, help="How many processes.")
    ] = 1,
    database_url: DatabaseUrl = None,
) -> None:
    """Run the service."""
    import uvicorn

    from asktell.api.logs import LOG_CONFIG
    from asktell.api.metrics import SHARED_FOLDER_VARIABLE
    from asktell.campaign.first_key import ensure_first_key
    from asktell.campaign.service import Service

    settings = load_settings(database_url)
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}"
    with opened_database(settings) as database:
        typer.echo(f"Database: {database}")
        if settings.api_key:
            typer.echo("Admin key: ASKTELL_API_KEY")
            _print_link(Service(database, settings), settings.api_key.get_secret_value(), address)
        elif ensure_first_key(database, settings.key_file):
            typer.echo(f"Admin key: in {settings.key_file}. To use it:")
            typer.echo(f"  export ASKTELL_API_KEY=$(cat '{settings.key_file}')")
            typer.echo(
                f'  curl -H "Authorization: Bearer $ASKTELL_API_KEY" {address}/v1/experiments'
            )
            secret = settings.key_file.read_text("utf-8").strip()
            _print_link(Service(database, settings), secret, address)
        else:
            typer.echo(f"The key in {settings.key_file} is revoked. See `asktell keys create`.")
    typer.echo(f"Starting on {address}, with the reference at {address}/docs")

    # Workers are new processes, which read their settings from the environment.
    os.environ["ASKTELL_DATABASE_URL"] = settings.prepared_database_url()
    with ExitStack() as stack:
        if workers > 1:
            folder = stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
            os.environ[SHARED_FOLDER_VARIABLE] = folder
        uvicorn.run(
            "asktell.dashboard.app:create_app",
            factory=True,
            host=host,
            port=port,
            workers=workers,
            ws="none",
            log_config=LOG_CONFIG,
            access_log=False,
            server_header=False,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
            timeout_worker_healthcheck=WORKER_PATIENCE_SECONDS,
        )


def _print_link(service: "Service", secret: str, address: str) -> None:
    from asktell.campaign.sessions import LIFETIMES, LINK, new_link
    from asktell.dashboard.addresses import sign_in_link
    from asktell.store.errors import StorageFull

    # A browser cannot open the address that stands for every interface.
    address = address.replace("//0.0.0.0:", "//localhost:").replace("//[::]:", "//localhost:")
    # A full disk must not stop a server from starting, as its results can still be read.
    with suppress(StorageFull):
        link = sign_in_link(address, new_link(service, secret))
        minutes = LIFETIMES[LINK].seconds // 60
        typer.echo(f"Dashboard: this link signs you in once, within {minutes} minutes:\n  {link}")
