"""Times the dashboard, agreement and model pages on a made-up collection.

    LITCURATE_HOME=$(mktemp -d) python -m benchmarks.dashboard

It writes rows straight into the database that the settings name, so give it an empty one.
"""

import argparse
import os
import random
import statistics
import time
from datetime import timedelta
from typing import Any

import django

PAGES = ("", "?sample=all", "agreement/", "models/", "second-look/", "automation/", "policy/")
BATCH = 5000
OVERLAP = 0.1


def fill(collection: Any, articles: int, decisions: int) -> None:
    """Eight curators, who made all the decisions within the four weeks that the dashboard plots."""
    from django.db import transaction
    from django.utils import timezone

    from curation.accounts.services import ensure_user
    from curation.learning.models import WithheldSuggestion
    from curation.library.bulk import insert
    from curation.library.models import Article, Item
    from curation.review.models import Decision

    dice, now, ids = random.Random(0), timezone.now(), list(collection.label_names())
    users, weights = [ensure_user(f"curator{n}") for n in range(8)], [1 / n for n in range(1, len(ids) + 1)]

    def near(labels: list[int], slips: float) -> list[int]:
        return sorted({*labels} ^ {*dice.choices(ids, weights, k=dice.random() < slips)})

    def answers(item: Item, age: float) -> list[Decision]:
        item.labels, item.judged = sorted({*dice.choices(ids, weights, k=dice.randint(1, 2))}), ids
        item.state, item.decided_by = "decided", "blind" if item.audit else "assisted"
        item.curators = 1 + (dice.random() < OVERLAP)
        shown = {"labels": near(item.labels, 0.3), "scores": dict.fromkeys(ids, 0.1234)}
        shared = {"collection": collection, "item": item, "how": item.decided_by, "judged": ids}
        return [
            Decision(
                **shared,
                user=user,
                labels=near(item.labels, 0.15),
                revision=1,
                shown=None if item.audit else shown,
                pick="audit" if item.audit else dice.choices(["random", "ranked"], [2, 7])[0],
                independent=True,
                seconds=dice.expovariate(1 / (40 if item.audit else 15)),
                created_at=now - timedelta(days=27 * age),
            )
            for user in dice.sample(users, item.curators)
        ]

    made = 0
    for start in range(0, articles, BATCH):
        with transaction.atomic():
            text = {"collection": collection, "title": "A title", "abstract": "x" * 1400}
            numbers = range(start, min(start + BATCH, articles))
            rows = [Article(**text, year=dice.randint(2015, 2026), text_key=n) for n in numbers]
            insert(rows)
            items, log = [], []
            for number, article in zip(numbers, rows, strict=True):
                draw = dice.random()
                items.append(Item(collection=collection, article=article, draw=draw, audit=draw < 0.1))
                if made < decisions * (number + 1) / articles:
                    log += answers(items[-1], 1 - made / decisions)
                    made += items[-1].curators
            insert(items)
            for decision in log:
                decision.item_id = decision.item.pk
            insert(log)
            audits = [item for item in items if item.audit and item.judged]
            WithheldSuggestion.objects.bulk_create(
                WithheldSuggestion(item=item, labels=near(item.labels, 0.3)) for item in audits
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=200_000)
    parser.add_argument("--decisions", type=int, default=100_000)
    parser.add_argument("--labels", type=int, default=23)
    options = parser.parse_args()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "curation.settings")
    django.setup()
    from django.core.management import call_command
    from django.test import Client

    from curation.accounts.services import ensure_user
    from curation.library.models import Collection, Label

    call_command("migrate", verbosity=0)
    slug = f"made-up-{options.labels}"
    collection, new = Collection.objects.get_or_create(slug=slug, name=slug, overlap_share=OVERLAP)
    if new:
        Label.objects.bulk_create(
            Label(collection=collection, name=f"Label {n}") for n in range(options.labels)
        )
        fill(collection, options.articles, options.decisions)
    client = Client(headers={"Host": "localhost"})
    client.force_login(ensure_user("admin", admin=True))
    for page in PAGES:
        seconds = []
        for _ in range(5):
            started = time.perf_counter(), time.process_time()
            assert client.get(f"/collections/{slug}/{page}").status_code == 200
            seconds.append((time.perf_counter() - started[0], time.process_time() - started[1]))
        wall, processor = (1000 * statistics.median(column) for column in zip(*seconds, strict=True))
        print(f"/{page:<14} {wall:5.0f} ms, {processor:5.0f} ms of it on this process's CPU")


if __name__ == "__main__":
    main()
