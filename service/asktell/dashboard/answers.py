"""What the page's script is told to do once a form is taken."""

from collections.abc import Sequence

from starlette.responses import Response

from asktell.api.exchange import json_response


def go_to(address: str, notice: str = "", warnings: Sequence[str] = ()) -> Response:
    """Opens another page, and shows the notice there."""
    return json_response({"go": address, "notice": notice, "warnings": warnings})


def done(notice: str, warnings: Sequence[str] = ()) -> Response:
    """Stays on the page, whose live parts are then refreshed."""
    return json_response({"notice": notice, "warnings": warnings})


def show(target: str, html: str) -> Response:
    """Fills the element with this id."""
    return json_response({"target": target, "html": html})
