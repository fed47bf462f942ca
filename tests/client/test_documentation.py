"""The Python examples of the client's page. Its shell examples run with those of all pages."""

import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "client.md"


def test_the_python_examples_work(start_server, new_database, monkeypatch):
    lab = start_server(new_database("sqlite")).lab
    monkeypatch.setenv("ASKTELL_URL", lab.url)
    blocks = re.findall(r"^```python\n(.*?)^```$", PAGE.read_text("utf-8"), re.M | re.S)
    exec("".join(blocks), {})
    experiment = lab.experiment("coupling")
    assert experiment.get()["counts"]["measured"] == 20
    assert experiment.history()[-1]["action"] == "correct"
