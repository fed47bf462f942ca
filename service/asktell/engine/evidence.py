"""What an experiment has learned so far, as arrays."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from numpy.typing import NDArray

from asktell.engine.arrays import Array

# The last fit of each model, as JSON. It only gives the next fit its starting point.
Memory = dict[str, Any]


class Status(IntEnum):
    MEASURED = 0
    PENDING = 1
    FAILED = 2


@dataclass(frozen=True)
class Evidence:
    """The measured, pending and failed rows in id order. NaN is absent or cannot be placed."""

    ids: NDArray[Any]
    status: NDArray[Any]
    x: Array
    suggested: Array
    y: Array
    std: Array
    # How many observations there have ever been. With the seed, it decides an ask's draws.
    serial: int
