"""Reads the form that defines an experiment."""

import re
from typing import Any

from asktell.campaign.idempotency import digest
from asktell.dashboard.fields import Body, entries, group, number, without_blanks
from asktell.definition.base import IDENTIFIER
from asktell.definition.errors import Invalid, pointer_to
from asktell.sheets.drafts import identifier

_NAMING = ("name", "label", "unit")
_RANGE = ("low", "high", "step", "scale")
#: The form sends every field of a row, and the row's type decides which of them count.
_KEYS = {"real": _RANGE, "integer": _RANGE, "discrete": ("scale",), "categorical": ()}

BLANK: Body = {
    "parameters": [{"type": "real"}, {"type": "real"}],
    "outcomes": [{"goal": "maximize"}],
}


def fingerprint(experiment: Body) -> str:
    """Changes if anything does that saving the form would overwrite."""
    unaffected = ("counts", "pool_size", "paused", "archived")
    return digest({key: value for key, value in experiment.items() if key not in unaffected})


def creation(form: Body) -> Body:
    name = "-".join(str(form.get("name") or "").split())
    return without_blanks(_definition(form, {})) | {"name": name}


def amendment(form: Body, present: Body) -> Body:
    """What the form has no fields for stays as it is."""
    if form.get("fingerprint") != fingerprint(present):
        detail = "Someone has changed this experiment since you opened the page. Reload it first."
        raise Invalid("", detail)
    backfill = {}
    changes = _definition(form, present)
    for i, (row, parameter) in enumerate(
        zip(_rows(form, "parameters"), changes["parameters"], strict=True)
    ):
        if past := str(row.get("backfill") or ""):
            is_text = parameter["type"] == "categorical"
            at = pointer_to("parameters", i, "backfill")
            backfill[parameter["name"]] = past if is_text else _number_at(at, past)
    return changes | {"reason": form.get("reason"), "backfill": backfill}


def _definition(form: Body, present: Body) -> Body:
    parameters, outcomes = _rows(form, "parameters"), _rows(form, "outcomes")
    _name_all({"parameters": parameters, "outcomes": outcomes})
    before = {parameter["name"]: parameter for parameter in present.get("parameters", ())}
    objective, acquisition = group(form, "objective"), form.get("acquisition")
    has_settings = acquisition == present.get("acquisition", {}).get("name")
    return {
        "parameters": [
            _parameter(row, before.get(row["name"], {}), i) for i, row in enumerate(parameters)
        ],
        "outcomes": [_outcome(row) for row in outcomes],
        "objective": objective if objective.get("expression") else None,
        "acquisition": present.get("acquisition") if has_settings else acquisition,
        "initial": present.get("initial", {}) | without_blanks(group(form, "initial")),
        "repeats": form.get("repeats", False),
        **{key: form.get(key) for key in ("constraints", "budget", "pending_timeout")},
    }


def _rows(form: Body, key: str) -> list[Body]:
    rows = group(form, key)
    if not rows:
        raise Invalid("", f"Add at least one of the {key}")
    return [group(rows, position) for position in rows]


def _name_all(lists: dict[str, list[Body]]) -> None:
    """People type one name. If programs cannot use it, it labels one that they can."""
    taken = {str(row["name"]) for rows in lists.values() for row in rows if row.get("name")}
    for key, rows in lists.items():
        for i, row in enumerate(rows):
            label = str(row.get("label") or "")
            if not label:
                raise Invalid(pointer_to(key, i, "label"), "Give it a name, or remove it")
            fits = re.fullmatch(IDENTIFIER, label)
            row["name"] = str(row.get("name") or (label if fits else identifier(label, i, taken)))
            row["label"] = None if label == row["name"] else label
            taken.add(row["name"])


def _parameter(row: Body, before: Body, i: int) -> Body:
    kind = str(row.get("type"))
    parameter = without_blanks({key: row.get(key) for key in (*_NAMING, *_KEYS.get(kind, ()))})
    values = entries(str(row.get("values") or ""))
    if kind == "discrete":
        parameter["values"] = [_number_at(pointer_to("parameters", i, "values"), v) for v in values]
    elif kind == "categorical":
        descriptors = before.get("descriptors", {})
        kept = {value: descriptors[value] for value in values if value in descriptors}
        parameter |= {"values": values, "descriptors": kept}
    for end in ("low", "high"):
        if end in _KEYS.get(kind, ()) and end not in parameter:
            raise Invalid(pointer_to("parameters", i, end), "Give both ends of the range")
    if parameter.get("values") == []:
        raise Invalid(pointer_to("parameters", i, "values"), "List at least one value")
    return parameter | {"type": kind}


def _outcome(row: Body) -> Body:
    target = ("target",) if row.get("goal") == "target" else ()
    return without_blanks({key: row.get(key) for key in (*_NAMING, "goal", "min", "max", *target)})


def _number_at(pointer: str, typed: str) -> Any:
    try:
        return number(typed)
    except ValueError as error:
        raise Invalid(pointer, str(error)) from None
