"""The columns that an experiment's tables can have."""

from asktell.campaign.setups import Setup
from asktell.definition.experiment import RESERVED_PREFIX
from asktell.definition.outcomes import Outcome
from asktell.sheets.headers import key, split_unit
from asktell.sheets.matching import Field

ID = Field("id", f"{RESERVED_PREFIX}id")
STATUS = Field("status", f"{RESERVED_PREFIX}status")
NOTE = Field("note", f"{RESERVED_PREFIX}note")
CLIENT = Field("client", f"{RESERVED_PREFIX}client")

_NOTE_WORDS = ("note", "notes", "comment", "comments", "remark", "remarks")
_STD_WORDS = ("std", "sd", "stdev", "stddev", "standard deviation")


def _labels(label: str) -> tuple[str, ...]:
    return (label, split_unit(label)[0]) if label else ()


def parameter_fields(setup: Setup) -> list[Field]:
    return [Field("parameter", p.name, p.unit, _labels(p.label)) for p in setup.parameters.values()]


def outcome_field(outcome: Outcome) -> Field:
    return Field("outcome", outcome.name, outcome.unit, _labels(outcome.label))


def std_field(outcome: Outcome) -> Field:
    """Its name has a space, so it is never that of a parameter or an outcome."""
    names = (outcome.name, *_labels(outcome.label))
    pairs = [(name, word) for name in names for word in _STD_WORDS]
    aliases = tuple(text for name, word in pairs for text in (f"{name} {word}", f"{word} {name}"))
    return Field("std", f"{outcome.name} std", outcome.unit, aliases)


def result_fields(setup: Setup) -> list[Field]:
    outcomes = setup.definition.outcomes
    own = [*parameter_fields(setup), *map(outcome_field, outcomes)]
    taken = {key(text) for field in own for text in (field.name, *field.aliases)}
    note = Field(NOTE.role, NOTE.name, aliases=tuple(w for w in _NOTE_WORDS if w not in taken))
    return [*own, *map(std_field, outcomes), ID, STATUS, note, CLIENT]
