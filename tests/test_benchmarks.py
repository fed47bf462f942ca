"""The benchmarks' measure, and their problems' known optima. No peer is needed."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from asktell.definition.experiment import Definition
from benchmarks import measures, recordings
from benchmarks.curves import best_quality, best_so_far, quality, run
from benchmarks.optimisers import PEERS, start_peer
from benchmarks.problems import functions, goals, limits
from benchmarks.problems.failures import FAILING
from benchmarks.problems.sampling import levels, random_points
from benchmarks.problems.suite import HALVES, TUNE_ONLY, Entry, suite
from benchmarks.problems.tables import load_table
from benchmarks.problems.task import Point, Task

TASKS = {name: entry.task for name, entry in suite().items()}
OFFSETS = list(functions.OFFSETS)
BEST_POINTS = {
    "ackley5": [0] * 5,
    "beale": [3, 0.5],
    "bowl8_on_bounds": [1, -1, 1, *OFFSETS[3:]],
    "branin": [np.pi, 2.275],
    "camel": [0.0898, -0.7126],
    "ellipsoid4": OFFSETS[:4],
    "goldstein_price": [0, -1],
    "hartmann3_outliers": [0.114614, 0.555649, 0.852547],
    "hartmann6": [0.20169, 0.150011, 0.476874, 0.275332, 0.311652, 0.6573],
    "levy4_in_30": [1] * 30,
    "michalewicz3": [2.202906, 1.570796, 1.284992],
    "peaks6": OFFSETS[:6],
    "powers8_on_bounds": [*OFFSETS[:5], -1, -1, 1],
    "rastrigin5": OFFSETS[:5],
    "rosenbrock4": [1] * 4,
    "styblinski_tang4_noisy": [-2.903534] * 4,
    "terraces4": OFFSETS[:4],
    "gramacy": [0.19513, 0.40467],
    "islands": [1.5 * np.pi, 1.25324],
    "pressure_vessel": [0.8125, 0.4375, 42.0984, 176.6372],
    "coupling": ["D", 110.66, 8.3455, 6.2724, 1.0],
    "ligand_screen": ["L8", "Et3N", "tAmOH", 120.0, 0.4],
    "protein_storage": ["histidine", "arginine", 5.6, 130.0, 10.0, 0.032515],
    "thin_film": ["DMSO", "anisole", 5250.0, 3.0, 95.0, 119.17],
    "pcr": ["fusion", "betaine", 66.0, 2.0, 28.0, 2.0],
    "clean_coupling": ["D", 107.15, 6.6889, 1.9575, 1.0],
    "hydrogenation": ["Rh_Al2O3", "toluene", 70.231, 30.0, 6.1913, 0.05],
    "crystallisation": ["P9", "Li2SO4", 35.0, 5.0, 5.0],
    "electrolyte": ["LiFSI", "MA", "DTD", 1.7, 0.25, 1.35],
    "printed_part": ["nylon", "gyroid", 270.0, 15.936, 0.16, 2.0, 30.0],
    "fermentation": ["S5", "glucose", 26.5, 7.3, 0.18258, 11.0],
    "plasma_etch": [2275.39, 176.81, 51.039, 8.912, -30.0],
    "spray_drying": ["trehalose", 220.0, 27.6292, 25.4499, 17.3279],
}


def point(task: Task, *values: object) -> Point:
    return {p["name"]: value for p, value in zip(task.parameters, values, strict=True)}


@pytest.mark.parametrize("name", BEST_POINTS)
def test_the_stated_optimum_is_reached_inside_the_space(name: str) -> None:
    task = TASKS[name]
    best = point(task, *BEST_POINTS[name])
    assert quality(task, [task.truth(best)]) == pytest.approx(best_quality(task), 1e-4, 1e-5)
    for parameter in task.parameters:
        value, grid = best[parameter["name"]], levels(parameter)
        assert value in grid if grid else parameter["low"] <= value <= parameter["high"]


@pytest.mark.parametrize("name", TASKS)
def test_nothing_beats_the_stated_optimum(name: str) -> None:
    task = TASKS[name]
    points = random_points(task.parameters, 300, np.random.default_rng(0))
    found = [quality(task, [task.truth(p) for p in points])]
    found += [curve[-1] for peer in PEERS for curve in recordings.load(peer, task).values()]
    assert max(found) <= best_quality(task) + 1e-5 * abs(task.optimum)


def test_the_front_of_dtlz2_has_the_stated_hypervolume() -> None:
    task, rest = goals.DTLZ2_TWO, 0.5 + functions.OFFSETS[:5] / 2
    front = [task.truth(point(task, angle, *rest)) for angle in np.linspace(0, 1, 2000)]
    assert quality(task, front) == pytest.approx(task.optimum, rel=2e-3)


def test_every_problem_is_a_valid_definition() -> None:
    for name, task in TASKS.items():
        assert Definition.model_validate(task.definition).name == name


def test_the_halves_are_alike_but_for_the_problems_only_to_tune_on() -> None:
    entries = dict(suite())
    for kind, tasks in TUNE_ONLY.items():
        for task in tasks:
            assert entries.pop(task.name) == Entry("tune", kind, task)
    tune, confirm = ([e.kind for e in entries.values() if e.half == half] for half in HALVES)
    assert tune == confirm
    assert sum(len(task.goals) == 1 for task in TASKS.values()) >= 30


def test_noise_has_the_stated_size_and_outliers_widen_it() -> None:
    task, rng = replace(functions.BRANIN, noise={"y": 2.0}), np.random.default_rng(0)
    for outliers, expected in ((0.0, 2.0), (0.1, 2.0 * np.sqrt(0.9 + 0.1 * 10**2))):
        lab = replace(task, outliers=outliers)
        values = [lab.evaluate(point(task, 0, 0), rng)["y"] for _ in range(4000)]
        assert np.std(values) == pytest.approx(expected, rel=0.1)


def test_a_curve_counts_only_feasible_results() -> None:
    task = limits.GRAMACY
    points = [point(task, *x) for x in [(0, 0), (0.6, 0.8), (0.1, 0.1), (0.5, 0.5)]]
    assert list(best_so_far(task, points)) == [-np.inf, -1.4, -1.4, -1.0]


def test_a_batch_counts_once_all_of_it_is_spent() -> None:
    task = replace(functions.ROSENBROCK4, batch=2)
    points = [point(task, *[x] * 4) for x in (0, 2, 1, 2)]
    assert list(best_so_far(task, points)) == [-np.inf, -3, -3, 0]


def test_the_ratio_compares_median_curves_at_the_worse_final_value() -> None:
    ours = np.array([[0, 5, 9, 9, 9, 9], [0, 6, 8, 8, 8, 8], [0, 0, 0, 0, 0, 0]])
    theirs = np.array([[0, 1, 2, 3, 5, 5]])
    assert measures.ratio(ours, theirs) == 5 / 2
    assert measures.ratio(theirs, ours) == 2 / 5
    assert measures.ratio(ours, ours) == 1


def test_a_curve_that_is_never_feasible_needs_the_whole_budget() -> None:
    assert measures.ratio(np.array([[-np.inf, 1, 1, 1]]), np.full((1, 4), -np.inf)) == 2


def test_the_bootstrap_spans_what_the_seeds_allow() -> None:
    ours, theirs = np.array([[1, 1, 1, 1], [0, 0, 0, 1]]), np.array([[0, 1, 1, 1]])
    rng = np.random.default_rng(0)
    draws = measures.ratio(measures.resampled(ours, rng), measures.resampled(theirs, rng))
    assert measures.interval(draws) == (0.5, 2.0)
    assert measures.geometric_mean([0.5, 2.0]) == pytest.approx(1)


def test_regret_is_relative_to_where_random_search_ends() -> None:
    random = np.array([[0.0, 7.0], [0.0, 9.0]])
    regret = measures.relative_regret(np.array([[-np.inf, 8.0, 9.8, 10.0]]), 10.0, random)
    assert regret[0] == pytest.approx([10, 1, 0.1, 1e-3])
    assert measures.log_regret(regret) == pytest.approx([-0.75])


def test_a_recording_gives_back_its_curve_and_refuses_another_budget(tmp_path: Path) -> None:
    task, curve = replace(limits.GRAMACY, budget=4), np.array([-np.inf, -2.5, -2.5, -1.0])
    recordings.save("random", task, 3, curve, tmp_path)
    assert list(recordings.load("random", task, tmp_path)[3]) == list(curve)
    with pytest.raises(ValueError, match="another budget"):
        recordings.load("random", limits.GRAMACY, tmp_path)


@pytest.mark.parametrize("name", TASKS)
def test_the_problem_is_still_the_one_that_was_recorded(name: str) -> None:
    task = TASKS[name]
    curve = best_so_far(task, list(run(start_peer("random", task, 0), task, 0)))
    assert curve == pytest.approx(recordings.load("random", task)[0], rel=1e-5)


def test_a_table_becomes_a_pool(tmp_path: Path) -> None:
    inputs = [{"name": "salt", "type": "categorical"}, {"name": "dose", "type": "real"}]
    outputs = [{"name": "loss", "goal": "minimize"}]
    entry = {"name": "t", "file": "t.csv", "inputs": inputs, "outputs": outputs}
    (tmp_path / "index.json").write_text(json.dumps([entry]))
    (tmp_path / "t.csv").write_text("salt,dose,loss\nNaCl,0.3,5\nKCl,0.3,2\nKCl,1,4\n")
    task = load_table(tmp_path, "t", budget=3)
    assert task.optimum == 2
    assert task.truth({"dose": 0.1 + 0.2, "salt": "NaCl"}) == {"loss": 5}
    picked = run(start_peer("random", task, 0), task, 0)
    assert sorted(task.truth(row)["loss"] for row in picked) == [2, 4, 5]


@pytest.mark.parametrize("name", FAILING)
def test_a_third_of_the_space_fails_but_not_every_optimum(name: str) -> None:
    task = FAILING[name]
    points = random_points(task.parameters, 3000, np.random.default_rng(0))
    assert np.mean([not task.truth(p) for p in points]) == pytest.approx(1 / 3, abs=0.025)
    best = (BEST_POINTS | {"branin": [-np.pi, 12.275]})[name.removesuffix("_failing")]
    found = quality(task, [task.truth(point(task, *best))])
    assert found == pytest.approx(best_quality(task), rel=1e-4)
