"""The report's findings in plain words. Programs go by the codes, which never change."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
from typing_extensions import TypedDict

from asktell.campaign.grades import grade
from asktell.definition.experiment import Definition
from asktell.definition.models import Gp
from asktell.engine.arrays import Array
from asktell.engine.diagnostics import Diagnosis
from asktell.engine.prospects import Pressure
from asktell.engine.review import Review

Level = Literal["good", "info", "warning"]

_NOISY = 0.2
_MOST = 0.8
_NEGLIGIBLE = 0.01
_MAX_NAMED = 5


class Advice(TypedDict):
    code: str
    level: Level
    message: str
    #: What it is about; empty if it is about the whole experiment.
    outcome: str
    parameter: str
    ids: list[int]


def piece(
    code: str,
    level: Level,
    message: str,
    outcome: str = "",
    parameter: str = "",
    ids: Sequence[int] = (),
) -> Advice:
    return Advice(
        code=code, level=level, message=message, outcome=outcome, parameter=parameter, ids=[*ids]
    )


def called(definition: Definition, name: str) -> str:
    """A parameter or an outcome as people know it. A drafted name may be as bare as column_b."""
    labels = {item.name: item.label for item in (*definition.parameters, *definition.outcomes)}
    return labels.get(name) or name


def amount(definition: Definition, name: str, value: float, digits: int = 3) -> str:
    """A value of an outcome or a parameter, with its unit."""
    units = {item.name: item.unit for item in (*definition.parameters, *definition.outcomes)}
    return f"{float(f'{value:.{digits}g}'):.15g} {units.get(name, '')}".rstrip()


def advise(definition: Definition, found: Review) -> list[Advice]:
    """Warnings first. A model that does not beat guessing is not quoted on anything else."""
    advice: list[Advice] = []
    trusted = True
    for name, diagnosis in found.diagnoses.items():
        advice += _suspects(definition, name, diagnosis)
        quality = grade(diagnosis, len(definition.parameters))
        if quality != "unknown":
            advice.append(_quality(definition, name, diagnosis, quality))
        if quality in ("fair", "good"):
            advice.append(_noise(definition, name, diagnosis))
            advice += _importances(definition, name, found.importances.get(name, np.zeros(0)))
        else:
            trusted = False
    if trusted:
        goals = list(found.spans)
        advice += (_bound(definition, goals[each.goal], each) for each in found.pressures)
    return sorted(advice, key=lambda each: each["level"] != "warning")


def _quality(definition: Definition, name: str, diagnosis: Diagnosis, quality: str) -> Advice:
    label = called(definition, name)
    if quality == "poor":
        message = (
            f"The model does not yet predict {label} clearly better than guessing the average. "
            "There may be too few results, too much noise, or a cause that is not among the "
            "parameters. Measuring one point a few times shows how much is noise."
        )
        return piece("model_poor", "warning", message, name)
    miss = float(np.median(np.abs(diagnosis.measured - diagnosis.predicted)))
    message = (
        f"The model predicts {label} {'well' if quality == 'good' else 'roughly'}: for results "
        f"that it is not shown, it explains {min(diagnosis.skill, 0.99):.0%} of the variation "
        f"and is typically off by {amount(definition, name, miss, 2)}."
    )
    return piece(f"model_{quality}", "good" if quality == "good" else "info", message, name)


def _noise(definition: Definition, name: str, diagnosis: Diagnosis) -> Advice:
    # Only a Gaussian process tells noise from its own misfit.
    about = "about" if isinstance(definition.model, Gp) else "at most"
    noise = amount(definition, name, diagnosis.noise, 2)
    size = f"A measurement of {called(definition, name)} scatters by {about} ±{noise}"
    if diagnosis.noise_share < _NOISY:
        return piece("noise_low", "good", f"{size}, little beside the parameters' effect.", name)
    message = (
        f"{size}, which is {diagnosis.noise_share:.0%} of all its variation. The best result "
        "may be a lucky one: prefer the recommended point, and confirm it with replicates."
    )
    return piece("noise_high", "warning", message, name)


def _importances(definition: Definition, name: str, shares: Array) -> Iterator[Advice]:
    if len(shares) < 2 or not shares.any():
        return
    order = np.argsort(-shares, kind="stable")
    names = [parameter.name for parameter in definition.parameters]
    label, labels = called(definition, name), [called(definition, each) for each in names]
    leading = order[: np.searchsorted(shares[order].cumsum(), _MOST) + 1]
    listed = _listed([f"{labels[j]} ({shares[j]:.0%})" for j in leading])
    message = f"What matters most for {label}: {listed}."
    yield piece("parameters_matter", "info", message, name, names[order[0]])
    if idle := [labels[j] for j in order if shares[j] < _NEGLIGIBLE]:
        message = f"So far, {label} hardly depends on {_listed(idle)}."
        yield piece("parameters_idle", "info", message, name)


def _suspects(definition: Definition, name: str, diagnosis: Diagnosis) -> Iterator[Advice]:
    label = called(definition, name)
    for suspect in diagnosis.suspects:
        number, told = int(diagnosis.ids[suspect.row]), diagnosis.measured[suspect.row]
        guess = ""
        if suspect.likely is not None:
            guess = f" Was it {amount(definition, name, suspect.likely, 12)}?"
        message = (
            f"Result {number} has {label} = {amount(definition, name, told, 12)}, where the "
            f"others suggest about {amount(definition, name, suspect.expected, 2)}.{guess} "
            "Check it, then correct or repeat it. Until then the model uses it as told."
        )
        yield piece("suspect_result", "warning", message, name, ids=[number])


def _bound(definition: Definition, goal: str, pressure: Pressure) -> Advice:
    name = definition.parameters[pressure.parameter].name
    label = called(definition, name)
    end, beyond = ("highest", "higher") if pressure.upper else ("lowest", "lower")
    message = (
        f"The best {called(definition, goal)} is expected at the {end} {label} on offer, "
        f"{amount(definition, name, pressure.bound, 12)}, and is still improving there. "
        f"If {label} can safely go {beyond}, widen its range."
    )
    return piece("at_bound", "warning", message, goal, name)


def _listed(items: list[str]) -> str:
    if len(items) > _MAX_NAMED + 1:
        items = [*items[:_MAX_NAMED], f"{len(items) - _MAX_NAMED} others"]
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
