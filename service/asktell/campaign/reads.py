"""Read observations and the history."""

from typing import Any

from sqlalchemy import Connection

from asktell.campaign import replies
from asktell.campaign.errors import Code, Refusal, parse
from asktell.campaign.requests import HistoryQuery, ObservationQuery
from asktell.campaign.service import Call
from asktell.campaign.setups import setup_of
from asktell.definition.base import choice
from asktell.definition.errors import Invalid, unknown
from asktell.store import history, observations
from asktell.store.columns import LARGEST_ID
from asktell.store.experiments import Experiment
from asktell.store.observations import Observation, Status

_STATUS = choice("status", [status.value for status in Status])


def one_observation(connection: Connection, experiment: Experiment, wanted: int) -> Observation:
    ids = [wanted] if 0 < wanted <= LARGEST_ID else []
    if row := observations.by_id(connection, experiment.id, ids).get(wanted):
        return row
    raise Refusal(Code.NOT_FOUND, f"{experiment.name!r} has no observation {wanted}.")


def get_observation(call: Call, name: str, observation_id: int) -> replies.Observation:
    experiment = call.read(name)
    with call.service.database.connect() as connection:
        row = one_observation(connection, experiment, observation_id)
    return replies.shown(setup_of(experiment.definition), [row])[0]


def read_statuses(listed: str) -> list[Status]:
    try:
        return [Status(_STATUS(word)) for word in listed.split(",") if word]
    except ValueError as error:
        raise Invalid("/status", str(error)) from None


def list_observations(call: Call, name: str, query: Any) -> replies.ObservationPage:
    experiment = call.read(name)
    setup = setup_of(experiment.definition)
    wanted = parse(ObservationQuery, query)
    statuses = read_statuses(wanted.status)
    if wanted.missing:
        if wanted.missing not in setup.outcomes:
            raise Invalid("/missing", unknown("outcome", wanted.missing, setup.outcomes))
        statuses = statuses or [Status.APPROXIMATED, Status.MEASURED]
    with call.service.database.connect() as connection:
        rows = observations.page(
            connection,
            experiment.id,
            after=wanted.after,
            limit=wanted.limit + 1,
            newest_first=wanted.newest_first,
            statuses=statuses,
            client=wanted.client or None,
            missing=wanted.missing or None,
        )
    rows, following = replies.paged(rows, wanted.limit, lambda row: row.id)
    return {"observations": replies.shown(setup, rows), "next": following}


def list_history(call: Call, name: str, query: Any) -> replies.HistoryPage:
    experiment = call.read(name)
    wanted = parse(HistoryQuery, query)
    with call.service.database.connect() as connection:
        entries = history.page(
            connection,
            experiment.id,
            after=wanted.after,
            limit=wanted.limit + 1,
            newest_first=wanted.newest_first,
            observation_id=wanted.observation or None,
        )
    entries, following = replies.paged(entries, wanted.limit, lambda entry: entry["id"])
    return {"history": list(map(replies.change, entries)), "next": following}
