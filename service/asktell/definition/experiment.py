"""An experiment's whole definition, and the checks that span its parts."""

import ast
import re
from collections.abc import Collection
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, WithJsonSchema, model_validator

from asktell.definition.acquisitions import CUSTOM_NAMES, Acquisition, Auto, Custom
from asktell.definition.base import AS_NUMBER, AS_WHOLE, Flag, Strict, Text, one_of
from asktell.definition.errors import Invalid, pointer_to, quoted, unknown
from asktell.definition.expressions import Expression
from asktell.definition.linear import has_curved_equality
from asktell.definition.models import Gp, Hyperparameters, Model
from asktell.definition.outcomes import OBJECTIVE, ObjectiveOrText, Outcome
from asktell.definition.parameters import Categorical, Parameter, Real

MAX_PARAMETERS = 100
MAX_OUTCOMES = 100
MAX_CONSTRAINTS = 500
MAX_CATEGORIES = 5_000
_SMALLEST_DESIGN, _LARGEST_DESIGN = 3, 5
# Spreadsheet columns that are the service's own start with this.
RESERVED_PREFIX = "asktell_"
_NAME = "^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$"

Design = Literal["sobol", "lhs", "random", "gsx", "kmeans"]


def _url_segment(name: str) -> str:
    if not re.fullmatch(_NAME, name):
        raise ValueError(
            f"{quoted(name)} is not a valid name: start with an ASCII letter or digit, go on with"
            " those, -, _ or ., up to 100 in all"
        )
    return name


ExperimentName = Annotated[
    Text, AfterValidator(_url_segment), WithJsonSchema({"type": "string", "pattern": _NAME})
]


class Initial(Strict):
    """How the space is filled before the model takes over."""

    count: Annotated[int, Field(ge=0, le=100_000), AS_WHOLE] | None = None
    design: Annotated[Design, one_of("design", Design)] = "sobol"


