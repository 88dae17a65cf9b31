from datetime import timedelta

import pytest
from django.utils import timezone

from curation.jobs import running, sweeping
from curation.jobs.models import Job
from curation.jobs.presence import Heartbeat
from curation.jobs.services import MAX_ATTEMPTS, cancel
from tests.articles import articles

LONG_AGO = timezone.now() - timedelta(hours=1)


@pytest.fixture
def job(manager):
    return Job.objects.get(pk=manager.post("imports/", records=articles(3)).json()["id"])


def go_silent():
    Job.objects.update(heartbeat_at=LONG_AGO)
    sweeping.release_silent_workers()


def test_a_job_that_nobody_picks_up_says_so(job, manager, client):
    assert job.notice == ""
    Job.objects.update(created_at=LONG_AGO)
    assert "No worker has picked this up" in manager.client.get(f"/api/v1/jobs/{job.pk}/").json()["notice"]
    client.force_login(manager.user)
    assert "No worker has picked this up" in client.get("/collections/covid/imports/").text
    Heartbeat("default").beat()
    assert "broker" in Job.objects.get().notice
    running.claim(manager.post("imports/", records=articles(1)).json()["id"])
    assert "another job" in Job.objects.get(pk=job.pk).notice


def test_a_message_delivered_twice_runs_once(job):
    assert running.claim(job.pk) is not None
    assert running.claim(job.pk) is None


def test_a_stalled_worker_cannot_write_after_its_job_was_handed_on(job):
    stalled = running.claim(job.pk)
    go_silent()
    running.claim(job.pk).record(step="second")
    with pytest.raises(running.ClaimLost):
        stalled.record(step="first")
    assert Job.objects.get().step == "second"


def test_a_job_that_keeps_dying_fails_with_the_reason(job):
    for _ in range(MAX_ATTEMPTS):
        assert running.claim(job.pk)
        go_silent()
    job.refresh_from_db()
    assert job.state == "failed"
    assert "worker died" in job.error


def test_a_clean_stop_does_not_count_as_an_attempt(job):
    sweeping.release_workers(running.claim(job.pk).job.worker, crashed=False)
    assert Job.objects.values_list("state", "attempts").get() == ("queued", 0)


def test_a_cancelled_job_never_runs_and_an_ended_one_stays_as_it_is(job, manager):
    cancel(job)
    running.run_job(job.pk)
    assert (job.state, manager.items()) == ("cancelled", [])
    done = manager.imports(articles(1))
    assert manager.client.post(f"/api/v1/jobs/{done['id']}/cancel/").json()["state"] == "done"


def test_an_unexpected_error_fails_the_job_in_plain_words(job):
    Job.objects.update(params={})
    running.run_job(job.pk)
    job.refresh_from_db()
    assert job.state == "failed"
    assert "unexpected error (KeyError)" in job.error
