"""The list of experiments."""

from fastapi import Response

from asktell.campaign import experiments
from asktell.dashboard.rendering import page
from asktell.dashboard.visits import Visit, guarded_router

router = guarded_router()


@router.get("/")
async def show_experiments(visit: Visit) -> Response:
    query = {"after": visit.request.query_params.get("after", "")}
    return await visit.run(
        experiments.list_experiments,
        query,
        respond=lambda listed: page("home", visit.call.caller, **listed),
    )
