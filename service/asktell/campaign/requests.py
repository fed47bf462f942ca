"""The bodies and query strings that the use cases accept."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from asktell.campaign import limits
from asktell.definition.acquisitions import Acquisition
from asktell.definition.base import (
    AS_WHOLE,
    Flag,
    Label,
    Strict,
    Text,
    Whole,
    choice,
    json_object,
    number,
    one_of,
    text,
)
from asktell.definition.dialects import is_blank
from asktell.definition.errors import Invalid
from asktell.definition.parameters import MAX_MAGNITUDE
from asktell.store.observations import Status


def _reading(sent: Any) -> float | None:
    if is_blank(sent):
        return None
    if abs(value := number(sent)) > MAX_MAGNITUDE:
        raise ValueError(f"A value must lie within ±{MAX_MAGNITUDE:g}")
    return value


def _spread(sent: Any) -> float | None:
    if (value := _reading(sent)) is not None and value < 0:
        raise ValueError("A standard deviation cannot be negative")
    return value


def _metadata(sent: Any) -> Any:
    written = json.dumps(json_object(sent), ensure_ascii=False)
    if len(text(written).encode()) > limits.MAX_METADATA_BYTES:
        raise ValueError(f"Metadata may take {limits.MAX_METADATA_BYTES:,} bytes of JSON")
    # Replies are strict JSON, so NaN and Infinity are kept as words.
    return json.loads(written, parse_constant=str)


SentPoint = Annotated[
    dict[str, Any],
    BeforeValidator(json_object, json_schema_input_type=dict[str, float | str]),
]
Values = dict[str, Annotated[float | None, BeforeValidator(_reading)]]
Spreads = dict[str, Annotated[float | None, BeforeValidator(_spread)]]
Note = Annotated[str, Field(max_length=limits.MAX_NOTE_LENGTH), BeforeValidator(text)]
Reason = Annotated[
    str, Field(min_length=1, max_length=limits.MAX_NOTE_LENGTH), BeforeValidator(text)
]
AnyStatus = Annotated[Status, BeforeValidator(choice("status", tuple(Status)))]
Count = Annotated[int, Field(ge=1, le=limits.MAX_BATCH), AS_WHOLE]
Echoed = Annotated[Any, Field(description="Ignored, so that a reply can be sent back.")]


class Write(Strict):
    request_id: Annotated[
        Label,
        # A rig's own counter makes a fine key.
        BeforeValidator(lambda sent: str(sent) if type(sent) in (int, float) else sent),
        Field(description="Makes the request safe to resend, like an Idempotency-Key header."),
    ] = ""


class AskRequest(Write):
    count: Count = 1
    client: Label = Field(default="", description="A named client gets its pending points back.")
    resume: Flag = True
    acquisition: Acquisition | None = None
    fixed: SentPoint = Field(default={}, description="Parameters to hold at these values.")
    shared: list[Text] = Field(default=[], description="Parameters with one value for the batch.")
    replicates: Count = 1

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if self.count * self.replicates > limits.MAX_BATCH:
            raise Invalid("/replicates", f"count × replicates may be {limits.MAX_BATCH} at most")
        return self


class Result(Strict):
    """One result, by its `id`, its `parameters`, or both."""

    id: Whole | None = None
    parameters: SentPoint = Field(default={})
    values: Values = Field(default={})
    std: Spreads = Field(default={})
    status: AnyStatus | None = Field(default=None, description="`failed` or `cancelled`.")
    replicate: Flag = False
    client: Label = ""
    note: Note = ""
    metadata: Annotated[dict[str, Any], BeforeValidator(_metadata)] = Field(default={})
    suggested: Echoed = None
    predicted: Echoed = None
    source: Echoed = None
    created_at: Echoed = None
    told_at: Echoed = None

    @property
    def is_echo(self) -> bool:
        """Whether this is an observation that was read, and is sent back."""
        return any((self.suggested, self.predicted, self.source, self.created_at, self.told_at))


class TellOne(Result, Write):
    """One result."""


class TellMany(Write):
    """Several results, all or nothing."""

    observations: list[Result] = Field(min_length=1, max_length=limits.MAX_OBSERVATIONS)
    client: Label = Field(default="", description="For the results that name none.")
    resumed: Echoed = None
    warnings: Echoed = None


_CorrectedStatus = Literal["measured", "excluded", "failed", "cancelled"]


class Correction(Write):
    """Only what is named changes. A null value or std is removed."""

    reason: Reason
    parameters: SentPoint = Field(default={})
    values: Values = Field(default={})
    std: Spreads = Field(default={})
    status: Annotated[_CorrectedStatus, one_of("status", _CorrectedStatus)] | None = None


class NewCandidates(Write):
    candidates: list[SentPoint] = Field(min_length=1, max_length=limits.MAX_CANDIDATES)


class PredictRequest(Strict):
    points: list[SentPoint] = Field(min_length=1, max_length=limits.MAX_PREDICTIONS)
    acquisition: Acquisition | None = None


class HeldOut(Strict):
    parameters: SentPoint
    values: Values


class EvaluateRequest(Strict):
    observations: list[HeldOut] = Field(min_length=1, max_length=limits.MAX_PREDICTIONS)


# A query string holds only text, which pydantic reads as numbers here.
QueryId = Annotated[int, Field(ge=0, lt=2**63)]


class Page(Strict):
    limit: int = Field(default=limits.DEFAULT_PAGE, ge=1, le=limits.MAX_PAGE)
    after: QueryId = Field(default=0, description="The `next` of the page before.")


class Timeline(Page):
    newest_first: bool = False


class ObservationQuery(Timeline):
    status: Text = Field(default="", description="One status, or several with commas.")
    client: Label = ""
    missing: Text = Field(default="", description="Only rows that still lack this outcome.")


class HistoryQuery(Timeline):
    observation: QueryId = Field(default=0, description="Only changes to this observation.")


class BestQuery(Strict):
    fixed: Text = Field(default="", description='`humidity:43,rig:A`, or `{"humidity": 43}`.')
