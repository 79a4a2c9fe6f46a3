"""Faber's settings, under Faber's names."""

import re
from typing import Annotated

from msgspec import Meta, Struct

from contracts.errors import InputError, ProfileNotAllowedError
from contracts.plan import MIB, Profile
from proxy.settings.kinds import CORES, LARGEST, Count, Size, SizeOrZero, size_bytes, word_list

OLDER_PROFILES = {"compile_v1": Profile.COMPILE, "native_v1": Profile.NATIVE}


def profile_named(name: str) -> Profile:
    name = name.strip().lower()
    try:
        return OLDER_PROFILES.get(name) or Profile(name)
    except ValueError:
        raise ValueError(f"the profiles are {' and '.join(Profile)}") from None


def _profiles(text: str) -> list[Profile]:
    return [profile_named(name) for name in word_list(text)]


def _cpu_max(text: str) -> str:
    match = re.fullmatch(r"(max|\d{4,9})(?:\s+(\d{4,6}|1000000))?", text.lower())
    if not match or any(part != "max" and int(part) < 1000 for part in match.groups("max")):
        raise ValueError("expected a quota and a period of 1000 microseconds or more, as in '50000 100000'")
    return f"{match[1]} {match[2] or 100000}"


class FaberSettings(Struct, frozen=True, kw_only=True):
    max_concurrency: Annotated[int, Meta(ge=1, le=1024)] = min(max(10, 2 * CORES), 1024)
    max_parallel_tasks: Count = 8
    max_steps_per_request: Count = 64
    memory_max: Annotated[int, Meta(ge=2 * MIB, le=LARGEST), size_bytes] = 256 * MIB
    pids_max: Annotated[int, Meta(ge=1, le=100_000)] = 64
    cpu_max: Annotated[str, _cpu_max] = "100000 100000"
    wall_timeout_ms: Count = 5000
    cpu_time_limit_secs: Annotated[float, Meta(ge=0.001, le=1e6)] = 5
    overall_timeout_ms: Count = 30_000
    output_limit_bytes: Size = MIB
    request_output_limit_bytes: Size = 16 * MIB
    execute_body_limit_bytes: Size = 32 * MIB
    default_sandbox_profile: Annotated[Profile, profile_named] = Profile.COMPILE
    allowed_sandbox_profiles: Annotated[tuple[Profile, ...], _profiles] = tuple(Profile)
    # An upload is whole in memory while it is received or used.
    upload_file_limit_bytes: Annotated[int, Meta(ge=1, le=900 * MIB), size_bytes] = 50 * MIB
    faber_store_max_total_bytes: SizeOrZero = 512 * MIB
    faber_store_max_entries: Count = 1000
    faber_store_ttl_secs: Count = 3600

    def __post_init__(self) -> None:
        if self.default_sandbox_profile not in self.allowed_sandbox_profiles:
            raise ValueError("DEFAULT_SANDBOX_PROFILE is not one of ALLOWED_SANDBOX_PROFILES")


def allowed_profile(name: str | None, settings: FaberSettings, field: str) -> Profile:
    try:
        profile = settings.default_sandbox_profile if name is None else profile_named(name)
    except ValueError as error:
        raise InputError(f"`{field}`: {error}") from None
    if profile not in settings.allowed_sandbox_profiles:
        raise ProfileNotAllowedError(f"`{field}`: {profile} is not in ALLOWED_SANDBOX_PROFILES")
    return profile
