"""Command-line options that several benchmarks share."""

import json
import os
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from pathlib import Path

ACQUISITIONS = (
    *("auto", "ei", "poi", "ucb", "mean", "std", "gsx", "gsy", "igs", "ideal", "qbc", "uidal"),
    *("sgsx", "nipv", "random"),
)


def command(description: str | None) -> ArgumentParser:
    return ArgumentParser(description=description, formatter_class=RawDescriptionHelpFormatter)


def seeded_command(description: str | None, seeds: int) -> ArgumentParser:
    """A benchmark that repeats runs of the engine over seeds."""
    parser = command(description)
    parser.add_argument("--data", type=Path, help="folder of measured tables (default: skip them)")
    parser.add_argument("--seeds", type=int, default=seeds, help="runs of each problem")
    parser.add_argument("--workers", type=int, default=os.cpu_count(), help="processes")
    parser.add_argument(
        "--override",
        type=json.loads,
        default={},
        metavar="JSON",
        help="""keys to set in asktell's definition, such as '{"acquisition": "ucb"}'""",
    )
    return parser


def served_command(description: str | None) -> ArgumentParser:
    """A benchmark that times a real server."""
    parser = command(description)
    parser.add_argument("--database-url", help="an empty database (default: a temporary SQLite)")
    return parser


def asking_command(description: str | None, asks: int) -> ArgumentParser:
    """A benchmark that times a real server's asks."""
    parser = served_command(description)
    parser.add_argument("--asks", type=int, default=asks, help="timed asks of each case")
    return parser
