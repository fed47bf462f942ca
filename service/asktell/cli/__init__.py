"""The `asktell` command. Commands import what they need themselves, so that it starts quickly."""

import typer

from asktell.cli import databases, demo, experiments, instrument, keys, loop, serve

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
app.command()(instrument.run)
app.command()(experiments.status)
app.command()(experiments.best)
app.add_typer(keys.app, name="keys")
app.command()(databases.backup)
app.command()(databases.restore)
app.command()(databases.copy_db)
app.command()(databases.skip_ids)


def main() -> None:
    app(prog_name="asktell")
