"""Works out what each row of a table does to the experiment. Nothing is written here."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from sqlalchemy import Connection

from asktell.campaign.errors import Code, Refusal, refusal_at
from asktell.campaign.matching import PendingPoints
from asktell.campaign.merging import SETTLED, Told, merged
from asktell.campaign.requests import Result
from asktell.campaign.sheets import fields
from asktell.campaign.sheets.repeats import IMPORT, Repeats, imported_before
from asktell.campaign.sheets.results import Entry, ResultSheet
from asktell.campaign.sheets.uploads import bad_cells
from asktell.definition.parameters import Value
from asktell.sheets.delimited import unescaped
from asktell.sheets.quantities import Numbers
from asktell.store import observations
from asktell.store.experiments import Experiment
from asktell.store.observations import Observation, Status

Action = Literal["added", "updated", "unchanged", "skipped"]


@dataclass(slots=True)
class Step:
    entry: Entry
    action: Action
    before: Observation | None = None
    after: Observation | None = None
    #: Worth a warning, unless the row is skipped.
    detail: str = ""


class Planning:
    """Takes the rows in order, so that a later one sees what an earlier one did."""

    def __init__(
        self, connection: Connection, experiment: Experiment, sheet: ResultSheet, at: datetime
    ) -> None:
        self._connection, self._experiment = connection, experiment
        self._sheet, self._at = sheet, at
        ids = {entry.id for entry in sheet.entries if entry.id is not None}
        self._known = observations.by_id(connection, experiment.id, ids)
        self._answered = ids
        waiting = [
            row for row in observations.pending(connection, experiment.id) if row.id not in ids
        ]
        self._pending = PendingPoints(sheet.setup, waiting) if waiting else None

    def steps(self, *, append: bool) -> list[Step]:
        entries = self._sheet.entries
        anonymous = [entry for entry in entries if entry.id is None and entry.has_result]
        earlier = []
        if anonymous and not append:
            earlier = imported_before(self._connection, self._experiment.id)
        repeats = Repeats(self._sheet, [rows for rows in earlier if rows[0].id not in self._known])
        found = repeats.find(anonymous)
        steps = []
        for entry in entries:
            if entry.id is not None:
                steps.append(self._by_id(entry, entry.id))
            elif not entry.has_result:
                steps.append(Step(entry, "skipped", detail="has no result"))
            elif entry.index in found:
                steps.append(self._repeated(entry, found[entry.index]))
            else:
                steps.append(self._new(entry))
        self._flag_edits(steps, repeats.unclaimed)
        return steps

    def _by_id(self, entry: Entry, wanted: int) -> Step:
        if (row := self._known.get(wanted)) is None:
            cause = (
                f"{self._experiment.name!r} has no observation {wanted}. To copy rows from another "
                f'experiment, ignore their ids with columns={{"{fields.ID.name}": ""}}'
            )
            raise self._refusal(Code.NOT_FOUND, entry, fields.ID.name, cause)
        moved = {
            name: value
            for name, value in entry.parameters.items()
            if not self._is_setting(entry, name, row.parameters[name])
        }
        news = self._unlike(entry, entry.values, self._sheet.outcomes, row.values, row.reviewed)
        std = self._unlike(entry, entry.std, self._sheet.spreads, row.std, {})
        for name in news.keys() & row.values.keys() if row.status in SETTLED else ():
            cause = (
                f"observation {row.id} already has {name} = {row.values[name]!r}. To change it, "
                f"POST to observations/{row.id}/correct. For a replicate, clear the id"
            )
            raise self._refusal(Code.ALREADY_MEASURED, entry, name, cause)
        step = self._merge(replace(entry, parameters=moved, values=news, std=std), row)
        self._known[wanted] = step.after or row
        step.entry = entry
        if step.action == "unchanged" and row.status in (Status.APPROXIMATED, Status.EXPIRED):
            step.action, step.detail = "skipped", "has no result yet"
        return step

    def _is_setting(self, entry: Entry, name: str, stored: Value) -> bool:
        """Whether a cell is the stored value, as far as it is printed."""
        value, numbers = entry.parameters[name], self._sheet.settings[name].numbers
        if value == stored or numbers is None or isinstance(stored, str):
            return bool(value == stored)
        if not self._sheet.setup.may_be_rounded(name, value):
            return False
        return abs(float(value) - stored) <= numbers.slack(entry.index)

    @staticmethod
    def _unlike(
        entry: Entry,
        told: dict[str, float],
        columns: Mapping[str, Numbers],
        stored: dict[str, float],
        former: dict[str, list[float]],
    ) -> dict[str, float]:
        """The cells that are neither a stored number nor a `former` one, as far as printed."""
        return {
            name: value
            for name, value in told.items()
            if stored.get(name) != value
            and not any(
                known is not None and abs(value - known) <= columns[name].slack(entry.index)
                for known in (stored.get(name), *former.get(name, ()))
            )
        }

    def _repeated(self, entry: Entry, row: Observation) -> Step:
        """Only outcomes that the row never had are news: the rest may have been corrected since."""
        news = {n: v for n, v in entry.values.items() if n not in row.values | row.reviewed}
        std = {name: spread for name, spread in entry.std.items() if name not in row.std}
        status = entry.status if news or row.status is Status.MEASURED else None
        step = self._merge(replace(entry, parameters={}, values=news, std=std, status=status), row)
        step.entry = entry
        return step

    def _new(self, entry: Entry) -> Step:
        if self._pending and (
            match := self._pending.find(entry.parameters, entry.client, self._answered)
        ):
            self._answered.add(match.id)
            step = self._merge(entry, match)
            step.detail = step.detail or f"completes the pending observation {match.id}"
            return step
        row = Observation(
            status=entry.status or Status.MEASURED,
            parameters=entry.parameters,
            values=entry.values,
            std={n: s for n, s in entry.std.items() if n in entry.values}
            if entry.std
            else entry.std,
            source=IMPORT,
            client=entry.client,
            note=entry.note,
            created_at=self._at,
            told_at=self._at,
        )
        unused = entry.values and entry.status
        detail = f"is {entry.status}, so its values are kept but not used" if unused else ""
        return Step(entry, "added", None, row, detail)

    def _merge(self, news: Entry, row: Observation) -> Step:
        status = None if news.status is row.status else news.status
        note = "" if not news.note or _is_within(news.note, row.note) else news.note
        if not (news.parameters or news.values or news.std or status or note):
            return Step(news, "unchanged", row, row)
        if status is Status.EXCLUDED:
            cause = f"only a correction can exclude observation {row.id}"
            column = self._sheet.by_name[fields.STATUS.name]
            raise bad_cells([self._sheet.table.error(column, news.index, cause)])
        sent = Result.model_construct(status=status, note=note, metadata={})
        told = Told(sent, "", news.client, news.parameters, news.values, news.std, blank=False)
        after, remarks = merged(row, told, self._at)
        detail = f"is observation {row.id}, which {' and '.join(remarks)}" if remarks else ""
        return Step(news, "unchanged" if after == row else "updated", row, after, detail)

    def _flag_edits(self, steps: list[Step], unclaimed: Mapping[int, Observation]) -> None:
        """A value edited in a growing sheet looks like a replicate, so the user is told."""
        if not unclaimed or not any(step.before and step.entry.id is None for step in steps):
            return
        names = self._sheet.setup.parameters
        places = {tuple(map(row.parameters.get, names)): row.id for row in unclaimed.values()}
        for step in steps:
            twin = places.get(tuple(map(step.entry.parameters.get, names)))
            if twin and step.action == "added":
                step.detail = (
                    f"is added beside observation {twin}, which has the same parameters and is not "
                    f"in this file. If it was meant to replace {twin}, exclude that one"
                )

    def _refusal(self, code: Code, entry: Entry, name: str, cause: str) -> Refusal:
        error = self._sheet.table.error(self._sheet.by_name[name], entry.index, cause)
        return refusal_at(code, error.pointer, error.detail)


def _is_within(note: str, stored: str) -> bool:
    """Spreadsheets change line ends and outer spaces, and keep the apostrophe of an escape."""
    lines = "\n".join(line.strip() for line in stored.splitlines())
    return (
        any(
            "\n" + "\n".join(line.strip() for line in text.strip().splitlines()) + "\n"
            in f"\n{lines}\n"
            for text in (note, unescaped(note))
        )
        or not note.strip()
    )
