"""Checks that the parts of an export fit together, as it may have been edited by hand."""

from typing import Any

from pydantic import BaseModel, ConfigDict

from asktell.campaign.errors import Refusal, parse
from asktell.campaign.setups import Setup
from asktell.campaign.sheets.archives import Archive, ArchivedObservation
from asktell.definition.errors import Invalid, pointer_to
from asktell.store.observations import Status


class _Asked(BaseModel):
    """What the service reads back from an ask's entry in the history."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False)

    observations: list[int] = []


class _Converging(_Asked):
    measured: int
    source: str
    convergence: float


class _Corrected(BaseModel):
    """What it reads back from a correction's."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False)

    parameters: dict[str, float | str] = {}
    values: dict[str, float] = {}


def check_archive(setup: Setup, archive: Archive) -> None:
    for i, point in enumerate(archive.candidates):
        if point.keys() != setup.parameters.keys():
            setup.read_point(point, pointer_to("candidates", i))
    seen = set()
    for i, row in enumerate(archive.observations):
        if row["id"] in seen:
            raise Invalid(pointer_to("observations", i, "id"), "This id is used twice")
        seen.add(row["id"])
        try:
            _check_row(setup, row)
        except Invalid as error:
            raise Invalid(pointer_to("observations", i) + error.pointer, error.detail) from None
    for i, change in enumerate(archive.history):
        after = change["after"]
        if "observations" in after or "convergence" in after:
            _check_shape(_Converging if "convergence" in after else _Asked, after, i, "after")
        if change["action"] == "correct":
            _check_shape(_Corrected, change["before"], i, "before")


def _check_row(setup: Setup, row: ArchivedObservation) -> None:
    if row["parameters"].keys() != setup.parameters.keys():
        setup.read_point(row["parameters"], "/parameters")
    if (suggested := row.get("suggested")) and suggested.keys() != setup.parameters.keys():
        setup.read_point(suggested, "/suggested")
    values = row.get("values", {})
    if values.keys() != setup.read_outcomes(values, "/values").keys():
        raise Invalid("/values", "The objective is worked out, and has no stored value")
    if row["status"] is Status.MEASURED and not values:
        raise Invalid("/values", "A measured observation needs a value")


def _check_shape(shape: type[BaseModel], sent: dict[str, Any], i: int, side: str) -> None:
    try:
        parse(shape, sent)
    except Refusal as refusal:
        first = refusal.errors[0]
        raise Invalid(pointer_to("history", i, side) + first["pointer"], first["detail"]) from None
