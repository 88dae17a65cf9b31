"""What may happen to an installation. Each test ends in `ledger.check`."""

import time
from collections import Counter
from contextlib import ExitStack, contextmanager

import psutil
import pytest

from curation.celery import RUN_JOB
from tests.articles import unlabelled
from tests.faults.cluster import Team
from tests.system.harness import is_alive, wait_for

pytestmark = pytest.mark.faults

MANY = 4000  # Records: enough to catch a job at work on them.
EXAMPLES = 200
HAS_STORED = "CAST(result AS TEXT) <> '{}'"


def finished_in_attempt(ledger, job):
    ledger.admin.finish(job)
    return ledger.admin.job(job)["attempts"]


def scored_by(ledger, version):
    """Of the open items, how many have this version's deep score and how many do not."""
    return ledger.cluster.sql(
        f"SELECT count(version), count(*) - count(version) FROM library_item LEFT JOIN review_deepscore "
        f"ON item_id = id AND version = {version} WHERE {ledger.own} AND state = 'open'"
    )[0]


def test_a_worker_is_killed_during_an_import(cluster, ledger):
    with ledger.reviewing():
        job = ledger.start_import(MANY, labelled=True)
        cluster.kill(cluster.worker_of(ledger.in_progress("import", HAS_STORED)))
        cluster.replace_worker("default")
        assert finished_in_attempt(ledger, job) == 2
    assert ledger.admin.job(job)["result"]["created"] == MANY
    assert f"Job {job['id']} (import, {ledger.admin.slug}) lost its worker" in ledger.logged()
    ledger.check()


def test_a_worker_is_killed_during_a_training_and_then_a_scoring(cluster, ledger):
    ledger.add(EXAMPLES, labelled=True)
    with ledger.reviewing():
        training = ledger.start_training()
        cluster.kill(cluster.worker_of(ledger.in_progress("train")))
        cluster.replace_worker("gpu")
        assert finished_in_attempt(ledger, training) == 2
    (version,) = ledger.versions()

    ledger.add(MANY)
    ledger.settle()
    ledger.admin.call(f"models/{version['number']}/live/")
    scoring = ledger.in_progress("score", "CAST(result->>'items' AS INTEGER) > 0")
    cluster.kill(cluster.worker_of(scoring))
    cluster.replace_worker("gpu")
    assert finished_in_attempt(ledger, scoring) == 2
    ledger.settle()  # A spare worker may have taken a share, in a job of its own.
    assert scored_by(ledger, version["number"])[1] == 0
    ledger.check()


def test_a_job_that_keeps_killing_its_worker_fails_with_the_reason(cluster, ledger):
    job = ledger.start_import(MANY)
    for attempt in (1, 2, 3):
        cluster.kill(cluster.worker_of(ledger.in_progress("import", "TRUE", attempt)))
        cluster.replace_worker("default")
    wait_for(lambda: ledger.admin.job(job)["state"] == "failed")
    assert "worker died 3 times" in ledger.admin.job(job)["error"]
    ledger.admin.finish(ledger.admin.call("imports/", records=unlabelled(MANY, 61)))
    ledger.check(failed=["import"])


def test_a_worker_that_is_asked_to_stop_hands_its_job_back(cluster, ledger):
    job = ledger.start_import(MANY)
    worker = cluster.worker_of(ledger.in_progress("import", "TRUE"))
    worker.terminate()
    wait_for(lambda: not is_alive(worker))
    cluster.replace_worker("default")
    assert finished_in_attempt(ledger, job) == 1
    assert "is left to the next worker" in ledger.logged()
    ledger.check()


def test_everything_is_killed(cluster, ledger):
    ledger.outages_expected = True
    with ledger.reviewing(curators=3):
        job = ledger.start_import(MANY)
        ledger.in_progress("import", HAS_STORED)
        family = cluster.family()
        # Under `serve`, the others must end by themselves, even those whose parent cannot tell them to.
        parents = [*cluster.running("serve"), cluster.running("web")[0]]
        cluster.kill(*(family if isinstance(cluster, Team) else parents))
        wait_for(lambda: not any(map(is_alive, family)), 60)
        cluster.restart()
        assert finished_in_attempt(ledger, job) == 2
    ledger.check()


