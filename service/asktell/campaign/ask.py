"""Ask for points.

Asks that reach a process together form a round: read a snapshot, fit once with no lock and no
connection held, plan each ask's points in turn, then commit them all or start over.
"""

from functools import partial
from typing import Any, cast

from sqlalchemy import Connection

from asktell.campaign import offering
from asktell.campaign.access import Role
from asktell.campaign.editing import Edit
from asktell.campaign.errors import Code, Refusal, parse
from asktell.campaign.planning import Answer, Ask, Plan
from asktell.campaign.replies import AskReply
from asktell.campaign.requests import AskRequest
from asktell.campaign.service import Call, Service, until_settled
from asktell.campaign.snapshots import Snapshot
from asktell.campaign.turns import Turn
from asktell.store import observations
from asktell.store.batching import Job, Take
from asktell.store.observations import Observation, Status

AskJob = Job[Ask, AskReply]


def ask(call: Call, name: str, body: Any) -> AskReply:
    call.caller.require(Role.INSTRUMENT, name)
    request = parse(AskRequest, body)
    claim = call.claim("ask", name, body, request.request_id, request.client)
    serve = partial(_serve, call.service, name)
    return cast(AskReply, call.service.asks.submit(name, Ask(call.caller, request, claim), serve))


def _serve(service: Service, name: str, take: Take[Ask, AskReply]) -> None:
    jobs = take()
    overtaken = False

    def attempt() -> None:
        nonlocal jobs, overtaken
        experiment = service.current(name)
        if turn.wait(experiment, overtaken):
            # An ask must see all that was acknowledged before it, so take first and read after.
            jobs = take()
            experiment = service.current(name)
        overtaken = True
        _run_round(service, service.snapshots.of(experiment), _independent(jobs))
        overtaken = False

    with Turn(service.database) as turn:
        while not all(job.future.done() for job in jobs):
            until_settled(attempt)


def _independent(jobs: list[AskJob]) -> list[AskJob]:
    """Leaves for the next round any ask that should get back what an earlier one is given."""
    chosen, clients, scopes = [], set(), set()
    for job in jobs:
        ask = job.item
        scope = ask.claim and ask.claim.scope
        repeats = (ask.resumes and ask.request.client in clients) or (scope and scope in scopes)
        if not repeats and not job.future.done():
            chosen.append(job)
            clients.add(ask.request.client)
            scopes.add(scope)
    return chosen


def _run_round(service: Service, snapshot: Snapshot, jobs: list[AskJob]) -> None:
    pending = _recall(service, snapshot, jobs)
    if not pending:
        return
    plan = Plan(snapshot)
    answers: dict[AskJob, Answer] = {}
    errors: dict[AskJob, Exception] = {}
    with service.ask_fits.hold():
        for job, rows in pending.items():
            try:
                answers[job] = plan.answer(job.item.request, rows)
            except Exception as error:
                errors[job] = error

    offers = [(job.item, answer) for job, answer in answers.items()]
    commit = partial(offering.commit, plan=plan, answers=offers)
    name = snapshot.experiment.name
    replies = Edit.run(service.database, name, commit) if offers else []
    for job, reply in zip(answers, replies, strict=True):
        job.future.set_result(reply)
    # Only now: a spent budget or space may rest on points that were not committed until here.
    for job, failure in errors.items():
        job.future.set_exception(failure)


def _recall(
    service: Service, snapshot: Snapshot, jobs: list[AskJob]
) -> dict[AskJob, list[Observation]]:
    """Settles repeated requests, and finds the pending points that each of the rest may resume."""
    pending: dict[AskJob, list[Observation]] = {job: [] for job in jobs}
    known = [job for job in jobs if job.item.claim or job.item.resumes]
    if not known:
        return pending
    experiment_id = snapshot.experiment.id
    with service.database.connect() as connection:
        for job in known:
            if _replay(connection, experiment_id, job):
                del pending[job]
            elif job.item.resumes:
                client = job.item.request.client
                pending[job] = observations.pending(connection, experiment_id, client)
    return pending


def _replay(connection: Connection, experiment_id: int, job: AskJob) -> bool:
    try:
        reply = job.item.claim and job.item.claim.first_reply(connection)
        if not reply:
            return False
        ids = [row["id"] for row in reply["observations"]]
        for row in observations.by_id(connection, experiment_id, ids).values():
            if row.status is not Status.APPROXIMATED:
                raise Refusal(
                    Code.STALE_REQUEST,
                    f"This ask was answered before, and its observation {row.id} is now "
                    f"{row.status}. Use a new request_id or Idempotency-Key for a new point.",
                )
        job.future.set_result(reply)
    except Refusal as refusal:
        job.future.set_exception(refusal)
    return True
