"""Add the rows of a table to an experiment's pool."""

from typing import Any, cast

from asktell.campaign import replies
from asktell.campaign.access import Role
from asktell.campaign.errors import parse
from asktell.campaign.pools import PoolReply, extend_pool
from asktell.campaign.service import Call
from asktell.campaign.setups import setup_of
from asktell.campaign.sheets.fields import parameter_fields
from asktell.campaign.sheets.points import Sheet
from asktell.campaign.sheets.uploads import Layout, TableOptions, bad_cells
from asktell.definition.errors import Invalid
from asktell.store.observations import Point


class TablePoolReply(PoolReply, Layout):
    dry_run: bool
    warnings: list[str]


def add_table(call: Call, name: str, query: Any, data: bytes) -> TablePoolReply:
    call.caller.require(Role.SCIENTIST, name)
    options = parse(TableOptions, query)
    claim = options.claim(call, "candidates", name, data)
    if (reply := call.first_reply(claim)) is not None:
        return cast(TablePoolReply, reply)
    setup = setup_of(call.service.current(name).definition)
    sheet = Sheet(setup, parameter_fields(setup), options, data)
    points = _points(sheet)
    account = {
        "dry_run": options.dry_run,
        **sheet.layout,
        "warnings": replies.capped(sheet.table.warnings + sheet.warnings),
    }
    try:
        reply = extend_pool(call, name, points, claim, account, dry_run=options.dry_run)
    except Invalid as error:
        match error.pointer.split("/"):
            case ["", "candidates", index, parameter] if parameter in sheet.by_name:
                cell = sheet.table.error(sheet.by_name[parameter], int(index), error.detail)
                raise bad_cells([cell]) from None
        raise
    return cast(TablePoolReply, reply)


def _points(sheet: Sheet) -> list[Point]:
    columns = sheet.complete_columns()
    if not sheet.table.row_numbers:
        raise Invalid("", "The table has no rows under its header")
    if any(None in column for column in columns):
        rows = range(len(sheet.table.row_numbers))
        raise bad_cells([error for i in rows for error in sheet.unread(i, blanks=True)])
    names = list(sheet.setup.parameters)
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
