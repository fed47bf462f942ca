"""Chooses which of a client's pending points an ask gives back."""

from collections.abc import Sequence

from asktell.campaign.requests import AskRequest
from asktell.engine import Problem
from asktell.store.observations import Observation, Point


def resumable(
    problem: Problem, pending: Sequence[Observation], request: AskRequest, fixed: Point
) -> list[list[Observation]]:
    """Up to `count` points, oldest first, each as those of its replicates that still wait."""
    if not pending:
        return []
    offered = problem.offers(problem.space.encode([row.parameters for row in pending]), fixed)
    rows = [row for row, fits in zip(pending, offered, strict=True) if fits]
    points: list[list[Observation]] = []
    for row in rows:
        if any(row.parameters[name] != rows[0].parameters[name] for name in request.shared):
            continue
        last = points[-1] if points else []
        if 0 < len(last) < request.replicates and last[0].suggested == row.suggested:
            last.append(row)
        else:
            points.append([row])
    return points[: request.count]
