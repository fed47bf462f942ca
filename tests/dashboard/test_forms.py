"""What the forms make of what people type and upload."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from asktell.dashboard.snippets import snippets
from asktell.definition.experiment import Definition
from tests.dashboard.visitor import Html
from tests.support.lab import KEY, definition, problem, real, success
from tests.support.servers import environment


@pytest.fixture
def experiment(sqlite_lab):
    return sqlite_lab.create()


@pytest.fixture
def home(experiment):
    return f"/experiments/{experiment.name}"


def result_of(point) -> str:
    return f"/observations/{point['id']}/values/y"


@pytest.mark.parametrize(
    ("typed", "value", "std"),
    [(" 68,4 ", 68.4, {}), ("1.250", 1.25, {}), ("-2e-3 ± 0,5", -0.002, {"y": 0.5}), ("0", 0, {})],
)
def test_a_result_is_read_as_it_was_meant(admin, experiment, home, typed, value, std):
    admin.submit(f"{home}/tell", {f"{result_of(experiment.ask_one())}:reading": typed})
    (row,) = experiment.observations()
    assert (row["values"], row["std"]) == ({"y": value}, std)


@pytest.mark.parametrize("typed", ["1,250", "12 mg", "lots", "± 2", "1e999"])
def test_a_doubtful_result_is_refused_at_its_field(admin, experiment, home, typed):
    good, bad = map(result_of, experiment.ask(2))
    fields = {f"{good}:reading": "1", f"{bad}:reading": typed}
    assert problem(admin.send(f"{home}/tell", fields)).pointer == bad
    assert experiment.get()["counts"]["measured"] == 0


def test_a_rigs_result_is_not_overwritten_from_a_stale_page(admin, experiment, home):
    point = experiment.ask_one()
    experiment.tell(point, y=1)
    refusal = problem(admin.send(f"{home}/tell", {f"{result_of(point)}:reading": "2"}))
    assert (refusal.code, refusal.pointer) == ("already_measured", result_of(point))


def test_an_ask_that_is_sent_twice_gives_its_points_once(admin, experiment, home):
    for _ in range(2):
        success(admin.send(f"{home}/ask", {"/count:count": "3"}, **{"Idempotency-Key": "once"}))
    assert len(experiment.observations()) == 3


def test_a_spent_budget_says_where_to_raise_it(admin, experiment, home):
    experiment.amend(budget=1)
    experiment.ask()
    assert "Definition tab" in admin.send(f"{home}/ask").json()["detail"]


def test_an_amendment_from_a_stale_page_is_refused(admin, experiment, home):
    inputs = admin.page(f"{home}/definition").elements
    (stale,) = (at["value"] for _, at in inputs if at.get("name") == "/fingerprint")
    experiment.amend(parameters=[real("x", 0, 2)])
    assert "Reload" in problem(admin.send(f"{home}/amend", {"/fingerprint": stale})).detail


def test_only_the_file_that_was_shown_is_imported(admin, experiment, home):
    shown, edited = "x,y\n0.5,1\n", "x,y\n0.5,2\n"
    preview = Html(success(admin.upload(f"{home}/import", shown))["html"])
    (approval,) = preview.values("button", "value")
    success(admin.upload(f"{home}/import", edited, approved=approval))
    assert experiment.observations() == []
    success(admin.upload(f"{home}/import", shown, approved=approval))
    assert [row["values"] for row in experiment.observations()] == [{"y": 1}]


def test_a_column_that_is_not_recognised_can_be_chosen(admin, home):
    sheet = "dial,y\n0.5,1\n"
    refused = Html(success(admin.upload(f"{home}/import", sheet))["html"])
    assert "cannot be imported yet" in refused.text
    assert "column:A" in refused.values("select", "name")
    chosen = success(admin.upload(f"{home}/import", sheet, **{"column:A": "x"}))
    assert "Import 1 row" in chosen["html"]


def test_an_export_is_restored_under_another_name(admin, sqlite_lab, experiment, home):
    experiment.run(lambda x: x, 1, count=2)
    archive, name = admin.http.get(f"{home}/export?format=json").content, f"{experiment.name}-2"
    assert success(admin.upload("/new/restore", archive, name=name))["go"].endswith(name)
    assert sqlite_lab.experiment(name).get()["counts"]["measured"] == 2


@pytest.mark.skipif(
    not os.environ.get("CI") and not all(map(shutil.which, ("bash", "curl", "jq"))),
    reason="The snippets need bash, curl and jq",
)
@pytest.mark.parametrize("heading", ["Python", "curl and jq", "Any program"])
def test_a_snippet_runs_as_it_is_copied(sqlite_lab, tmp_path, heading):
    experiment = sqlite_lab.create(budget=1)
    defined = Definition.model_validate(definition(name=experiment.name))
    (code,) = (s.code for s in snippets(sqlite_lab.url, defined) if s.heading == heading)
    program = tmp_path / "measure"
    program.write_text("#!/bin/sh\necho '{\"y\": 0}'\n")
    program.chmod(0o700)
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    variables = environment(tmp_path, ASKTELL_API_KEY=KEY, PATH=path, no_proxy="*")
    interpreter = sys.executable if heading == "Python" else "bash"
    subprocess.run([interpreter, "-c", code], cwd=tmp_path, env=variables, check=True)
    assert [row["values"] for row in experiment.observations()] == [{"y": 0}]
