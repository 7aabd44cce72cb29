import json
import re
import subprocess
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from jsonschema_rs import Draft202012Validator

from tests.support.application import COLLECTOR, EXPLAIN, SETTINGS
from tests.support.events import click, item, rated
from tests.support.site import KEY, WHYSO
from whyso.web.app import make_app


def served(here, elsewhere=()):
    return TestClient(make_app(here, SETTINGS, lambda: elsewhere)).get("/openapi.json").json()


SERVED = served([COLLECTOR, EXPLAIN])
OPERATIONS = {
    f"{method.upper()} {path}": operation
    for path, methods in SERVED["paths"].items()
    for method, operation in methods.items()
}


def test_a_process_describes_both_services_whichever_it_runs():
    assert served([COLLECTOR], [EXPLAIN]) == served([EXPLAIN], [COLLECTOR]) == SERVED


def test_every_reference_leads_to_a_schema():
    references = set(re.findall(r'"\$ref": "([^"]+)"', json.dumps(SERVED)))
    assert references == {f"#/components/schemas/{name}" for name in SERVED["components"]["schemas"]}


@pytest.mark.parametrize("name", OPERATIONS)
def test_every_route_declares_its_answer_and_its_examples_fit(name):
    operation = OPERATIONS[name]
    answers = operation["responses"][min(operation["responses"])]["content"].values()
    assert answers and all(answer["schema"] for answer in answers), (
        "give the route `responses=responses(TheAnswer)`"
    )
    for body in operation.get("requestBody", {}).get("content", {}).values():
        if "example" in body:
            Draft202012Validator(body["schema"] | {"components": SERVED["components"]}).validate(
                body["example"]
            )


def test_a_generated_client_gets_no_default_to_send_over_a_placements():
    in_the_query = {
        each["name"]: each["schema"] for each in OPERATIONS["GET /v1/recommendations"]["parameters"]
    }
    in_the_body = SERVED["components"]["schemas"]["RecommendationQuery"]["properties"]
    for options in (in_the_query, in_the_body):
        assert [name for name, option in options.items() if "default" in option] == []
        assert options["limit"]["description"] == "By default 10."


def test_the_schemas_avoid_what_generators_stumble_on():
    schemas = SERVED["components"]["schemas"]
    assert [name for name, schema in schemas.items() if schema["title"] != name] == []
    assert '"items": false' not in json.dumps(SERVED)
    assert schemas["ExplainedItem"]["properties"]["attributes"]["additionalProperties"] is True
    assert schemas["Placement"]["properties"]["event"] == {"type": "string", "const": "placement"}


def test_a_route_lists_its_credentials_and_errors():
    cases = OPERATIONS["GET /v1/cases"]
    assert cases["security"] == [{"secretKey": []}, {"viewerKey": []}, {"userToken": []}]
    assert cases["responses"].keys() == {"200", "401", "403", "404", "422", "429", "503"}
    assert all(
        "application/problem+json" in cases["responses"][status]["content"] for status in ("404", "422")
    )


@pytest.mark.parametrize(
    "path",
    ["recommendations", "explanations", "cases", "profile", "why-not", "console/item", "console/activation"],
)
def test_an_answer_about_real_items_fits_its_schema(shop, path):
    shop.send(*(item(name, city="Dublin") for name in ("quay", "harbour", "mill")), click("ann", "quay"))
    shop.send(*rated("harbour", "breakfast", 8), *rated("mill", "breakfast", 1, 7))
    operation, known = OPERATIONS[f"GET /v1/{path}"], {"user_id": "ann", "item_id": "harbour"}
    query = {p["name"]: known[p["name"]] for p in operation["parameters"] if p["name"] in known}
    schema = operation["responses"]["200"]["content"]["application/json"]["schema"]
    Draft202012Validator(schema | {"components": SERVED["components"]}).validate(shop.get(path, **query))


def test_schemathesis_finds_no_failure_and_no_answer_that_is_not_described(shop, tmp_path):
    shop.send(*(item(name, city="Dublin") for name in ("quay", "harbour", "mill")), click("ann", "quay"))
    shop.send(*rated("harbour", "breakfast", 8), *rated("mill", "breakfast", 1, 7))
    # Whyso reads more than the schemas promise, and no schema can say which ids and aspects exist.
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    options = f"--seed 1 --max-examples 3 --phases examples,fuzzing --no-shrink --checks {checks}".split()
    command = [Path(WHYSO).with_name("schemathesis"), "run", f"{shop.url}/openapi.json", *options]
    run = subprocess.run(
        [*command, "--suppress-health-check", "all", "--header", f"Authorization: Bearer {KEY}"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert f"Tested: {len(OPERATIONS)}" in run.stdout
