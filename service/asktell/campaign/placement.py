"""Says which observations lie outside an experiment's space, and how."""

from collections.abc import Sequence

from asktell.campaign.setups import Setup
from asktell.engine.space.space import placed
from asktell.store.observations import Observation

_OUTSIDE = "is kept and used, although it lies outside the space"
_UNPLACED = "is kept, but left out of the model until a correction or an amendment places it"


def placement_remarks(setup: Setup, rows: Sequence[Observation]) -> dict[int, str]:
    """What is odd about where these were run, by index. Each remark's subject is its row."""
    points = [row.parameters for row in rows]
    # There may be 100,000 rows, so each distinct value is checked once.
    odd = {
        (name, value)
        for name, parameter in setup.parameters.items()
        for value in {point[name] for point in points}
        if not setup.is_plain(name, value) and parameter.complaint(value)
    }
    if not odd and not setup.definition.constraints:
        return {}
    x = setup.space.encode(points)
    remarks = {}
    for i, (inside, usable) in enumerate(zip(setup.space.contains(x), placed(x), strict=True)):
        found = [] if odd.isdisjoint(points[i].items()) else setup.complaints(points[i])
        if not inside:
            found += [f"it breaks {rule!r}" for rule in setup.space.broken_constraints(x[i])]
        if found:
            remarks[i] = f"{_OUTSIDE if usable else _UNPLACED}: {'; '.join(found)}"
    return remarks


def placement_warnings(setup: Setup, rows: Sequence[Observation]) -> list[str]:
    remarks = placement_remarks(setup, rows)
    return [f"Observation {rows[i].id} {remark}." for i, remark in remarks.items()]
