"""Arrays in, arrays out: a function of the definition, the results, the seed and the last fit."""

from asktell.engine.beliefs import Beliefs
from asktell.engine.diagnostics import Diagnosis, diagnose, evaluate
from asktell.engine.errors import NoFeasiblePoint, NotEnoughData, SpaceExhausted
from asktell.engine.evidence import Evidence, Memory, Status
from asktell.engine.planner import Planner, Proposal, Request
from asktell.engine.predictions import Suggestion
from asktell.engine.problem import Problem, objective_values
from asktell.engine.reads import Best, best, predict
from asktell.engine.threads import limit_threads

__all__ = [
    "Beliefs",
    "Best",
    "Diagnosis",
    "Evidence",
    "Memory",
    "NoFeasiblePoint",
    "NotEnoughData",
    "Planner",
    "Problem",
    "Proposal",
    "Request",
    "SpaceExhausted",
    "Status",
    "Suggestion",
    "best",
    "diagnose",
    "evaluate",
    "limit_threads",
    "objective_values",
    "predict",
]
