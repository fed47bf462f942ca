"""The replies: plain JSON without null, in which each key keeps one type."""

import math
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any, NotRequired, TypeVar

from typing_extensions import TypedDict

from asktell.campaign.limits import MAX_WARNINGS
from asktell.campaign.setups import Setup
from asktell.definition.outcomes import OBJECTIVE
from asktell.engine import objective_values
from asktell.store import history, observations

T = TypeVar("T")
Point = dict[str, float | str]
Beliefs = dict[str, dict[str, float]]


class Observation(TypedDict):
    id: int
    status: observations.Status
    parameters: Point
    suggested: Point
    values: dict[str, float]
    std: dict[str, float]
    predicted: Beliefs
    source: str
    client: str
    note: str
    metadata: dict[str, Any]
    created_at: str
    told_at: str


class AskReply(TypedDict):
    observations: list[Observation]
    resumed: int
    warnings: list[str]


class TellReply(TypedDict):
    observations: list[Observation]
    warnings: list[str]


class ObservationPage(TypedDict):
    observations: list[Observation]
    next: str


class Change(TypedDict):
    id: int
    at: str
    key: str
    key_id: NotRequired[int]
    client: str
    action: str
    observation: NotRequired[int]
    before: dict[str, Any]
    after: dict[str, Any]
    reason: str


class HistoryPage(TypedDict):
    history: list[Change]
    next: str


def timestamp(moment: datetime | None) -> str:
    return moment.isoformat(timespec="microseconds").replace("+00:00", "Z") if moment else ""


def finite(numbers: Mapping[str, float]) -> dict[str, float]:
    return {name: value for name, value in numbers.items() if math.isfinite(value)}


def beliefs(predicted: Beliefs) -> Beliefs:
    return {outcome: finite(belief) for outcome, belief in predicted.items()}


def capped(warnings: list[str]) -> list[str]:
    hidden = len(warnings) - MAX_WARNINGS
    return warnings if hidden <= 0 else [*warnings[:MAX_WARNINGS], f"And {hidden:,} more warnings."]


def paged(rows: list[T], limit: int, id_of: Callable[[T], int]) -> tuple[list[T], str]:
    """A page and its `next`, from a query for one row more than `limit`."""
    return rows[:limit], str(id_of(rows[limit - 1])) if len(rows) > limit else ""


def change(entry: history.StoredEntry) -> Change:
    reply = Change(
        id=entry["id"],
        at=timestamp(entry["at"]),
        key=entry["key"],
        client=entry["client"],
        action=entry["action"],
        before=entry["before"],
        after=entry["after"],
        reason=entry["reason"],
    )
    if entry["key_id"] is not None:
        reply["key_id"] = entry["key_id"]
    if entry["observation_id"] is not None:
        reply["observation"] = entry["observation_id"]
    return reply


def shown(setup: Setup, rows: Sequence[observations.Observation]) -> list[Observation]:
    return [
        Observation(
            id=row.id,
            status=row.status,
            parameters=row.parameters,
            suggested=row.suggested,
            values=values,
            std=row.std,
            predicted=row.predicted,
            source=row.source,
            client=row.client,
            note=row.note,
            metadata=row.metadata,
            created_at=timestamp(row.created_at),
            told_at=timestamp(row.told_at),
        )
        for row, values in zip(rows, _values_with_objective(setup, rows), strict=True)
    ]


def _values_with_objective(
    setup: Setup, rows: Sequence[observations.Observation]
) -> list[dict[str, float]]:
    values = [row.values for row in rows]
    if setup.definition.objective is None or not any(values):
        return values
    x = setup.space.encode([row.parameters for row in rows])
    objective = objective_values(setup.problem, x, setup.outcome_array(values)).tolist()
    return [told | finite({OBJECTIVE: z}) for told, z in zip(values, objective, strict=True)]
