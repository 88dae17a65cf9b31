"""Times every page, call and command on a large collection, and prints the worst first."""

import argparse
import os
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import django

from benchmarks.speed.large_collection.postgres import postgres
from benchmarks.speed.large_collection.report import Report
from benchmarks.support.serving import Site, environment_for

PARTS = ("scoring", "pages", "search", "review", "writes", "correction", "commands", "import", "training")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed.large_collection", description=__doc__)
    parser.add_argument("--articles", type=int, default=200_000)
    parser.add_argument("--decisions", type=int, default=100_000)
    parser.add_argument("--database", choices=["sqlite", "postgresql"], default="sqlite")
    parser.add_argument("--home", type=Path, help="keeps the collection, for a later run to use as it is")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument(
        "--index-alongside",
        action="store_true",
        help="on PostgreSQL, build twice as fast; the import rates then leave out the search index",
    )
    arguments, report = parser.parse_args(), Report()
    if arguments.index_alongside and arguments.database != "postgresql":
        parser.error("--index-alongside is for PostgreSQL")
    with ExitStack() as stack:
        folder = (arguments.home or Path(stack.enter_context(TemporaryDirectory()))).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        settings = {"EMBEDDER": str(folder / "no-embedder")}  # Embedding them all would take hours.
        if arguments.database == "postgresql":
            settings["DATABASE_URL"] = stack.enter_context(postgres(folder / "postgres"))
        site = Site(environment_for(folder / "litcurate", **settings))
        os.environ.update({"LITCURATE_DATABASE_URL": "", "LITCURATE_BROKER_URL": ""} | site.environment)
        os.environ["DJANGO_SETTINGS_MODULE"] = "curation.settings"
        django.setup()
        from benchmarks.speed.large_collection.measuring import measure

        stack.callback(report.print)
        measure(site, folder, arguments, report)


if __name__ == "__main__":
    main()
