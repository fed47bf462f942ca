"""Wu, Lin and Huang's experiment: ridge regression on random 80% pools of a table.

Information Sciences 474, 2019. Prints the RMSE over the pool, as a mean of the repeats.
"""

import csv
import random
import sys
from argparse import ArgumentParser
from collections import defaultdict
from statistics import fmean

from experiment import Experiment


def synthetic_table():
    """Skewed columns, as in measured tables, and a noisy response that is not quite linear."""
    draw = random.Random(0)
    points = [{f"x{j}": draw.betavariate(2, 5) for j in range(4)} for _ in range(200)]
    return [(p, 3 * p["x0"] - 2 * p["x1"] + p["x2"] * p["x3"] + draw.gauss(0, 0.2)) for p in points]


def read_table(path, target):
    """Pairs of a point and its y. Rows with the same inputs become one, with their mean."""
    with open(path, encoding="utf-8-sig", newline="") as file:
        header, *rows = filter(None, csv.reader(file))
    if target and target not in header:
        sys.exit(f"There is no column {target!r}, only {', '.join(header)}")
    columns = [_typed(column) for column in zip(*rows, strict=True)]
    values = columns.pop(header.index(target) if target else -1)
    if isinstance(values[0], str):
        sys.exit("The column to predict must hold only numbers. Name another with --target.")
    repeats = defaultdict(list)
    for inputs, y in zip(zip(*columns, strict=True), values, strict=True):
        repeats[inputs].append(y)
    return [({f"x{j}": x for j, x in enumerate(key)}, fmean(ys)) for key, ys in repeats.items()]


def _typed(column):
    try:
        return [float(cell) for cell in column]
    except ValueError:
        return column


def parameter(name, column):
    if isinstance(column[0], str):
        return {"name": name, "type": "categorical", "values": sorted(set(column))}
    return {"name": name, "type": "real", "low": min(column), "high": max(column)}


def rmse_after(labels, acquisition, table, seed):
    pool = random.Random(seed).sample(table, round(0.8 * len(table)))
    names = list(table[0][0])
    answers = {tuple(point.values()): y for point, y in pool}
    with Experiment(
        "wu",
        parameters=[parameter(name, [point[name] for point, _ in table]) for name in names],
        outcomes=[{"name": "y", "goal": "learn"}],
        candidates=[point for point, _ in pool],
        acquisition=acquisition,
        model={"name": "linear", "penalty": 0.01},
        initial={"count": len(names), "design": "random" if acquisition == "random" else "gsx"},
        seed=seed,
    ) as experiment:
        for _ in range(labels):
            experiment.step(lambda point: answers[tuple(point[name] for name in names)])
        return experiment.rmse(pool)


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("table", nargs="?", help="a CSV file with a header (default: synthetic)")
    parser.add_argument("--target", help="the column to predict (default: the last)")
    parser.add_argument("--acquisitions", nargs="+", default=["igs", "gsy", "gsx", "qbc", "random"])
    parser.add_argument("--labels", type=int, default=20, help="rows to measure")
    parser.add_argument("--repeats", type=int, default=50)
    options = parser.parse_args()
    table = read_table(options.table, options.target) if options.table else synthetic_table()
    for name in options.acquisitions:
        errors = [rmse_after(options.labels, name, table, seed) for seed in range(options.repeats)]
        print(f"{name:8} RMSE {fmean(errors):8.4f}", flush=True)


if __name__ == "__main__":
    main()
