"""Measured tables as pools: an ask picks a row, and a tell looks it up.

A data folder holds CSV files and an `index.json` that lists, for each table, its `name`, `file`,
`inputs` (name, and type `real` or `categorical`) and `outputs` (name and goal).
"""

import csv
import json
from dataclasses import replace
from pathlib import Path

from benchmarks.problems.sampling import identity
from benchmarks.problems.task import Json, Point, Task, categorical, outcome, real


def load_table(folder: Path, name: str, budget: int) -> Task:
    index = json.loads((folder / "index.json").read_text(encoding="utf-8"))
    entry = {table["name"]: table for table in index}[name]
    with (folder / entry["file"]).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    readers = {c["name"]: str if c["type"] == "categorical" else float for c in entry["inputs"]}
    points = [{column: read(row[column]) for column, read in readers.items()} for row in rows]
    results = {
        identity(point): {c["name"]: float(row[c["name"]]) for c in entry["outputs"]}
        for point, row in zip(points, rows, strict=True)
    }
    if len(results) < len(rows):
        raise ValueError(f"{name} repeats a point: average its replicates first")
    task = Task(
        name=name,
        parameters=[_spanning(column, points) for column in entry["inputs"]],
        outcomes=[outcome(c["name"], c["goal"]) for c in entry["outputs"]],
        truth=lambda point: results[identity(point)],
        budget=budget,
        pool=points,
    )
    columns = {
        goal: [row[goal] * sign for row in results.values()] for goal, sign in task.goals.items()
    }
    if len(columns) > 1:
        return replace(task, reference={g: s * min(columns[g]) for g, s in task.goals.items()})
    [(goal, sign)] = task.goals.items()
    return replace(task, optimum=sign * max(columns[goal]))


def _spanning(column: Json, points: list[Point]) -> Json:
    name = column["name"]
    values = sorted({point[name] for point in points})
    if column["type"] == "categorical":
        return categorical(name, values)
    return real(name, values[0], values[-1])
