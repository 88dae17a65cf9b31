"""What `/metrics` says, and to whom."""

import re
from datetime import timedelta
from pathlib import Path

import pytest
from django.db import OperationalError, connection
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from curation.jobs.models import Job, Worker
from curation.jobs.services import cancel
from curation.jobs.sweeping import release_silent_workers, release_workers
from curation.webhooks.models import Webhook
from tests.articles import unlabelled
from tests.metrics import BEARER, TOKEN, samples

AGE = "litcurate_worker_heartbeat_age_seconds"


@pytest.fixture
def scrape(settings, client):
    settings.METRICS_TOKEN = TOKEN
    return lambda name: samples(client.get("/metrics", headers=BEARER).text, name)


def beat(name, queue, **ago):
    Worker(name=name, queue=queue, seen_at=timezone.now() - timedelta(**ago)).save()


def test_it_is_off_without_a_token(client):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404


def test_only_the_token_opens_it(scrape, client, admin):
    client.force_login(admin.user)
    for wrong in ("", "Bearer", f"Bearer {TOKEN}x", f"Bearer {TOKEN[:-1]}", "Bearer é", f"Token {TOKEN}"):
        reply = client.get("/metrics", headers={"Authorization": wrong})
        assert (reply.status_code, reply["WWW-Authenticate"]) == (401, "Bearer")
    assert client.post("/metrics", headers=BEARER).status_code == 405
    assert client.get("/metrics", headers=BEARER | {"Host": "web:8000"}).status_code == 200
    assert client.get("/api/v1/collections/", headers={"Authorization": f"Token {TOKEN}"}).status_code == 401


def test_requests_are_counted_by_pattern_and_never_by_the_visitors_text(scrape, client, admin):
    client.force_login(admin.user)
    client.get("/api/v1/collections/covid/items/?q=masks")
    client.get("/api/v1/collections/secret/items/")
    client.generic("BREW", "/no/such/page/")
    client.get("/static/css/base.css").getvalue()
    export = client.get("/api/v1/collections/covid/export.csv")
    counts = {
        ("GET", "/api/v1/collections/<slug:slug>/items/", "2xx"): 1,
        ("GET", "/api/v1/collections/<slug:slug>/items/", "4xx"): 1,
        ("other", "other", "4xx"): 1,
        ("GET", "static", "2xx"): 1,
    }
    assert scrape("litcurate_request_duration_seconds_count") == counts
    assert b"pmid" in export.getvalue()
    counts["GET", "/api/v1/collections/<slug:slug>/export.<str:extension>", "2xx"] = 1
    assert scrape("litcurate_request_duration_seconds_count") == counts


def test_each_outcome_counts_once_and_outlives_its_job(scrape, manager):
    manager.imports(unlabelled(1))
    manager.imports([{"pmid": "none of it"}])
    for _ in range(3):
        manager.post("imports/", records=unlabelled(1))
    for job in [Job.objects.latest("pk"), Job.objects.latest("pk"), Job.objects.earliest("pk")]:
        cancel(job)
    Job.objects.exclude(state="queued").delete()
    Job.objects.update(created_at=timezone.now() - timedelta(hours=1))

    ended = scrape("litcurate_jobs_ended_total")
    assert [ended["import", outcome] for outcome in ("done", "failed", "cancelled")] == [1, 1, 1]
    assert ended["train", "failed"] == 0
    assert {labels: count for labels, count in scrape("litcurate_jobs").items() if count} == {
        ("default", "queued"): 2
    }
    assert scrape("litcurate_oldest_job_age_seconds")["default", "queued"] // 3600 == 1


def test_a_webhooks_messages_are_a_queue_too(scrape, collection, admin):
    webhook = Webhook.objects.create(collection=collection, events=["job.finished"], created_by=admin.user)
    webhook.deliveries.create(state="delivered", due_at=None)
    webhook.deliveries.create()
    assert scrape("litcurate_webhook_messages_waiting") == {(): 1}


def test_a_dead_worker_shows_as_old_until_another_takes_its_place(scrape):
    beat("one:1:a", "gpu", hours=2)
    beat("one:2:b", "gpu", hours=3)
    beat("one:2:b", "gpu", seconds=0)  # It ran beside the first, and so does not replace it.
    beat("two:1:c", "gpu", hours=1)
    release_silent_workers()
    assert Worker.objects.count() == scrape("litcurate_workers")["gpu",] == 1
    hours = {name: age // 3600 for (_, name), age in scrape(AGE).items()}
    assert hours == {"one:1:a": 2, "one:2:b": 0, "two:1:c": 1}

    beat("two:5:d", "gpu", seconds=0)
    beat("one:6:e", "gpu", seconds=0)
    release_workers(":b", crashed=True)  # Its successor may start before it is missed.
    assert {name for _, name in scrape(AGE)} == {"two:5:d", "one:6:e"}


def test_only_the_last_worker_of_a_queue_shows_for_good(scrape):
    beat("one:1:a", "gpu", days=30)
    beat("two:1:b", "gpu", days=20)
    release_workers(":a", crashed=False)
    release_workers(":b", crashed=False)
    assert list(scrape(AGE)) == [("gpu", "two:1:b")]


def test_it_answers_while_the_database_is_down(scrape):
    def refuse(*_):
        raise OperationalError("The server closed the connection.")

    assert scrape("litcurate_database_up") == {(): 1}
    with connection.execute_wrapper(refuse):
        assert scrape("litcurate_database_up") == {(): 0}


def test_the_manual_names_every_metric_and_no_other(scrape, client):
    families = text_string_to_metric_families(client.get("/metrics", headers=BEARER).text)
    manual = (Path(__file__).parents[3] / "docs/reference/monitoring.md").read_text()
    named = {re.sub("_(total|bucket|count)$", "", name) for name in re.findall(r"litcurate_\w+", manual)}
    assert named == {family.name for family in families}
