"""Everything that the report says in numbers, from one fit of the models."""

from dataclasses import dataclass, field

import numpy as np

from asktell.definition.outcomes import OBJECTIVE
from asktell.engine.acquisitions.situation import Situation
from asktell.engine.arrays import Array
from asktell.engine.beliefs import Beliefs
from asktell.engine.diagnostics import Diagnosis, diagnose
from asktell.engine.errors import NoFeasiblePoint
from asktell.engine.importances import shapley_effects
from asktell.engine.progress import Progress, progress_of
from asktell.engine.prospects import Pressure, Prospects
from asktell.engine.search.ranking import in_chunks

_SAMPLE = 2_048
_UNCERTAINTY_SAMPLE = 256


@dataclass
class Review:
    diagnoses: dict[str, Diagnosis]
    progress: dict[str, Progress]
    importances: dict[str, Array] = field(default_factory=dict)
    # The names of the goals that have results, and the span of each in its own units.
    spans: dict[str, float] = field(default_factory=dict)
    pressures: list[Pressure] = field(default_factory=list)
    # What is left to gain, as a share of a span; or to learn, as a share of the response's spread.
    # None if the models cannot say.
    headroom: float | None = None
    exhausted: bool = False


def review(beliefs: Beliefs) -> Review:
    problem, evidence = beliefs.problem, beliefs.evidence
    with np.errstate(all="ignore"):
        found = Review(diagnose(beliefs), progress_of(problem, evidence))
        try:
            region = problem.domain.region(problem.domain.holding({}))
        except NoFeasiblePoint:
            return found
        rng = np.random.default_rng(problem.seed)
        if not beliefs.fitted or not len(sample := region.sample(_SAMPLE, rng)):
            return found
        for j in beliefs.fitted:
            effects = shapley_effects(problem.space.axes, sample, _means(beliefs, j, sample), rng)
            found.importances[problem.definition.outcomes[j].name] = effects
        if beliefs.goals:
            _look_ahead(found, Situation(beliefs, region, rng), sample)
    return found


def _means(beliefs: Beliefs, j: int, x: Array) -> Array:
    return in_chunks(lambda probe: beliefs.fitted[j].mean(probe.z), beliefs, x)


def _look_ahead(found: Review, situation: Situation, sample: Array) -> None:
    beliefs, definition = situation.beliefs, situation.beliefs.problem.definition
    has_std = all(model.has_std for model in beliefs.fitted.values())
    if beliefs.problem.learning:
        found.headroom = _uncertainty(beliefs, sample[:_UNCERTAINTY_SAMPLE]) if has_std else None
        return
    if definition.learn_failures:
        beliefs.learn_failures()
    prospects = Prospects(situation, sample)
    names = [
        OBJECTIVE if definition.objective else definition.outcomes[goal.inputs[0]].name
        for goal in beliefs.goals
    ]
    found.spans = dict(zip(names, prospects.spans.tolist(), strict=True))
    found.pressures = prospects.pressures()
    headroom = prospects.headroom()
    found.exhausted = headroom is None
    found.headroom = headroom if has_std else None


def _uncertainty(beliefs: Beliefs, x: Array) -> float:
    """The models' standard deviation over the space, as a share of the response's, at worst."""
    probe = beliefs.probe(x)
    moments = (goal.moments(probe) for goal in beliefs.goals)
    return max(float(np.sqrt(1 / (1 + np.nanvar(m) / np.nanmean(s**2)))) for m, s in moments)
