"""Routes that read the model. They use measured results alone, and change nothing."""

from fastapi import APIRouter, Response

from asktell.api import examples
from asktell.api.exchange import Api
from asktell.api.openapi import Name, described
from asktell.campaign import inference, report, requests
from asktell.campaign.access import Role

router = APIRouter(prefix="/v1/experiments/{name}", tags=["The model"])

_BEST = {
    "observed": [examples.MEASURED],
    "recommended": [{"parameters": examples.POINT, "predicted": examples.PREDICTED}],
}


@router.get(
    "/best", **described(Role.VIEWER, (inference.BestReply, _BEST), query=requests.BestQuery)
)
async def get_best(api: Api, name: Name) -> Response:
    """The best that was measured and the model's best guess; with several goals, Pareto sets."""
    return await api.with_query(inference.best, name, lane=api.lanes.slow)


@router.post(
    "/predict",
    **described(
        Role.VIEWER,
        (inference.PredictReply, {"predictions": [examples.PREDICTION], "scores": [1.9]}),
        body=(requests.PredictRequest, {"points": [examples.POINT], "acquisition": "ei"}),
    ),
)
async def predict(api: Api, name: Name) -> Response:
    """The model's belief at these points, and an acquisition's scores if one is named."""
    return await api.with_body(inference.predict, name, lane=api.lanes.slow)


@router.post(
    "/evaluate",
    **described(
        Role.VIEWER,
        (inference.EvaluateReply, {"metrics": {"yield": examples.METRICS}}),
        body=(requests.EvaluateRequest, {"observations": [examples.RESULT]}),
    ),
)
async def evaluate(api: Api, name: Name) -> Response:
    """The model's errors on a test set, which is not stored."""
    return await api.with_body(inference.evaluate, name, lane=api.lanes.slow)


@router.get("/report", **described(Role.VIEWER, (report.Report, examples.REPORT)))
async def get_report(api: Api, name: Name) -> Response:
    """Each model's leave-one-out errors and hyperparameters, and convergence ask by ask."""
    return await api.run(report.report, name, lane=api.lanes.slow)
