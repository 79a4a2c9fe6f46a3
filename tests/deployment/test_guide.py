"""docs/deploying.md, followed as root in a guest that has systemd, Docker and the core toolchain, and nothing else."""

import io
import re
import ssl
import subprocess
import tarfile
import textwrap
from pathlib import Path

import pytest

from tests.support.core_toolchain import core_toolchain
from tests.support.pages import prose_of

ROOT = Path(__file__).parents[2]
IN_THE_GUEST = (
    "mkdir /root/judgeport && cd /root/judgeport && tar -x && "
    "HOME=/root DEBIAN_FRONTEND=noninteractive PIP_CERT=$PWD/authorities.pem bash -ex steps.sh </dev/null"
)


def clone_with_steps():
    """The fenced lines are those that need a public name."""
    prose = prose_of(ROOT / "docs/deploying.md")
    steps = textwrap.dedent("".join(re.findall(r"^ {4}.*\n", prose, re.MULTILINE))).encode()
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", dereference=True) as archive:
        for name in subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines():
            archive.add(ROOT / name, name)
        archive.add(ssl.get_default_verify_paths().cafile, "authorities.pem")
        entry = tarfile.TarInfo("steps.sh")
        entry.size = len(steps)
        archive.addfile(entry, io.BytesIO(steps))
    return packed.getvalue()


def as_root_of_the_engine(image, script, stdin):
    container = ["docker", "run", "--rm", "-i", "--privileged", "--pid=host", "--network=none", "--entrypoint=nsenter"]
    shell = ["--target=1", "--all", "env", "-i", "PATH=/usr/local/bin:/usr/sbin:/usr/bin", "bash", "-c", script]
    done = subprocess.run([*container, image, *shell], input=stdin, capture_output=True, check=False)
    assert done.returncode == 0, (done.stdout[-3000:] + done.stderr[-3000:]).decode(errors="replace")
    return done.stdout.decode()


@pytest.mark.guest
async def test_the_guide_leads_to_a_server_with_tls_keys_backups_and_metrics(docker):
    assert (await docker.system.info())["Name"] == "guest", (
        "This changes the engine's machine: use scripts/test --guest"
    )
    output = as_root_of_the_engine(await core_toolchain(docker), IN_THE_GUEST, clone_with_steps())
    assert '{"stdout":"42\\n"}' in output
    assert re.search(r'up\{.*job="judgeport"\} => 1 ', output)
