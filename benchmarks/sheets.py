"""Time of importing and exporting a large table over HTTP."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from asktell.sheets.delimited import write_delimited
from asktell.sheets.xlsx import write_workbook
from benchmarks.markdown import print_table
from benchmarks.options import served_command
from benchmarks.server import Server

LIGANDS = ["XPhos", "SPhos", "PPh3", "RuPhos", "dppf"]
DEFINITION = {
    "parameters": [
        {"name": "temperature", "type": "real", "low": 30, "high": 110, "step": 0.5, "unit": "°C"},
        {"name": "loading", "type": "real", "low": 0.1, "high": 10, "scale": "log"},
        {"name": "minutes", "type": "real", "low": 1, "high": 60},
        {"name": "cycles", "type": "integer", "low": 1, "high": 8},
        {"name": "ligand", "type": "categorical", "values": LIGANDS},
    ],
    "outcomes": [{"name": "yield", "goal": "maximize"}, {"name": "cost"}],
}


def files(rows: int) -> dict[str, bytes]:
    rng = np.random.default_rng(0)
    table = {
        "Temperature (°C)": rng.integers(60, 221, rows) / 2,
        "Loading": rng.uniform(0.1, 10, rows).round(5),
        "Minutes": rng.uniform(1, 60, rows).round(4),
        "Cycles": rng.integers(1, 9, rows),
        "Ligand": rng.choice(LIGANDS, rows),
        "Yield": rng.uniform(0, 100, rows).round(2),
        "Cost": rng.uniform(0, 10, rows),
    }
    headers, columns = list(table), [column.tolist() for column in table.values()]
    return {
        "CSV": write_delimited(headers, columns, "point"),
        "CSV with decimal commas": write_delimited(headers, columns, "comma"),
        "xlsx": write_workbook(headers, columns, "Results"),
    }


def timings(server: Server, rows: int) -> Iterator[tuple[str, ...]]:
    replies: dict[str, bytes] = {}

    def timed(what: str, path: str, file: bytes | None = None, **query: Any) -> tuple[str, ...]:
        start = time.perf_counter()
        method = "POST" if file else "GET"
        reply = server.http.request(method, f"/v1/{path}", content=file, params=query)
        seconds = time.perf_counter() - start
        replies[what] = reply.raise_for_status().content
        return what, f"{len(file or reply.content) / 1e6:.1f}", f"{seconds:.2f}"

    uploads = files(rows)
    for number, (kind, file) in enumerate(uploads.items()):
        server.post("/v1/experiments", {"name": f"sheet-{number}", **DEFINITION})
        yield timed(f"Import {kind}", f"experiments/sheet-{number}/import", file)
    yield timed("Import the same CSV again", "experiments/sheet-0/import", uploads["CSV"])
    for kind in ("CSV", "xlsx", "JSON"):
        yield timed(f"Export {kind}", "experiments/sheet-0/export", format=kind)
    yield timed("Import the exported CSV", "experiments/sheet-0/import", replies["Export CSV"])
    yield timed("Restore the JSON", "experiments/restore", replies["Export JSON"], name="copy")
    server.post("/v1/experiments", {"name": "pool", **DEFINITION})
    yield timed("Add the CSV to a pool", "experiments/pool/candidates", uploads["CSV"])
    yield timed("Inspect the CSV", "sheets/inspect", uploads["CSV"])


def main() -> None:
    parser = served_command(__doc__)
    parser.add_argument("--rows", type=int, default=100_000, help="rows of the table")
    options = parser.parse_args()
    with Server(options.database_url) as server:
        title = f"{options.rows:,} rows of 5 parameters and 2 outcomes"
        print_table(title, ["Call", "File (MB)", "Seconds"], timings(server, options.rows))
        print(f"\nThe server's peak memory was {server.peak_megabytes():.0f} MB.")


if __name__ == "__main__":
    main()
