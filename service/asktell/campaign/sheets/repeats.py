"""Recognises the rows without an id that were imported before, one for one."""

from collections import defaultdict, deque
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
from sqlalchemy import Connection

from asktell.campaign.sheets.results import Entry, ResultSheet
from asktell.engine.arrays import Array
from asktell.sheets.quantities import Numbers
from asktell.store import history, observations
from asktell.store.observations import Observation, Status

#: The `source` of the rows that an import adds, and the action in the history.
IMPORT = "import"


def imported_before(connection: Connection, experiment_id: int) -> list[list[Observation]]:
    """Each row that an import added or completed: as it is, then as corrections found it."""
    completed = history.page(connection, experiment_id, action=IMPORT)
    ids = {entry["observation_id"] for entry in completed}
    versions = {
        row.id: [row]
        for row in observations.page(connection, experiment_id)
        if row.source == IMPORT or (row.id in ids and row.status is not Status.APPROXIMATED)
    }
    for entry in history.page(connection, experiment_id, action="correct", newest_first=True):
        if rows := versions.get(entry["observation_id"] or 0):
            before, later = entry["before"], rows[-1]
            parameters = later.parameters | before.get("parameters", {})
            values = before.get("values", later.values)
            rows.append(replace(later, parameters=parameters, values=values))
    return list(versions.values())


class Repeats:
    def __init__(self, sheet: ResultSheet, earlier: list[list[Observation]]) -> None:
        self._sheet = sheet
        self._versions = [version for versions in earlier for version in versions]
        #: The earlier rows, as they now are, that no row of this table has claimed.
        self.unclaimed = {versions[0].id: versions[0] for versions in earlier}
        self._found: dict[int, Observation] = {}

    def find(self, entries: Sequence[Entry]) -> dict[int, Observation]:
        """By each entry's index. Exact repeats choose first."""
        if self._versions:
            self._claim_equal(entries)
            self._claim_agreeing([entry for entry in entries if entry.index not in self._found])
        return self._found

    def _claim_equal(self, entries: Sequence[Entry]) -> None:
        names, outcomes = self._sheet.setup.parameters, self._sheet.outcomes

        def content(row: Entry | Observation) -> Hashable:
            return *map(row.parameters.get, names), *map(row.values.get, outcomes)

        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for version in self._versions:
            waiting[content(version)].append(version.id)
        for entry in entries:
            ids = waiting.get(content(entry))
            while ids and entry.index not in self._found:
                if row := self.unclaimed.pop(ids.popleft(), None):
                    self._found[entry.index] = row

    def _claim_agreeing(self, entries: Sequence[Entry]) -> None:
        """Rows that were since rounded, or that have gained or lost a result."""
        versions = [version for version in self._versions if version.id in self.unclaimed]
        if not (entries and versions):
            return
        both = self._as_numbers([*versions, *entries])
        stored, told = both[: len(versions)], both[len(versions) :]
        slack = self._slack(entries)
        ids = np.array([version.id for version in versions])
        # Only the rows that agree in an entry's most telling parameter are looked at.
        width = len(self._sheet.setup.parameters)
        orders = np.argsort(stored[:, :width], axis=0, kind="stable").T
        ranked = [stored[order, j] for j, order in enumerate(orders)]
        lows, highs = (told - slack).T, (told + slack).T
        starts = np.array([each.searchsorted(lows[j]) for j, each in enumerate(ranked)])
        stops = np.array([each.searchsorted(highs[j], "right") for j, each in enumerate(ranked)])
        telling = np.argmin(stops - starts, axis=0)
        free = np.ones(len(versions), dtype=bool)
        for i in np.flatnonzero((stops > starts).all(axis=0)).tolist():
            j = telling[i]
            near = orders[j, starts[j, i] : stops[j, i]]
            near = near[free[near]]
            for k in range(both.shape[1]):
                near = near[~(np.abs(stored[near, k] - told[i, k]) > slack[i, k])]
            # With no outcome in common, this may as well be another run at the same point.
            shared = ~np.isnan(stored[near, width:] + told[i, width:])
            for match in near[shared.any(axis=1)].tolist():
                free[match] = False
                if row := self.unclaimed.pop(int(ids[match]), None):
                    self._found[entries[i].index] = row
                    break

    def _as_numbers(self, rows: Sequence[Entry | Observation]) -> Array:
        """Parameters, then outcomes. Each category is a number of its own."""
        codes: dict[str, int] = defaultdict(lambda: len(codes))
        columns: list[list[float | None]] = []
        for name in self._sheet.setup.parameters:
            values = (row.parameters[name] for row in rows)
            columns.append([codes[v] if isinstance(v, str) else v for v in values])
        columns += [[row.values.get(name) for row in rows] for name in self._sheet.outcomes]
        return np.array(columns, dtype=float).T

    def _slack(self, entries: Sequence[Entry]) -> Array:
        sheet = self._sheet
        columns = [
            s.numbers if s else None for s in map(sheet.settings.get, sheet.setup.parameters)
        ]
        places = [entry.index for entry in entries]
        return np.array(
            [_rounding(each, places) for each in (*columns, *sheet.outcomes.values())]
        ).T


def _rounding(numbers: Numbers | None, places: list[int]) -> Array:
    """How far each cell may have been rounded.

    Beside 68.4, a 68 is 68.0 without its zero. To take it for a rounded 68.3 would lose a result.
    """
    if numbers is None:
        return np.zeros(len(places))
    values = np.array(numbers.values, dtype=float)
    slack = np.array(
        [np.inf if v is None else numbers.slack(i) for i, v in enumerate(numbers.values)]
    )
    has_three_digits = (np.abs(values) >= 200 * slack) & (slack < 0.5)
    return np.where(has_three_digits, slack, slack.min())[places]
