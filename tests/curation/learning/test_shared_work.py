"""Several jobs that make one pass over a collection."""

from datetime import timedelta

import pytest
from django.db.models.functions import Now

from curation.jobs import running
from curation.jobs.models import Job, Worker
from curation.jobs.services import end, requeue
from curation.labels.editing import edit_label
from curation.learning import chunked_jobs, schedule
from curation.learning.chunked_jobs import Chunks
from curation.learning.inference.embedding import run_embedding
from curation.learning.models import ItemEmbedding, LabelEmbedding
from curation.review.queue import head
from curation.review.queue.serving import set_ranking
from tests.articles import unlabelled


@pytest.fixture
def pending(manager, collection, monkeypatch):
    monkeypatch.setattr(chunked_jobs, "CHUNK", 3)
    monkeypatch.setattr(schedule, "WAIT_FOR_IMPORT", timedelta(0))
    manager.imports(unlabelled(10))
    return collection.items.all()


def next_job():
    schedule.enqueue_due_work()
    job = Job.objects.filter(kind="embed", state="queued").first()
    return job and running.claim(job.pk)


def free_worker():
    Worker.objects.create(name="free", queue="gpu", seen_at=Now())


def test_a_free_worker_joins_and_a_dead_workers_chunk_goes_with_its_job(pending):
    items, first = list(pending.order_by("pk")), Chunks(next_job(), pending)
    assert first.take() == items[:3]
    assert next_job() is None
    free_worker()
    second = Chunks(next_job(), pending)
    assert second.take() == items[3:6]
    requeue(first.run.claimed, blame="It died.")
    second.store([], 3)
    assert second.take() == items[6:9]
    with pytest.raises(running.ClaimLost):
        first.store([], 3)
    third = Chunks(next_job(), pending)
    assert third.take() == items[:3]
    third.store([], 3)
    assert third.take() == items[9:]


def test_jobs_whose_inputs_release_0_1_stored_are_not_run_again(pending, catch_up):
    catch_up()
    for job in Job.objects.filter(kind__in=["refit", "embed"]):
        Job.objects.filter(pk=job.pk).update(params={"inputs": job.params["inputs"][:2]})
    assert catch_up() == []


@pytest.mark.parametrize(("more", "another_pass"), [(True, True), (False, False)])
def test_a_pass_is_over_once_any_of_its_jobs_has_reached_the_end(pending, more, another_pass):
    first = next_job()
    Chunks(first, pending).take()
    free_worker()
    end(next_job().claimed, Job.State.DONE, result={"more": True})
    end(first.claimed, Job.State.DONE, result={"more": more})
    assert bool(next_job()) == another_pass


def test_the_head_of_the_queue_is_embedded_before_the_pass_reaches_it(
    pending, collection, settings, tiny_encoder, monkeypatch
):
    settings.EMBEDDER = tiny_encoder
    monkeypatch.setattr(chunked_jobs, "TIME_SLICE", 0)
    for name, count in {"RANKED_AHEAD": 2, "RANDOM_AHEAD": 0, "AUDITS_AHEAD": 0}.items():
        monkeypatch.setattr(head, name, count)
    pending.update(audit=False)
    ids = list(pending.order_by("pk").values_list("pk", flat=True))
    set_ranking(collection, [ids[9], ids[6]])
    assert run_embedding(next_job())["items"] == 5
    assert set(ItemEmbedding.objects.values_list("item", flat=True)) == {ids[9], ids[6], *ids[:3]}


def test_a_label_is_embedded_again_only_when_its_wording_changes(pending, collection, catch_up):
    catch_up()
    edited = collection.labels.first()
    blank = bytes(len(edited.embedding.vector))
    LabelEmbedding.objects.update(vector=blank)
    edit_label(collection, edited.pk, description="Something else.")
    catch_up()
    assert [each.label for each in LabelEmbedding.objects.all() if any(bytes(each.vector))] == [edited]
