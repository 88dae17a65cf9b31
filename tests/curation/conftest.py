"""A collection with a standing admin, manager, reviewer, two curators, a reader and an outsider."""

from datetime import timedelta

import pytest
from rest_framework.test import APIClient

from curation.accounts.services import ensure_user, issue_token
from curation.jobs.models import Job
from curation.jobs.running import run_job
from curation.learning import schedule
from curation.learning.inference import instant_jobs
from curation.library.services import create_collection, set_member


class Person:
    def __init__(self, name, admin=False):
        self.user, self.slug = ensure_user(name, admin=admin), "covid"
        self.client = APIClient(headers={"Authorization": f"Token {issue_token(self.user)}"})

    def on(self, collection):
        """Turns to another collection, with the same role."""
        self.slug = collection.slug
        if member := self.user.memberships.first():
            set_member(collection, username=self.user.username, role=member.role)
        return self

    def post(self, path, **body):
        return self.client.post(f"/api/v1/collections/{self.slug}/{path}", body, format="json")

    def get(self, path, **query):
        return self.client.get(f"/api/v1/collections/{self.slug}/{path}", query)

    def next(self, **body):
        reply = self.post("next/", **body)
        assert reply.status_code in (200, 204), reply.content
        return reply.json() if reply.status_code == 200 else None

    def decide(self, item, *labels, **body):
        reply = self.post("decisions/", item=item["id"], labels=list(labels), **body)
        assert reply.status_code == 201, reply.content
        return reply.json()

    def finish(self, reply):
        """Runs the job that a call started, as a worker would."""
        assert reply.status_code == 202, reply.content
        run_job(reply.json()["id"])
        return self.client.get(f"/api/v1/jobs/{reply.json()['id']}/").json()

    def imports(self, records, **body):
        return self.finish(self.post("imports/", records=records, **body))

    def items(self, **query):
        return self.get("items/", limit=1000, **query).json()["results"]


@pytest.fixture(autouse=True)
def home(db, settings, tmp_path, request):
    """Give each test its own data folder, and the tiny encoder if it runs background work."""
    settings.HOME = tmp_path
    if "catch_up" in request.fixturenames and not request.node.get_closest_marker("real_encoder"):
        settings.EMBEDDER = request.getfixturevalue("tiny_encoder")


@pytest.fixture
def collection():
    return create_collection(slug="covid", name="COVID", scheme="litcovid")


@pytest.fixture
def copy():
    collection = create_collection(slug="copy", name="Copy", scheme="compliance")
    collection.audit_share = 0
    collection.save()
    return collection


@pytest.fixture
def review():
    return create_collection(slug="review", name="Review", kind="screening")


@pytest.fixture
def instant_worker(monkeypatch):
    """Runs a job as soon as a request starts to wait for it."""
    wait = instant_jobs._wait_for
    monkeypatch.setattr(instant_jobs, "_wait_for", lambda job: (run_job(job.pk), wait(job)))


def member(name, role):
    @pytest.fixture(name=name)
    def fixture(collection):
        person = Person(name)
        set_member(collection, username=name, role=role)
        return person

    return fixture


manager = member("manager", "manager")
reviewer = member("reviewer", "reviewer")
curator = member("curator", "curator")
reader = member("reader", "reader")
peer = member("peer", "curator")


@pytest.fixture
def admin(collection):
    return Person("admin", admin=True)


@pytest.fixture
def outsider(collection):
    return Person("outsider")


@pytest.fixture
def catch_up(monkeypatch):
    """Plays scheduler and workers until nothing is due, and returns the kinds of job that ran."""
    monkeypatch.setattr(schedule, "WAIT_FOR_IMPORT", timedelta(0))

    def run():
        ran = []
        for _ in range(10):
            schedule.enqueue_due_work()
            queued = list(Job.objects.filter(state="queued").order_by("pk"))
            if not queued:
                return ran
            for job in queued:
                run_job(job.pk)
                ran.append(job.kind)
        raise AssertionError(f"Background work never ends: {ran}")

    return run
