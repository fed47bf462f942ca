"""The forms that ask for points, tell results and correct them."""

import re

from fastapi import Response

from asktell.campaign import ask, correct, tell
from asktell.campaign.errors import Code, Refusal
from asktell.campaign.service import Call
from asktell.campaign.setups import setup_of
from asktell.dashboard.addresses import PREFIX, home_of
from asktell.dashboard.answers import done, go_to
from asktell.dashboard.fields import Body, group, without_blanks
from asktell.dashboard.views import take_form
from asktell.dashboard.visits import Visit, guarded_router
from asktell.definition.errors import Invalid
from asktell.wording import counted

router = guarded_router(PREFIX)

_NOTHING_TYPED = "Nothing has been typed in or changed yet."
_BUDGET_SPENT = "The budget is spent. To go on, raise it on the Definition tab."
_ALREADY_MEASURED = (
    "This point already has another result. Open its number to correct that or to add a "
    "replicate, then clear this field."
)


@router.post("/ask")
async def ask_for_points(visit: Visit, experiment: str) -> Response:
    def act(call: Call, form: Body) -> Response:
        # A person who asks again wants more points, and sees the earlier ones anyway.
        body = without_blanks(form) | {"shared": list(group(form, "shared")), "resume": False}
        try:
            reply = ask.ask(call, experiment, body)
        except Refusal as refusal:
            if refusal.code is Code.BUDGET_REACHED:
                raise Refusal(refusal.code, _BUDGET_SPENT) from None
            raise
        return done(
            f"{counted(len(reply['observations']), 'new point')} to run.", reply["warnings"]
        )

    return await take_form(visit, act, visit.lanes.asks)


@router.post("/tell")
async def tell_results(visit: Visit, experiment: str) -> Response:
    def act(call: Call, form: Body) -> Response:
        rows = without_blanks(group(form, "observations"))
        if not rows or not all(number.isdecimal() for number in rows):
            raise Invalid("", _NOTHING_TYPED)
        results = [group(rows, number) | {"id": int(number)} for number in rows]
        try:
            reply = tell.tell(call, experiment, {"observations": results})
        except Refusal as refusal:
            raise _for_the_form(refusal, list(rows)) from None
        return done(f"Saved {counted(len(results), 'result')}.", reply["warnings"])

    return await take_form(visit, act)


def _for_the_form(refusal: Refusal, ids: list[str]) -> Refusal:
    """The request counts its rows, where the form goes by their ids."""
    errors = [
        {
            "pointer": re.sub(r"(?<=^/observations/)\d+", lambda i: ids[int(i[0])], e["pointer"]),
            "detail": _ALREADY_MEASURED if refusal.code is Code.ALREADY_MEASURED else e["detail"],
        }
        for e in refusal.errors
    ]
    return Refusal(refusal.code, refusal.detail, errors)


@router.post("/result")
async def tell_result(visit: Visit, experiment: str) -> Response:
    """One result in full: unplanned, a replicate, or of a point that was run differently."""

    def act(call: Call, form: Body) -> Response:
        if not without_blanks(group(form, "values")) and not form.get("status"):
            raise Invalid("", "Type in a result first.")
        reply = tell.tell(call, experiment, without_blanks(form))
        number = reply["observations"][0]["id"]
        return go_to(f"{home_of(experiment)}/results", f"Saved no. {number}.", reply["warnings"])

    return await take_form(visit, act)


@router.post("/observations/{number}/correct")
async def correct_observation(visit: Visit, experiment: str, number: int) -> Response:
    def act(call: Call, form: Body) -> Response:
        if form.keys() <= {"reason"}:
            raise Invalid("", _NOTHING_TYPED)
        row = correct.correct(call, experiment, number, form)
        setup = setup_of(call.read(experiment).definition)
        address = f"{home_of(experiment)}/observations/{number}"
        return go_to(address, "Corrected.", setup.complaints(row["parameters"]))

    return await take_form(visit, act)
