"""The JSON export: a whole experiment, in a format that later releases keep reading."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal, NotRequired

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, with_config
from pydantic_core import from_json
from typing_extensions import TypedDict

from asktell.campaign import replies
from asktell.campaign.editing import look_up
from asktell.campaign.limits import MAX_CANDIDATES, MAX_NOTE_LENGTH, MAX_OBSERVATIONS
from asktell.definition.base import MAX_WHOLE
from asktell.definition.experiment import Definition
from asktell.definition.parameters import MAX_MAGNITUDE
from asktell.store import candidates, experiments, history, observations
from asktell.store.database import Database
from asktell.store.observations import Observation, Status

FORMAT = "asktell-experiment"
VERSION = 1

# Checked by pydantic's core alone, as there may be 100,000 rows.
_EXACT = ConfigDict(extra="forbid", allow_inf_nan=False)
_Text = Annotated[str, Field(max_length=MAX_NOTE_LENGTH, pattern=r"^[^\x00]*$")]
_Number = Annotated[float, Field(strict=True)]
_Reading = Annotated[_Number, Field(ge=-MAX_MAGNITUDE, le=MAX_MAGNITUDE)]
_Id = Annotated[int, Field(strict=True, ge=1, le=MAX_WHOLE)]
_Setting = Annotated[int, Field(strict=True, ge=-MAX_WHOLE, le=MAX_WHOLE)] | _Number | str
_Time = Annotated[
    AwareDatetime, Field(ge=datetime(1970, 1, 1, tzinfo=UTC), le=datetime(9000, 1, 1, tzinfo=UTC))
]


@with_config(_EXACT)
class ArchivedObservation(TypedDict):
    """Whatever is empty is left out."""

    id: _Id
    status: Status
    parameters: dict[str, _Setting]
    suggested: NotRequired[dict[str, _Setting]]
    values: NotRequired[dict[str, _Reading]]
    std: NotRequired[dict[str, Annotated[_Reading, Field(ge=0)]]]
    predicted: NotRequired[dict[str, dict[str, _Number]]]
    reviewed: NotRequired[dict[str, list[_Number]]]
    source: _Text
    client: NotRequired[_Text]
    note: NotRequired[_Text]
    metadata: NotRequired[dict[str, Any]]
    created_at: _Time
    told_at: NotRequired[_Time]


@with_config(_EXACT)
class ArchivedChange(TypedDict):
    at: _Time
    key: _Text
    client: _Text
    action: _Text
    observation: NotRequired[_Id]
    before: dict[str, Any]
    after: dict[str, Any]
    reason: _Text


@with_config(_EXACT)
class Original(TypedDict):
    """Digests by which the request that created the experiment is recognised."""

    definition: _Text
    pool: _Text


class Archive(BaseModel):
    model_config = _EXACT

    format: Literal["asktell-experiment"]
    version: Literal[1]
    created_at: _Time
    definition: Definition
    original: Original
    candidates: list[dict[str, _Setting]] = Field(max_length=MAX_CANDIDATES)
    observations: list[ArchivedObservation] = Field(max_length=MAX_OBSERVATIONS)
    history: list[ArchivedChange]


_ROW_KEYS = list(ArchivedObservation.__annotations__)
_CHANGE_KEYS = set(ArchivedChange.__annotations__)


def archive_of(database: Database, name: str) -> dict[str, Any]:
    """As of one moment, while others go on writing."""
    with database.frozen() as connection:
        experiment = look_up(experiments.find, connection, name)
        rows = observations.page(connection, experiment.id)
        entries = history.page(connection, experiment.id)
        chunks = list(candidates.chunks(connection, experiment.id, 0, experiment.pool_size))
    return {
        "format": FORMAT,
        "version": VERSION,
        "created_at": experiment.created_at,
        "definition": from_json(experiment.definition),
        "original": experiment.original,
        "candidates": [point for chunk in chunks for point in chunk],
        "observations": list(map(_archived_row, rows)),
        "history": list(map(_archived_change, entries)),
    }


def _archived_row(row: Observation) -> dict[str, Any]:
    return {key: value for key in _ROW_KEYS if (value := getattr(row, key))}


def _archived_change(entry: history.StoredEntry) -> dict[str, Any]:
    """Keys go by name alone: on another server, their ids are other keys'."""
    return {key: value for key, value in replies.change(entry).items() if key in _CHANGE_KEYS}
