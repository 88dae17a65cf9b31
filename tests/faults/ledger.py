"""A collection, and a note of everything that the server has acknowledged in it."""

import json
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx

from tests.articles import articles, true_label, unlabelled
from tests.system.harness import wait_for


class Ledger:
    def __init__(self, cluster, admin, curators, encoder):
        self.cluster, self.admin, self.curators, self.encoder = cluster, admin, curators, encoder
        self.pmids, self.decisions, self.served = [], {}, []
        self.outages_expected = False
        slug = f"c{uuid.uuid4().hex[:8]}"
        for api in (admin, *curators.values()):
            api.slug = slug
        admin.create_collection()
        for name in curators:
            admin.call("members/", username=name, role="curator")
        self.own = f"collection_id = (SELECT id FROM library_collection WHERE slug = '{admin.slug}')"

    def start_import(self, count, *, labelled=False):
        records = (articles if labelled else unlabelled)(count, len(self.pmids) + 1)
        job = self.admin.call("imports/", records=records)
        self.pmids += [record["pmid"] for record in records]
        return job

    def add(self, count, **options):
        assert self.admin.finish(self.start_import(count, **options))["created"] == count

    def start_training(self, **options):
        return self.admin.call("trainings/", model="lwan", encoder=self.encoder, **options)

    def train(self, **options):
        return self.admin.finish(self.start_training(**options))["version"]

    def in_progress(self, kind, condition="progress > 0", attempt=1):
        """Waits for a job to be under way. It asks the database, which answers far sooner than REST."""
        running = f"{self.own} AND kind = '{kind}' AND state = 'running' AND attempts = {attempt}"
        query = f"SELECT id FROM jobs_job WHERE {running} AND {condition}"
        return {"id": wait_for(lambda: self.cluster.sql(query), pause=0.03)[0][0]}

    def jobs(self, kind):
        return self.admin.read("jobs/", kind=kind)["results"]

    def versions(self):
        return [version for version in self.admin.read("models/")["results"] if version["kind"] == "lwan"]

    def review_one(self, name="curator0"):
        if item := self._call(name, "next/"):
            self.served.append((item["id"], name))
            body = {"item": item["id"], "labels": [true_label(item)], "key": uuid.uuid4().hex}
            reply = self._call(name, "decisions/", **body)
            self.decisions[reply["id"]] = (item["id"], name, body["labels"])

    def _call(self, name, path, **body):
        """In an outage it is repeated, with the same key, as the review page would."""
        api = self.curators[name]
        if not self.outages_expected:
            return api.call(path, **body)

        def answered():
            reply = api.post(f"collections/{api.slug}/{path}", json=body)
            return reply.status_code != httpx.codes.SERVICE_UNAVAILABLE and reply

        reply = wait_for(answered).raise_for_status()
        return reply.json() if reply.content else None

    @contextmanager
    def reviewing(self, curators=1, pause=0.5):
        over = threading.Event()

        def review(name):
            self.review_one(name)
            while not over.wait(pause):
                self.review_one(name)

        with ThreadPoolExecutor(curators) as team:
            reviews = [team.submit(review, name) for name in list(self.curators)[:curators]]
            try:
                yield
            finally:
                over.set()
        for each in reviews:
            each.result()

    def settle(self):
        """Until no job is active, and none has begun for a few ticks of the scheduler."""
        query = "SELECT max(id), count(*) FILTER (WHERE state IN ('queued', 'running')) FROM jobs_job"

        def is_quiet():
            before = self.cluster.sql(query)
            time.sleep(0 if before[0][1] else 1.5)
            return not before[0][1] and self.cluster.sql(query) == before

        wait_for(is_quiet, 300, pause=0.3)

    def check(self, failed=()):
        """Every acknowledged record and decision is there exactly once, and no job is stuck."""
        self.settle()
        failures = self.admin.read("jobs/", state="failed")["results"]
        assert sorted(job["kind"] for job in failures) == sorted(failed), failures
        rows = [json.loads(line) for line in self._export("export.jsonl")]
        assert Counter(row["pmid"] for row in rows) == Counter(self.pmids)
        log = self.cluster.sql(
            "SELECT d.id, item_id, username FROM review_decision d "
            f"LEFT JOIN accounts_user u ON u.id = user_id WHERE {self.own} AND how <> 'imported'"
        )
        assert sorted(log) == sorted((pk, item, name) for pk, (item, name, _) in self.decisions.items())
        imported = f"SELECT item_id FROM review_decision WHERE {self.own} AND how = 'imported'"
        assert not self.cluster.sql(f"{imported} GROUP BY item_id HAVING count(*) > 1")
        awaiting = self.cluster.sql(f"SELECT id FROM library_item WHERE {self.own} AND state = 'awaiting'")
        final = {item: labels for item, _, labels in self.decisions.values() if (item,) not in awaiting}
        assert {row["id"]: row["labels"] for row in rows if row["checked_by_person"]} == final

    def _export(self, name):
        return self.admin.get(f"collections/{self.admin.slug}/{name}").raise_for_status().iter_lines()
