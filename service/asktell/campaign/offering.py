"""Commits a round of answers, if what happened while they were planned leaves them right."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from asktell.campaign import replies
from asktell.campaign.editing import Edit
from asktell.campaign.errors import Superseded
from asktell.campaign.planning import Answer, Ask, Plan
from asktell.campaign.snapshots import FORGOTTEN, Rows
from asktell.engine import Status as Use
from asktell.store.observations import Observation, Status


def commit(edit: Edit, plan: Plan, answers: list[tuple[Ask, Answer]]) -> list[replies.AskReply]:
    if not edit.directly_follows(plan.snapshot.experiment):
        _check_again(edit, plan, answers)
    if plan.new:
        edit.change(ask_revision=edit.experiment.revision, memory=plan.planner.memory)
    return [_offer(edit, plan, ask, answer) for ask, answer in answers]


def _check_again(edit: Edit, plan: Plan, answers: list[tuple[Ask, Answer]]) -> None:
    """Tells may pass a slow ask without undoing its work, unless they touch its points."""
    snapshot, then, now = plan.snapshot, plan.snapshot.experiment, edit.experiment
    if (then.id, then.definition, then.ask_revision) != (now.id, now.definition, now.ask_revision):
        raise Superseded
    if then.pool_size == 0 < now.pool_size:
        raise Superseded
    changes = Rows.changed_since(edit.connection, snapshot.setup, now.id, then.revision)
    resumed = {row.id for _, answer in answers for row in answer.resumed}
    if not resumed.isdisjoint(changes.ids.tolist()):
        raise Superseded
    if any(ask.claim and ask.claim.was_served(edit.connection) for ask, _ in answers):
        raise Superseded
    if not plan.new:
        return
    definition, space = snapshot.setup.definition, snapshot.setup.space
    budget = definition.budget
    if budget is not None and len(changes.after(snapshot.rows).ids) + len(plan.new) > budget:
        raise Superseded
    taken = changes.status != FORGOTTEN
    if definition.repeats:
        taken &= changes.status != Use.MEASURED
    new = space.encode([point.parameters for point in plan.new])
    if space.same(new, np.vstack([changes.x[taken], changes.suggested[taken]])).any():
        raise Superseded


def _offer(edit: Edit, plan: Plan, ask: Ask, answer: Answer) -> replies.AskReply:
    client = ask.request.client
    edit.replace([replace(row, offered_at=edit.at) for row in answer.resumed])
    new = edit.add(
        [
            Observation(
                status=Status.APPROXIMATED,
                parameters=point.parameters,
                suggested=point.parameters,
                predicted=replies.beliefs(point.predicted),
                source=point.source,
                client=client,
                created_at=edit.at,
                offered_at=edit.at,
            )
            for point in answer.new
        ]
    )
    if new:
        summary: dict[str, Any] = {
            "observations": [row.id for row in new],
            "source": new[0].source,
            "measured": int(np.count_nonzero(plan.snapshot.rows.status == Use.MEASURED)),
        }
        if answer.convergence is not None and math.isfinite(answer.convergence):
            summary["convergence"] = answer.convergence
        edit.record(ask.caller, "ask", {}, summary, client=client)
    reply = replies.AskReply(
        observations=replies.shown(plan.snapshot.setup, [*answer.resumed, *new]),
        resumed=len(answer.resumed),
        warnings=answer.warnings,
    )
    if ask.claim:
        ask.claim.keep(edit, reply)
    return reply
