"""The replies' types. They are the server's JSON as it is, so keys added later come through."""

from typing import Any, Literal, NotRequired, TypedDict

Json = dict[str, Any]


class Observation(TypedDict):
    id: int
    status: Literal["approximated", "measured", "failed", "cancelled", "expired", "excluded"]
    parameters: Json
    suggested: Json
    values: dict[str, float]
    std: dict[str, float]
    predicted: dict[str, dict[str, float]]
    source: str
    client: str
    note: str
    metadata: Json
    created_at: str
    told_at: str


class Recommendation(TypedDict):
    parameters: Json
    predicted: dict[str, dict[str, float]]


class Best(TypedDict):
    observed: list[Observation]
    recommended: list[Recommendation]
    warnings: NotRequired[list[str]]
