"""Serves the style sheet and the scripts."""

from fastapi import APIRouter, Response

from asktell.campaign.errors import Code, Refusal
from asktell.dashboard.assets import ASSETS, VERSION

router = APIRouter()


@router.get("/static/{version}/{file}")
async def get_asset(version: str, file: str) -> Response:
    if file not in ASSETS:
        raise Refusal(Code.NOT_FOUND, "There is no such file.")
    content, media_type = ASSETS[file]
    # During an upgrade, a page may come from a process of another release.
    caching = "max-age=31536000, immutable" if version == VERSION else "no-store"
    return Response(content, headers={"Cache-Control": caching}, media_type=media_type)
