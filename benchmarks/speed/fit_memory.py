"""Measures the time and peak memory of the quick model's background jobs, with thousands of labels."""

import argparse
import os
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import django

from benchmarks.support.serving import environment_for
from benchmarks.support.timing import print_table
lazy from benchmarks.support import vocabulary_collection as built


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed.fit_memory", description=__doc__)
    parser.add_argument("--labels", type=int, default=5000)
    parser.add_argument("--examples", type=int, default=20_000)
    parser.add_argument("--home", type=Path, help="keeps the collection, for a later run to use as it is")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        home = (arguments.home or Path(stack.enter_context(TemporaryDirectory()))).absolute()
        os.environ.update(environment_for(home, DATABASE_URL=""), DJANGO_SETTINGS_MODULE="curation.settings")
        # A process for each step, so that its peak is its own.
        pool = stack.enter_context(ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1))
        pool.submit(_cost, "build", arguments.labels, arguments.examples).result()
        steps = {"Rebuild": "rebuild", "Update after one decision": "decide_and_update"}
        rows = [(title, *pool.submit(_cost, step).result()) for title, step in steps.items()]
    print_table(["Job", "CPU s", "Peak MB"], rows)


def _cost(step: str, *arguments: int) -> tuple[float, float]:
    django.setup()
    run: Callable[..., None] = getattr(built, step)
    start = time.process_time()
    run(*arguments)
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


if __name__ == "__main__":
    main()
