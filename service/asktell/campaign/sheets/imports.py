"""Import results from a table, all or nothing."""

from collections import Counter
from typing import Any, NotRequired, get_args

from pydantic import Field
from typing_extensions import TypedDict

from asktell.campaign import replies
from asktell.campaign.access import Caller, Role
from asktell.campaign.editing import Edit, too_many_observations
from asktell.campaign.errors import Superseded, parse
from asktell.campaign.limits import DEFAULT_PAGE, MAX_OBSERVATIONS
from asktell.campaign.placement import placement_remarks
from asktell.campaign.service import Call
from asktell.campaign.setups import Setup, setup_of
from asktell.campaign.sheets.planning import Action, Planning, Step
from asktell.campaign.sheets.repeats import IMPORT
from asktell.campaign.sheets.results import ResultSheet
from asktell.campaign.sheets.uploads import Layout, TableOptions
from asktell.store.columns import now
from asktell.store.observations import Status

# Beyond this many, the history has the import but not a second copy of each new row.
MAX_LOGGED_ROWS = 10_000


class ImportOptions(TableOptions):
    append: bool = Field(default=False, description="Add rows even if they were imported before.")
    limit: int = Field(
        default=DEFAULT_PAGE,
        ge=0,
        le=MAX_OBSERVATIONS,
        description="How many rows the reply lists.",
    )


class RowReading(TypedDict):
    row: int
    action: Action
    id: NotRequired[int]
    status: NotRequired[Status]
    parameters: replies.Point
    values: dict[str, float]
    std: dict[str, float]
    note: str
    detail: str


class ImportReply(Layout):
    dry_run: bool
    counts: dict[Action, int]
    rows: list[RowReading]
    warnings: list[str]


def import_results(call: Call, name: str, query: Any, data: bytes) -> ImportReply:
    call.caller.require(Role.SCIENTIST, name)
    options = parse(ImportOptions, query)
    claim = options.claim(call, IMPORT, name, data)

    def attempt() -> ImportReply:
        seen = call.service.current(name)
        sheet = ResultSheet(setup_of(seen.definition), options, data)
        if options.dry_run:
            with call.service.database.connect() as connection:
                steps = Planning(connection, seen, sheet, now()).steps(append=options.append)
            if seen.observation_count + sum(s.action == "added" for s in steps) > MAX_OBSERVATIONS:
                raise too_many_observations()
            return _reply(sheet, steps, options)

        def work(edit: Edit) -> ImportReply:
            if edit.experiment.definition != seen.definition:
                raise Superseded
            planning = Planning(edit.connection, edit.experiment, sheet, edit.at)
            steps = planning.steps(append=options.append)
            _store(edit, call.caller, steps)
            return _reply(sheet, steps, options)

        return call.edit(name, claim, work)

    return call.settle(claim, attempt)


def _store(edit: Edit, caller: Caller, steps: list[Step]) -> None:
    added = [(step, step.after) for step in steps if step.action == "added" and step.after]
    updated = [(step, step.after) for step in steps if step.action == "updated" and step.after]
    if not (added or updated):
        return
    edit.record(caller, IMPORT, {}, {"added": len(added), "updated": len(updated)})
    edit.replace(list({row.id: row for _, row in updated}.values()))
    for step, row in updated:
        edit.record_row(caller, IMPORT, step.before, row)
    for (step, _), row in zip(added, edit.add([row for _, row in added]), strict=True):
        step.after = row
        if len(added) <= MAX_LOGGED_ROWS:
            edit.record_row(caller, IMPORT, None, row)


def _reply(sheet: ResultSheet, steps: list[Step], options: ImportOptions) -> ImportReply:
    _remark_on_placement(sheet.setup, steps)
    numbers, left_out = sheet.table.row_numbers, sheet.table.left_out
    rows = [_reading(numbers[step.entry.index], step) for step in steps[: options.limit]]
    rows += [
        RowReading(row=row, action="skipped", parameters={}, values={}, std={}, note="", detail=why)
        for row, why in left_out.items()
    ]
    counts = Counter(step.action for step in steps) + Counter(skipped=len(left_out))
    remarks = [
        f"Row {numbers[step.entry.index]} {step.detail}."
        for step in steps
        if step.detail and step.action != "skipped"
    ]
    return ImportReply(
        dry_run=options.dry_run,
        **sheet.layout,
        counts={action: counts[action] for action in get_args(Action)},
        rows=sorted(rows, key=lambda reading: reading["row"])[: options.limit],
        warnings=replies.capped(sheet.warnings + remarks),
    )


def _reading(number: int, step: Step) -> RowReading:
    entry = step.entry
    reading = RowReading(
        row=number,
        action=step.action,
        parameters=entry.parameters,
        values=entry.values,
        std=entry.std,
        note=entry.note,
        detail=step.detail,
    )
    if step.after:
        reading["status"] = step.after.status
        if step.after.id:
            reading["id"] = step.after.id
    return reading


def _remark_on_placement(setup: Setup, steps: list[Step]) -> None:
    news = [
        (step, step.after)
        for step in steps
        if step.after and (step.action == "added" or step.action == "updated")
        if step.after.status in (Status.MEASURED, Status.FAILED)
    ]
    remarks = placement_remarks(setup, [row for _, row in news])
    for i, remark in remarks.items():
        step = news[i][0]
        step.detail = f"{step.detail}, and {remark}" if step.detail else remark
