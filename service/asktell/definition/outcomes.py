"""What is measured, and what is wanted of it."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, model_validator

from asktell.definition.base import Identifier, Label, Number, Strict, Text, choice, text
from asktell.definition.errors import Invalid
from asktell.definition.expressions import Array

Goal = Literal["maximize", "minimize", "target", "learn", "record"]
ObjectiveGoal = Literal["maximize", "minimize", "learn"]

# What reads call the value of the objective.
OBJECTIVE = "objective"


def _goal_of(goals: Any) -> BeforeValidator:
    chosen = choice("goal", get_args(goals))
    return BeforeValidator(lambda sent: chosen(text(sent).lower().replace("mise", "mize")))


class Outcome(Strict):
    """A measured quantity. `min` and `max` are limits that a good result must meet."""

    name: Identifier
    label: Label = ""
    unit: Label = ""
    goal: Annotated[Goal, _goal_of(Goal)] = "record"
    target: Number | None = None
    min: Number | None = None
    max: Number | None = None

    @property
    def limited(self) -> bool:
        return self.min is not None or self.max is not None

    def merit(self, values: Array) -> Array:
        """Larger for better values."""
        if self.target is not None:
            return -abs(values / 2 - self.target / 2)
        return -values if self.goal == "minimize" else values

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.goal == "target" and self.target is None:
            raise Invalid("/target", "The goal 'target' needs a 'target' value")
        if self.goal != "target" and self.target is not None:
            raise Invalid("/goal", "A 'target' value needs the goal 'target'")
        if self.min is not None and self.max is not None and self.min >= self.max:
            raise Invalid("/min", f"min ({self.min:.15g}) must be below max ({self.max:.15g})")
        return self


class Objective(Strict):
    """A formula that folds the outcomes and parameters into one number."""

    expression: Text
    goal: Annotated[ObjectiveGoal, _goal_of(ObjectiveGoal)] = "maximize"

    @property
    def sign(self) -> int:
        return -1 if self.goal == "minimize" else 1


ObjectiveOrText = Annotated[
    Objective,
    BeforeValidator(
        lambda sent: {"expression": sent} if isinstance(sent, str) else sent,
        json_schema_input_type=str | Objective,
    ),
]
