"""Routes that take or give a file."""

from functools import partial

from fastapi import APIRouter, Response

from asktell.api import sheet_examples as examples
from asktell.api.exchange import Api, json_response
from asktell.api.openapi import Name, described
from asktell.campaign.access import Role
from asktell.campaign.sheets import archives, exports, imports, inspection, restoring

router = APIRouter(prefix="/v1", tags=["Spreadsheets"])

# An experiment at its limits, with its pool and history, is far larger than any other body.
MAX_ARCHIVE_BYTES = 512 * 2**20


@router.post(
    "/experiments/{name}/import",
    **described(
        Role.SCIENTIST,
        (imports.ImportReply, examples.IMPORT),
        table=examples.TABLE,
        query=imports.ImportOptions,
        idempotent=True,
    ),
)
async def import_results(api: Api, name: Name) -> Response:
    """The body is a CSV, TSV or xlsx file. All or nothing; sending it again doubles nothing."""
    return await api.with_file(imports.import_results, name)


@router.get(
    "/experiments/{name}/export",
    **described(
        Role.VIEWER,
        (archives.Archive, examples.ARCHIVE),
        table_reply=examples.EXPORT,
        query=exports.ExportOptions,
    ),
)
async def export_experiment(api: Api, name: Name) -> Response:
    """The observations as a table, a worklist to fill in, or the whole experiment as JSON."""
    return await api.with_query(exports.export, name, lane=api.lanes.files, respond=file_response)


def file_response(download: exports.Download) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{download.filename}"'}
    return Response(download.content, headers=headers, media_type=download.media_type)


@router.post(
    "/experiments/restore",
    **described(
        Role.SCIENTIST,
        (restoring.Restored, examples.RESTORED),
        body=(archives.Archive, examples.ARCHIVE),
        query=restoring.RestoreOptions,
        idempotent=True,
        statuses=(201,),
    ),
)
async def restore_experiment(api: Api) -> Response:
    """Recreates an experiment from its JSON export, with its history, pool and pending points."""
    api.call.caller.require(Role.SCIENTIST)  # Before so large a body is read.
    return await api.with_file(
        restoring.restore, limit=MAX_ARCHIVE_BYTES, respond=partial(json_response, status=201)
    )


@router.post(
    "/sheets/inspect",
    **described(
        Role.SCIENTIST,
        (inspection.Inspection, examples.INSPECTION),
        table=examples.TABLE,
        query=inspection.InspectOptions,
    ),
)
async def inspect_sheet(api: Api) -> Response:
    """Drafts parameters and outcomes from a CSV, TSV or xlsx file's columns. Stores nothing."""
    return await api.with_file(inspection.inspect_sheet)
