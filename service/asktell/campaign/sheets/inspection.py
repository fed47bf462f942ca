"""Drafts an experiment's parameters and outcomes from an uploaded table."""

from typing import Any, NotRequired, cast

from pydantic import Field

from asktell.campaign import replies
from asktell.campaign.access import Role
from asktell.campaign.errors import parse
from asktell.campaign.service import Call
from asktell.campaign.sheets.uploads import (
    ColumnReading,
    FileOptions,
    Source,
    column_reading,
    source_of,
)
from asktell.definition.base import Text
from asktell.sheets.drafts import Draft, Json, draft_columns
from asktell.sheets.files import ANY_TABLE, read_upload
from asktell.sheets.matching import column_named
from asktell.sheets.quantities import NumberReader

EXAMPLES = 5


class InspectOptions(FileOptions):
    outcomes: Text = Field(
        default="", description="The columns that are results, by header or letter, with commas."
    )


class ColumnDraft(ColumnReading):
    filled: int
    distinct: int
    examples: list[str]
    #: Why the column is ignored.
    detail: str
    #: The column in either role, where it can have it, so that a form can offer to switch.
    parameter: NotRequired[Json]
    outcome: NotRequired[Json]


class Inspection(Source):
    row_count: int
    columns: list[ColumnDraft]
    parameters: list[Json]
    outcomes: list[Json]
    warnings: list[str]


def inspect_sheet(call: Call, query: Any, data: bytes) -> Inspection:
    call.caller.require(Role.SCIENTIST)
    options = parse(InspectOptions, query)
    upload = read_upload(data, ANY_TABLE, options.sheet, options.encoding)
    table = upload.table
    named = [text.strip() for text in options.outcomes.split(",") if text.strip()]
    results = {column_named(text, table.columns, "outcomes").index for text in named}
    reader = NumberReader(table, table.columns, options.decimal)
    drafts = draft_columns(table, reader, results)
    parameters = [d.parameter for d in drafts if d.role == "parameter" and d.parameter]
    outcomes = [d.outcome for d in drafts if d.role == "outcome" and d.outcome]
    warnings = table.warnings + [
        f"No column looks like {what}."
        for what, found in (("a parameter", parameters), ("a result", outcomes))
        if not found
    ]
    return Inspection(
        **source_of(upload, reader.mark),
        row_count=len(table.row_numbers),
        columns=list(map(_shown, drafts)),
        parameters=parameters,
        outcomes=outcomes,
        warnings=replies.capped(warnings),
    )


def _shown(draft: Draft) -> ColumnDraft:
    distinct = list(dict.fromkeys(draft.entries))
    roles = {"parameter": draft.parameter, "outcome": draft.outcome}
    column = dict(
        **column_reading(draft.column, draft.role, draft.name),
        filled=len(draft.entries),
        distinct=len(distinct),
        examples=[text[:100] for text in distinct[:EXAMPLES]],
        detail=draft.reason,
    )
    return cast(ColumnDraft, column | {role: drafted for role, drafted in roles.items() if drafted})
