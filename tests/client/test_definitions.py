"""`asktell create`, with files as people and Windows save them."""

import json

import pytest

from tests.support.lab import definition

TOML = """name = "in-the-file"
outcomes = [{ name = "y", goal = "maximize" }]

[[parameters]]
name = "x"
type = "real"
low = 30
high = 110
unit = "°C"
"""
JSON = """{"name": "in-the-file",
 "parameters": [{"name": "x", "type": "real", "low": 30, "high": 110, "unit": "°C"}],
 "outcomes": [{"name": "y", "goal": "maximize"}]}
"""


@pytest.mark.parametrize("text", [TOML, JSON], ids=["toml", "json"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_definition_is_read_however_it_was_saved(cli, tmp_path, text, encoding, newline):
    file, name = tmp_path / "definition.txt", definition()["name"]
    file.write_text(text, encoding, newline=newline)
    created = json.loads(cli("create", file, "--name", name, "--json").stdout)
    (parameter,) = created["parameters"]
    assert (created["name"], parameter["high"], parameter["unit"]) == (name, 110, "°C")


def test_creating_again_is_harmless_unless_the_definition_differs(cli):
    sent = definition()
    for _ in range(2):
        assert f"asktell ask {sent['name']}" in cli("create", "-", input=json.dumps(sent)).stdout
    assert "--name" in cli("create", "-", input=json.dumps(sent | {"seed": 2}), status=1).stderr


def test_a_key_may_be_repeated_with_the_same_value_as_over_http(cli):
    text, name = JSON.replace('"low": 30', '"low": 30, "low": 30'), definition()["name"]
    assert f"{name} is ready" in cli("create", "-", "--name", name, input=text).stdout


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (" \n", "is empty"),
        (JSON.replace('"low": 30', '"low": 30, "low": 3'), "'low' twice"),
        (JSON.replace("}]}", "}],\n}"), '"maximize"}],'),
        (f"```toml\n{TOML}```", "Line 1 has '```toml'"),
        (TOML.replace("low = 30", "low =\xa030"), r"Line 7 has 'low =\xa030'"),
        (TOML.replace("high", "hihg"), "nearest known is 'high'"),
    ],
    ids=["empty", "key twice", "trailing comma", "fenced", "no-break space", "misspelt"],
)
def test_a_bad_definition_is_refused_with_its_cause(cli, text, complaint):
    assert complaint in cli("create", "-", input=text, status=1).stderr
