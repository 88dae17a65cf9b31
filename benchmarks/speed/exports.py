"""Times exports, an import and decisions by the number of labels: `python -m benchmarks.speed.exports`.

Each collection has the same articles. Half are imported with five labels and a sentence of evidence, and the
others have a suggestion. One label in fifty is retired, which leaves gaps in the ids. Times are CPU time.
"""

import argparse
import os
import random
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import django
import numpy as np
from django.core.management import call_command

from benchmarks.support.articles import Article, articles
from benchmarks.support.serving import environment_for
from benchmarks.support.timing import print_table
lazy from curation.accounts.services import ensure_user
lazy from curation.exchange.exports.streams import export_items, export_log
lazy from curation.exchange.imports.services import import_records
lazy from curation.jobs.running import run_job
lazy from curation.library.bulk import upsert
lazy from curation.library.models import Collection, Item
lazy from curation.library.services import create_collection
lazy from curation.review.decisions.recording import decide
lazy from curation.review.likeliest import likeliest_scores
lazy from curation.review.models import Suggestion

FORMATS = ("csv", "jsonl", "bioc.xml", "biocreative.csv")
LABELS_EACH = 5
DECISIONS = 50
REPEATS = 3


def cpu_seconds[Result](work: Callable[[], Result]) -> tuple[float, Result]:
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def timed_export(export: Callable[[], Any]) -> str:
    seconds, size = min(cpu_seconds(lambda: sum(map(len, export()[0]))) for _ in range(REPEATS))
    return f"{seconds:.2f} s, {size / 1e6:.1f} MB"


def as_record(article: Article, labels: list[str]) -> dict[str, Any]:
    record: dict[str, Any] = {"pmid": article.pmid, "title": article.title, "abstract": article.abstract}
    if int(article.pmid) % 2:
        record |= {"labels": labels, "evidence": {labels[0]: [{"field": "title", "text": article.title}]}}
    return record


def suggest(collection: Collection, label_ids: list[int]) -> None:
    items = list(collection.items.filter(state=Item.State.OPEN))
    scores = np.random.default_rng(0).random((len(items), len(label_ids)), np.float32)
    chosen = scores >= np.sort(scores)[:, [-LABELS_EACH]]
    kept = likeliest_scores(label_ids, scores, chosen)
    shared = {"revision": 1, "as_of": 1, "quick_version": 1}
    upsert(
        [
            Suggestion(item=item, scores=row, labels=np.array(label_ids)[flags].tolist(), **shared)
            for item, row, flags in zip(items, kept, chosen, strict=True)
        ]
    )


def measure(size: int, texts: list[Article]) -> dict[str, str]:
    user = ensure_user("admin", admin=True)
    labels = [(f"Heading number {number}", "") for number in range(size)]
    collection = create_collection(slug=f"of-{size}", name=str(size), labels=labels)
    collection.labels.filter(name__in=[name for name, _ in labels[::50]]).update(retired=True)
    offered = dict(collection.offered_labels().values_list("name", "pk"))
    some_labels = partial(random.Random(0).sample, list(offered), LABELS_EACH)
    job = import_records(collection, user, [as_record(article, some_labels()) for article in texts])
    figures = {"Import": f"{cpu_seconds(lambda: run_job(job.pk))[0]:.2f} s"}
    suggest(collection, list(offered.values()))
    for extension in FORMATS:
        figures[f"export.{extension}"] = timed_export(partial(export_items, collection, extension))
    for brief in (False, True):
        export = partial(export_log, collection, user, "jsonl", brief=brief)
        figures[f"decisions.jsonl{'?brief=true' * brief}"] = timed_export(export)
    ids = list(collection.items.filter(state=Item.State.OPEN).values_list("pk", flat=True)[:DECISIONS])
    seconds, _ = cpu_seconds(lambda: [decide(collection, user, item=pk, labels=some_labels()) for pk in ids])
    return figures | {"A decision": f"{1000 * seconds / len(ids):.0f} ms"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=4000)
    parser.add_argument("--labels", type=int, nargs="+", default=[100, 1000, 5000])
    arguments = parser.parse_args()
    texts = list(islice(articles("ohsumed"), arguments.articles))
    with TemporaryDirectory() as folder:
        os.environ.update(environment_for(Path(folder), DATABASE_URL="", BROKER_URL=""))
        os.environ["DJANGO_SETTINGS_MODULE"] = "curation.settings"
        django.setup()
        call_command("migrate", verbosity=0)
        columns = [measure(size, texts) for size in arguments.labels]
    header = ["", *(f"{size:,} labels" for size in arguments.labels)]
    print_table(header, ([name, *(column[name] for column in columns)] for name in columns[0]))


if __name__ == "__main__":
    main()
