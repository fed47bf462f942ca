"""Numbers and names as people read them."""

import math
from collections.abc import Mapping
from typing import Any, Protocol

from asktell.definition.acquisitions import catalogue
from asktell.definition.experiment import Definition
from asktell.definition.outcomes import OBJECTIVE
from asktell.wording import exact


class Named(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def label(self) -> str: ...
    @property
    def unit(self) -> str: ...


def title(item: Named) -> str:
    words = item.label or item.name
    return f"{words} ({item.unit})" if item.unit and item.unit not in words.split() else words


def rounded(value: Any, digits: int = 3) -> str:
    """To significant digits, but never rounding away whole numbers of an ordinary size."""
    if not isinstance(value, float) or not math.isfinite(value):
        return exact(value)
    return f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e9 else f"{value:.{digits}g}"


def belief(predicted: dict[str, float]) -> str:
    """A mean with its standard deviation, to the digits which that leaves meaningful."""
    mean, std = predicted.get("mean"), predicted.get("std")
    if mean is None or not std:
        return rounded(mean)
    digits = 2 + math.floor(math.log10(max(abs(mean), std))) - math.floor(math.log10(std))
    return f"{rounded(mean, min(digits, 6))} ± {rounded(std, 2)}"


def titles(definition: Definition) -> dict[str, str]:
    """Of every parameter and outcome by name, and of the objective if there is one."""
    named: list[Named] = [*definition.parameters, *definition.outcomes]
    objective = {OBJECTIVE: OBJECTIVE} if definition.objective else {}
    return {item.name: title(item) for item in named} | objective


def reading(observation: Mapping[str, Any], outcome: str) -> str:
    """A value as it would be typed, with its standard deviation if it has one."""
    value, std = (observation[key].get(outcome) for key in ("values", "std"))
    return exact(value) if std is None else f"{exact(value)} ± {exact(std)}"


def acquisitions(present: str) -> dict[str, str]:
    """Those that a form can choose, described. A formula of one's own is set through the API."""
    described = {each["name"]: f"{each['name']}: {each['description']}" for each in catalogue()}
    del described["custom"]
    return {present: present} | described
