"""Long sets of label ids are stored as ranges, and read, searched and merged like any others."""

import json
from importlib import import_module

import pytest
from django.apps import apps
from django.db.models import TextField
from django.db.models.functions import Cast

from curation.library.label_sets import LabelSet
from curation.library.models import Item
from curation.library.search.json_lookups import Lists
from curation.library.services import create_collection
from curation.review.models import Decision, Lease

SETS = ((Decision, "judged"), (Item, "judged"), (Lease, "offered"))


@pytest.fixture
def judged(admin):
    """Decides an article of a large scheme that has gaps, and returns the ids of the labels on offer."""
    collection = create_collection(slug="wide", name="Wide", labels=[(f"L{n}", "") for n in range(60)])
    collection.labels.filter(name__in=["L1", "L4", "L30"]).update(retired=True)
    admin.on(collection).imports([{"title": "Masks"}])
    admin.decide(admin.next(), "L7")
    return list(collection.offered_labels().values_list("pk", flat=True))


def stored():
    return [json.loads(model.objects.values_list(Cast(name, TextField())).get()[0]) for model, name in SETS]


def test_a_long_set_is_stored_as_ranges_that_a_query_looks_into(judged):
    first = judged[0]
    assert stored() == [[first, first + 2, first + 3, [first + 5, first + 29], [first + 31, first + 59]]] * 3
    assert Decision.objects.get().judged == judged
    assert Decision.objects.get().judged is Item.objects.get().judged is LabelSet.of(reversed(judged))
    nearby = range(first - 1, first + 61)
    assert [pk for pk in nearby if Item.objects.filter(Lists("judged", pk)).exists()] == judged


def test_the_migration_compacts_the_lists_of_earlier_versions(judged):
    migration = import_module("curation.review.migrations.0008_compact_label_sets")
    compact = stored()
    migration.as_lists(apps, None)
    assert stored() == [judged] * 3
    assert Decision.objects.get().judged == judged
    migration.as_ranges(apps, None)
    assert stored() == compact


def test_a_merge_of_labels_reaches_into_ranges(judged, admin):
    admin.imports([{"title": "Gloves", "labels": ["L7"]}])
    admin.finish(admin.post(f"labels/{judged[5]}/merge/", into="L8"))
    assert [item["labels"] for item in admin.items()] == [["L8"], ["L8"]]
    assert [decision.judged for decision in Decision.objects.all()] == [judged[:5] + judged[6:]] * 2


def test_the_log_can_leave_out_what_a_whole_answer_judged(judged, admin):
    full, brief = (json.loads(admin.get("decisions.jsonl", brief=each).getvalue()) for each in (False, True))
    assert (len(full["judged"]), full["complete"]) == (len(judged), True)
    assert brief == full | {"judged": []}
