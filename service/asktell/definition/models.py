"""The models by name, with their settings. The maths is in the engine."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Discriminator, Field, Tag

from asktell.definition.base import (
    AS_NUMBER,
    AS_WHOLE,
    Flag,
    Identifier,
    NotNegative,
    Positive,
    Strict,
    one_of,
)
from asktell.definition.plugins import Plugin, named, tag_of

Kernel = Literal["matern52", "matern32", "rbf", "rq"]
Trend = Literal["constant", "linear", "quadratic"]
Criterion = Literal["likelihood", "loo"]
NoiseRule = Literal["inferred", "none"]


def _shape(sent: Any) -> str:
    """Picks a union's member by JSON type, so that an error comes from that member alone."""
    if isinstance(sent, str):
        return "<text>"
    return "<object>" if isinstance(sent, dict | Strict) else "<number>"


_LengthScale = Annotated[float, Field(ge=1e-4, le=1e4), AS_NUMBER]


class Hyperparameters(Strict):
    """Length scales as fractions of each range; the signal's spread in the outcome's units."""

    length_scales: Annotated[
        Annotated[_LengthScale, Tag("<number>")]
        | Annotated[dict[Identifier, _LengthScale], Tag("<object>")],
        Discriminator(lambda sent: "<object>" if isinstance(sent, dict) else "<number>"),
    ]
    signal_std: Positive | None = None


class Gp(Strict):
    """A Gaussian process."""

    name: Literal["gp"] = "gp"
    kernel: Annotated[Kernel, one_of("kernel", Kernel)] = "matern52"
    mean: Annotated[Trend, one_of("mean", Trend)] = "constant"
    noise: Annotated[
        Annotated[NoiseRule, one_of("noise", NoiseRule), Tag("<text>")]
        | Annotated[NotNegative, Tag("<number>")]
        | Annotated[dict[Identifier, NotNegative], Tag("<object>")],
        Discriminator(_shape),
    ] = "inferred"
    hyperparameters: Annotated[
        Annotated[Criterion, one_of("way to fit", Criterion), Tag("<text>")]
        | Annotated[Hyperparameters, Tag("<object>")],
        Discriminator(lambda sent: "<text>" if isinstance(sent, str) else "<object>"),
    ] = "likelihood"
    warp: Flag = True
    main_effects: Flag = True

    @property
    def warps(self) -> bool:
        """Fixed hyperparameters are on the scales that the user sees, so they rule a warp out."""
        return self.warp and not isinstance(self.hyperparameters, Hyperparameters)

    @property
    def has_main_effects(self) -> bool:
        """Fixed hyperparameters describe the whole kernel, so they rule these out too."""
        return self.main_effects and not isinstance(self.hyperparameters, Hyperparameters)


class RandomForest(Strict):
    """A random forest, whose uncertainty is the spread of its trees."""

    name: Literal["random_forest"] = "random_forest"
    trees: Annotated[int, Field(ge=2, le=1000), AS_WHOLE] = 50
    min_leaf: Annotated[int, Field(ge=1, le=10_000), AS_WHOLE] = 1
    max_depth: Annotated[int, Field(ge=1, le=1000), AS_WHOLE] | None = None


class Linear(Strict):
    """Ridge regression."""

    name: Literal["linear"] = "linear"
    penalty: Annotated[float, Field(ge=0, le=1e12), AS_NUMBER] = 0.01


class Polynomial(Strict):
    """Ridge regression on all products of the parameters up to a degree."""

    name: Literal["polynomial"] = "polynomial"
    degree: Annotated[int, Field(ge=1, le=10), AS_WHOLE] = 2
    penalty: Annotated[float, Field(ge=0, le=1e12), AS_NUMBER] = 0.01


class Svr(Strict):
    """Support vector regression on the standardised outcome, with a radial kernel."""

    name: Literal["svr"] = "svr"
    c: Annotated[float, Field(gt=0, le=1e4), AS_NUMBER] = 10
    epsilon: Annotated[float, Field(ge=0, le=10), AS_NUMBER] = 0.05
    gamma: Annotated[float, Field(gt=0, le=1e6), AS_NUMBER] | None = None


MODEL_NAMES = ("gp", "random_forest", "linear", "polynomial", "svr")

_Tagged = Annotated[
    Annotated[Gp, Tag("<gp>")]
    | Annotated[RandomForest, Tag("<random_forest>")]
    | Annotated[Linear, Tag("<linear>")]
    | Annotated[Polynomial, Tag("<polynomial>")]
    | Annotated[Svr, Tag("<svr>")]
    | Annotated[Plugin, Tag("<plugin>")],
    Discriminator(lambda chosen: tag_of(chosen, MODEL_NAMES)),
]
Model = Annotated[
    _Tagged, BeforeValidator(lambda sent: named(sent, "gp"), json_schema_input_type=str | _Tagged)
]
