"""One small campaign, which gives every call in the OpenAPI document its example."""

from typing import Any

Json = dict[str, Any]

TIME = "2026-03-02T09:30:00.000000Z"
POINT: Json = {"temperature": 92.5, "loading": 1.8, "ligand": "XPhos"}
PREDICTED: Json = {"yield": {"mean": 71.2, "std": 6.3}}
RESULT: Json = {"parameters": POINT, "values": {"yield": 68.4}}

DEFINITION: Json = {
    "name": "coupling",
    "parameters": [
        {"name": "temperature", "type": "real", "low": 30, "high": 110, "step": 0.5, "unit": "°C"},
        {"name": "loading", "type": "real", "low": 0.1, "high": 10, "scale": "log"},
        {"name": "ligand", "type": "categorical", "values": ["XPhos", "SPhos", "PPh3"]},
    ],
    "outcomes": [{"name": "yield", "goal": "maximize"}],
}
EXPERIMENT: Json = {
    **DEFINITION,
    "seed": 7,
    "counts": {
        "approximated": 1,
        "measured": 12,
        "failed": 0,
        "cancelled": 0,
        "expired": 0,
        "excluded": 0,
    },
    "created_at": TIME,
}
PENDING: Json = {
    "id": 1,
    "status": "approximated",
    "parameters": POINT,
    "suggested": POINT,
    "values": {},
    "std": {},
    "predicted": PREDICTED,
    "source": "auto",
    "client": "hplc-1",
    "note": "",
    "metadata": {},
    "created_at": TIME,
    "told_at": "",
}
MEASURED: Json = {**PENDING, **RESULT, "status": "measured", "told_at": TIME}
CORRECTION: Json = {"values": {"yield": 68.4}, "reason": "The decimal point was missing"}
CHANGE: Json = {
    "id": 9,
    "at": TIME,
    "key": "bench",
    "key_id": 2,
    "client": "hplc-1",
    "action": "correct",
    "observation": 1,
    "before": {"values": {"yield": 684.0}},
    "after": {"values": {"yield": 68.4}},
    "reason": CORRECTION["reason"],
}
PREDICTION: Json = {"yield": {**PREDICTED["yield"], "low": 58.9, "high": 83.5, "noise": 1.5}}
METRICS: Json = {"mse": 9.6, "mae": 2.4, "max_error": 7.1, "r2": 0.93}
_ADVICE: Json = {"level": "info", "outcome": "", "parameter": "", "ids": []}
REPORT: Json = {
    "verdict": {"code": "room_to_gain", "message": "Keep going.", **_ADVICE},
    "advice": [{"code": "noise_low", "message": "A measurement is good to ±1.5.", **_ADVICE}],
    "models": {
        "yield": {
            "count": 12,
            "grade": "good",
            "metrics": {**METRICS, "coverage": 0.92, "skill": 0.93},
            "noise": {"std": 1.5, "share": 0.02},
            "importances": {"temperature": 0.7, "ligand": 0.3},
            "left_out": [{"id": 1, "measured": 68.4, "predicted": 70.1}],
            "hyperparameters": {},
        }
    },
    "suspects": [],
    "bounds": [{"outcome": "yield", "parameter": "temperature", "side": "high", "value": 110}],
    "headroom": 0.3,
    "progress": {"yield": [{"id": 1, "value": 68.4, "best": 68.4}]},
    "convergence": [{"at": TIME, "measured": 12, "acquisition": "ei", "value": 0.04}],
}
KEY_REQUEST: Json = {"name": "hplc-1", "role": "instrument", "experiments": ["coupling"]}
KEY: Json = {"id": 1, **KEY_REQUEST, "created_at": TIME, "revoked_at": ""}
UCB: Json = {
    "name": "ucb",
    "description": "Upper confidence bound.",
    "needs": "std",
    "settings": {"optimizer": "auto", "kappa": 2},
}
