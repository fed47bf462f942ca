"""The OpenAPI document is complete, and true."""

import re
from pathlib import Path

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode, checks

from asktell.api import examples
from asktell.api.problems import STATUSES
from asktell.campaign.errors import Code
from tests.support.lab import KEY, success

CHECKS = [
    checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture(scope="module")
def document(sqlite_lab):
    return success(sqlite_lab.http.get("/openapi.json"))


def operations(document):
    """With those that delete last."""
    found = [each.ok() for each in schemathesis.openapi.from_dict(document).get_all_operations()]
    return sorted(found, key=lambda operation: operation.method.upper() == "DELETE")


@pytest.fixture
def coupling(start_server, database_url):
    """The examples' experiment, in a database where its first observation has the id 1."""
    lab = start_server(database_url).lab
    experiment = lab.create(**examples.DEFINITION)
    experiment.ask_one()
    experiment.run(lambda temperature, **_: {"yield": temperature}, rounds=1, count=6)
    lab.new_key("viewer")
    return experiment


def test_docs_need_no_key_and_no_other_host(sqlite_lab):
    anonymous = {"Authorization": ""}
    page = sqlite_lab.http.get("/docs", headers=anonymous).text
    links = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert links
    assert "://" not in page
    assert all(sqlite_lab.http.get(link, headers=anonymous).is_success for link in links)


def test_every_example_works_and_its_reply_fits_the_schema(coupling, document):
    for operation in operations(document):
        spec = document["paths"][operation.path][operation.method]
        for response in spec["responses"].values():
            media = response.get("content", {})
            assert all("example" in media[kind] for kind in media if "problem" not in kind)
        if spec["operationId"] == "delete_experiment":
            coupling.amend(archived=True)
        bodies = spec.get("requestBody", {}).get("content", {})
        sent = bodies.get("application/json", {}).get("example")
        table = None if sent else bodies.get("text/csv", {}).get("example")
        if spec["operationId"] == "create_experiment":
            sent = {**sent, "name": "another"}
        path = operation.path.format(name="coupling", id=1)
        response = coupling.lab.http.request(operation.method, path, json=sent, content=table)
        assert response.is_success, response.text
        response.read()
        operation.validate_response(response)


def test_generated_requests_get_no_server_error_and_no_reply_outside_the_schema(coupling, document):
    called = set()
    for operation in operations(document):
        known = {"name": "coupling", "id": 1}
        path = {key: value for key, value in known.items() if f"{{{key}}}" in operation.path}
        cases = [
            operation.as_strategy(generation_mode=mode, path_parameters=path)
            for mode in GenerationMode
        ]

        @settings(
            max_examples=8,
            derandomize=True,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(st.one_of(cases))
        def fuzz(case):
            headers = {"Authorization": f"Bearer {KEY}"}
            case.call_and_validate(base_url=coupling.lab.url, headers=headers, checks=CHECKS)
            called.add(case.operation.label)

        fuzz()
    assert len(called) == len(operations(document))


def test_the_reference_has_every_call_and_every_code(document):
    reference = (Path(__file__).parents[2] / "docs" / "api.md").read_text("utf-8")
    for path, methods in document["paths"].items():
        short = path.removeprefix("/v1/experiments/{name}") or path
        for method in methods:
            assert f"`{method.upper()} {short}`" in reference
    for code in Code:
        assert f"| {STATUSES[code]} | `{code}` |" in reference
