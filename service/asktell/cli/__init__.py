"""The `asktell` command. Commands import what they need themselves, so that it starts quickly."""

import sys
from types import ModuleType

import typer

from asktell.cli import databases, demo, experiments, instrument, keys, loop, serve, sheets

app = typer.Typer(
    help="Bayesian optimisation and active learning as a REST service.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    # Its tracebacks can show local variables, and so keys.
    pretty_exceptions_enable=False,
)
app.command()(serve.serve)
app.command()(demo.demo)
app.command()(experiments.create)
app.command()(loop.ask)
app.command()(loop.tell)
app.command()(loop.correct)
app.command()(instrument.run)
app.command()(experiments.status)
app.command()(experiments.best)
app.command("import")(sheets.import_sheet)
app.command()(sheets.export)
app.add_typer(keys.app, name="keys")
app.command()(databases.backup)
app.command()(databases.restore)
app.command()(databases.copy_db)
app.command()(databases.skip_ids)


def main() -> None:
    # httpx loads its own command line, with click, rich and pygments, unless that fails to import.
    sys.modules.setdefault("httpx._main", ModuleType("httpx._main"))
    app(prog_name="asktell")
