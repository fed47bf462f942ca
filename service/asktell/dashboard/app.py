"""The whole service: the API with the dashboard beside it."""

from fastapi import FastAPI

from asktell.api.app import create_app as create_api
from asktell.dashboard.routes import (
    assets,
    connect,
    defining,
    home,
    loop,
    overview,
    records,
    sheets,
    sign_in,
)
from asktell.settings import Settings


def create_app(settings: Settings | None = None) -> FastAPI:
    app = create_api(settings)
    for routes in (assets, sign_in, home, defining, overview, loop, records, sheets, connect):
        app.include_router(routes.router, include_in_schema=False)
    return app
