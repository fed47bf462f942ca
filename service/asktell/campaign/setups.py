"""A definition made ready for use, and the reading of points and results against it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic_core import from_json, to_json

from asktell.campaign.cache import Cache
from asktell.campaign.limits import MAX_DEFINITION_BYTES
from asktell.definition.dialects import is_blank
from asktell.definition.errors import Invalid, pointer_to, unknown
from asktell.definition.experiment import Definition
from asktell.definition.outcomes import OBJECTIVE
from asktell.definition.parameters import Categorical, Real, Value
from asktell.engine import Problem
from asktell.engine.arrays import Array
from asktell.store.observations import Point

Readings = Mapping[str, float | None]


class Setup:
    def __init__(self, definition: Definition) -> None:
        self.definition = definition
        self.parameters = {parameter.name: parameter for parameter in definition.parameters}
        #: The bounds of the parameters that have no grid.
        self.continuous = {
            p.name: p.bounds for p in definition.parameters if isinstance(p, Real) and not p.step
        }
        self.outcomes = definition.outcome_names
        #: Without the pool, which only asks and the model's reads need.
        self.problem = Problem(definition, None)
        self.space = self.problem.space

    def unknown_parameter(self, name: str, pointer: str) -> Invalid:
        return Invalid(pointer, unknown("parameter", name, self.parameters))

    def is_plain(self, name: str, value: Any) -> bool:
        """A quick test that most values pass: these need neither reading nor checking."""
        bounds = self.continuous.get(name)
        return bounds is not None and type(value) is float and bounds[0] <= value <= bounds[1]

    def may_be_rounded(self, name: str, value: Value) -> bool:
        """Whether this could stand for a nearby value. A category or a grid's level cannot."""
        parameter = self.parameters[name]
        if isinstance(parameter, Categorical):
            return False
        return name in self.continuous or bool(parameter.complaint(value))

    def read_some(self, sent: Mapping[str, Any], pointer: str) -> Point:
        """The canonical values of the parameters that were sent, in the definition's order."""
        point = {}
        for name, value in sent.items():
            if self.is_plain(name, value):
                point[name] = value
                continue
            if name not in self.parameters:
                raise self.unknown_parameter(name, pointer + pointer_to(name))
            # A category may really be called "NaN".
            if is_blank(value) and value not in getattr(self.parameters[name], "values", ()):
                continue
            try:
                point[name] = self.parameters[name].read(value)
            except ValueError as error:
                raise Invalid(pointer + pointer_to(name), str(error)) from None
        return {name: point[name] for name in self.parameters if name in point}

    def read_point(self, sent: Mapping[str, Any], pointer: str) -> Point:
        point = self.read_some(sent, pointer)
        if len(point) < len(self.parameters):
            missing = next(name for name in self.parameters if name not in point)
            raise Invalid(pointer + pointer_to(missing), f"A value for {missing!r} is required")
        return point

    def read_outcomes(self, sent: Readings, pointer: str) -> dict[str, float | None]:
        """Without the objective, which reads add and so may be sent back."""
        for name in sent:
            if name not in self.outcomes and not (name == OBJECTIVE and self.definition.objective):
                raise Invalid(pointer + pointer_to(name), unknown("outcome", name, self.outcomes))
        return {name: sent[name] for name in self.outcomes if name in sent}

    def outcome_array(self, rows: list[Any]) -> Array:
        """Maps from outcomes to numbers as rows, with NaN for what is absent."""
        numbers = [[row.get(name) for name in self.outcomes] for row in rows]
        return np.array(numbers, dtype=float).reshape(len(rows), len(self.outcomes))

    def complaints(self, point: Point) -> list[str]:
        found = (self.parameters[name].complaint(value) for name, value in point.items())
        return [complaint for complaint in found if complaint]


def definition_json(definition: Definition) -> dict[str, Any]:
    return definition.model_dump(mode="json", exclude_none=True)


def definition_text(definition: Definition) -> str:
    """As it is stored."""
    text = to_json(definition_json(definition))
    if len(text) > MAX_DEFINITION_BYTES:
        raise Invalid("", f"A definition may take {MAX_DEFINITION_BYTES:,} bytes of JSON")
    return text.decode()


# Keyed by content, so an entry is never stale, even if its transaction was rolled back.
_SETUPS: Cache[Setup] = Cache(capacity=4 * MAX_DEFINITION_BYTES)
_SETUP_OVERHEAD = 8000


def setup_of(stored: str) -> Setup:
    if (setup := _SETUPS.get(stored)) is None:
        setup = Setup(Definition.model_validate(from_json(stored)))
        _SETUPS.put(stored, setup, len(stored) + _SETUP_OVERHEAD)
    return setup
