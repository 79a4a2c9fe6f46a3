"""Judge0's settings, under Judge0's names. Times are in seconds and sizes in KB, as they are there."""

from typing import Annotated

from msgspec import Meta, Struct

from contracts.plan import MIB
from proxy.settings.kinds import CORES, Count, Size, Words
from proxy.settings.networks import host_list

Seconds = Annotated[float, Meta(gt=0, le=1e6)]
SecondsOrZero = Annotated[float, Meta(ge=0, le=1e6)]
WallSeconds = Annotated[float, Meta(ge=1, le=1e6)]
Kilobytes = Annotated[int, Meta(ge=1, le=2**31)]
MemoryKilobytes = Annotated[int, Meta(ge=2048, le=2**31)]
Processes = Annotated[int, Meta(ge=1, le=100_000)]

OPEN_FILES = 1024


class Judge0Settings(Struct, frozen=True, kw_only=True):
    maintenance_mode: bool = False
    maintenance_message: str = "Judge0 is currently in maintenance."
    enable_wait_result: bool = True
    enable_compiler_options: bool = True
    allowed_languages_for_compiler_options: Words = ()
    enable_command_line_arguments: bool = True
    enable_submission_delete: bool = False
    enable_batched_submissions: bool = True
    max_submission_batch_size: Count = 500
    enable_additional_files: bool = True
    max_extract_size: Kilobytes = 10240
    max_body_bytes: Size = 64 * MIB

    count: Annotated[int, Meta(ge=0, le=1024)] = CORES
    max_queue_size: Count = 10_000
    retention_days: SecondsOrZero = 0

    enable_callbacks: bool = True
    callbacks_max_tries: Count = 3
    callbacks_timeout: Seconds = 5.0
    callback_secret: str = ""
    allow_callback_hosts: Annotated[tuple[str, ...], host_list] = ()

    allow_enable_network: bool = False
    enable_network: bool = False
    sandbox_network: str = ""

    cpu_time_limit: SecondsOrZero = 5.0
    max_cpu_time_limit: Seconds = 15.0
    cpu_extra_time: SecondsOrZero = 1.0
    max_cpu_extra_time: SecondsOrZero = 5.0
    wall_time_limit: WallSeconds = 10.0
    max_wall_time_limit: WallSeconds = 20.0
    memory_limit: MemoryKilobytes = 128_000
    max_memory_limit: MemoryKilobytes = 512_000
    stack_limit: Kilobytes = 64_000
    max_stack_limit: Kilobytes = 128_000
    max_processes_and_or_threads: Processes = 60
    max_max_processes_and_or_threads: Processes = 120
    max_file_size: Kilobytes = 1024
    max_max_file_size: Kilobytes = 4096
    number_of_runs: Count = 1
    max_number_of_runs: Count = 20
    enable_per_process_and_thread_time_limit: bool = False
    allow_enable_per_process_and_thread_time_limit: bool = True
    enable_per_process_and_thread_memory_limit: bool = False
    allow_enable_per_process_and_thread_memory_limit: bool = True
    redirect_stderr_to_stdout: bool = False

    def __post_init__(self) -> None:
        if self.sandbox_network in ("host", "none") or self.sandbox_network.startswith("container:"):
            raise ValueError(f"SANDBOX_NETWORK={self.sandbox_network} is not allowed: name a Docker network")
        if self.enable_network and not self.network_allowed:
            raise ValueError("ENABLE_NETWORK=true needs ALLOW_ENABLE_NETWORK=true and a SANDBOX_NETWORK")

    @property
    def network_allowed(self) -> bool:
        return self.allow_enable_network and bool(self.sandbox_network)

    def allows_options(self, language_name: str) -> bool:
        prefixes = tuple(f"{name} ".lower() for name in self.allowed_languages_for_compiler_options)
        return self.enable_compiler_options and language_name.lower().startswith(prefixes or "")


class ExtraSettings(Judge0Settings, frozen=True, kw_only=True):
    """The same settings with the higher defaults of Judge0 Extra CE."""

    cpu_time_limit: SecondsOrZero = 15.0
    wall_time_limit: WallSeconds = 20.0
    max_processes_and_or_threads: Processes = 100
    max_file_size: Kilobytes = 5120
    max_max_file_size: Kilobytes = 20480
