"""How far the model can be trusted, and whether to go on: the numbers, and the advice."""

import math
from typing import Any, NotRequired

from typing_extensions import TypedDict

from asktell.campaign import replies
from asktell.campaign.advice import Advice, advise
from asktell.campaign.grades import Grade, grade
from asktell.campaign.inference import consult
from asktell.campaign.service import Call
from asktell.campaign.verdicts import verdict
from asktell.engine.diagnostics import Diagnosis
from asktell.engine.progress import Progress
from asktell.engine.review import Review, review
from asktell.store import history

CONVERGENCE_ASKS = 1000


class LeftOut(TypedDict):
    id: int
    measured: float
    predicted: float


class ModelQuality(TypedDict):
    #: How many results the leave-one-out metrics rest on.
    count: int
    grade: Grade
    metrics: dict[str, float]
    #: `std` in the outcome's units, and its `share` of the results' variance.
    noise: dict[str, float]
    importances: dict[str, float]
    left_out: list[LeftOut]
    hyperparameters: dict[str, Any]


class Suspect(TypedDict):
    id: int
    outcome: str
    measured: float
    expected: float
    likely: NotRequired[float]


class Bound(TypedDict):
    outcome: str
    parameter: str
    side: str
    value: float


class Step(TypedDict):
    id: int
    value: float
    best: NotRequired[float]


class Convergence(TypedDict):
    at: str
    #: How many results there were at the time.
    measured: int
    acquisition: str
    value: float


class Report(TypedDict):
    verdict: Advice
    advice: list[Advice]
    models: dict[str, ModelQuality]
    suspects: list[Suspect]
    bounds: list[Bound]
    headroom: NotRequired[float]
    progress: dict[str, list[Step]]
    convergence: list[Convergence]


def report(call: Call, name: str) -> Report:
    snapshot = call.snapshot(name)
    definition, parameters = snapshot.setup.definition, snapshot.setup.space.names
    found = call.service.findings.once(snapshot, "review", lambda: consult(call, snapshot, review))
    reply = Report(
        verdict=verdict(definition, found),
        advice=advise(definition, found),
        models={outcome: _quality(found, outcome, parameters) for outcome in found.diagnoses},
        suspects=[row for item in found.diagnoses.items() for row in _suspects(*item)],
        bounds=[
            Bound(
                outcome=list(found.spans)[pressure.goal],
                parameter=parameters[pressure.parameter],
                side="high" if pressure.upper else "low",
                value=float(f"{pressure.bound:.15g}"),
            )
            for pressure in found.pressures
        ],
        progress={goal: _steps(progress) for goal, progress in found.progress.items()},
        convergence=_convergence(call, snapshot.experiment.id),
    )
    if found.headroom is not None and math.isfinite(found.headroom):
        reply["headroom"] = found.headroom
    return reply


def _quality(found: Review, outcome: str, parameters: list[str]) -> ModelQuality:
    diagnosis = found.diagnoses[outcome]
    columns = (diagnosis.ids.tolist(), diagnosis.measured.tolist(), diagnosis.predicted.tolist())
    shares = zip(parameters, map(float, found.importances.get(outcome, ())), strict=False)
    return ModelQuality(
        count=len(diagnosis.ids),
        grade=grade(diagnosis, len(parameters)),
        metrics=replies.finite(diagnosis.metrics | {"skill": diagnosis.skill}),
        noise=replies.finite({"std": diagnosis.noise, "share": diagnosis.noise_share}),
        importances=replies.finite(dict(shares)),
        left_out=[
            {"id": number, "measured": measured, "predicted": predicted}
            for number, measured, predicted in zip(*columns, strict=True)
            if math.isfinite(predicted)
        ],
        hyperparameters=diagnosis.hyperparameters,
    )


def _suspects(outcome: str, diagnosis: Diagnosis) -> list[Suspect]:
    rows = []
    for suspect in diagnosis.suspects:
        row = Suspect(
            id=int(diagnosis.ids[suspect.row]),
            outcome=outcome,
            measured=float(diagnosis.measured[suspect.row]),
            expected=suspect.expected,
        )
        if suspect.likely is not None:
            row["likely"] = suspect.likely
        rows.append(row)
    return rows


def _steps(progress: Progress) -> list[Step]:
    columns = (progress.ids.tolist(), progress.values.tolist(), progress.best.tolist())
    return [
        Step(id=number, value=value)
        if math.isnan(best)
        else Step(id=number, value=value, best=best)
        for number, value, best in zip(*columns, strict=True)
    ]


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
