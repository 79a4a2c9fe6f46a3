"""Requests made from the OpenAPI document, valid and not, get the replies that it describes and never a 500."""

import asyncio
import sys
from pathlib import Path

import pytest

from tests.support.server import environment

KEY = "fuzzing"
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
NOTHING_OUTBOUND = {"ENABLE_CALLBACKS": False, "ALLOW_ENABLE_NETWORK": False}


@pytest.mark.all
async def test_schemathesis_finds_no_fault(serve, tmp_path):
    server = await serve(AUTHOR_KEY=KEY, AUTHZ_TOKEN=KEY, ENABLE_SUBMISSION_DELETE=True, **NOTHING_OUTBOUND)
    fuzzer = await asyncio.create_subprocess_exec(
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json", "--url", server.url),
        *("--checks", CHECKS, "--phases", "examples,fuzzing", "--max-examples", "15", "--seed", "1"),
        *("--header", f"Authorization: Bearer {KEY}", "--header", f"X-Auth-User: {KEY}", "--max-redirects", "0"),
        *("--generation-database", "none", "--suppress-health-check", "all", "--request-timeout", "300", "--no-shrink"),
        env=environment(SCHEMATHESIS_HOOKS=Path(__file__).with_name("hooks.py"), no_proxy="*"),
        cwd=tmp_path,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    report = (await fuzzer.communicate())[0].decode()
    assert fuzzer.returncode == 0, report
    assert server.events("request_failed") + server.events("submission_failed") == []
    answered = {each["route"] for each in server.events("request") if each["status"] in (200, 201)}
    assert answered >= {"/submissions", "/api/v1/execute", "/api/v1/file", "/api/v1/grade/function"}
    assert answered >= {"/api/v1/problems/{id}", "/api/v1/problems/{id}/submissions"}
