"""Turns templates into pages, and says how the script should answer a form."""

from collections.abc import Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse, Response

from asktell import wording
from asktell.api.exchange import json_response
from asktell.campaign.access import Caller, Role
from asktell.dashboard import formats
from asktell.dashboard.assets import VERSION

_TEMPLATES = Environment(
    loader=PackageLoader("asktell.dashboard"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals |= {
    "static": f"/static/{VERSION}",
    "Role": Role,
    "acquisitions": formats.acquisitions,
}
_TEMPLATES.filters |= {
    "reading": formats.reading,
    "exact": wording.exact,
    "rounded": formats.rounded,
    "belief": formats.belief,
    "status_word": wording.status_word,
    "counted": wording.counted,
}


def render(template: str, caller: Caller | None, **context: Any) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(caller=caller, **context)


def page(template: str, caller: Caller | None, **context: Any) -> Response:
    return HTMLResponse(render(template, caller, **context).encode(errors="replace"))


def go_to(address: str, notice: str = "", warnings: Sequence[str] = ()) -> Response:
    """Opens another page, and shows the notice there."""
    return json_response({"go": address, "notice": notice, "warnings": warnings})


def done(notice: str, warnings: Sequence[str] = ()) -> Response:
    """Stays on the page, whose live parts are then refreshed."""
    return json_response({"notice": notice, "warnings": warnings})


def show(target: str, html: str) -> Response:
    """Fills the element with this id."""
    return json_response({"target": target, "html": html})
