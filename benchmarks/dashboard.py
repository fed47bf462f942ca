"""Time until an experiment's page shows all its plots, in the Chromium on the path."""

import shutil
import statistics
import time
from argparse import Namespace

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.markdown import print_table
from benchmarks.optimisers.over_http import AsktellOverHttp
from benchmarks.options import asking_command
from benchmarks.problems.functions import HARTMANN6
from benchmarks.server import Server
from benchmarks.timing import random_history, timed_round

COLUMNS = ["Results", "After a new result, ms", "Unchanged, ms", "After a bulk load, ms", "Plots"]
# Parts are busy until they are filled in, and a frame is painted before the next one starts.
PAINTED = """async () => {
  const frame = () => new Promise(requestAnimationFrame);
  while (document.querySelector("[aria-busy]")) {
    const problem = document.getElementById("connection").textContent;
    if (problem) throw new Error(problem);
    await frame();
  }
  await frame();
  await frame();
  return document.querySelectorAll("figure").length;
}"""


def timed_visit(page: Page, address: str) -> tuple[float, int]:
    """The milliseconds that the page took, and how many plots it has."""
    start = time.perf_counter()
    page.goto(address)
    plots = page.evaluate(PAINTED)
    elapsed = time.perf_counter() - start
    # Else it would fetch the plots of the next result before they are timed.
    page.goto("/")
    return 1000 * elapsed, plots


def row(browser: Browser, results: int, options: Namespace) -> list[object]:
    with Server(options.database_url) as server, browser.new_page(base_url=server.url) as page:
        page.goto("/")
        page.get_by_label("Key").fill(server.key)
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url("/")

        rig = AsktellOverHttp(server, HARTMANN6)
        rig.add(*random_history(HARTMANN6, results))
        newest = server.http.get("/v1/experiments").json()["experiments"][-1]
        address = f"/experiments/{newest['name']}"
        # No ask has left a fit to start from yet.
        first, _ = timed_visit(page, address)
        fresh = []
        for _ in range(options.asks):
            timed_round(rig, HARTMANN6, 1)
            fresh.append(timed_visit(page, address)[0])
        unchanged, plots = timed_visit(page, address)
    times = statistics.median(fresh), unchanged, first
    return [f"{results:,}", *(f"{each:.0f}" for each in times), plots]


def main() -> None:
    parser = asking_command(__doc__, asks=5)
    parser.add_argument("--results", nargs="+", type=int, default=[100, 1000, 10_000])
    options = parser.parse_args()
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        parser.error("chromium is not on the path")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        print_table(
            f"The experiment page in 6 dimensions (median of {options.asks} new results)",
            COLUMNS,
            (row(browser, results, options) for results in options.results),
        )


if __name__ == "__main__":
    main()
