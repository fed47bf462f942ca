"""Runs the shell examples of the README and of docs/ against a real server.

The convention:

- Blocks fenced as `sh` or `bash` are run: all of a page's, in order, as one script that stops at
  the first command that fails. Fence as `shell` what cannot run here, such as `make serve`.
- Each page has an empty server of its own, which stands in for http://127.0.0.1:8000, and an empty
  working folder with a link to `examples`. ASKTELL_API_KEY holds an admin key, ASKTELL_DATABASE_URL
  the server's database, and `asktell` and `python` are on the path.
- Every curl must get a success. One that shows a refusal ends in a comment that starts with the
  status, such as `# 409 paused`, and must get that status.
"""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from tests.support.lab import KEY
from tests.support.servers import environment

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^( *)```(?:sh|bash)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if BLOCK.search(page.read_text("utf-8"))
]
# Statuses go to standard error, where no pipe or command substitution can swallow them.
PRELUDE = """set -euo pipefail
curl() { command curl --noproxy '*' --write-out '%{stderr}HTTP status %{http_code}\\n' "$@"; }
"""

pytestmark = pytest.mark.skipif(
    not os.environ.get("CI") and not all(map(shutil.which, ("bash", "curl", "jq"))),
    reason="The examples need bash, curl and jq",
)


@pytest.fixture
def run_page(start_server, new_database, tmp_path):
    def run(text: str) -> None:
        server = start_server(new_database("sqlite"))
        script = "".join(code for _, code in BLOCK.findall(text))
        script = re.sub(r"(127\.0\.0\.1|localhost):8000", f"127.0.0.1:{server.port}", script)
        folder = tmp_path / "page"
        folder.mkdir()
        (folder / "examples").symlink_to(ROOT / "examples")
        variables = environment(
            tmp_path,
            ASKTELL_API_KEY=KEY,
            ASKTELL_DATABASE_URL=server.database_url,
            PATH=os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
        )
        command = ["bash", "-c", PRELUDE + script]
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
        transcript = f"{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
        assert done.returncode == 0, f"A command failed:\n{transcript}"
        refusals = re.findall(r"HTTP status ([^2]\d\d)", done.stderr)
        announced = re.findall(r"\s# ([45]\d\d)\b", script)
        assert refusals == announced, f"The refusals are not those announced:\n{transcript}"

    return run


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page_work(run_page, page):
    run_page(page.read_text("utf-8"))


@pytest.mark.parametrize(
    ("example", "complaint"),
    [
        ("false\ntrue", "A command failed"),
        ('echo "$(curl -s http://127.0.0.1:8000/v1/experiments)"', "not those announced"),
        ("curl -s http://127.0.0.1:8000/healthz # 404", "not those announced"),
    ],
)
def test_a_wrong_example_is_caught(run_page, example, complaint):
    with pytest.raises(AssertionError, match=complaint):
        run_page(f"```sh\n{example}\n```\n")
