"""The folder through which a web server's processes add up their request times."""

import os
import shutil
import tempfile
from pathlib import Path

import psutil

VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
PREFIX = "litcurate-metrics-"
MEMORY = "/dev/shm"  # The files are mapped into memory, so on a full disk a write would kill the process.


def share_metrics_between_processes() -> None:
    """Give this server an empty folder. Call it before forking, and before importing prometheus_client."""
    parent = Path(MEMORY if os.access(MEMORY, os.W_OK) else tempfile.gettempdir())
    for earlier in parent.glob(f"{PREFIX}*"):  # A server that is killed cannot remove its own.
        pid = earlier.name.removeprefix(PREFIX).partition("-")[0]
        if pid.isdecimal() and not psutil.pid_exists(int(pid)):
            shutil.rmtree(earlier, ignore_errors=True)
    os.environ[VARIABLE] = tempfile.mkdtemp(prefix=f"{PREFIX}{os.getpid()}-", dir=parent)
