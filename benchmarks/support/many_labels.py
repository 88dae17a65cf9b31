"""A made-up collection with a tree of thousands of labels, a required group, double review and a model."""

import json
import random
from itertools import accumulate, batched

from django.core.files.base import ContentFile

from curation.accounts.models import User
from curation.accounts.services import ensure_user
from curation.exchange.imports import services as imports
from curation.exchange.imports.staging import stage
from curation.jobs.models import Job
from curation.jobs.running import run_job
from curation.learning.schedule import enqueue_due_work
from curation.library.bulk import insert
from curation.library.label_sets import LabelSet
from curation.library.locking import note_change, writing
from curation.library.models import Collection, How, Label
from curation.library.services import create_collection
from curation.review.decisions.final_labels import decisions_by_item, settle
from curation.review.models import Decision, Pick

SLUG = "many"
IN_THE_GROUP = 5  # The last labels.
CHILDREN = 6
LABELS_EACH = 10
IMPORTED, ANSWERED_TWICE = 0.7, 0.2  # Shares of the articles. The rest are open.


def build_collection(labels: int, articles: int, rng: random.Random) -> User:
    """Build the collection unless it is there, and return its admin."""
    admin = ensure_user("admin", admin=True)
    if Collection.objects.filter(slug=SLUG).exists():
        return admin
    collection = _with_labels(labels)
    commonness = list(accumulate(1 / (rank + 20) for rank in range(labels - IN_THE_GROUP)))
    truth = [
        {*rng.choices(range(len(commonness)), cum_weights=commonness, k=LABELS_EACH)}
        | {labels - 1 - rng.randrange(IN_THE_GROUP)}
        for _ in range(articles)
    ]
    records = [_record(at, numbers, labelled=at < IMPORTED * articles) for at, numbers in enumerate(truth)]
    file = ContentFile("\n".join(map(json.dumps, records)).encode())
    run_job(imports.import_staged(stage(collection, admin, file, "articles.jsonl"), admin).pk)
    _answer_twice(collection, truth, rng)
    for _ in range(3):
        enqueue_due_work()
        for job in Job.objects.filter(state=Job.State.QUEUED).order_by("pk"):
            run_job(job.pk)
    return admin


def _with_labels(count: int) -> Collection:
    described = [(f"Topic {number}", f"It is about term{number}. " * 8) for number in range(count)]
    collection = create_collection(slug=SLUG, name="Many labels", labels=described)
    labels = list(collection.labels.all())
    for number, label in enumerate(labels):
        label.identifier = f"X:{number:07}"
        label.synonyms = [f"Subject {number}{letter}" for letter in "abcde"]
        if number >= count - IN_THE_GROUP:
            label.group = "Study type"
        elif number >= CHILDREN:
            label.parents = [labels[number // CHILDREN - 1].pk]
    Label.objects.bulk_update(labels, ["identifier", "synonyms", "group", "parents"], batch_size=200)
    collection.required_groups = ["Study type"]
    collection.save()
    return collection


def _record(at: int, numbers: set[int], *, labelled: bool) -> dict[str, object]:
    abstract = " ".join(f"We studied term{number} in some patients." for number in numbers)
    record = {"pmid": str(at + 1), "title": f"Study {at}", "abstract": abstract, "year": 2015 + at % 10}
    return record | ({"labels": [f"X:{number:07}" for number in numbers]} if labelled else {})


def _answer_twice(collection: Collection, truth: list[set[int]], rng: random.Random) -> None:
    """Write two curators' answers straight into the log. One in five misses a label."""
    ids = LabelSet.of(collection.label_names())
    curators = [ensure_user(name) for name in ("first", "second")]
    waiting = collection.items.filter(decided_by="").select_related("article").order_by("pk")
    for items in batched(waiting[: round(ANSWERED_TWICE * len(truth))], 500, strict=False):
        answers = []
        for item in items:
            item.curators = 2
            right = sorted(ids[number] for number in truth[int(item.article.pmid or 0) - 1])
            shared = {"collection": collection, "item": item, "judged": ids, "revision": 1, "seconds": 20}
            shared |= {"how": How.BLIND, "pick": Pick.AUDIT if item.audit else Pick.RANDOM}
            answers += [
                Decision(user=user, labels=right[rng.random() < 0.2 :], independent=True, **shared)
                for user in curators
            ]
        with writing(collection):
            insert(answers)
            settle(items, decisions_by_item(items))
            note_change(collection)


def requests() -> list[tuple[str, dict[str, object] | None]]:
    """Return each address, with a body if it is to be posted."""
    collection = Collection.objects.get(slug=SLUG)
    names = list(collection.label_names().values())
    table = ["title," + ",".join(names), *(f"Row {row}{',0' * (len(names) - 1)},1" for row in range(20))]
    wide = stage(collection, ensure_user("admin"), ContentFile("\n".join(table).encode()), "wide.csv")
    item = collection.items.filter(curators=2).earliest("pk").pk
    version = collection.quick_version
    pages = (
        *("", "?within=Topic+0", "statistics/", "agreement/", "items/", "items/?label=Topic+0"),
        *("items/?suggested=Topic+0&min_confidence=0.5", f"items/{item}/", "batches/new/", "grid/"),
        *("models/", f"models/{version}/", "policy/", "automation/", "second-look/", "imports/", "pubmed/"),
        *(f"imports/{wide.pk}/", "history/", "adjudicate/"),
    )
    calls = (
        *("", "dashboard/", "agreement/", "items/", "items/?label=Topic+0", "items/?state=open"),
        *("decisions/", "models/", "automation/", "progress/", "jobs/"),
    )
    api = f"/api/v1/collections/{SLUG}/"
    return [
        *((f"/collections/{SLUG}/{page}", None) for page in pages),
        *((api + call, None) for call in calls),
        ("/api/v1/collections/", None),
        (f"{api}batches/", {"action": "add", "labels": [names[-1]]}),
        (f"{api}grid/next/", {"label": names[0], "min_confidence": 0}),
    ]
