"""Bemporad's example: learn x⁴·sin²(x²/3) on [−3, 3] from a pool of 1000, from 4 to 30 points.

Bemporad, Information Sciences 626, 2023. The model here is asktell's Gaussian process.
"""

from argparse import ArgumentParser
from math import sin

from experiment import Experiment

POOL = [{"x": -3 + 6 * i / 999} for i in range(1000)]
FIRST, LAST = 4, 30


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--acquisitions", nargs="+", default=["ideal", "igs", "gsx", "random"])
    parser.add_argument("--failing", action="store_true", help="runs fail where |x| < 1")
    options = parser.parse_args()

    def measure(point):
        x = point["x"]
        return None if options.failing and abs(x) < 1 else x**4 * sin(x**2 / 3) ** 2

    known = [(point, y) for point in POOL if (y := measure(point)) is not None]
    for acquisition in options.acquisitions:
        with Experiment(
            "bemporad",
            parameters=[{"name": "x", "type": "real", "low": -3, "high": 3}],
            outcomes=[{"name": "y", "goal": "learn"}],
            candidates=POOL,
            acquisition=acquisition,
            initial={"count": FIRST, "design": "kmeans"},
            seed=0,
        ) as experiment:
            failures = sum(experiment.step(measure)["status"] == "failed" for _ in range(LAST))
            print(f"{acquisition:8} RMSE {experiment.rmse(known):8.4f}  failed {failures}")


if __name__ == "__main__":
    main()
