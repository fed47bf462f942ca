"""Code that connects an instrument to one experiment.

Only the address and identifiers go into it, never a label or a category, and never a key.
"""

import json
import shlex
from dataclasses import dataclass

from asktell.definition.experiment import Definition


@dataclass(frozen=True)
class Snippet:
    heading: str
    code: str


def snippets(server: str, definition: Definition) -> list[Snippet]:
    name, outcomes = definition.name, definition.outcome_names
    parameters = [parameter.name for parameter in definition.parameters]
    zeros = json.dumps(dict.fromkeys(outcomes, 0.0))
    address = f"{server}/v1/experiments/{name}"
    arguments = " ".join(f"'{{{parameter}}}'" for parameter in parameters)
    key = f"asktell keys create rig-1 --role instrument --experiment {name}"
    python = f"""\
import asktell

client = asktell.Client({json.dumps(server)}, name="rig-1")
experiment = client.experiment("{name}")

(point,) = experiment.ask()
print(point["parameters"])  # Run these: {", ".join(parameters)}
experiment.tell(point, {zeros})  # Put in what you measured.
"""
    curl = f"""\
url={shlex.quote(address)}

point=$(curl -sS -u ":$ASKTELL_API_KEY" "$url/ask" -d '{{"client": "rig-1"}}' |
  jq '.observations[0]')
echo "$point" | jq .parameters

# Put in what you measured.
echo "$point" | jq '{{id, values: {zeros}}}' |
  curl -sS -u ":$ASKTELL_API_KEY" "$url/tell" -d @-
"""
    program = f"""\
# Runs ./measure for each point, and tells what it prints: {zeros}
asktell run {name} --url {shlex.quote(server)} -- ./measure {arguments}
"""
    return [
        Snippet("A key for the rig, made on the server", key),
        Snippet("Python", python),
        Snippet("curl and jq", curl),
        Snippet("Any program", program),
    ]
