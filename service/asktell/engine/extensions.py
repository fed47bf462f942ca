"""What an acquisition plug-in is given, and how one is found."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from asktell.definition.acquisitions import BUILT_IN
from asktell.definition.errors import Invalid, unknown
from asktell.definition.plugins import ACQUISITION_GROUP, Plugin, installed
from asktell.engine.arrays import Array


@dataclass(frozen=True)
class Context:
    """Points are rows in the parameters' own units, with a category as its position."""

    # The points to score.
    candidates: Array
    # The goal at the candidates, and its best value so far: in its own units, larger is better.
    mean: Array
    std: Array
    best: float
    # The measured and approximated points, and the goal's value at each.
    x: Array
    y: Array
    # The parameters' names, and the low and high of each for this ask.
    names: list[str]
    bounds: Array
    # By outcome: a function from points to its mean, std, low, high and noise.
    models: dict[str, Callable[[Array], dict[str, Array]]]


def load_acquisition(plugin: Plugin) -> Callable[[Context], Any]:
    plugins = installed(ACQUISITION_GROUP)
    if plugin.name not in plugins:
        raise Invalid("/acquisition", unknown("acquisition", plugin.name, [*BUILT_IN, *plugins]))
    function = plugins[plugin.name].load()
    try:
        inspect.signature(function).bind(None, **plugin.settings)
    except TypeError as error:
        raise Invalid(
            "/acquisition", f"The settings do not suit {plugin.name!r}: {error}"
        ) from None
    return partial(function, **plugin.settings)
