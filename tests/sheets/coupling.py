"""The experiment that most of these tests share, and its clean table."""

from typing import Any

from tests.support.lab import Experiment, Json, Lab, categorical, real

HEADER = ["temp", "loading", "ligand", "yield"]
ROWS = [[92.5, 1.8, "XPhos", 68.4], [60, 0.5, "Café", 41], [30.5, 0.125, "SPhos", 0]]
RESULTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
CSV_HEADER = ",".join(HEADER) + "\n"


def create(lab: Lab, **keys: Any) -> Experiment:
    parameters = [
        real("temp", 30, 110, step=0.5, unit="°C", label="Bath temperature"),
        real("loading", 0.1, 10, unit="mol%"),
        categorical("ligand", "XPhos", "SPhos", "Café"),
    ]
    outcomes = [{"name": "yield", "goal": "maximize", "unit": "%"}]
    return lab.create(**{"parameters": parameters, "outcomes": outcomes, **keys})


def send(experiment: Experiment, file: str | bytes, **options: Any) -> Json:
    return experiment.post("import", file, params=options)


def actions(reply: Json) -> list[str]:
    return [row["action"] for row in reply["rows"]]


def stored(experiment: Experiment) -> list[Json]:
    return [row["parameters"] | row["values"] for row in experiment.observations()]


def download(experiment: Experiment, **options: Any) -> bytes:
    reply = experiment.lab.http.get(f"{experiment.path}/export", params=options)
    return reply.raise_for_status().content
