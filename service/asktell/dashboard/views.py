"""What the routes of one experiment share: its pages, their live parts, and its forms."""

from collections.abc import Callable
from typing import Any

from fastapi import Response

from asktell.api.exchange import Exchange, json_response
from asktell.api.lanes import Lane
from asktell.campaign.experiments import get_experiment
from asktell.campaign.service import Call
from asktell.campaign.setups import setup_of
from asktell.dashboard import formats
from asktell.dashboard.addresses import home_of
from asktell.dashboard.fields import Body, read_fields
from asktell.dashboard.rendering import page, render

Context = dict[str, Any]


class View:
    """One caller's look at an experiment."""

    def __init__(self, call: Call, name: str) -> None:
        self.call, self.name, self.home = call, name, home_of(name)
        self.stored = call.read(name)
        self.definition = setup_of(self.stored.definition).definition
        self.revision = f"{self.stored.id}.{self.stored.revision}"

    def context(self) -> Context:
        return {
            "experiment": get_experiment(self.call, self.name),
            "definition": self.definition,
            "titles": formats.titles(self.definition),
            "home": self.home,
        }

    def html(self, template: str, **more: Any) -> str:
        return render(template, self.call.caller, **self.context(), **more)


def as_it_is(response: Response) -> Response:
    """For work that makes its own response."""
    return response


def _nothing(_view: View) -> Context:
    return {}


async def _serve(
    visit: Exchange, name: str, work: Callable[[View], Response], lane: Lane | None = None
) -> Response:
    return await (lane or visit.lanes.quick).run(lambda: work(View(visit.call, name)))


async def whole_page(
    visit: Exchange, name: str, template: str, more: Callable[[View], Context] = _nothing
) -> Response:
    def work(view: View) -> Response:
        return page(template, visit.call.caller, **view.context(), **more(view))

    return await _serve(visit, name, work)


async def live_part(
    visit: Exchange,
    name: str,
    template: str,
    more: Callable[[View], Context] = _nothing,
    lane: Lane | None = None,
) -> Response:
    """Empty if the browser's copy is of the present revision."""

    def work(view: View) -> Response:
        if visit.request.query_params.get("since") == view.revision:
            return Response(status_code=204)
        html = view.html(f"live/{template}", **more(view))
        return json_response({"revision": view.revision, "html": html})

    return await _serve(visit, name, work, lane)


async def take_form(
    visit: Exchange, act: Callable[[Call, Body], Response], lane: Lane | None = None
) -> Response:
    def work(call: Call, sent: Any) -> Response:
        return act(call, read_fields(sent))

    return await visit.with_body(work, lane=lane, respond=as_it_is)
