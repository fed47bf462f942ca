"""How far the model can be trusted, and whether the search is settling."""

from contextlib import suppress
from typing import Any

from typing_extensions import TypedDict

from asktell import engine
from asktell.campaign import replies
from asktell.campaign.inference import model_inputs
from asktell.campaign.service import Call
from asktell.store import history

CONVERGENCE_ASKS = 1000


class ModelQuality(TypedDict):
    #: How many results the leave-one-out metrics rest on.
    count: int
    metrics: dict[str, float]
    hyperparameters: dict[str, Any]


class Convergence(TypedDict):
    at: str
    #: How many results there were at the time.
    measured: int
    acquisition: str
    value: float


class Report(TypedDict):
    models: dict[str, ModelQuality]
    convergence: list[Convergence]


def report(call: Call, name: str) -> Report:
    snapshot = call.service.snapshots.of(call.read(name))
    models = {}
    with model_inputs(call, snapshot) as inputs, suppress(engine.NotEnoughData):
        for outcome, diagnosis in engine.diagnose(*inputs).items():
            models[outcome] = ModelQuality(
                count=len(diagnosis.ids),
                metrics=replies.finite(diagnosis.metrics),
                hyperparameters=diagnosis.hyperparameters,
            )
    return {"models": models, "convergence": _convergence(call, snapshot.experiment.id)}


def _convergence(call: Call, experiment_id: int) -> list[Convergence]:
    with call.service.database.connect() as connection:
        asks = history.page(
            connection, experiment_id, action="ask", limit=CONVERGENCE_ASKS, newest_first=True
        )
    return [
        Convergence(
            at=replies.timestamp(ask["at"]),
            measured=ask["after"]["measured"],
            acquisition=ask["after"]["source"],
            value=ask["after"]["convergence"],
        )
        for ask in reversed(asks)
        if "convergence" in ask["after"]
    ]
