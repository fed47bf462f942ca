"""Experiments needed: asktell beside its peers on the problem suite.

For each problem, take each optimiser's median best-so-far curve of noise-free values, and the
worse of the two final values. The ratio is the experiments that the peer needs to reach it, over
asktell's. The peers' curves come from `recorded/` unless `--fresh` is given.
"""

import sys
from argparse import Namespace
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import recordings
from benchmarks.comparison import OURS, Contest, plot_comparison, print_comparison
from benchmarks.curves import run_curve
from benchmarks.optimisers import PEERS, start_peer, takes_on
from benchmarks.options import seeded_command
from benchmarks.problems.suite import HALVES, KINDS, Entry, suite
from benchmarks.problems.task import Json
from benchmarks.workers import in_parallel


class Job(NamedTuple):
    optimiser: str
    problem: str
    seed: int


def perform(job: Job, data: Path | None, override: Json) -> np.ndarray:
    task = suite(data)[job.problem].task
    if job.optimiser != OURS:
        return run_curve(start_peer(job.optimiser, task, job.seed), task, job.seed)
    # Imported here, so that peers can be recorded where asktell is not installed.
    from benchmarks.optimisers.in_process import Asktell

    return run_curve(Asktell(task, job.seed, override), task, job.seed)


def plan(optimisers: list[str], entries: dict[str, Entry], seeds: int) -> list[Job]:
    """Seed by seed, so that a recording which is cut short still covers the problems evenly."""
    return [
        Job(optimiser, name, seed)
        for optimiser in optimisers
        for seed in range(seeds)
        for name, entry in entries.items()
        if takes_on(optimiser, entry.task)
    ]


def record(entries: dict[str, Entry], options: Namespace) -> None:
    jobs = [
        job
        for job in plan(options.peers, entries, options.seeds)
        if job.seed not in recordings.load(job.optimiser, entries[job.problem].task)
    ]
    work = partial(perform, data=options.data, override={})
    for job, curve in zip(jobs, in_parallel(work, jobs, options.workers), strict=True):
        recordings.save(job.optimiser, entries[job.problem].task, job.seed, curve)
        print(*job, file=sys.stderr, flush=True)


def compare(entries: dict[str, Entry], options: Namespace) -> list[Contest]:
    # Random search sets the scale of regret, so it always takes part.
    peers = list(dict.fromkeys([*options.peers, "random"]))
    jobs = plan([OURS, *peers] if options.fresh else [OURS], entries, options.seeds)
    work = partial(perform, data=options.data, override=options.override)
    curves: dict[str, dict[str, list[np.ndarray]]] = defaultdict(lambda: defaultdict(list))
    for job, curve in zip(jobs, in_parallel(work, jobs, options.workers), strict=True):
        curves[job.problem][job.optimiser].append(curve)
    if not options.fresh:
        for name, entry in entries.items():
            for peer in peers:
                curves[name][peer] += recordings.load(peer, entry.task).values()
    return [
        Contest(entry, {who: np.array(runs) for who, runs in curves[name].items() if runs})
        for name, entry in entries.items()
    ]


def print_versions(entries: dict[str, Entry], peers: list[str]) -> None:
    packages = {
        f"{package} {version}": None
        for peer in peers
        for entry in entries.values()
        for package, version in recordings.versions(peer, entry.task).items()
    }
    print(f"\nRecorded with {', '.join(packages)}.")


def main() -> None:
    parser = seeded_command(__doc__, seeds=15)
    parser.add_argument("--half", choices=[*HALVES, "both"], default="tune")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--problems", nargs="+", metavar="NAME", help="only these, of that half")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the median curves")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--fresh", action="store_true", help="run the peers now; keep nothing")
    source.add_argument("--record", action="store_true", help="add the peers' missing runs")
    options = parser.parse_args()

    entries = {
        name: entry
        for name, entry in suite(options.data).items()
        if options.half in (entry.half, "both") and entry.kind in options.kinds
    }
    if unknown := set(options.problems or []) - entries.keys():
        parser.error(f"{', '.join(sorted(unknown))}: not among {', '.join(entries)}")
    if not entries:
        parser.error("the tables need --data")
    entries = {name: entries[name] for name in options.problems or entries}

    if options.record:
        record(entries, options)
        return
    contests = compare(entries, options)
    print_comparison(contests)
    if not options.fresh:
        print_versions(entries, options.peers)
    if options.plot:
        plot_comparison(contests, options.plot)


if __name__ == "__main__":
    main()
