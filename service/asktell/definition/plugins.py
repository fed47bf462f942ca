"""Choices made by name: a built-in one with checked settings, or an installed plug-in."""

from collections.abc import Collection
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from pydantic import BaseModel, ConfigDict

from asktell.definition.base import Label, json_object
from asktell.definition.errors import Invalid

ACQUISITION_GROUP = "asktell.acquisitions"
MODEL_GROUP = "asktell.models"


class Plugin(BaseModel):
    """A plug-in's name and its own settings. It may be absent when a stored definition is read."""

    model_config = ConfigDict(extra="allow")

    name: Label

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


@cache
def installed(group: str) -> dict[str, EntryPoint]:
    return {entry.name.lower(): entry for entry in entry_points(group=group)}


def named(sent: Any, default: str) -> Any:
    """A bare name or an object, as an object whose name is in lower case."""
    if isinstance(sent, BaseModel):
        return sent
    sent = {"name": sent} if isinstance(sent, str) else json_object(sent)
    name = sent.get("name", default)
    if not isinstance(name, str):
        raise Invalid("/name", "Expected a name as text")
    return {**sent, "name": name.strip().lower()}


def tag_of(chosen: Any, built_in: Collection[str]) -> str:
    name = chosen["name"] if isinstance(chosen, dict) else chosen.name
    return f"<{name}>" if name in built_in else "<plugin>"
