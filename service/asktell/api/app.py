"""Assembles the application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import NoReturn

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException

from asktell.api import experiment_routes, loop_routes, model_routes, operator_routes, sheet_routes
from asktell.api.gateway import Gateway
from asktell.api.lanes import Lanes
from asktell.api.memory import tune_memory
from asktell.api.metrics import Metrics
from asktell.api.openapi import finish_document
from asktell.api.problems import problem_response
from asktell.campaign.errors import Code, Refusal
from asktell.campaign.service import Service
from asktell.engine import limit_threads
from asktell.settings import Settings
from asktell.store.schema import open_database

DESCRIPTION = """Bayesian optimisation and active learning for laboratories.

Create an experiment, **ask** for points, run them, **tell** the results, and repeat.
Press *Authorize* and give your key to try the calls here.
"""


def create_app(settings: Settings | None = None) -> FastAPI:
    """Opens and migrates the database. Settings default to the environment's."""
    settings = settings or Settings()
    limit_threads()
    service = Service(open_database(settings.prepared_database_url()), settings)
    lanes, metrics = Lanes(), Metrics()

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        tune_memory()
        yield
        lanes.close()
        service.database.close()

    app: FastAPI = FastAPIOffline(
        title="asktell",
        version=version("asktell"),
        description=DESCRIPTION,
        redoc_url=None,
        redirect_slashes=False,
        lifespan=lifespan,
        generate_unique_id_function=lambda route: route.name,
        # Swagger UI would otherwise send the document's address to a public validator.
        swagger_ui_parameters={"validatorUrl": None, "defaultModelsExpandDepth": 0},
        exception_handlers={HTTPException: _unrouted, RequestValidationError: _not_an_id},
    )
    app.state.service, app.state.lanes, app.state.metrics = service, lanes, metrics
    for routes in (loop_routes, experiment_routes, model_routes, sheet_routes, operator_routes):
        app.include_router(routes.router)
    app.add_middleware(Gateway, metrics=metrics, access_log=settings.access_log)
    finish_document(app)
    return app


async def _unrouted(request: Request, error: HTTPException) -> Response:
    if error.status_code != 405:
        hint = "Drop the final slash." if request.scope["path"][1:].endswith("/") else "See /docs."
        raise Refusal(Code.NOT_FOUND, f"There is no such path. {hint}")
    refusal = Refusal(Code.METHOD_NOT_ALLOWED, f"This path does not take {request.method}.")
    response = problem_response(refusal)
    response.headers.update(error.headers or {})
    return response


async def _not_an_id(_request: Request, _error: RequestValidationError) -> NoReturn:
    """FastAPI validates nothing here but the ids in paths."""
    raise Refusal(Code.NOT_FOUND, "There is no such path: an id is a whole number.")
