"""Turns templates into pages."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse, Response

from asktell import wording
from asktell.campaign.access import Caller, Role
from asktell.dashboard import formats
from asktell.dashboard.addresses import home_of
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
    "home_of": home_of,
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
