"""Settings of the process, and of who may call it."""

import re
from posixpath import commonpath, normpath
from typing import Annotated, Literal

from msgspec import Meta, Struct

from contracts.paths import SharedFolder
from contracts.plan import MIB
from proxy.settings.kinds import LARGEST, Count, SizeOrZero, comma_list, size_bytes, word_list
from proxy.settings.networks import Networks, network_list, network_list_or_none

SANDBOXES_OWN = ("/box", "/faber", "/tmp", "/proc", "/sys", "/run", "/dev/shm", "/dev/pts", "/dev/mqueue", "/etc/hosts")


def _folders(text: str) -> list[SharedFolder]:
    folders: list[SharedFolder] = []
    for entry in comma_list(text):
        paths = [path.strip() for path in entry.removesuffix(":ro").split(":")]
        if len(paths) > 2 or not all(path.startswith("/") for path in paths):
            raise ValueError(
                f"{entry} is not two absolute paths, as in /srv/inputs:/files. A folder is always read-only."
            )
        target = normpath(f"/{paths[-1].lstrip('/')}")
        for other in (*SANDBOXES_OWN, *(folder.target for folder in folders)):
            if commonpath((target, other)) in (target, other):
                raise ValueError(f"{target} overlaps {other}, which the sandbox has already")
        folders.append(SharedFolder(paths[0], target))
    return folders


def _origins(text: str) -> list[str]:
    for entry in (entries := word_list(text)):
        if not re.fullmatch(r"\*|(?:[\w+.-]+://)?[^/*]*[^/*:]/*", entry):
            raise ValueError(f"{entry} is not * or a whole origin, such as https://example.com, with no path")
    return entries


class ServerSettings(Struct, frozen=True, kw_only=True):
    host: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65535)] = 2358
    allow_no_key: bool = False
    languages_dir: str = ""
    database_url: str = ""
    log_format: Annotated[Literal["text", "json"], str.lower] = "text"
    shutdown_timeout_ms: Annotated[int, Meta(ge=0, le=LARGEST)] = 5000
    client_timeout_ms: Annotated[int, Meta(ge=100, le=LARGEST)] = 65_000
    inflight_max_bytes: Annotated[int, Meta(ge=MIB, le=LARGEST), size_bytes] = 512 * MIB
    inflight_wait_ms: Count = 120_000
    step_cache_max_bytes: SizeOrZero = 512 * MIB
    data_cache_max_bytes: SizeOrZero = 1280 * MIB
    workspace_max_bytes: Annotated[int, Meta(ge=MIB, le=LARGEST), size_bytes] = 128 * MIB

    def __post_init__(self) -> None:
        if self.database_url and not self.database_url.startswith(("postgresql://", "postgres://")):
            raise ValueError("DATABASE_URL must start with postgresql://. Leave it unset for SQLite.")


class IsolationSettings(Struct, frozen=True, kw_only=True):
    sandbox_mode: Annotated[Literal["warm", "container"], str.lower] = "warm"
    sandbox_runtime: str = ""
    sandbox_folders: Annotated[tuple[SharedFolder, ...], _folders] = ()


class AccessSettings(Struct, frozen=True, kw_only=True):
    api_key: Annotated[tuple[str, ...], comma_list] = ()
    author_key: Annotated[tuple[str, ...], comma_list] = ()
    authn_header: str = "X-Auth-Token"
    authn_token: Annotated[tuple[str, ...], str.split] = ()
    authz_header: str = "X-Auth-User"
    authz_token: Annotated[tuple[str, ...], str.split] = ()
    allow_origin: Annotated[tuple[str, ...], _origins] = ()
    disallow_origin: Annotated[tuple[str, ...], _origins] = ()
    allow_ip: Annotated[Networks, network_list] = Networks()
    disallow_ip: Annotated[Networks, network_list] = Networks()
    trusted_proxies: Annotated[Networks, network_list_or_none] = Networks(["127.0.0.0/8", "::1"])
    rate_limit_per_minute: Annotated[int, Meta(ge=0, le=LARGEST)] = 0

    def __post_init__(self) -> None:
        if {*self.author_key} & {*self.api_key, *self.authn_token}:
            raise ValueError("AUTHOR_KEY is also in API_KEY or AUTHN_TOKEN, which students may see. Give it its own.")

    # Any one of the three guards both APIs, so setting a key never leaves one open.
    @property
    def faber_keys(self) -> tuple[str, ...]:
        return (self.api_key or self.authn_token) + self.author_key

    @property
    def judge0_keys(self) -> tuple[str, ...]:
        return (self.authn_token or self.api_key) + self.author_key