def test_the_broker_loses_the_messages_of_queued_jobs(cluster, ledger):
    ledger.settle()
    with cluster.frozen(cluster.running("default")[0]):
        jobs = [ledger.start_import(5), ledger.start_import(5)]
        with cluster.messages_lost():
            jobs.append(ledger.start_import(5))
            for _ in range(5):
                ledger.review_one()
    assert [finished_in_attempt(ledger, job) for job in jobs] == [1, 1, 1]
    ledger.check()


def test_postgresql_crashes_and_restarts(cluster, ledger):
    if not isinstance(cluster, Team):
        pytest.skip("SQLite has no server")
    ledger.add(EXAMPLES, labelled=True)
    ledger.outages_expected, before = True, cluster.family()
    with ledger.reviewing(curators=3, pause=0.2):
        training = ledger.start_training()
        with ExitStack() as outage:
            with cluster.frozen(
                cluster.worker_of(ledger.in_progress("train"))
            ):  # So that it outlasts the rest.
                importing = ledger.start_import(MANY)
                ledger.in_progress("import", HAS_STORED)
                outage.enter_context(cluster.postgres.down())
            assert cluster.health().status_code == 503
            time.sleep(5)
        assert (finished_in_attempt(ledger, importing), finished_in_attempt(ledger, training)) == (2, 1)
    assert len(ledger.versions()) == 1
    assert before and all(map(is_alive, before))
    ledger.check()


def test_a_worker_stalls_while_it_holds_the_write_lock(cluster, ledger):
    job = ledger.start_import(MANY)
    worker = cluster.worker_of(ledger.in_progress("import", HAS_STORED))
    with cluster.frozen(worker, holding_the_lock=True):
        ledger.review_one()
    ledger.admin.finish(job)
    ledger.check()


@contextmanager
def disk_full_for(cluster, process):
    """No file of its can grow past 3 MB, which a model's weights do."""
    if not isinstance(cluster, Team):  # So that the worker can still say what happened.
        wait_for(lambda: cluster.sql("PRAGMA wal_checkpoint(TRUNCATE)") == [(0, 0, 0)])
    usual = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (3_000_000, usual[1]))
    try:
        yield
    finally:
        process.rlimit(psutil.RLIMIT_FSIZE, usual)


def test_a_full_disk_or_a_damaged_file_leaves_the_live_model_live(cluster, ledger):
    admin = ledger.admin
    ledger.add(30, labelled=True)
    ledger.settle()
    earlier, live = ledger.train(), ledger.train(seed=1)
    for number in (earlier, live):
        admin.call(f"models/{number}/live/")
    ledger.settle()

    def damage(number):
        ((collection,),) = cluster.sql(f"SELECT id FROM library_collection WHERE slug = '{admin.slug}'")
        with (cluster.home / f"models/{collection}/{number}/weights.safetensors").open("r+b") as weights:
            weights.truncate(1000)

    damage(earlier)
    for path in (f"models/{earlier}/live/", "models/rollback/"):
        assert "damaged" in admin.post(f"collections/{admin.slug}/{path}").json()["detail"]

    with disk_full_for(cluster, cluster.running("gpu")[0]):
        training = ledger.start_training(seed=2)
        wait_for(lambda: admin.job(training)["ended_at"])
    assert "could not be saved" in admin.job(training)["error"]
    assert {each["number"]: each["live"] for each in ledger.versions()} == {earlier: False, live: True}

    damage(live)
    ledger.add(5)
    wait_for(lambda: any("damaged" in job["error"] for job in ledger.jobs("score")))
    ledger.review_one()
    ledger.check(failed=["train", "score"])
    assert admin.live_version("lwan")["number"] == live
    waiting = admin.read("items/", state="open")["results"]
    assert waiting and all(item["suggestion"] or item["audit"] for item in waiting)


