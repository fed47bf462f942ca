"""The client's calls and its loop."""

import subprocess
import sys
from decimal import Decimal
from types import SimpleNamespace

import numpy as np
import pytest

import asktell
from asktell.campaign import replies
from tests.support.lab import KEY, definition, integer

TWO_GOALS = [{"name": "y", "goal": "maximize"}, {"name": "cost", "goal": "minimize"}]


def statuses(experiment):
    return [row["status"] for row in experiment.observations()]


def test_a_campaign_call_by_call(client):
    experiment = client.create(definition())
    first, second, third = experiment.ask(3)
    assert experiment.tell(first, {"y": 1.5}, std={"y": 0.1})["std"] == {"y": 0.1}
    assert experiment.tell(second["id"], status="failed")["status"] == "failed"
    experiment.tell_many([third | {"values": {"y": 20}}])
    experiment.tell(None, {"y": 0.5}, parameters={"x": 0.123})
    assert experiment.correct(third, "typo", values={"y": 2})["values"] == {"y": 2}
    assert experiment.amend("enough", budget=9)["budget"] == 9

    assert experiment.best()["observed"][0]["id"] == third["id"]
    assert experiment.report()["verdict"]["code"] == "too_early"
    assert len(experiment.predict([{"x": 0.5}], acquisition="ei")["scores"]) == 1
    assert len(experiment.observations(status="measured", limit=2)) == 3
    assert experiment.name in [each["name"] for each in client.experiments()]


def test_its_observation_is_the_servers():
    assert asktell.Observation.__required_keys__ == replies.Observation.__required_keys__


def test_importing_it_loads_nothing_heavy():
    code = (
        "import sys, asktell.cli; assert 'httpx' not in sys.modules;"
        "import asktell; asktell.Client('http://127.0.0.1:1').close();"
        "print(*{'numpy', 'pydantic', 'sqlalchemy', 'fastapi'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""


def test_a_refusal_names_its_cause_and_leaves_no_file(client, kept):
    experiment = client.create(definition())
    with pytest.raises(asktell.Refused) as raised:
        experiment.tell(experiment.ask()[0], {"why": 1})
    assert (raised.value.status, raised.value.code) == (422, "invalid_request")
    assert raised.value.errors[0]["pointer"] == "/values/why"
    assert kept() == []


def test_warnings_are_logged(client, caplog):
    client.create(definition()).tell(None, {"y": 1}, parameters={"x": 7})
    assert "outside the bounds" in caplog.text


def test_a_request_id_of_ones_own_is_respected(client):
    experiment = client.create(definition())
    assert experiment.ask(request_id="a") == experiment.ask(request_id="a")
    for _ in range(2):
        experiment.tell(None, {"y": 1}, parameters={"x": 0.123}, request_id="b")
    assert statuses(experiment) == ["approximated", "measured"]


@pytest.mark.parametrize(
    "url", ["lab:8000", "ftp://lab", "http://", "http://a:99999", "http://u:k@a"]
)
def test_a_bad_url_is_refused(url):
    with pytest.raises(asktell.Error, match="URL"):
        asktell.Client(url)


def test_the_key_file_serves_loopback_only(data_dir, monkeypatch, relay):
    data_dir.mkdir()
    (data_dir / "admin.key").write_text(KEY + "\n")
    monkeypatch.delenv("ASKTELL_API_KEY")
    # The relay stands in for the proxy, so the other host is never looked up.
    monkeypatch.setenv("http_proxy", relay.url)
    monkeypatch.setenv("no_proxy", "")
    with asktell.Client() as local:
        assert local.create(definition()).ask()
    assert relay.keys_seen == []

    with (
        asktell.Client("http://127.0.0.1.invalid", patience=0) as remote,
        pytest.raises(asktell.Refused, match="Set ASKTELL_API_KEY"),
    ):
        remote.experiments()
    assert relay.keys_seen == [None]


def test_optimize_finds_the_peak_and_carries_on_to_a_larger_budget(client):
    experiment = client.create(definition())
    experiment.optimize(lambda x: -((x - 0.3) ** 2), 5)
    best = experiment.optimize(lambda x: -((x - 0.3) ** 2), 12)
    assert statuses(experiment) == ["measured"] * 12
    assert best["recommended"][0]["parameters"]["x"] == pytest.approx(0.3, abs=0.05)


def test_optimize_draws_a_bar_on_a_terminal(client, capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    client.create(definition()).optimize(lambda x: 1.25, 2)
    drawn = capsys.readouterr()
    assert "2/2" in drawn.err and "y = 1.25" in drawn.err and not drawn.out


def test_optimize_takes_any_kind_of_number_and_failures(client):
    results = iter([np.float32(0.5), {"y": np.int64(2)}, Decimal("1.5"), None, float("nan")])
    experiment = client.create(definition())
    experiment.optimize(lambda x: next(results), 5)
    assert [row["values"].get("y") for row in experiment.observations()[:3]] == [0.5, 2, 1.5]
    assert statuses(experiment)[3:] == ["failed", "failed"]


@pytest.mark.parametrize("keys", [{"budget": 3}, {"parameters": [integer("x", 1, 3)]}])
def test_the_loop_ends_when_the_server_has_no_more(client, keys):
    assert len(client.create(definition(**keys)).run(lambda point: 1)) == 3


def test_the_loop_waits_out_a_pause(client, monkeypatch):
    experiment = client.create(definition(paused=True))
    waiting = SimpleNamespace(sleep=lambda _: experiment.amend("go", paused=False))
    monkeypatch.setattr("asktell.client.time", waiting)
    assert len(experiment.run(lambda point: 1, 2)) == 2


@pytest.mark.parametrize(("name", "left"), [("", "cancelled"), ("rig", "approximated")])
def test_a_bug_in_the_function_is_not_a_failed_point(name, left):
    with asktell.Client(name=name) as client:
        experiment = client.create(definition())
        with pytest.raises(ZeroDivisionError):
            experiment.optimize(lambda x: 1 / 0, 1)
        assert statuses(experiment) == [left]
        experiment.optimize(lambda x: 1, 1)
        assert len(statuses(experiment)) == (1 if name else 2)


def test_a_result_that_the_server_refuses_is_kept_and_can_be_mended(client, kept):
    experiment = client.create(definition(outcomes=TWO_GOALS))
    with pytest.raises(asktell.Refused) as raised:
        experiment.optimize(lambda x: {"y": 68.4, "price": 3}, 2)
    (file,) = kept()
    assert str(file) in raised.value.__notes__[0]

    file.with_suffix(".json").write_text(file.read_text().replace("price", "cost"))
    experiment.ask()
    assert experiment.observations()[0]["values"] == {"y": 68.4, "cost": 3}
