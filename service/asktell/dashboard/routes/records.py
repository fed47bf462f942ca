"""The table of results, one observation's page, and the history."""

from fastapi import Response

from asktell.api.exchange import Exchange
from asktell.campaign import reads
from asktell.campaign.errors import parse
from asktell.campaign.requests import Timeline
from asktell.dashboard import changes, columns, formats
from asktell.dashboard.addresses import PREFIX
from asktell.dashboard.views import Context, View, live_part, whole_page
from asktell.dashboard.visits import Visit, guarded_router

router = guarded_router(PREFIX)

PAGE_SIZE = 50


def _page(visit: Exchange, *keys: str) -> Context:
    sent = {key: visit.request.query_params.get(key, "") for key in ("after", *keys)}
    return {**sent, "limit": PAGE_SIZE, "newest_first": True}


def _history(view: View, query: Context) -> Context:
    found = reads.list_history(view.call, view.name, query)
    return {"changes": [(c, changes.lines(c)) for c in found["history"]], "next": found["next"]}


def _rows(view: View, query: Context, sort: str) -> Context:
    # An amendment may have removed the column since the link was made.
    if sort.removeprefix(columns.DESCENDING) not in formats.titles(view.definition):
        found = reads.list_observations(view.call, view.name, query)
        return {**found, "status": query["status"], "sort": ""}
    after = parse(Timeline, {"after": query["after"]}).after
    found = columns.sorted_page(view.call, view.stored, sort, after, PAGE_SIZE)
    return {**found, "status": "measured", "sort": sort}


@router.get("/results")
async def show_results(visit: Visit, experiment: str) -> Response:
    query = {key: visit.request.query_params.get(key, "") for key in ("status", "sort", "after")}
    return await whole_page(visit, experiment, "results", lambda _view: {"query": query})


@router.get("/live/results")
async def show_rows(visit: Visit, experiment: str) -> Response:
    query, sort = _page(visit, "status"), visit.request.query_params.get("sort", "")
    return await live_part(visit, experiment, "results", lambda view: _rows(view, query, sort))


@router.get("/observations/{number}")
async def show_observation(visit: Visit, experiment: str, number: int) -> Response:
    def more(view: View) -> Context:
        row = reads.get_observation(view.call, view.name, number)
        return {"row": row, **_history(view, _page(visit) | {"observation": number})}

    return await whole_page(visit, experiment, "observation", more)


@router.get("/history")
async def show_history(visit: Visit, experiment: str) -> Response:
    return await whole_page(visit, experiment, "history", lambda v: _history(v, _page(visit)))