def test_sixteen_curators_decide_during_an_import_and_a_training(cluster, ledger):
    ledger.add(EXAMPLES, labelled=True)
    ledger.add(500)
    ledger.admin.call("sampling/", overlap_share=0.3, overlap_curators=2, audit_share=0.1)
    with ledger.reviewing(curators=16, pause=2):
        for job in (ledger.start_training(), ledger.start_import(MANY)):
            ledger.admin.finish(job)
        wait_for(lambda: len(ledger.decisions) >= 100)
    assert len(set(ledger.served)) == len(ledger.served)
    allowed = dict(cluster.sql(f"SELECT id, curators FROM library_item WHERE {ledger.own}"))
    times = Counter(item for item, _ in ledger.served)
    assert all(count <= allowed[item] for item, count in times.items())
    assert set(times.values()) == {1, 2}
    assert max(process.memory_info().rss for process in cluster.running("web")) < 200 * 10**6
    ledger.check()


@pytest.fixture(scope="class")
def spare(cluster):
    with cluster.worker_on_another_host("gpu") as worker:
        yield worker


class TestWithTwoWorkers:
    @pytest.fixture
    def training(self, cluster, ledger, spare):
        """Under way on the spare worker, which no supervisor would kill."""
        ledger.add(EXAMPLES, labelled=True)
        ledger.settle()
        with cluster.frozen(cluster.running("gpu")[0]):
            job = ledger.start_training()
            ledger.in_progress("train", "TRUE")
        assert cluster.worker_of(ledger.in_progress("train")) == spare
        return job

    def test_a_message_delivered_again_starts_no_second_training(self, cluster, ledger, spare, training):
        with cluster.frozen(spare), cluster.broker() as app, app.connection_for_write() as connection:
            app.send_task(RUN_JOB, [training["id"]], queue="gpu", connection=connection)
            channel = connection.default_channel
            if isinstance(cluster, Team):  # As Redis's clients do with what is unacknowledged for an hour.
                channel.visibility_timeout = 0
                channel.qos.restore_visible(interval=1)
            wait_for(lambda: not channel.queue_declare("gpu").message_count)
        assert finished_in_attempt(ledger, training) == 1
        assert ledger.logged().count(f"Job {training['id']} (train, {ledger.admin.slug}): started") == 1
        assert len(ledger.versions()) == 1
        ledger.check()

    def test_a_stalled_worker_wakes_after_its_job_was_handed_on(self, cluster, ledger, spare, training):
        with cluster.frozen(spare):
            ledger.in_progress("train", "TRUE", attempt=2)
        wait_for(lambda: "was cancelled or handed on" in ledger.logged())
        assert finished_in_attempt(ledger, training) == 2
        assert cluster.worker_of(training) != spare
        assert len(ledger.versions()) == 1
        ledger.review_one()
        ledger.check()

    def test_they_divide_the_embedding_and_the_scoring(self, cluster, ledger, spare):
        def divided(kind):
            """The first worker is made a slow one until the other has joined in."""
            first = cluster.worker_of(ledger.in_progress(kind, "TRUE"))
            while sum(bool(job["result"].get("items")) for job in ledger.jobs(kind)) < 2:
                assert any(job["state"] == "running" for job in ledger.jobs(kind))
                with cluster.frozen(first):
                    time.sleep(0.3)
            ledger.settle()
            jobs = [job for job in ledger.jobs(kind) if job["result"]["items"]]
            workers = {cluster.worker_of(job) for job in jobs}
            assert len(workers - set(cluster.running("--spare"))) == 2  # On a slow machine, spares join in.
            return sum(job["result"]["items"] for job in jobs)

        ledger.add(30, labelled=True)
        version = ledger.train()
        ledger.settle()
        with cluster.frozen(cluster.running("scheduler")[0]):  # Or it might start on half of them.
            ledger.add(MANY)
        # The head of the queue goes first, and some of it may lie in the chunk that the other is at.
        assert 0 <= divided("embed") - MANY < MANY / 4
        ledger.admin.call(f"models/{version}/live/")
        scored = divided("score")
        [(stored,)] = cluster.sql(
            f"SELECT count(*) FROM review_deepscore JOIN library_item ON item_id = id WHERE {ledger.own}"
        )
        assert 0 <= scored - stored < MANY / 4
        assert scored_by(ledger, version) == (MANY + 59, 0)
        ledger.check()
