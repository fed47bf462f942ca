"""The report's one answer to "should we go on?". Stopping too soon is the costlier mistake."""

import numpy as np

from asktell.campaign.advice import Advice, amount, called, piece
from asktell.campaign.grades import grade, results_needed
from asktell.definition.experiment import Definition
from asktell.engine.review import Review

# Headroom that is not worth a run, as a share of the span. A front always has gaps to fill.
_LITTLE, _LITTLE_ON_A_FRONT = 0.03, 0.06
# A gain within the noise could not be confirmed, but noise excuses no more than this.
_MOST_EXCUSED = 0.1
_LEARNED = 0.1
_MIN_QUIET = 8


def verdict(definition: Definition, found: Review) -> Advice:
    parameters = len(definition.parameters)
    grades = {name: grade(each, parameters) for name, each in found.diagnoses.items()}
    if not grades:
        return piece("no_results", "info", "There are no results to judge yet.")
    if found.exhausted:
        return piece("space_exhausted", "good", "Every point on offer has been tried.")
    if suspects := [int(d.ids[s.row]) for d in found.diagnoses.values() for s in d.suspects]:
        message = "Check the suspect results first: one wrong value can mislead the whole model."
        return piece("check_results", "warning", message, ids=sorted(set(suspects)))
    if "unknown" in grades.values() or len(found.spans) < len(found.progress):
        message = f"Keep going: judging takes {results_needed(parameters)} results of each outcome."
        return piece("too_early", "info", message)
    if any(np.isnan(progress.best).all() for progress in found.progress.values()):
        return piece("limits_unmet", "warning", "No result meets all the outcomes' limits yet.")
    if poor := [name for name, quality in grades.items() if quality == "poor"]:
        label = called(definition, poor[0])
        message = f"The model cannot predict {label} yet, so it cannot say what is left to gain."
        return piece("cannot_tell", "warning", message, poor[0])
    if found.headroom is None:
        message = "This kind of model gives no uncertainty, so it cannot say what is left to gain."
        return piece("cannot_tell", "info", message)
    # A model of few results is often sure of a peak that is only the first it found.
    ample = min(len(each.ids) for each in found.diagnoses.values()) >= 15 + 4 * parameters
    sure = ample and set(grades.values()) == {"good"}
    if not found.progress:
        return _on_learning(found.headroom, sure)
    return _on_optimising(definition, found, found.headroom, sure)


def _on_learning(headroom: float, sure: bool) -> Advice:
    doubt = f"the model's uncertainty is {headroom:.0%} of the response's spread over the space"
    if sure and headroom <= _LEARNED:
        return piece("little_to_gain", "good", f"Little is left to learn: {doubt}.")
    return piece("room_to_gain", "info", f"Keep going: {doubt}.")


def _on_optimising(definition: Definition, found: Review, headroom: float, sure: bool) -> Advice:
    little = _LITTLE if len(found.spans) == 1 else _LITTLE_ON_A_FRONT
    noises = [found.diagnoses[g].noise / s for g, s in found.spans.items() if g in found.diagnoses]
    little = max(little, min(*noises, _MOST_EXCUSED) if noises else 0)
    gains = " or ".join(
        f"{amount(definition, goal, headroom * span, 2)} in {called(definition, goal)}"
        for goal, span in found.spans.items()
    )
    if headroom > little:
        return piece("room_to_gain", "info", f"Keep going: a new point may gain up to {gains}.")
    if not sure or _improved_lately(found, little, max(_MIN_QUIET, len(definition.parameters))):
        message = "Keep going: the model expects no large gain, but it is too soon to rely on that."
        return piece("room_to_gain", "info", message)
    message = (
        f"Little is left to gain within these ranges: at most about {gains}, unless there is a "
        "better peak that no result hints at. Confirm the best point, and consider stopping."
    )
    return piece("little_to_gain", "good", message)


def _improved_lately(found: Review, little: float, results: int) -> bool:
    recent = {goal: progress.best[-1 - results :] for goal, progress in found.progress.items()}
    # NaN, from before the limits were met, counts as an improvement.
    return not all(np.ptp(recent[goal]) <= little * span for goal, span in found.spans.items())
