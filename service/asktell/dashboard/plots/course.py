"""How the campaign is going: progress, convergence and the Pareto front."""

from collections.abc import Iterator
from itertools import combinations, islice

import numpy as np

from asktell.campaign.inference import BestReply
from asktell.campaign.report import Convergence, Report, Step
from asktell.dashboard.plots.canvas import Canvas, Figure, links
from asktell.dashboard.plots.scales import Scale

MAX_PAIRS = 6


def progress(home: str, title: str, steps: list[Step]) -> Figure:
    order = np.arange(1, len(steps) + 1)
    values = [step["value"] for step in steps]
    best = np.array([step.get("best", np.nan) for step in steps])
    canvas = Canvas(Scale.around("Results", order, whole=True), Scale.around(title, values))
    describe = links(home, [step["id"] for step in steps], (title, values))
    canvas.dots(order, values, "measured", "measured", describe)
    # The line needs corners only where the best changes.
    changes = np.flatnonzero(np.isfinite(best) & (best != np.r_[np.nan, best[:-1]]))
    corners = np.r_[order[changes], len(steps)].repeat(2)[1:-1]
    canvas.line(corners, best[changes].repeat(2), label="best so far")
    caption = "Each result in turn, and the best until then."
    return Figure("Progress", caption, canvas.drawing(f"Progress of {title}"))


def convergence(asks: list[Convergence]) -> Figure:
    # Scores of different acquisitions cannot be compared.
    acquisition = asks[-1]["acquisition"]
    asks = [ask for ask in asks if ask["acquisition"] == acquisition]
    measured, values = [ask["measured"] for ask in asks], [ask["value"] for ask in asks]
    canvas = Canvas(
        Scale.around("Results", measured, whole=True),
        Scale.around(f"Score ({acquisition})", values, log=min(values) > 0),
    )
    canvas.line(measured, values, "score")
    canvas.dots(measured, values, "measured", "best score on offer")
    caption = "What the next point promised at each ask. Low and level means settled."
    return Figure("Convergence", caption, canvas.drawing("Convergence, ask by ask"))


def fronts(home: str, titles: dict[str, str], report: Report, best: BestReply) -> Iterator[Figure]:
    """One for each pair of goals."""
    results = {
        goal: {step["id"]: step["value"] for step in steps}
        for goal, steps in report["progress"].items()
        if steps
    }
    on_front = {row["id"] for row in best["observed"]}
    for pair in islice(combinations(results, 2), MAX_PAIRS):
        both = results[pair[0]].keys() & results[pair[1]].keys()
        expected = [
            [point["predicted"].get(goal, {}).get("mean", np.nan) for point in best["recommended"]]
            for goal in pair
        ]
        x, y = (
            Scale.around(titles[goal], [*results[goal].values(), *means])
            for goal, means in zip(pair, expected, strict=True)
        )
        canvas = Canvas(x, y)
        canvas.dots(expected[0], expected[1], "expected", "predicted")
        for kind, label, ids in (
            ("measured", "measured", sorted(both - on_front)),
            ("best", "front", sorted(both & on_front)),
        ):
            columns = [(titles[goal], [results[goal][i] for i in ids]) for goal in pair]
            canvas.dots(columns[0][1], columns[1][1], kind, label, links(home, ids, *columns))
        caption = "No other result beats one on the front in every goal."
        yield Figure("Pareto front", caption, canvas.drawing(f"{y.title} against {x.title}"))
