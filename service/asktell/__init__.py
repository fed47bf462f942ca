"""Bayesian optimisation and active learning as a REST service."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from asktell.client import Client, Error, Experiment, Observation, Refused, Unreachable

__all__ = ["Client", "Error", "Experiment", "Observation", "Refused", "Unreachable"]


def __getattr__(name: str) -> object:
    """The client is imported on first use: neither the server nor `--help` needs it."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from asktell import client

    return getattr(client, name)
