"""Prometheus's configuration and the service units in deploy/, read by the programs that they are for."""

import shutil
import subprocess
from urllib.parse import urlsplit

import aiohttp
import pytest

from tests.support.faber import TRUE
from tests.support.ports import free_port
from tests.support.programs import DEPLOY, deployed, running
from tests.support.server import JUDGEPORT, eventually

pytestmark = pytest.mark.deployment


async def test_prometheus_scrapes_the_metrics_with_its_key(serve, tmp_path):
    server, port = await serve(API_KEY="first,second"), free_port()
    await server.execute(TRUE, headers={"Authorization": "first"})
    (tmp_path / "judgeport.key").write_text("second\n")
    (config := tmp_path / "prometheus.yml").write_text(
        deployed("prometheus.yml", {"127.0.0.1:2358": urlsplit(server.url).netloc, "15s": "2s"})
    )
    options = f"--config.file={config}", f"--storage.tsdb.path={tmp_path}", f"--web.listen-address=127.0.0.1:{port}"
    async with running(port, "prometheus", *options), aiohttp.ClientSession(f"http://127.0.0.1:{port}") as http:

        async def values(query):
            async with http.get("/api/v1/query", params={"query": query}) as reply:
                return reply.ok and [each["value"][1] for each in (await reply.json())["data"]["result"]]

        assert await eventually(lambda: values("up")) == ["1"]
        assert await values('judgeport_jobs_total{key="API_KEY#1",kind="execute"}') == ["1"]
        assert await values('{__name__=~".+_created"}') == []


def test_systemd_finds_no_fault_in_the_units(tmp_path):
    for name in ("judgeport.service", "judgeport-backup.service"):
        (tmp_path / name).write_text(deployed(name, {"/opt/judgeport/bin/judgeport": JUDGEPORT}))
    shutil.copy(DEPLOY / "judgeport-backup.timer", tmp_path)
    ended = subprocess.run(["systemd-analyze", "verify", *tmp_path.iterdir()], capture_output=True, text=True)
    assert (ended.returncode, [line for line in ended.stderr.splitlines() if "judgeport" in line]) == (0, [])
