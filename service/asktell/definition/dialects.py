"""The JSON that instruments really send, turned into the JSON that they mean."""

from functools import cache
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import BaseModel

from asktell.definition.errors import Invalid, pointer_to

# What PowerShell's ConvertTo-Json writes for anything nested deeper than it was told to go.
_FLATTENED = ("System.Collections.", "System.Object[]", "@{")


def normalised(model: type[BaseModel], sent: dict[str, Any]) -> dict[str, Any]:
    """Drop optional keys that stand for "absent", and wrap a bare element in its list."""
    meant = {}
    for key, value in sent.items():
        required, shapes = _expectations(model)[key]
        if not required and is_absent(value):
            continue
        if str not in shapes:
            refuse_flattened(value, pointer_to(key))
        meant[key] = [value] if shapes == {list} and not isinstance(value, list) else value
    return meant


def is_absent(value: Any) -> bool:
    """JSON's null, MATLAB's [] or LabVIEW's empty string."""
    return value is None or value == [] or value == ""


def is_blank(value: Any) -> bool:
    """Whether a reading says "nothing here": absent, or NaN with or without quotes."""
    return is_absent(value) or (isinstance(value, str | float) and str(value).lower() == "nan")


def refuse_flattened(value: Any, pointer: str = "") -> None:
    if isinstance(value, str) and value.startswith(_FLATTENED):
        raise Invalid(
            pointer,
            "An object arrived as text. In PowerShell, use ConvertTo-Json -Depth 10",
        )


@cache
def _expectations(model: type[BaseModel]) -> dict[str, tuple[bool, set[Any]]]:
    return {
        name: (field.is_required(), _shapes(field.annotation))
        for name, field in model.model_fields.items()
    }


def _shapes(annotation: Any) -> set[Any]:
    origin = get_origin(annotation)
    if origin is Annotated:
        return _shapes(get_args(annotation)[0])
    if origin in (Union, UnionType):
        return set().union(*map(_shapes, get_args(annotation))) - {type(None)}
    return {origin or annotation}
