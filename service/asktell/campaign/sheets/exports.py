"""Export an experiment's observations as a table, or the whole of it as JSON."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field
from pydantic_core import to_json

from asktell.campaign import replies
from asktell.campaign.errors import parse
from asktell.campaign.reads import read_statuses
from asktell.campaign.service import Call
from asktell.campaign.setups import Setup, setup_of
from asktell.campaign.sheets import fields
from asktell.campaign.sheets.archives import archive_of
from asktell.campaign.sheets.uploads import DecimalMark
from asktell.definition.base import Strict, Text, one_of
from asktell.definition.errors import Invalid
from asktell.definition.experiment import RESERVED_PREFIX
from asktell.definition.outcomes import OBJECTIVE
from asktell.sheets.cells import Row
from asktell.sheets.delimited import write_delimited
from asktell.sheets.xlsx import XLSX, write_workbook
from asktell.store import observations
from asktell.store.observations import Observation, Status

_Format = Literal["csv", "xlsx", "json"]
MEDIA_TYPES = {"csv": "text/csv; charset=utf-8", "xlsx": XLSX, "json": "application/json"}


class ExportOptions(Strict):
    format: Annotated[_Format, one_of("format", _Format)] = Field(
        default="csv", description="`json` is the whole experiment, for a restore."
    )
    status: Text = Field(default="", description="One status, or several with commas.")
    worklist: bool = Field(default=False, description="Only the points that still lack a result.")
    decimal: DecimalMark = Field(
        default="point", description="`comma` writes a CSV with decimal commas and semicolons."
    )


@dataclass(frozen=True)
class Download:
    #: Safe in a header, as experiments' names are plain ASCII.
    filename: str
    media_type: str
    content: bytes


def export(call: Call, name: str, query: Any) -> Download:
    experiment = call.read(name)
    options = parse(ExportOptions, query)
    if options.format == "json":
        if options.status or options.worklist:
            raise Invalid("/format", "JSON holds the whole experiment. Filter a csv or an xlsx")
        content = to_json(archive_of(call.service.database, name))
        return Download(f"{name}.json", MEDIA_TYPES["json"], content)

    setup = setup_of(experiment.definition)
    statuses = read_statuses(options.status)
    if options.worklist:
        statuses = statuses or [Status.APPROXIMATED, Status.MEASURED]
    with call.service.database.connect() as connection:
        rows = observations.page(connection, experiment.id, statuses=statuses)
    if options.worklist:
        rows = [row for row in rows if len(row.values) < len(setup.outcomes)]
    columns = _columns_to_fill(setup, rows) | ({} if options.worklist else _records(setup, rows))
    if options.format == "csv":
        content = write_delimited(list(columns), columns.values(), options.decimal)
    else:
        title = "Worklist" if options.worklist else "Results"
        content = write_workbook(list(columns), columns.values(), title)
    filename = f"{name}{'-worklist' * options.worklist}.{options.format}"
    return Download(filename, MEDIA_TYPES[options.format], content)


def _columns_to_fill(setup: Setup, rows: Sequence[Observation]) -> dict[str, Row]:
    """Those that an import reads, by header."""
    columns: dict[str, Row] = {fields.ID.header: [row.id for row in rows]}
    for field in fields.parameter_fields(setup):
        columns[field.header] = [row.parameters.get(field.name, "") for row in rows]
    for outcome in setup.definition.outcomes:
        name = outcome.name
        columns[fields.outcome_field(outcome).header] = [row.values.get(name, "") for row in rows]
        if any(name in row.std for row in rows):
            columns[fields.std_field(outcome).header] = [row.std.get(name, "") for row in rows]
    return columns | {
        fields.STATUS.header: [row.status.value for row in rows],
        fields.NOTE.header: [row.note for row in rows],
        fields.CLIENT.header: [row.client for row in rows],
    }


def _records(setup: Setup, rows: Sequence[Observation]) -> dict[str, Row]:
    """Those that are only for reading."""
    columns: dict[str, Row] = {}
    if setup.definition.objective:
        shown = replies.shown(setup, rows)
        columns[OBJECTIVE] = [row["values"].get(OBJECTIVE, "") for row in shown]
    times = {row.created_at for row in rows} | {row.told_at for row in rows}
    printed = {time: replies.timestamp(time) for time in times}
    columns |= {
        "source": [row.source for row in rows],
        "created_at": [printed[row.created_at] for row in rows],
        "told_at": [printed[row.told_at] for row in rows],
    }
    return {RESERVED_PREFIX + name: column for name, column in columns.items()}
