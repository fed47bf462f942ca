"""The strict types that every request is made of."""

import math
import re
from collections.abc import Callable, Collection
from typing import Annotated, Any, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    WithJsonSchema,
    model_validator,
)

from asktell.definition.dialects import normalised, refuse_flattened
from asktell.definition.errors import Invalid, pointer_to, quoted, unknown

# Whole numbers above this are no longer exact in JSON readers.
MAX_WHOLE = 2**53
# MATLAB renames any key that is not like this.
IDENTIFIER = "^[A-Za-z][A-Za-z0-9_]{0,62}$"
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class Strict(BaseModel):
    """A JSON object that refuses unknown keys and understands the instruments' dialects."""

    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _known_keys_only(cls, sent: Any) -> Any:
        if isinstance(sent, cls):
            return sent
        sent = json_object(sent)
        for key in sent:
            if key not in cls.model_fields:
                raise Invalid(pointer_to(key), unknown("key", key, cls.model_fields))
        return normalised(cls, sent)


def json_object(value: Any) -> dict[str, Any]:
    refuse_flattened(value)
    if not isinstance(value, dict):
        raise ValueError(f"Expected an object, not {quoted(value)}")
    return value


def number(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise ValueError(f"Expected a number, not {quoted(value)}")
    try:
        result = float(value)
    except OverflowError:
        result = math.inf
    if not math.isfinite(result):
        raise ValueError("Expected a finite number")
    return result


def whole(value: Any) -> int:
    if not number(value).is_integer():
        raise ValueError(f"Expected a whole number, not {quoted(value)}")
    if abs(value) > MAX_WHOLE:
        raise ValueError(f"Expected a whole number of at most {MAX_WHOLE}")
    return int(value)


def text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError(f"Expected text, not {quoted(value)}")
    if _UNSTORABLE.search(value):
        raise ValueError("Text cannot hold a NUL or a lone surrogate")
    return value


def _identifier(value: str) -> str:
    if not re.fullmatch(IDENTIFIER, value):
        raise ValueError(
            f"{quoted(value)} is not a valid name: start with an ASCII letter, go on with letters,"
            " digits or _, up to 63 in all. Free text belongs in 'label'"
        )
    return value


def choice(kind: str, options: Collection[str]) -> Callable[[Any], str]:
    """A validator that picks one of `options`, in any letter case."""

    def chosen(value: Any) -> str:
        name = text(value).strip().lower()
        if name not in options:
            raise ValueError(f"{unknown(kind, value, options)}. Use one of {', '.join(options)}")
        return name

    return chosen


def one_of(kind: str, literal: Any) -> BeforeValidator:
    """`choice`, for a field whose type is this `Literal`."""
    return BeforeValidator(choice(kind, get_args(literal)))


# Bounds reach the OpenAPI document only if their Field comes before one of these.
AS_NUMBER = BeforeValidator(number)
AS_WHOLE = BeforeValidator(whole)

Number = Annotated[float, AS_NUMBER]
Positive = Annotated[float, Field(gt=0), AS_NUMBER]
NotNegative = Annotated[float, Field(ge=0), AS_NUMBER]
Whole = Annotated[int, AS_WHOLE]
Flag = Annotated[bool, Field(strict=True)]
Text = Annotated[str, BeforeValidator(text)]
Label = Annotated[str, Field(max_length=200), BeforeValidator(text)]
Identifier = Annotated[
    Text, AfterValidator(_identifier), WithJsonSchema({"type": "string", "pattern": IDENTIFIER})
]
