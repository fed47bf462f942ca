"""The example plug-in, found through its entry points by a real server process."""

import json
import tomllib

import numpy as np
import pytest

from tests.examples.conftest import EXAMPLES
from tests.support.lab import real, success
from tests.support.servers import ProcessServer

PLUGIN = EXAMPLES / "plugin"
EXPRESSION = json.loads((EXAMPLES / "ei_expression.json").read_bytes())
KNOWN = [{"x": x} for x in (0, 0.2, 0.45, 0.7, 0.85, 1)]
GRID = [{"x": x} for x in np.linspace(0.01, 0.99, 25)]


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """The metadata is written as an installer would, since building needs a package index."""
    folder = tmp_path_factory.mktemp("site")
    project = tomllib.loads((PLUGIN / "pyproject.toml").read_text("utf-8"))["project"]
    info = folder / "asktell_example_plugin-0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: 0\n")
    lines = []
    for group, entries in project["entry-points"].items():
        lines += [f"[{group}]", *(f"{name} = {target}" for name, target in entries.items())]
    (info / "entry_points.txt").write_text("\n".join(lines))
    for module in PLUGIN.glob("*.py"):
        (folder / module.name).write_bytes(module.read_bytes())
    server = ProcessServer(f"sqlite:///{folder / 'lab.db'}", folder, PYTHONPATH=str(folder))
    try:
        yield server.ready()
    finally:
        server.stop()


def wave(lab, **keys):
    experiment = lab.create(model={"name": "gp", "warp": False}, **keys)
    experiment.tell_points(KNOWN, lambda x: 50 + 20 * np.sin(7 * x) * (1 + x))
    return experiment


def test_the_plug_in_is_listed(lab):
    listed = success(lab.http.get("/v1/acquisitions"))["acquisitions"]
    assert "my_ei" in [acquisition["name"] for acquisition in listed]


@pytest.mark.parametrize("goal", ["maximize", "minimize"])
@pytest.mark.parametrize(
    ("own", "built_in"),
    [
        ("my_ei", "ei"),
        ({"name": "my_ei", "alpha": 2}, {"name": "ei", "alpha": 2}),
        (EXPRESSION, "ei"),
    ],
    ids=["plug-in", "plug-in with a setting", "expression"],
)
def test_they_give_the_scores_of_ei(lab, goal, own, built_in):
    experiment = wave(lab, outcomes=[{"name": "y", "goal": goal}])
    expected = experiment.predict(*GRID, acquisition=built_in)["scores"]
    assert np.ptp(expected) > 0.01
    scores = experiment.predict(*GRID, acquisition=own)["scores"]
    assert scores == pytest.approx(expected, rel=1e-6, abs=1e-12)


def test_they_pick_the_point_that_ei_picks(lab):
    asked = [
        wave(lab, acquisition=acquisition, candidates=GRID, initial={"count": 2}).ask_one()
        for acquisition in ("ei", "my_ei", EXPRESSION)
    ]
    assert [point["source"] for point in asked] == ["ei", "my_ei", "custom"]
    assert [point["parameters"] for point in asked] == [asked[0]["parameters"]] * 3


def test_the_model_fits_a_parabola_and_serves_ei(lab):
    experiment = lab.create(
        parameters=[real("x")],
        model={"name": "bayesian_polynomial", "degree": 2},
        acquisition="ei",
        initial={"count": 2},
    )
    experiment.tell_points(KNOWN, lambda x: 10 - 20 * (x - 0.35) ** 2)
    (predicted,) = experiment.predict({"x": 0.35})["predictions"]
    assert predicted["y"]["mean"] == pytest.approx(10, abs=0.01)
    assert experiment.ask_one()["parameters"]["x"] == pytest.approx(0.35, abs=0.02)


@pytest.mark.parametrize(
    ("key", "choice", "word"),
    [
        ("acquisition", {"name": "my_ei", "alfa": 1}, "alfa"),
        ("acquisition", "my_eii", "my_ei"),
        ("model", {"name": "bayesian_polynomial", "order": 2}, "order"),
        ("model", {"name": "bayesian_polynomial", "degree": 9}, "degree must be"),
    ],
)
def test_bad_settings_are_refused_at_creation(lab, key, choice, word):
    refusal = lab.refuses_to_create(**{key: choice})
    assert (refusal.status, refusal.pointer) == (422, f"/{key}")
    assert word in refusal.detail


def test_a_setting_that_breaks_the_plug_in_refuses_the_ask(lab):
    experiment = wave(lab, initial={"count": 2})
    refusal = experiment.refused("ask", {"acquisition": {"name": "my_ei", "alpha": "high"}})
    assert (refusal.status, refusal.pointer) == (422, "/acquisition")
    assert len(experiment.observations()) == len(KNOWN)