class Definition(Strict):
    name: ExperimentName
    parameters: list[Parameter] = Field(min_length=1, max_length=MAX_PARAMETERS)
    outcomes: list[Outcome] = Field(min_length=1, max_length=MAX_OUTCOMES)
    objective: ObjectiveOrText | None = None
    constraints: list[Text] = Field(default=[], max_length=MAX_CONSTRAINTS)
    acquisition: Acquisition = Auto()
    model: Model = Gp()
    initial: Initial = Initial()
    seed: Annotated[int, Field(ge=0), AS_WHOLE] | None = None
    repeats: Flag = False
    learn_failures: Flag = True
    budget: Annotated[int, Field(ge=0), AS_WHOLE] | None = None
    paused: Flag = False
    archived: Flag = False
    pending_timeout: Annotated[float, Field(gt=0, le=1e9), AS_NUMBER] | None = None

    def completed(self, seed: int) -> Self:
        """With the defaults that are settled at creation, so that no release can change them."""
        count = self._design_size if self.initial.count is None else self.initial.count
        return self.model_copy(
            update={
                "seed": seed if self.seed is None else self.seed,
                "initial": self.initial.model_copy(update={"count": count}),
            }
        )

    def with_retired(self, parameters: list[Parameter]) -> list[Parameter]:
        """Parameters that replace these, with the categories that they drop as retired."""
        old = {p.name: p for p in self.parameters if isinstance(p, Categorical)}
        return [
            p.succeeding(old[p.name]) if isinstance(p, Categorical) and p.name in old else p
            for p in parameters
        ]

    @property
    def _design_size(self) -> int:
        """Enough to try a few categories once each. From then on the model picks better."""
        categories = [p for p in self.parameters if isinstance(p, Categorical)]
        sizes = [len(p.values) for p in categories if not p.descriptors]
        return min(max([_SMALLEST_DESIGN, *sizes]), _LARGEST_DESIGN)

    @cached_property
    def rules(self) -> list[Expression]:
        """The constraints, parsed."""
        return [
            self._parsed(text, (), pointer_to("constraints", i))
            for i, text in enumerate(self.constraints)
        ]

    @cached_property
    def formula(self) -> Expression | None:
        """The objective, parsed."""
        if self.objective is None:
            return None
        return self._parsed(self.objective.expression, self.outcome_names, "/objective")

    @property
    def outcome_names(self) -> list[str]:
        return [outcome.name for outcome in self.outcomes]

    def custom_score(self, acquisition: Custom) -> Expression:
        pointer = "/acquisition/expression"
        expression = self._parsed(acquisition.expression, CUSTOM_NAMES, pointer)
        for parameter in self.parameters:
            if parameter.name in CUSTOM_NAMES and parameter.name in expression.names:
                raise Invalid(pointer, f"{parameter.name!r} is both a parameter and a score")
        return expression

    def _parsed(self, text: str, other_names: Collection[str], pointer: str) -> Expression:
        categories = {p.name: p.positions for p in self.parameters if isinstance(p, Categorical)}
        numbers = {p.name for p in self.parameters if p.name not in categories}
        try:
            return Expression(text, {*numbers, *other_names}, categories)
        except ValueError as error:
            raise Invalid(pointer, str(error)) from None

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._check_names()
        self._check_goals()
        self._check_constraints()
        if isinstance(self.model, Gp):
            self._check_named_settings(self.model)
        if isinstance(self.acquisition, Custom):
            self.custom_score(self.acquisition)
        categories = sum(len(p.positions) for p in self.parameters if isinstance(p, Categorical))
        if categories > MAX_CATEGORIES:
            raise Invalid("/parameters", f"An experiment may have {MAX_CATEGORIES} categories")
        return self

    def _check_names(self) -> None:
        seen = set()
        for key in ("parameters", "outcomes"):
            for i, item in enumerate(getattr(self, key)):
                pointer = pointer_to(key, i, "name")
                if item.name in seen:
                    raise Invalid(pointer, f"The name {item.name!r} is used twice")
                if item.name == OBJECTIVE or item.name.startswith(RESERVED_PREFIX):
                    raise Invalid(pointer, f"The name {item.name!r} is reserved")
                seen.add(item.name)

    def _check_goals(self) -> None:
        goals = {i: o.goal for i, o in enumerate(self.outcomes) if o.goal != "record"}
        pointer = pointer_to("outcomes", max(goals, default=0), "goal")
        if self.formula is not None:
            if goals:
                raise Invalid(pointer, "With an objective, every outcome's goal is 'record'")
            if self.formula.names.isdisjoint(self.outcome_names):
                raise Invalid("/objective", "The objective must use at least one outcome")
        elif not goals:
            raise Invalid(
                pointer,
                "Give an outcome a goal (maximize, minimize, target or learn), or add an objective",
            )
        elif "learn" in goals.values() and len(set(goals.values())) > 1:
            raise Invalid(pointer, "'learn' cannot stand beside a goal that optimises")

    def _check_constraints(self) -> None:
        continuous = {p.name for p in self.parameters if isinstance(p, Real) and not p.step}
        for i, rule in enumerate(self.rules):
            pointer = pointer_to("constraints", i)
            match rule.tree:
                case ast.Compare() | ast.BoolOp() | ast.IfExp() | ast.UnaryOp(ast.Not()):
                    pass
                case _:
                    raise Invalid(pointer, f"{quoted(rule.text)} is not a comparison")
            if has_curved_equality(rule, continuous):
                raise Invalid(
                    pointer,
                    "An equality between real parameters must be linear. Write a ratio such as"
                    " a/b == 2 as a == 2*b. Otherwise give a band, such as 9.9 <= a*b <= 10.1,"
                    " or a rule, such as a == 0 or b == 0",
                )

    def _check_named_settings(self, model: Gp) -> None:
        for name in model.noise if isinstance(model.noise, dict) else ():
            if name not in self.outcome_names:
                raise Invalid(f"/model/noise/{name}", unknown("outcome", name, self.outcome_names))
        fixed = model.hyperparameters
        if isinstance(fixed, Hyperparameters) and isinstance(fixed.length_scales, dict):
            names = [parameter.name for parameter in self.parameters]
            if set(fixed.length_scales) != set(names):
                raise Invalid(
                    "/model/hyperparameters/length_scales",
                    f"Give one number, or one for each of {', '.join(names)}",
                )
