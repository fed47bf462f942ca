import subprocess
from pathlib import Path

import pytest

from tests.support.lab import KEY
from tests.support.servers import PATIENCE_SECONDS, environment

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def run_example(tmp_path):
    """`run_example(url, *command)` runs it in the examples' folder, against that server."""

    def run(url: str, *command: object, key: str = KEY) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            list(map(str, command)),
            cwd=EXAMPLES,
            env=environment(tmp_path, ASKTELL_URL=url, ASKTELL_API_KEY=key, no_proxy="127.0.0.1"),
            capture_output=True,
            text=True,
            timeout=3 * PATIENCE_SECONDS,
        )

    return run
