"""The acquisition functions by name, with their settings. The maths is in the engine."""

import inspect
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Discriminator, Field, Tag

from asktell.definition.base import (
    AS_NUMBER,
    AS_WHOLE,
    NotNegative,
    Number,
    Strict,
    Text,
    one_of,
)
from asktell.definition.plugins import ACQUISITION_GROUP, Plugin, installed, named, tag_of

_Optimizer = Literal["auto", "global"]
_Form = Literal["sum", "product"]


class BuiltIn(Strict):
    # What it asks of the model: "nothing", a "mean", a "std" as well, or a Gaussian process.
    needs: ClassVar[Literal["nothing", "mean", "std", "gp"]] = "mean"

    name: str
    optimizer: Annotated[_Optimizer, one_of("optimizer", _Optimizer)] = "auto"


class Auto(BuiltIn):
    """Whatever needs the fewest experiments for this experiment's goals."""

    name: Literal["auto"] = "auto"


class Ei(BuiltIn):
    """Expected improvement on the best result, by at least alpha."""

    needs = "std"
    name: Literal["ei"] = "ei"
    alpha: Number = 0


class Poi(BuiltIn):
    """Probability of improving on the best result by at least alpha."""

    needs = "std"
    name: Literal["poi"] = "poi"
    alpha: Number = 0


class Ucb(BuiltIn):
    """Upper confidence bound: the mean plus kappa standard deviations."""

    needs = "std"
    name: Literal["ucb"] = "ucb"
    kappa: NotNegative = 2


class Std(BuiltIn):
    """Where the model is least sure."""

    needs = "std"
    name: Literal["std"] = "std"


class Gsx(BuiltIn):
    """Farthest from every known point."""

    needs = "nothing"
    name: Literal["gsx"] = "gsx"


class Gsy(BuiltIn):
    """Where the prediction is farthest from every known value."""

    name: Literal["gsy"] = "gsy"


class Igs(BuiltIn):
    """Farthest from every known point in place and in value together."""

    name: Literal["igs"] = "igs"


class Ideal(BuiltIn):
    """Inverse-distance weighted error, plus alpha times remoteness."""

    name: Literal["ideal"] = "ideal"
    alpha: NotNegative = 5
    density: NotNegative = 0


class Qbc(BuiltIn):
    """Where models fitted to bootstrap samples disagree most."""

    name: Literal["qbc"] = "qbc"
    members: Annotated[int, Field(ge=2, le=50), AS_WHOLE] = 5


class Uidal(BuiltIn):
    """The model's uncertainty, plus alpha times remoteness."""

    needs = "std"
    name: Literal["uidal"] = "uidal"
    alpha: NotNegative = 1


class Sgsx(BuiltIn):
    """The model's uncertainty and the distance to known points, balanced by alpha."""

    needs = "std"
    name: Literal["sgsx"] = "sgsx"
    alpha: Annotated[float, Field(ge=0, le=1), AS_NUMBER] = 0.5
    form: Annotated[_Form, one_of("form", _Form)] = "sum"


class Nipv(BuiltIn):
    """Where a measurement would most reduce the variance over the whole space."""

    needs = "gp"
    name: Literal["nipv"] = "nipv"


class Mean(BuiltIn):
    """The best prediction, with no exploration."""

    name: Literal["mean"] = "mean"


class Random(BuiltIn):
    """A seeded draw."""

    needs = "nothing"
    name: Literal["random"] = "random"


class Custom(BuiltIn):
    """Your own formula over mean, std, best, the parameters and the built-in scores."""

    name: Literal["custom"] = "custom"
    expression: Text


BUILT_IN: dict[str, type[BuiltIn]] = {
    kind.model_fields["name"].default: kind for kind in BuiltIn.__subclasses__()
}
# What a custom expression can name, beside the parameters.
CUSTOM_NAMES = ("best", *(name for name in BUILT_IN if name not in ("auto", "custom")))

_Tagged = Annotated[
    Annotated[Auto, Tag("<auto>")]
    | Annotated[Ei, Tag("<ei>")]
    | Annotated[Poi, Tag("<poi>")]
    | Annotated[Ucb, Tag("<ucb>")]
    | Annotated[Std, Tag("<std>")]
    | Annotated[Gsx, Tag("<gsx>")]
    | Annotated[Gsy, Tag("<gsy>")]
    | Annotated[Igs, Tag("<igs>")]
    | Annotated[Ideal, Tag("<ideal>")]
    | Annotated[Qbc, Tag("<qbc>")]
    | Annotated[Uidal, Tag("<uidal>")]
    | Annotated[Sgsx, Tag("<sgsx>")]
    | Annotated[Nipv, Tag("<nipv>")]
    | Annotated[Mean, Tag("<mean>")]
    | Annotated[Random, Tag("<random>")]
    | Annotated[Custom, Tag("<custom>")]
    | Annotated[Plugin, Tag("<plugin>")],
    Discriminator(lambda chosen: tag_of(chosen, BUILT_IN)),
]
Acquisition = Annotated[
    _Tagged,
    BeforeValidator(lambda sent: named(sent, "auto"), json_schema_input_type=str | _Tagged),
]


def catalogue() -> list[dict[str, Any]]:
    """Every acquisition's name, description, what it needs of the model, and its defaults."""
    listed = [
        {
            "name": name,
            "description": inspect.getdoc(kind),
            "needs": kind.needs,
            "settings": {
                key: "" if field.is_required() else field.default
                for key, field in kind.model_fields.items()
                if key != "name"
            },
        }
        for name, kind in BUILT_IN.items()
    ]
    plugins = [
        {"name": name, "description": "An installed plug-in.", "needs": "mean", "settings": {}}
        for name in installed(ACQUISITION_GROUP)
    ]
    return [*listed, *plugins]
