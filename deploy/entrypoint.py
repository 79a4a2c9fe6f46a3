#!/opt/judgeport/bin/python -I
"""The `judgeport` command of the server's image. compose.yaml starts it as root, and it gives that up."""

import os
import re
import sys
from pathlib import Path

from contracts.errors import SetupError
from proxy.settings import NAMES, read_env_file

USER = 2358
COMMAND = "/opt/judgeport/bin/judgeport"
ENV_FILE = Path("/run/judgeport.env")
REFERENCE = re.compile(r"\$\{\w|^\$\w+$")


def restore_dollars() -> None:
    """Compose takes the key `a$bcdef` for `a` and a variable that is not set. A plain reference stays filled in."""
    for name, value in read_env_file(ENV_FILE).items():
        if "$" in value and not REFERENCE.search(value) and name in {*NAMES, "PGPASSWORD"} - {"HOST", "PORT"}:
            os.environ[name] = value


def default_to_the_projects_database() -> None:
    """Here, as compose.yaml could not tell a DATABASE_URL in .env from one that the shell has for another program."""
    if (password := os.environ.get("POSTGRES_PASSWORD")) and not os.environ.get("DATABASE_URL"):
        os.environ.update(DATABASE_URL="postgresql://judgeport@database/judgeport", PGPASSWORD=password)
    elif password:
        os.environ.setdefault("PGPASSWORD", password)


def keep_data_in_a_volume() -> None:
    folder = Path(os.environ.get("DATA_DIR") or "/data").resolve()
    if not any(each.is_mount() for each in (folder, *folder.parents[:-1])):
        print(f"DATA_DIR is {folder}, which is not mounted in this container. Using /data.", file=sys.stderr)
        folder = Path("/data")
    os.environ["DATA_DIR"] = str(folder)


def groups_of_the_socket() -> list[int]:
    address = os.environ.get("DOCKER_HOST") or "unix:///var/run/docker.sock"
    if not address.startswith("unix://"):
        return []
    if not (socket := Path(address.removeprefix("unix://"))).is_socket():
        raise SetupError(
            f"This container has no socket at {socket}. "
            "In .env, give the path of the engine's socket as DOCKER_SOCKET, and leave out DOCKER_HOST."
        )
    return [socket.stat().st_gid]


def main() -> None:
    if os.getuid() == 0:
        if ENV_FILE.is_file():
            restore_dollars()
            default_to_the_projects_database()
            keep_data_in_a_volume()
        os.setgroups(groups_of_the_socket())
        os.setgid(USER)
        os.setuid(USER)
    os.execv(COMMAND, [COMMAND, *sys.argv[1:]])


if __name__ == "__main__":
    try:
        main()
    except SetupError as error:
        sys.exit(f"Error: {error}")
