"""What the model believes: predictions, the best points, and errors on a test set."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Concatenate, NotRequired, ParamSpec, TypeVar

import numpy as np
from typing_extensions import TypedDict

from asktell import engine
from asktell.campaign import replies
from asktell.campaign.errors import Code, Refusal, parse
from asktell.campaign.pairs import read_pairs
from asktell.campaign.placement import placement_warnings
from asktell.campaign.requests import BestQuery, EvaluateRequest, PredictRequest
from asktell.campaign.service import Call
from asktell.campaign.setups import Setup
from asktell.campaign.snapshots import Snapshot
from asktell.definition.errors import Invalid, pointer_to
from asktell.definition.parameters import Categorical
from asktell.engine.arrays import Array
from asktell.engine.models.subset import MAX_RESULTS
from asktell.store import observations
from asktell.store.observations import Point

P = ParamSpec("P")
T = TypeVar("T")

# A category may hold colons.
_NAME_AND_VALUE = re.compile(r"([^:]*):\s*(\S.*)", re.DOTALL)


class PredictReply(TypedDict):
    predictions: list[replies.Beliefs]
    scores: list[float]


class Recommendation(TypedDict):
    parameters: replies.Point
    predicted: replies.Beliefs


class BestReply(TypedDict):
    observed: list[replies.Observation]
    recommended: list[Recommendation]
    #: Of the observed points that an ask could not give, as after a range was narrowed.
    warnings: NotRequired[list[str]]


class EvaluateReply(TypedDict):
    metrics: dict[str, dict[str, float]]


def consult(
    call: Call,
    snapshot: Snapshot,
    read: Callable[Concatenate[engine.Beliefs, P], T],
    *args: P.args,
    **kwargs: P.kwargs,
) -> T:
    """Runs one of the engine's reads, in one of the slots for fitting. Reads share one fit."""
    inputs = snapshot.problem, snapshot.evidence, snapshot.experiment.memory
    # A Gaussian process keeps a square matrix of its results, and a few copies of their features.
    results = min(len(snapshot.rows.ids), MAX_RESULTS)
    width = results + 4 * len(snapshot.problem.space.features.group)
    size = 8 * results * width * len(snapshot.problem.modelled)
    with call.service.read_fits.hold():
        try:
            fit = call.service.findings.once(snapshot, "fit", lambda: engine.Beliefs(*inputs), size)
            return read(fit.copy(), *args, **kwargs)
        except engine.NotEnoughData as error:
            raise Refusal(Code.NOT_ENOUGH_DATA, str(error)) from None
        except engine.NoFeasiblePoint as error:
            raise Refusal(Code.NO_FEASIBLE_POINT, str(error)) from None


def predict(call: Call, name: str, body: Any) -> PredictReply:
    snapshot = call.snapshot(name)
    request = parse(PredictRequest, body)
    x = _placed(snapshot.setup, {f"/points/{i}": point for i, point in enumerate(request.points)})
    predictions, scores = consult(call, snapshot, engine.predict, x, request.acquisition)
    return {"predictions": [replies.beliefs(each) for each in predictions], "scores": scores}


def evaluate(call: Call, name: str, body: Any) -> EvaluateReply:
    snapshot = call.snapshot(name)
    setup = snapshot.setup
    rows = {
        f"/observations/{i}": row for i, row in enumerate(parse(EvaluateRequest, body).observations)
    }
    x = _placed(setup, {f"{at}/parameters": row.parameters for at, row in rows.items()})
    y = setup.outcome_array(
        [setup.read_outcomes(row.values, f"{at}/values") for at, row in rows.items()]
    )
    return {"metrics": replies.beliefs(consult(call, snapshot, engine.evaluate, x, y))}


def best(call: Call, name: str, query: Any) -> BestReply:
    snapshot = call.snapshot(name)
    setup = snapshot.setup
    fixed = _read_fixed(setup, parse(BestQuery, query).fixed)
    found = call.service.findings.once(
        snapshot, ("best", *fixed.items()), lambda: consult(call, snapshot, engine.best, fixed)
    )
    ids = [int(observed) for observed in found.observed]
    with call.service.database.connect() as connection:
        observed = observations.in_order(connection, snapshot.experiment.id, ids)
    reply: BestReply = {
        "observed": replies.shown(setup, observed),
        "recommended": [
            {"parameters": point.parameters, "predicted": replies.beliefs(point.predicted)}
            for point in found.recommended
        ],
    }
    if warnings := replies.capped(placement_warnings(setup, observed)):
        reply["warnings"] = warnings
    return reply


def _placed(setup: Setup, sent: dict[str, dict[str, Any]]) -> Array:
    """Points by their pointers, encoded. They may lie outside the bounds."""
    points = [setup.read_point(point, pointer) for pointer, point in sent.items()]
    x = setup.space.encode(points)
    for i, j in np.argwhere(np.isnan(x))[:1].tolist():
        parameter = setup.definition.parameters[j]
        pointer = list(sent)[i] + pointer_to(parameter.name)
        raise Invalid(pointer, parameter.complaint(points[i][parameter.name]))
    return x


def _read_fixed(setup: Setup, text: str) -> Point:
    try:
        pairs = read_pairs(text, _NAME_AND_VALUE, {"humidity": 43, "rig": "A"})
    except ValueError as error:
        raise Invalid("/fixed", str(error)) from None
    for name, value in pairs.items():
        if isinstance(value, str) and not isinstance(setup.parameters.get(name), Categorical):
            with suppress(ValueError):
                pairs[name] = float(value)
    return setup.read_some(pairs, "/fixed")
