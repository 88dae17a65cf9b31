"""Times and weighs the pages and calls of a collection with thousands of labels, and prints the worst first.

The labels and the articles are made up. Each figure is the lesser CPU time of two requests, in one process.
"""

import argparse
import os
import random
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import django
from django.core.management import call_command
from django.test import Client

from benchmarks.support.serving import environment_for
from benchmarks.support.timing import print_table
lazy from benchmarks.support.many_labels import SLUG, build_collection, requests


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed.many_labels", description=__doc__)
    parser.add_argument("--labels", type=int, default=5000)
    parser.add_argument("--articles", type=int, default=10_000)
    parser.add_argument("--home", type=Path, help="keeps the collection, for a later run to use as it is")
    parser.add_argument("--only", default="", help="only the addresses that hold this text")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        home = (arguments.home or Path(stack.enter_context(TemporaryDirectory()))).absolute()
        os.environ.update(environment_for(home, EMBEDDER=str(home / "no-embedder"), DATABASE_URL=""))
        os.environ["DJANGO_SETTINGS_MODULE"] = "curation.settings"
        django.setup()
        call_command("migrate", verbosity=0)
        client = Client(SERVER_NAME="localhost")
        client.force_login(build_collection(arguments.labels, arguments.articles, random.Random(0)))
        rows = [_measure(client, *each) for each in requests() if arguments.only in each[0]]
    print_table(["Request", "CPU ms", "kB"], sorted(rows, key=lambda row: -row[1]))


def _measure(client: Client, address: str, body: dict[str, object] | None) -> tuple[str, float, float]:
    times = []
    for _ in range(2):
        start = time.process_time()
        reply = client.get(address) if body is None else client.post(address, body, "application/json")
        times.append(time.process_time() - start)
        assert reply.status_code < 300, (address, reply.status_code, reply.content[:300])
    name = f"{'GET' if body is None else 'POST'} {address.replace(f'/collections/{SLUG}', '')}"
    return f"`{name}`", 1000 * min(times), len(reply.content) / 1000


if __name__ == "__main__":
    main()
