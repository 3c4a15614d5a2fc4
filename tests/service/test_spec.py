"""Requests that Schemathesis generates from the OpenAPI description, valid and invalid."""

import os

import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis.checks import not_a_server_error

from tests.service.processes import serving

EXAMPLES = int(os.environ.get("EARMARK_TEST_EXAMPLES", "50"))


def test_no_request_gets_a_5xx(location, clips):
    with serving(location, "--identify-per-minute", "100000") as client:
        client.post("/v1/speakers/0/enrollments", content=clips["john"]).raise_for_status()
        api = schemathesis.openapi.from_dict(client.get("/openapi.json").json())
        reached = set()

        for mode in schemathesis.GenerationMode:

            @given(api.as_strategy(generation_mode=mode))
            @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck))
            def send(case):
                response = case.call_and_validate(
                    base_url=client.started["url"],
                    headers={"Authorization": client.headers["Authorization"]},
                    checks=[not_a_server_error],
                )
                reached.add(response.status_code)

            send()
    assert {200, 404, 422} <= reached
