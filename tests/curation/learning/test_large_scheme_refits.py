"""The quick model in a collection with a vocabulary: its groups, its queue and its bounds."""

import pytest

from classifiers.labels import scale
from curation.jobs.models import LARGE_UPDATES, Job
from curation.jobs.overtaking import is_held_up
from curation.learning import schedule
from curation.learning.datasets import TrainingSet
from curation.library.locking import note_change
from curation.library.models import Label
from curation.review.models import Suggestion
from tests.articles import articles, unlabelled


@pytest.fixture(autouse=True)
def vocabulary(manager, collection):
    collection.audit_share = 0
    collection.save()
    Label.objects.bulk_create(Label(collection=collection, name=f"Term{number}") for number in range(50))
    manager.imports(articles(40) + unlabelled(6, 41))


def test_its_updates_leave_the_interactive_worker_free(collection, monkeypatch):
    monkeypatch.setattr(schedule, "WAIT_FOR_IMPORT", schedule.timedelta(0))
    schedule.enqueue_due_work()
    assert Job.objects.get(kind="refit").queue == LARGE_UPDATES
    assert is_held_up(LARGE_UPDATES)


@pytest.mark.slow
def test_a_required_group_gets_one_suggestion(collection, catch_up):
    group = collection.labels.filter(name__in=["Term1", "Term2"])
    group.update(group="Design")
    collection.required_groups = ["Design"]
    collection.save()
    note_change(collection)
    catch_up()
    members = set(group.values_list("pk", flat=True))
    assert [len(members.intersection(each.labels)) for each in Suggestion.objects.all()] == [1] * 6
    assert all(len(each.scores) < 30 for each in Suggestion.objects.all())


def test_examples_that_a_fit_cannot_hold_are_read_in_parts(collection, monkeypatch):
    monkeypatch.setattr(scale, "MOST_CELLS", 16 * 57)
    data = TrainingSet.current(collection)
    parts = [data.examples, *data.examples.further]
    keys = [
        item.key for part in parts for item, row in zip(part.documents, part.targets, strict=True) if 1 in row
    ]
    assert (len(parts), len(set(keys)), data.size) == (3, 40, 40)
    collection.items.filter(pk=keys[-1]).update(labels=[])
    assert TrainingSet.current(collection).fingerprint != data.fingerprint
