"""The command line."""

import subprocess
import sys
import time
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.serving import LITCURATE, Site
from benchmarks.wide.report import Report

SLUG = "wide"
START_MS = 500
# A small process in between, since a child's peak memory begins at the size of its parent.
WATCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    peak_mb: float


def cost_of(site: Site, *arguments: object) -> Cost:
    command = [sys.executable, "-S", "-c", WATCHER, *LITCURATE, *map(str, arguments)]
    start = time.perf_counter()
    kilobytes = subprocess.check_output(command, env=site.environment, text=True)
    return Cost(time.perf_counter() - start, int(kilobytes) / 1024)


def time_commands(site: Site, report: Report) -> None:
    def once(name: str, *arguments: object) -> None:
        cost = cost_of(site, *name.split()[:1], *arguments)
        report.add(f"`litcurate {name}`", cost.seconds, "s", note=f"{cost.peak_mb:,.0f} MB")

    demo = files("curation.exchange.demo") / "abstracts.csv"
    for arguments in (["--help"], ["read", demo]):
        times = [cost_of(site, *arguments).seconds for _ in range(5)]
        report.times(f"`litcurate {arguments[0]}`", times, START_MS)
    for name in ("token", "link"):
        once(name, "visitor")
    with TemporaryDirectory() as folder:
        once(
            "train --model tfidf (demo file)",
            demo,
            "--model",
            "tfidf",
            "--out",
            model := Path(folder, "model"),
        )
        for name in ("predict", "evaluate"):
            once(f"{name} (demo file)", model, demo)
        once("export --format csv", SLUG, "--format", "csv")
        once("export --log", SLUG, "--log")
