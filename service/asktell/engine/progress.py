"""Each goal's results in order, with the best so far. No model is involved."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from asktell.definition.outcomes import OBJECTIVE
from asktell.engine.arrays import Array
from asktell.engine.evidence import Evidence, Status
from asktell.engine.problem import Problem, objective_values


@dataclass(frozen=True)
class Progress:
    ids: NDArray[Any]
    values: Array
    # NaN until a result meets the limits.
    best: Array


def progress_of(problem: Problem, evidence: Evidence) -> dict[str, Progress]:
    """Empty for an experiment that only learns."""
    definition = problem.definition
    if problem.learning:
        return {}
    if definition.objective is not None:
        values = objective_values(problem, evidence.x, evidence.y)
        return {OBJECTIVE: _running(problem, evidence, values, definition.objective.sign * values)}
    sought = ((definition.outcomes[j], evidence.y[:, j]) for j in problem.sought)
    return {o.name: _running(problem, evidence, y, o.merit(y)) for o, y in sought}


def _running(problem: Problem, evidence: Evidence, values: Array, merit: Array) -> Progress:
    rows = (evidence.status == Status.MEASURED) & ~np.isnan(values)
    values, merit = values[rows], np.where(problem.meets_limits(evidence.y), merit, -np.inf)[rows]
    record = np.maximum.accumulate(merit)
    holder = np.maximum.accumulate(np.where(merit == record, np.arange(len(merit)), 0))
    return Progress(evidence.ids[rows], values, np.where(record > -np.inf, values[holder], np.nan))
