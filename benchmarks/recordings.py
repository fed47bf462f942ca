"""The peers' curves, kept in `recorded/PEER/PROBLEM.json` because they are slow to make.

A run is stored as the steps of its curve: `[experiments, quality]` at each improvement.
"""

import json
from importlib.metadata import version
from pathlib import Path

import numpy as np

from benchmarks.optimisers import PEERS
from benchmarks.problems.task import Json, Task

FOLDER = Path(__file__).parent / "recorded"


def load(peer: str, task: Task, folder: Path = FOLDER) -> dict[int, np.ndarray]:
    """The recorded curves, by seed."""
    curves = {}
    for seed, steps in _read(peer, task, folder)["runs"].items():
        curves[int(seed)] = curve = np.full(task.budget, -np.inf)
        for spent, quality in steps:
            curve[spent - 1 :] = quality
    return curves


def versions(peer: str, task: Task, folder: Path = FOLDER) -> dict[str, str]:
    return _read(peer, task, folder)["versions"]


def save(peer: str, task: Task, seed: int, curve: np.ndarray, folder: Path = FOLDER) -> None:
    recording = _read(peer, task, folder)
    installed = {package: version(package) for package in PEERS[peer][1]}
    path = _path(peer, task, folder)
    if recording["runs"] and recording["versions"] != installed:
        raise ValueError(f"{path} was made with {recording['versions']}: delete it to start anew")
    improved = np.flatnonzero(curve > np.concatenate([[-np.inf], curve[:-1]]))
    recording["runs"][str(seed)] = [[int(place) + 1, float(curve[place])] for place in improved]
    recording["versions"] = installed
    path.parent.mkdir(parents=True, exist_ok=True)
    # Replaced whole, so that a recording can be read, or stopped, at any moment.
    draft = path.with_suffix(".part")
    draft.write_text(json.dumps(recording, separators=(",", ":")) + "\n", encoding="utf-8")
    draft.replace(path)


def _path(peer: str, task: Task, folder: Path) -> Path:
    return folder / peer / f"{task.name}.json"


def _read(peer: str, task: Task, folder: Path) -> Json:
    path = _path(peer, task, folder)
    if not path.exists():
        return {"versions": {}, "budget": task.budget, "runs": {}}
    recording = json.loads(path.read_text(encoding="utf-8"))
    if recording["budget"] != task.budget:
        raise ValueError(f"{path} was made with another budget: delete it to start anew")
    return recording
