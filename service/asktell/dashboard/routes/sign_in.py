"""Signing in, with a key or a link, and out."""

import re

from fastapi import Request, Response

from asktell.api import bodies
from asktell.campaign import sessions
from asktell.campaign.errors import parse
from asktell.dashboard.addresses import SIGN_IN
from asktell.dashboard.answers import go_to
from asktell.dashboard.rendering import page
from asktell.dashboard.visits import cookie_name, guarded_router, session_token
from asktell.definition.base import Strict, Text

router = guarded_router()

_OWN_PAGE = re.compile(r"(/[\w.-]+)+", re.ASCII)


class Credentials(Strict):
    key: Text = ""
    link: Text = ""
    next: Text = ""


@router.get(SIGN_IN)
async def show_sign_in(request: Request) -> Response:
    return page("sign_in", None, next=request.query_params.get("next", ""))


@router.post(SIGN_IN)
async def sign_in(request: Request) -> Response:
    state, body = request.app.state, await bodies.read_bytes(request)

    def start() -> tuple[str, str]:
        sent = parse(Credentials, bodies.decode(body))
        if sent.link:
            return sessions.follow_link(state.service, sent.link), sent.next
        return sessions.sign_in(state.service, sent.key.strip()), sent.next

    token, wanted = await state.lanes.quick.run(start)
    response = go_to(wanted if _OWN_PAGE.fullmatch(wanted) else "/")
    response.set_cookie(
        cookie_name(request),
        token,
        max_age=int(sessions.LIFETIMES[sessions.BROWSER].total_seconds()),
        httponly=True,
        samesite="lax",
        # The browser's word for it, as a proxy may have taken the encryption off.
        secure=request.headers.get("origin", "").startswith("https:"),
    )
    return response


@router.post("/sign-out")
async def sign_out(request: Request) -> Response:
    state, token = request.app.state, session_token(request)
    await state.lanes.quick.run(lambda: sessions.sign_out(state.service, token))
    response = go_to(SIGN_IN, "You are signed out.")
    response.delete_cookie(cookie_name(request))
    return response
