"""Files in and out: import, export, restore, and a definition drafted from a sheet."""

from fastapi import Response

from asktell.api import sheet_routes
from asktell.campaign.access import Role
from asktell.campaign.service import Call
from asktell.campaign.sheets import inspection, restoring
from asktell.dashboard import definitions
from asktell.dashboard.addresses import PREFIX, home_of
from asktell.dashboard.answers import go_to, show
from asktell.dashboard.rendering import render
from asktell.dashboard.uploads import Upload, file_options
from asktell.dashboard.views import View, as_it_is, whole_page
from asktell.dashboard.visits import Visit, guarded_router
from asktell.wording import counted

router = guarded_router()


@router.get(PREFIX + "/sheets")
async def show_sheets(visit: Visit, experiment: str) -> Response:
    return await whole_page(visit, experiment, "sheets/page")


@router.get(PREFIX + "/export")
async def export_experiment(visit: Visit, experiment: str) -> Response:
    return await sheet_routes.export_experiment(visit, experiment)


@router.post(PREFIX + "/import")
async def import_table(visit: Visit, experiment: str) -> Response:
    def act(call: Call, form: dict[str, str], data: bytes) -> Response:
        view = View(call, experiment)
        upload = Upload(view, form, data)
        if not upload.is_approved:
            return show("preview", view.html("sheets/preview", **upload.preview()))
        reply = upload.run(dry_run=False)
        if upload.is_pool:
            notice = f"Added {counted(reply['added'], 'candidate')}."
        else:
            added, updated = reply["counts"]["added"], reply["counts"]["updated"]
            notice = f"Added {counted(added, 'row')} and updated {updated:,}."
        return go_to(view.home, notice, reply["warnings"])

    return await visit.with_file(act, respond=as_it_is)


@router.post("/new/draft")
async def draft_from_sheet(visit: Visit) -> Response:
    def act(call: Call, form: dict[str, str], data: bytes) -> Response:
        sheet = inspection.inspect_sheet(call, file_options(form), data)
        found = {"parameters": sheet["parameters"], "outcomes": sheet["outcomes"]}
        draft = {key: rows or definitions.BLANK[key] for key, rows in found.items()}
        return show("step", render("sheets/draft", call.caller, sheet=sheet, draft=draft))

    return await visit.with_file(act, respond=as_it_is)


@router.post("/new/restore")
async def restore_experiment(visit: Visit) -> Response:
    def act(call: Call, form: dict[str, str], data: bytes) -> Response:
        restored = restoring.restore(call, form, data)
        moved = counted(len(restored["renumbered"]), "observation")
        warning = f"{moved} got new numbers, as theirs were taken."
        warnings = [warning] if restored["renumbered"] else []
        return go_to(home_of(restored["experiment"]["name"]), "Restored.", warnings)

    visit.call.caller.require(Role.SCIENTIST)  # Before so large a body is read.
    return await visit.with_file(act, limit=sheet_routes.MAX_ARCHIVE_BYTES, respond=as_it_is)
