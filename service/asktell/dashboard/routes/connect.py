"""The page of code to copy into an instrument."""

from fastapi import Response

from asktell.dashboard.addresses import PREFIX
from asktell.dashboard.snippets import snippets
from asktell.dashboard.views import whole_page
from asktell.dashboard.visits import Visit, guarded_router

router = guarded_router(PREFIX)


@router.get("/connect")
async def show_snippets(visit: Visit, experiment: str) -> Response:
    server = str(visit.request.base_url).rstrip("/")
    return await whole_page(
        visit, experiment, "connect", lambda view: {"snippets": snippets(server, view.definition)}
    )
