"""Creating an experiment, and amending it."""

from fastapi import Response

from asktell.campaign import amend, experiments
from asktell.campaign.access import Role
from asktell.campaign.errors import Code, Refusal, refusal_at
from asktell.campaign.service import Call
from asktell.dashboard import definitions
from asktell.dashboard.addresses import PREFIX, home_of
from asktell.dashboard.answers import go_to, show
from asktell.dashboard.fields import Body
from asktell.dashboard.rendering import page
from asktell.dashboard.views import Context, View, as_it_is, take_form, whole_page
from asktell.dashboard.visits import Visit, guarded_router
from asktell.definition.errors import Invalid, pointer_to

router = guarded_router()

#: What each button sets, and how the history and the page put it.
_SWITCHES = {
    "pause": ({"paused": True}, "Paused"),
    "resume": ({"paused": False}, "Resumed"),
    "archive": ({"archived": True}, "Archived"),
    "reopen": ({"archived": False}, "Reopened"),
}


@router.get("/new")
async def show_new(visit: Visit) -> Response:
    def work(call: Call) -> Response:
        call.caller.require(Role.SCIENTIST)
        return page("new", call.caller, draft=definitions.BLANK, sheet=None)

    return await visit.run(work, respond=as_it_is)


@router.post("/new")
async def create_experiment(visit: Visit) -> Response:
    def act(call: Call, form: Body) -> Response:
        name = experiments.create_experiment(call, definitions.creation(form))["experiment"]["name"]
        if form.get("from_sheet"):
            return show("step", View(call, name).html("sheets/first_import"))
        return go_to(home_of(name))

    return await take_form(visit, act, visit.lanes.slow)


@router.get(PREFIX + "/definition")
async def show_definition(visit: Visit, experiment: str) -> Response:
    def more(view: View) -> Context:
        present = experiments.get_experiment(view.call, view.name)
        return {"draft": present, "fingerprint": definitions.fingerprint(present)}

    return await whole_page(visit, experiment, "definition", more)


@router.post(PREFIX + "/amend")
async def amend_experiment(visit: Visit, experiment: str) -> Response:
    def act(call: Call, form: Body) -> Response:
        call.caller.require(Role.SCIENTIST, experiment)
        body = definitions.amendment(form, experiments.get_experiment(call, experiment))
        try:
            amend.amend(call, experiment, body)
        except Refusal as refusal:
            raise _for_the_form(refusal, body) from None
        return go_to(home_of(experiment), "The definition is saved.")

    return await take_form(visit, act, visit.lanes.slow)


def _for_the_form(refusal: Refusal, body: Body) -> Refusal:
    """The form asks for a new parameter's past value in that parameter's row."""
    pointers = [error["pointer"] for error in refusal.errors]
    for i, parameter in enumerate(body["parameters"]):
        if (
            refusal.code is Code.ORPHANED_DATA
            and pointer_to("backfill", parameter["name"]) in pointers
        ):
            detail = "Say what value it had in the points so far"
            return refusal_at(refusal.code, pointer_to("parameters", i, "backfill"), detail)
    return refusal


@router.post(PREFIX + "/switch")
async def switch_experiment(visit: Visit, experiment: str) -> Response:
    def act(call: Call, form: Body) -> Response:
        if (switch := str(form.get("switch"))) not in _SWITCHES:
            raise Invalid("/switch", f"Use one of {', '.join(_SWITCHES)}")
        changes, word = _SWITCHES[switch]
        amend.amend(call, experiment, {**changes, "reason": f"{word} on the dashboard"})
        return go_to(home_of(experiment), f"{word}.")

    return await take_form(visit, act, visit.lanes.slow)
