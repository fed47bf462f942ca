"""inference-tools' example: maximise sin(x/2) + 3/(1 + (x−1)²) on [−8, 8], from its two ends.

The maximum is 3.495, at x = 1.07.
"""

from argparse import ArgumentParser
from math import sin

from experiment import Experiment, as_results

STEPS = 11


def truth(point):
    return sin(point["x"] / 2) + 3 / (1 + (point["x"] - 1) ** 2)


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--acquisition", default="ei")
    with Experiment(
        "inference-tools",
        parameters=[{"name": "x", "type": "real", "low": -8, "high": 8}],
        outcomes=[{"name": "y", "goal": "maximize"}],
        acquisition=parser.parse_args().acquisition,
        model={"name": "gp", "kernel": "rbf", "noise": "none", "warp": False},
        initial={"count": 2},
        seed=0,
    ) as experiment:
        ends = [{"x": -8}, {"x": 8}]
        experiment.post("tell", observations=as_results((end, truth(end)) for end in ends))
        points = [experiment.step(truth)["parameters"] for _ in range(STEPS)]
    for point in points:
        print(f"x = {point['x']:6.3f}  y = {truth(point):6.3f}")
    print(f"Best: {max(map(truth, points)):.3f}")


if __name__ == "__main__":
    main()
