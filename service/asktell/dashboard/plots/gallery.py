"""Chooses the plots that an experiment's report has the numbers for."""

from collections.abc import Iterator
from itertools import islice

from asktell.campaign.inference import BestReply
from asktell.campaign.report import Report
from asktell.dashboard import formats
from asktell.dashboard.addresses import home_of
from asktell.dashboard.plots import course, quality
from asktell.dashboard.plots.canvas import Figure
from asktell.definition.experiment import Definition

MAX_OUTCOMES = 6


def figures(definition: Definition, report: Report, best: BestReply) -> Iterator[Figure]:
    home, titles = home_of(definition.name), formats.titles(definition)
    yield from course.fronts(home, titles, report, best)
    for goal, steps in islice(report["progress"].items(), MAX_OUTCOMES):
        if steps:
            yield course.progress(home, titles[goal], steps)
    if report["convergence"]:
        yield course.convergence(report["convergence"])
    for outcome, model in islice(report["models"].items(), MAX_OUTCOMES):
        suspects = {row["id"] for row in report["suspects"] if row["outcome"] == outcome}
        if len(model["left_out"]) > 2:
            yield quality.parity(home, titles[outcome], model["left_out"], suspects)
        shares = [(titles[name], share) for name, share in model["importances"].items()]
        # As in the advice, a model that does not beat guessing is not quoted.
        if len(shares) > 1 and any(s > 0 for _, s in shares) and model["grade"] in ("fair", "good"):
            yield quality.importances(titles[outcome], shares)
