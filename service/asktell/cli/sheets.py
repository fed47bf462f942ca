"""`asktell import` and `asktell export`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from asktell.cli.connecting import DEFAULT_WAIT, AsJson, Name, Url, Wait, connected
from asktell.cli.terminal import print_groups, print_json, print_table, say
from asktell.wording import STATUS_WORDS

_ROWS_SHOWN = 20


def import_sheet(
    name: Name,
    file: Annotated[
        typer.FileBinaryRead,
        typer.Argument(metavar="FILE", help="CSV, TSV or xlsx; - for standard input."),
    ],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show how the file is read; store nothing.")
    ] = False,
    append: Annotated[
        bool, typer.Option("--append", help="Add rows even if they were imported before.")
    ] = False,
    pool: Annotated[
        bool, typer.Option("--pool", help="The rows are candidates to pick from, not results.")
    ] = False,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="HEADER=NAME", help="What a column holds; HEADER= ignores it. May be repeated."
        ),
    ] = None,
    sheet: Annotated[str | None, typer.Option(help="Its name, or its position from 1.")] = None,
    decimal: Annotated[
        str | None, typer.Option(metavar="point|comma", help="Settles what 1,234 means.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="If it is neither Unicode nor Windows-1252.")
    ] = None,
    as_json: AsJson = False,
    url: Url = None,
    wait: Wait = DEFAULT_WAIT,
) -> None:
    """Import results or candidates from a spreadsheet."""
    options = {
        "dry_run": dry_run,
        "append": append or None,
        "columns": _mapping(column) if column else None,
        "sheet": sheet,
        "decimal": decimal,
        "encoding": encoding,
    }
    with connected(url, wait) as server:
        experiment = server.experiment(name)
        reply = (experiment.import_pool if pool else experiment.import_file)(file.read(), **options)
        if as_json:
            print_json(reply)
            return
        _print_columns(reply)
        if dry_run and not pool:
            _print_rows(reply)
        counts = {key: reply[key] for key in ("added", "skipped")} if pool else reply["counts"]
        summary = ", ".join(f"{count:,} {action}" for action, count in counts.items())
        say(f"Nothing was stored. It would be: {summary}." if dry_run else f"Rows: {summary}.")


def export(
    name: Name,
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="FILE", dir_okay=False, help="A .csv, .xlsx or .json. Default: standard output."
        ),
    ] = None,
    format: Annotated[
        str,
        typer.Option(metavar="csv|xlsx|json", help="Default: as the file's name ends, or csv."),
    ] = "",
    worklist: Annotated[
        bool, typer.Option("--worklist", help="Only the points that still lack a result.")
    ] = False,
    status: Annotated[str | None, typer.Option(help="One status, or several with commas.")] = None,
    decimal: Annotated[
        str | None, typer.Option(metavar="point|comma", help="comma suits a European Excel.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="The whole experiment, which `create` restores.")
    ] = False,
    url: Url = None,
    wait: Wait = DEFAULT_WAIT,
) -> None:
    """Export a table, a worklist or the whole experiment."""
    file = None if str(file) == "-" else file
    format = "json" if as_json else format or (file and file.suffix[1:]) or "csv"
    # The words that tables here show are understood too.
    for name_in_api, word in STATUS_WORDS.items():
        status = status and status.replace(word, name_in_api)
    # It may be a worklist with a day's results typed in.
    if file and file.exists() and not force:
        raise typer.BadParameter(f"{file} exists. To replace it, add --force.")
    if not file and format.lower() == "xlsx" and sys.stdout.isatty():
        raise typer.BadParameter("Name a file for the workbook.")
    with connected(url, wait) as server:
        experiment = server.experiment(name)
        content = experiment.export(format, worklist=worklist, status=status, decimal=decimal)
        if file:
            file.write_bytes(content)
            say(f"Wrote {file}.", err=True)
        elif sys.stdout.isatty():
            for line in content.decode("utf-8-sig").splitlines():
                say(line)
        else:
            typer.echo(content, nl=False)


def _mapping(arguments: list[str]) -> dict[str, str]:
    """A header may hold an =, and a name cannot."""
    for argument in arguments:
        if "=" not in argument:
            raise typer.BadParameter(f"Write {argument!r} as HEADER=NAME.")
    return dict(argument.rpartition("=")[::2] for argument in arguments)


def _print_columns(reply: dict[str, Any]) -> None:
    if len(reply["sheets"]) > 1:
        say(f"Sheet {reply['sheet']}, of {', '.join(reply['sheets'])}.")
    rows = ([c["column"], c["header"], c["role"], c["name"]] for c in reply["columns"])
    print_table(["column", "header", "read as", "name"], rows)
    say()


def _print_rows(reply: dict[str, Any]) -> None:
    if not (shown := reply["rows"][:_ROWS_SHOWN]):
        return
    print_groups(
        [
            {key: row.get(key) for key in ("row", "action", "id", "status")},
            row["parameters"],
            row["values"],
            {f"{name} std": std for name, std in row["std"].items()},
            {"note": row["note"] or None, "remark": row["detail"] or None},
        ]
        for row in shown
    )
    if (more := sum(reply["counts"].values()) - len(shown)) > 0:
        say(f"... and {more:,} more.")
    say()
