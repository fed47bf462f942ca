"""The tables and the plot that set asktell's curves beside the peers'."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from benchmarks import measures
from benchmarks.curves import best_quality
from benchmarks.markdown import print_table
from benchmarks.plots import plot_panels
from benchmarks.problems.suite import Entry

OURS = "asktell"


@dataclass(frozen=True)
class Contest:
    """One problem's runs, by optimiser. A peer with no runs of it is absent."""

    entry: Entry
    runs: dict[str, np.ndarray]

    @cached_property
    def ratios(self) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """For each peer, the ratio of experiments needed and its bootstrap draws."""
        rng = np.random.default_rng(list(self.entry.task.name.encode()))
        draws = {name: measures.resampled(runs, rng) for name, runs in self.runs.items()}
        return {
            peer: (measures.ratio(self.runs[OURS], runs), measures.ratio(draws[OURS], draws[peer]))
            for peer, runs in self.runs.items()
        }

    def regret(self, name: str) -> np.ndarray:
        optimum = best_quality(self.entry.task)
        return measures.relative_regret(self.runs[name], optimum, self.runs["random"])


def print_comparison(contests: list[Contest]) -> None:
    peers = [name for name in dict.fromkeys(n for c in contests for n in c.runs) if name != OURS]
    groups = list(_groups(contests))
    print_table(
        "Experiments that each peer needs, over asktell's (geometric mean; 95% bootstrap interval)",
        ["Problem", *peers],
        ([label, *(_ratio_cell(group, peer) for peer in peers)] for label, group in groups),
    )
    print_table(
        "Mean log10 regret over the run (0 is where random search ends; lower is better), and how "
        "far each peer is above asktell on the problems that both ran (± one standard error)",
        ["Problem", OURS, *peers],
        (
            [label, _own_regret_cell(group), *(_regret_cell(group, peer) for peer in peers)]
            for label, group in groups
        ),
    )
    print_table(
        "Runs", ["Optimiser", "Problems", "Seeds"], (_runs_row(contests, n) for n in [OURS, *peers])
    )


def plot_comparison(contests: list[Contest], path: Path) -> None:
    panels = {
        c.entry.task.name: {
            name: (range(1, c.entry.task.budget + 1), np.median(c.regret(name), axis=0))
            for name in c.runs
        }
        for c in contests
    }
    plot_panels(panels, "Median regret, over random search's final regret", path)


def _groups(contests: list[Contest]) -> Iterator[tuple[str, list[Contest]]]:
    for contest in contests:
        yield f"{contest.entry.task.name} ({contest.entry.task.budget})", [contest]
    for kind in dict.fromkeys(contest.entry.kind for contest in contests):
        yield f"**{kind}**", [contest for contest in contests if contest.entry.kind == kind]
    yield "**overall**", contests


def _ratio_cell(group: list[Contest], peer: str) -> str:
    pairs = [contest.ratios[peer] for contest in group if peer in contest.runs]
    if not pairs:
        return ""
    value, draws = (measures.geometric_mean(list(part)) for part in zip(*pairs, strict=True))
    low, high = measures.interval(draws)
    partial = f", {len(pairs)} of {len(group)} problems" if len(pairs) < len(group) else ""
    return f"{value:.2f} ({low:.2f}–{high:.2f}){partial}"


def _mean_log_regret(group: list[Contest], name: str) -> tuple[float, float]:
    """The mean over problems, and its standard error over seeds."""
    scores = [measures.log_regret(contest.regret(name)) for contest in group]
    variance = sum(s.var(ddof=1) / len(s) if len(s) > 1 else np.nan for s in scores)
    return float(np.mean([s.mean() for s in scores])), np.sqrt(variance) / len(scores)


def _own_regret_cell(group: list[Contest]) -> str:
    return "{:.3f} ± {:.3f}".format(*_mean_log_regret(group, OURS))


def _regret_cell(group: list[Contest], peer: str) -> str:
    shared = [contest for contest in group if peer in contest.runs]
    if not shared:
        return ""
    (ours, our_error), (theirs, their_error) = (_mean_log_regret(shared, n) for n in (OURS, peer))
    return f"{theirs:.3f} ({theirs - ours:+.3f} ± {np.hypot(our_error, their_error):.3f})"


def _runs_row(contests: list[Contest], name: str) -> list[object]:
    seeds = [len(contest.runs[name]) for contest in contests if name in contest.runs]
    return [name, len(seeds), " to ".join(map(str, sorted({min(seeds), max(seeds)})))]
