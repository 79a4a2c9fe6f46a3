"""Engines on which no sandbox can run, and what to do about each."""

import re
from collections.abc import Mapping
from typing import Any

from contracts.errors import SetupError

RUNTIME = "Use Linux 5.10 or newer, and Docker Engine itself (not Podman), run as root and with its standard runtime."
REMEDIES = {
    "bind source path": "Each folder in SANDBOX_FOLDERS has to exist on the engine's machine.",
    "(?i)(?:unknown|invalid) runtime": "Set SANDBOX_RUNTIME to a runtime that `docker info` lists, or unset it.",
    "authorization denied|SYS_ADMIN|unshare|cgroup tree|mount\\(": (
        "If the engine or a policy keeps SYS_ADMIN or mounts from its containers, set SANDBOX_MODE=container."
    ),
}
"""By what the engine or the runner says when a container does not start."""


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)[:2]))


def _obstacle(about: Mapping[str, Any], version: Mapping[str, Any]) -> str | None:
    options = {option.split(",")[0] for option in about.get("SecurityOptions") or ()}
    if about["OSType"] != "linux":
        return "The engine runs Windows containers. In Docker Desktop's menu, choose Switch to Linux containers."
    if about["DockerRootDir"].startswith("/var/snap/"):
        return (
            "Docker is installed as a snap, whose AppArmor profile lets no container start with no-new-privileges. "
            "Run `snap remove docker`, which deletes its containers and volumes, and then `apt install docker.io`."
        )
    if "name=rootless" in options:
        return (
            "The engine is rootless, and so cannot give each sandbox its own user and cgroup. Use the engine that "
            "runs as root: unset DOCKER_HOST, and run `docker context use default`."
        )
    if "name=userns" in options:
        return (
            "The engine remaps users, to a range that lacks the sandboxes' own. Remove userns-remap from its "
            "daemon.json, or give judgeport another engine with DOCKER_HOST."
        )
    if _numbers(version["ApiVersion"]) < (1, 41):
        return f"Docker {about['ServerVersion']} is too old. Upgrade it to 20.10 or newer."
    return None


def check_surroundings(about: Mapping[str, Any], version: Mapping[str, Any]) -> None:
    """Before minutes go into an image. Takes what `docker info` and `docker version` give."""
    if obstacle := _obstacle(about, version):
        raise SetupError(obstacle)


def remedy_for(cause: str) -> str:
    return next((remedy for pattern, remedy in REMEDIES.items() if re.search(pattern, cause)), RUNTIME)
