"""Whether a model beats guessing the average."""

from typing import Literal

from asktell.engine.diagnostics import Diagnosis

Grade = Literal["unknown", "poor", "fair", "good"]

_GOOD = 0.75
_USELESS = 0.1


def results_needed(parameters: int) -> int:
    return max(10, parameters + 4)


def grade(diagnosis: Diagnosis, parameters: int) -> Grade:
    count = len(diagnosis.ids)
    if count < results_needed(parameters):
        return "unknown"
    # The hyperparameters have seen every result, so even pure noise shows some skill.
    luck = min((8 + 2 * parameters) / (count + 2 * parameters), 0.9)
    if diagnosis.skill < max(luck, _USELESS):
        return "poor"
    return "good" if diagnosis.skill >= _GOOD else "fair"
