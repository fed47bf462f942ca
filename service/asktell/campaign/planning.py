"""Works out the answers to a round of asks from one snapshot and one fit. Nothing is written."""

import math
from dataclasses import dataclass, field

from asktell.campaign.access import Caller
from asktell.campaign.editing import too_many_observations
from asktell.campaign.errors import Code, Refusal
from asktell.campaign.idempotency import Claim
from asktell.campaign.limits import MAX_OBSERVATIONS
from asktell.campaign.requests import AskRequest
from asktell.campaign.resuming import resumable
from asktell.campaign.snapshots import Snapshot
from asktell.definition.dialects import is_absent
from asktell.definition.errors import pointer_to
from asktell.engine import NoFeasiblePoint, Planner, Request, SpaceExhausted, Suggestion
from asktell.engine.lazy import lazy
from asktell.store.observations import Observation, Point


@dataclass(frozen=True, slots=True)
class Ask:
    caller: Caller
    request: AskRequest
    claim: Claim | None

    @property
    def resumes(self) -> bool:
        return bool(self.request.client) and self.request.resume


@dataclass(slots=True)
class Answer:
    resumed: list[Observation]
    #: One for each new row, so replicates repeat.
    new: list[Suggestion] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    convergence: float | None = None


class Plan:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.new: list[Suggestion] = []

    @lazy
    def planner(self) -> Planner:
        seen = self.snapshot
        return Planner(seen.problem, seen.evidence, seen.experiment.memory)

    def answer(self, request: AskRequest, pending: list[Observation]) -> Answer:
        """`pending` holds the points that the client may get back."""
        setup = self.snapshot.setup
        fixed = setup.read_some(request.fixed, "/fixed")
        for i, name in enumerate(request.shared):
            if name not in setup.parameters:
                raise setup.unknown_parameter(name, pointer_to("shared", i))
        points = resumable(self.snapshot.problem, pending, request, fixed)
        answer = Answer(resumed=[row for replicates in points for row in replicates])
        # A sensor that has failed reads NaN.
        answer.warnings += [
            f"{name!r} is not held fixed, as its value is NaN."
            for name in request.fixed
            if name not in fixed and not is_absent(request.fixed[name])
        ]
        if points:
            fixed = {name: points[0][0].parameters[name] for name in request.shared} | fixed
        if len(points) < request.count:
            try:
                self._top_up(answer, request, request.count - len(points), fixed)
            except Refusal as refusal:
                if not answer.resumed:
                    raise
                answer.warnings.append(f"No new points were added. {refusal.detail}")
        return answer

    def _top_up(self, answer: Answer, request: AskRequest, count: int, fixed: Point) -> None:
        wanted = count * request.replicates
        rows = min(wanted, self._room())
        shared = tuple(name for name in dict.fromkeys(request.shared) if name not in fixed)
        asked = Request(math.ceil(rows / request.replicates), request.acquisition, fixed, shared)
        try:
            proposal = self.planner.propose(asked)
        except SpaceExhausted as error:
            raise Refusal(Code.SPACE_EXHAUSTED, str(error)) from None
        except NoFeasiblePoint as error:
            raise Refusal(Code.NO_FEASIBLE_POINT, str(error)) from None
        answer.new = [point for point in proposal.points for _ in range(request.replicates)][:rows]
        answer.convergence = proposal.convergence
        answer.warnings += proposal.warnings
        if rows < wanted:
            answer.warnings.append(f"The budget leaves room for only {rows} of {wanted} new runs.")
        self.new += answer.new

    def _room(self) -> int:
        """How many new rows there may be, which is at least one."""
        definition = self.snapshot.setup.definition
        if definition.archived:
            raise Refusal(Code.ARCHIVED, 'The experiment is archived. Amend "archived" to go on.')
        if definition.paused:
            raise Refusal(Code.PAUSED, 'The experiment is paused. Amend "paused" to go on.')
        room = MAX_OBSERVATIONS - self.snapshot.experiment.observation_count - len(self.new)
        if room <= 0:
            raise too_many_observations()
        if definition.budget is not None:
            room = min(room, definition.budget - len(self.snapshot.rows.ids) - len(self.new))
            if room <= 0:
                detail = f'The budget of {definition.budget} is spent. Amend "budget" to go on.'
                raise Refusal(Code.BUDGET_REACHED, detail)
        return room
