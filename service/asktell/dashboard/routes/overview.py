"""An experiment's main page and its live parts."""

from fastapi import Response

from asktell.campaign import inference
from asktell.campaign.report import report as report_of
from asktell.campaign.snapshots import Snapshot
from asktell.dashboard import sections
from asktell.dashboard.addresses import PREFIX
from asktell.dashboard.bench import MAX_ROWS, bench
from asktell.dashboard.plots import gallery, surface
from asktell.dashboard.views import Context, View, live_part, whole_page
from asktell.dashboard.visits import Visit, guarded_router

router = guarded_router(PREFIX)

_ID_DIGITS = 18


@router.get("")
async def show_overview(visit: Visit, experiment: str) -> Response:
    return await whole_page(visit, experiment, "overview")


@router.get("/live/heading")
async def show_heading(visit: Visit, experiment: str) -> Response:
    return await live_part(visit, experiment, "heading")


@router.get("/live/bench")
async def show_bench(visit: Visit, experiment: str) -> Response:
    kept = visit.request.query_params.get("keep", "").split(",")[: 4 * MAX_ROWS]
    ids = [int(word) for word in kept if word.isdecimal() and len(word) <= _ID_DIGITS]
    return await live_part(
        visit, experiment, "bench", lambda view: {"bench": bench(view.call, view.stored, ids)}
    )


@router.get("/live/analysis")
async def show_analysis(visit: Visit, experiment: str) -> Response:

    def more(view: View) -> Context:
        report, best = report_of(view.call, view.name), inference.best(view.call, view.name, {})
        figures = list(gallery.figures(view.definition, report, best))
        return {"report": report, "best": best, "figures": figures}

    return await live_part(visit, experiment, "analysis", more, visit.lanes.slow)


@router.get("/live/surface")
async def show_surface(visit: Visit, experiment: str) -> Response:
    wanted = {key: visit.request.query_params.get(key, "") for key in sections.CHOICES}

    def draw(view: View, snapshot: Snapshot) -> Context:
        best = inference.best(view.call, view.name, {})
        if (found := sections.sections(view.call, snapshot, best, wanted)) is None:
            return {"choices": {}}
        figures = list(surface.figures(found))
        return {"choices": found.choices, "chosen": found.chosen, "figures": figures}

    def more(view: View) -> Context:
        service, kind = view.call.service, ("surface", *wanted.values())
        snapshot = service.snapshots.of(view.stored)
        return service.findings.once(snapshot, kind, lambda: draw(view, snapshot))

    return await live_part(visit, experiment, "surface", more, visit.lanes.slow)
