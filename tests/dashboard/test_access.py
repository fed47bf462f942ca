"""Signing in and out, roles, and requests from other sites."""

from datetime import timedelta

import pytest

from asktell.campaign import sessions
from asktell.store.columns import now
from tests.dashboard.visitor import PAGES, PARTS, SCRIPT
from tests.support.lab import KEY, problem, success

NEW = {
    "/parameters/0/label": "x",
    "/parameters/0/type": "categorical",
    "/parameters/0/values": "A; B",
    "/outcomes/0/label": "y",
    "/outcomes/0/goal": "maximize",
}


def after(monkeypatch, wait: timedelta) -> None:
    monkeypatch.setattr("asktell.store.sessions.now", lambda: now() + wait)


def test_a_link_signs_in_once(server, visit):
    link = {"link": sessions.new_link(server.service, KEY)}
    first, second = visit(server.lab), visit(server.lab)
    assert first.submit("/sign-in", link)["go"] == "/"
    assert problem(second.send("/sign-in", link)).status == 401
    assert (first.is_signed_in, second.is_signed_in) == (True, False)


def test_a_link_lasts_minutes_and_a_session_days(server, visit, monkeypatch):
    link, visitor = sessions.new_link(server.service, KEY), visit(server.lab, KEY)
    after(monkeypatch, timedelta(minutes=16))
    assert "too old" in problem(visit(server.lab).send("/sign-in", {"link": link})).detail
    assert visitor.is_signed_in
    after(monkeypatch, timedelta(days=15))
    assert not visitor.is_signed_in


def test_the_cookie_is_hidden_from_scripts_and_is_no_key(sqlite_lab, visit, connect):
    visitor = visit(sqlite_lab)
    cookie = visitor.send("/sign-in", {"key": KEY}).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and KEY not in cookie
    assert visitor.http.get("/v1/experiments").status_code == 401
    (token,) = visitor.http.cookies.values()
    assert connect(sqlite_lab, token).http.get("/v1/experiments").status_code == 401


def test_a_wrong_key_does_not_open_the_browsers_password_box(sqlite_lab, visit):
    response = visit(sqlite_lab).send("/sign-in", {"key": "wrong"})
    assert response.status_code == 401
    assert "www-authenticate" not in response.headers


def test_signing_out_ends_the_session_on_the_server(lab, visit):
    visitor, copy = visit(lab, KEY), visit(lab)
    copy.http.cookies.update(visitor.http.cookies)
    assert copy.is_signed_in
    visitor.submit("/sign-out")
    assert not copy.is_signed_in


def test_revoking_a_key_signs_its_browsers_out(lab, visit):
    key = lab.new_key("viewer")
    visitor = visit(lab, key["key"])
    assert lab.http.delete(f"/v1/keys/{key['id']}").is_success
    assert not visitor.is_signed_in


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/experiments/a.b", "/experiments/a.b"), ("//other.test", "/"), ("http://other.test", "/")],
)
def test_signing_in_leads_only_to_our_own_pages(sqlite_lab, visit, wanted, reached):
    assert visit(sqlite_lab).submit("/sign-in", {"key": KEY, "next": wanted})["go"] == reached


def test_a_stranger_is_sent_to_sign_in(sqlite_lab, visit):
    home, stranger = f"/experiments/{sqlite_lab.create().name}", visit(sqlite_lab)
    for path in ("/", "/new", f"{home}/export", *(home + page for page in PAGES)):
        assert stranger.http.get(path).headers["location"].startswith("/sign-in")
    for part in PARTS:
        assert stranger.http.get(f"{home}/live/{part}", headers=SCRIPT).status_code == 401
    assert stranger.send(f"{home}/ask").status_code == 401


@pytest.mark.parametrize(
    ("role", "allowed"),
    [
        ("viewer", set()),
        ("instrument", {"ask", "tell", "result"}),
        ("scientist", {"ask", "tell", "result", "correct", "switch", "import", "new"}),
    ],
)
def test_a_role_is_offered_and_allowed_the_same_forms(sqlite_lab, visit, role, allowed):
    experiment = sqlite_lab.create()
    pending, measured = experiment.ask(2)
    experiment.tell(measured, y=1)
    home = f"/experiments/{experiment.name}"
    visitor = visit(sqlite_lab, sqlite_lab.new_key(role)["key"])
    words = " ".join(html.text for html in visitor.tour(experiment.name).values())
    words += visitor.page("/").text
    forms = {
        "Suggest points": (f"{home}/ask", {}),
        "Save results": (f"{home}/tell", {f"/observations/{pending['id']}/values/y:reading": "2"}),
        "Add result": (f"{home}/result", {"/parameters/x:number": "0", "/values/y:reading": "3"}),
        "Save correction": (
            f"{home}/observations/{measured['id']}/correct",
            {"/values/y:reading": "4", "/reason": "misread"},
        ),
        "Pause": (f"{home}/switch", {"/switch": "pause"}),
        "New experiment": ("/new", NEW | {"/name": f"{experiment.name}-2"}),
    }
    responses = {button: visitor.send(*form) for button, form in forms.items()}
    responses["Check the file"] = visitor.upload(f"{home}/import", "x,y\n0.5,1\n")
    for button, response in responses.items():
        may = response.url.path.rpartition("/")[2] in allowed
        assert (button in words, response.status_code) == (may, 200 if may else 403), button


def test_a_key_for_one_experiment_reaches_no_other(sqlite_lab, visit):
    own, other = sqlite_lab.create(), sqlite_lab.create()
    visitor = visit(sqlite_lab, sqlite_lab.new_key("scientist", own.name)["key"])
    listed = visitor.page("/").text
    assert own.name in listed and other.name not in listed
    home, number = f"/experiments/{other.name}", other.ask_one()["id"]
    for path in (*PAGES, "/export", f"/observations/{number}", *(f"/live/{p}" for p in PARTS)):
        assert visitor.http.get(home + path).status_code == 403
    for form in ("ask", "amend", "import"):
        assert visitor.send(f"{home}/{form}").status_code == 403
    assert visitor.http.get(f"/experiments/{own.name}/observations/{number}").status_code == 404


def test_another_site_cannot_use_a_signed_in_browser(admin, sqlite_lab):
    experiment = sqlite_lab.create()
    for path in (f"/experiments/{experiment.name}/ask", "/new", "/sign-in", "/sign-out"):
        for origin in ("http://other.test", "null"):
            assert problem(admin.send(path, Origin=origin)).code == "cross_origin"
        # A plain form, from a browser that names no origin.
        assert admin.http.post(path, content="{}").status_code == 403
    assert experiment.observations() == []
    success(admin.send(f"/experiments/{experiment.name}/ask", Origin=sqlite_lab.url))
    assert "frame-ancestors 'none'" in admin.http.get("/").headers["content-security-policy"]
