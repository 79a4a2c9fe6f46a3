"""What /system_info says: the lines of `lscpu`, and the sizes of memory and swap."""

import os
import platform
import re
import subprocess
from contextlib import suppress
from pathlib import Path


def describe() -> dict[str, str]:
    facts = {"Architecture": platform.machine(), "CPU(s)": str(os.cpu_count())}
    with suppress(OSError):  # only Linux has either
        lines = subprocess.run(["lscpu"], capture_output=True, text=True, env=os.environ | {"LC_ALL": "C"}).stdout
        facts |= re.findall(r"^ *([^:\n]+): +(.+)$", lines, re.MULTILINE)
        for name, size_kb in re.findall(r"^(Mem|Swap)Total: +(\d+)", Path("/proc/meminfo").read_text(), re.MULTILINE):
            facts[name] = f"{int(size_kb) / 2**20:.1f}Gi"
    return facts
